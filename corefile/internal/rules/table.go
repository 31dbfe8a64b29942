package rules

import "slices"

// A rule describes a plugin, or one of its options, by its usage line. A word in
// capitals is one of the kinds in values.go, a|b is a choice, [ starts the
// optional words and ... repeats the last one.
type rule struct {
	usage        string
	since, until Version // the first release with it, and the first without
	instead      string  // what to use once it is gone
	traits       trait
	// onlyFirstUntil gives older releases the trait onlyFirst.
	onlyFirstUntil Version
	// laxUntil is the first release that refuses what the plugin does not understand.
	laxUntil Version
	options  []rule
	// check judges what the usage line cannot express. It runs if the line fits.
	check func(*checker, *line)
}

type trait uint

const (
	once         trait = 1 << iota // a second use in a server block is refused
	onlyFirst                      // whatever follows the first use in a server block is never read
	answers                        // it can answer a query by itself
	unchecked                      // its arguments and options are not examined
	lax                            // words beyond the usage line are ignored
	greedy                         // the word after the last one is read as the next option
	anyCase                        // its name and choices may be in either case
	flat                           // its block is only a way to spread its arguments over lines
	matched                        // a way to match names, such as suffix, may come before its arguments
	noBlock                        // it refuses a brace on its line
	emptyBlock                     // it has no options, but accepts a pair of braces with nothing in them
	skipsStray                     // it passes over words that are neither its name nor in its block
	strictValues                   // before laxUntil, only unknown options and stray braces passed
	secret                         // its arguments are never shown
)

// entry is the name of the rule for a line that starts with no known option.
const entry = "IP"

// table lists every plugin of CoreDNS, from the oldest release to the newest.
func table() []rule {
	return slices.Concat(clusterPlugins(), sourcePlugins(), serverPlugins())
}

// clusterPlugins are those that Kubernetes clusters commonly use.
func clusterPlugins() []rule {
	return []rule{
		{usage: "forward FROM UPSTREAM...", traits: answers, check: checkForward, options: []rule{
			{usage: "except ZONE..."},
			{usage: "force_tcp"},
			{usage: "prefer_udp"},
			{usage: "expire TIMEOUT", traits: greedy},
			{usage: "max_fails UINT32", traits: greedy},
			{usage: "tls [FILE [FILE [FILE]]]"},
			{usage: "tls_servername NAME", traits: greedy},
			{usage: "policy random|round_robin|sequential", traits: greedy},
			{usage: "health_check TIMEOUT [FLAG...]", check: checkHealthCheck},
			{usage: "max_concurrent COUNT", since: V(1, 6, 8), traits: greedy},
			{usage: "next RCODE...", since: V(1, 11, 4), traits: anyCase},
			{usage: "failfast_all_unhealthy_upstreams", since: V(1, 12, 1)},
			{usage: "failover FAILURE...", since: V(1, 13, 0), traits: anyCase},
			{usage: "max_connect_attempts UINT32", since: V(1, 13, 2), traits: greedy},
			{usage: "max_idle_conns COUNT", since: V(1, 14, 1), traits: greedy},
			{usage: "max_age TIMEOUT", since: V(1, 14, 3), traits: greedy},
			{usage: "next_on_nodata", since: V(1, 14, 4)},
			{usage: "resolver RESOLVER...", since: V(1, 14, 4)},
			{usage: "read_timeout DEADLINE", since: V(1, 14, 5), traits: greedy},
			{usage: "doh_method GET|POST", since: V(1, 14, 5), traits: greedy},
			{usage: "source_address IP", since: V(1, 14, 6), traits: greedy},
		}},
		{usage: "cache [SECONDS-OR-ZONE [ZONE...]]", traits: once, check: checkCache, options: []rule{
			{usage: "success CAPACITY [SECONDS [COUNT]]", traits: lax},
			{usage: "denial CAPACITY [SECONDS [COUNT]]", traits: lax},
			{usage: "prefetch COUNT [DURATION [PERCENT]]"},
			{usage: "serve_stale [TIMEOUT [immediate|verify [TIMEOUT [TIMEOUT [TIMEOUT]]]]]", since: V(1, 6, 6), traits: anyCase, check: checkServeStale},
			{usage: "servfail UP-TO-5M", since: V(1, 9, 4)},
			{usage: "disable success|denial [ZONE...]", since: V(1, 9, 4)},
			{usage: "keepttl", since: V(1, 10, 1)},
			{usage: "serve_stale_policy prefer_positive", since: V(1, 14, 7), traits: once | anyCase},
		}},
		{usage: "kubernetes [ZONE...]", traits: once | answers, check: checkKubernetes, options: []rule{
			{usage: "pods disabled|insecure|verified"},
			{usage: "ttl TTL", traits: lax},
			{usage: "fallthrough [ZONE...]"},
			{usage: "endpoint URL...", check: checkEndpoints},
			{usage: "tls FILE FILE FILE"},
			{usage: "kubeconfig FILE [NAME]", check: checkKubeconfig},
			{usage: "namespaces NAME..."},
			{usage: "namespace_labels SELECTOR...", since: V(1, 5, 0), check: checkSelector},
			{usage: "labels SELECTOR...", check: checkSelector},
			{usage: "endpoint_pod_names"},
			{usage: "noendpoints"},
			{usage: "ignore [empty_service]", traits: lax},
			{usage: "multicluster [ZONE...]", since: V(1, 12, 2)},
			{usage: "startup_timeout DURATION", since: V(1, 12, 3), traits: lax},
			{usage: "apiserver_qps RATE", since: V(1, 14, 0)},
			{usage: "apiserver_burst COUNT", since: V(1, 14, 0)},
			{usage: "apiserver_max_inflight COUNT", since: V(1, 14, 0)},
			{usage: "zonal", since: V(1, 14, 7)},
			{usage: "upstream [TEXT...]", until: V(1, 7, 0)},
			{usage: "resyncperiod [TEXT...]", until: V(1, 7, 0)},
			{usage: "transfer TEXT...", until: V(1, 8, 0), instead: "the transfer plugin"},
		}},
		{usage: "hosts [FILE [ZONE...]]", traits: once | answers, check: checkHosts, options: []rule{
			{usage: "ttl HOSTS-TTL", since: V(1, 4, 0), traits: lax},
			{usage: "reload TIMEOUT", since: V(1, 4, 0)},
			{usage: "no_reverse", since: V(1, 4, 0), traits: greedy},
			{usage: "fallthrough [ZONE...]"},
			{usage: "fallthrough_unsupported", since: V(1, 14, 7)},
			{usage: entry + " [NAME...]"},
		}},
		{usage: "health [ADDRESS]", check: checkEndpoint, options: []rule{
			{usage: "lameduck DURATION"},
		}},
		{usage: "ready [ADDRESS]", since: V(1, 5, 0), traits: once, check: checkEndpoint, options: []rule{
			{usage: "monitor until-ready|continuously", since: V(1, 12, 2)},
		}},
		{usage: "prometheus [ADDRESS]", traits: once, check: checkEndpoint, options: []rule{
			{usage: "runtime_metrics", since: V(1, 14, 3)},
			{usage: "tls FILE", since: V(1, 14, 3), traits: once},
		}},
		{usage: "bind IP-OR-INTERFACE...", check: checkBind, options: []rule{
			{usage: "except IP-OR-INTERFACE...", since: V(1, 8, 4)},
		}},
		{usage: "errors [stdout]", traits: once, options: []rule{
			{usage: "consolidate DURATION REGEXP [FLAG [FLAG]]", check: checkConsolidate},
			{usage: "stacktrace", since: V(1, 9, 3), traits: greedy},
		}},
		{usage: "log [TEXT...]", check: checkLog, options: []rule{
			{usage: "class all|success|denial|error..."},
		}},
		{usage: "loop", traits: once},
		{usage: "reload [INTERVAL [JITTER]]", traits: onlyFirst, check: checkReload},
		{usage: "loadbalance [round_robin|weighted [FILE]]", onlyFirstUntil: V(1, 10, 1), check: checkLoadbalance, options: []rule{
			{usage: "reload DURATION", since: V(1, 10, 1)},
			{usage: "prefer [CIDR...]", since: V(1, 12, 4)},
		}},
		{usage: "rewrite TEXT...", traits: flat, check: checkRewrite},
		{usage: "template CLASS TYPE [ZONE...]", traits: answers, check: checkTemplateVariables, options: []rule{
			{usage: "match REGEXP..."},
			{usage: "answer RECORD..."},
			{usage: "additional RECORD..."},
			{usage: "authority RECORD..."},
			{usage: "rcode RCODE", traits: greedy},
			{usage: "fallthrough [ZONE...]"},
			{usage: "upstream [TEXT...]"},
			{usage: "ederror UINT16 [TEXT]", since: V(1, 10, 1)},
			{usage: "var IDENTIFIER EXPRESSION...", since: V(1, 15, 0)},
			{usage: "expr EXPRESSION...", since: V(1, 15, 0)},
		}},
		{usage: "autopath TEXT...", check: checkAutopath},
		{usage: "k8s_external [ZONE...]", traits: answers, check: checkExternal, options: []rule{
			{usage: "apex NAME", traits: lax},
			{usage: "ttl TTL", traits: lax},
			{usage: "headless", since: V(1, 9, 4), traits: greedy},
			{usage: "fallthrough [ZONE...]", since: V(1, 11, 0)},
		}},
		{usage: "acl [ZONE...]", since: V(1, 6, 4), traits: anyCase, options: []rule{
			{usage: "allow [TEXT...]", check: checkACL},
			{usage: "block [TEXT...]", check: checkACL},
			{usage: "filter [TEXT...]", since: V(1, 8, 2), check: checkACL},
			{usage: "drop [TEXT...]", since: V(1, 10, 1), check: checkACL},
		}},
		{usage: "bufsize [BYTES]", since: V(1, 6, 6), traits: onlyFirst},
		{usage: "dns64 [PREFIX]", since: V(1, 7, 0), check: checkDNS64, options: []rule{
			{usage: "prefix PREFIX", traits: greedy},
			{usage: "translate_all", traits: greedy},
			{usage: "allow_ipv4", since: V(1, 8, 7), traits: greedy},
		}},
		{usage: "header", since: V(1, 8, 5), traits: onlyFirst | anyCase | lax, check: needsBlock("response set ra"), options: []rule{
			{usage: "query set|clear aa|ra|rd...", since: V(1, 9, 4), traits: anyCase},
			{usage: "response set|clear aa|ra|rd...", since: V(1, 9, 4), traits: anyCase},
			{usage: "set aa|ra|rd...", until: V(1, 12, 4), instead: "response set", traits: anyCase},
			{usage: "clear aa|ra|rd...", until: V(1, 12, 4), instead: "response clear", traits: anyCase},
		}},
		{usage: "view NAME", since: V(1, 10, 0), traits: once, options: []rule{
			{usage: "expr EXPRESSION..."},
		}},
		{usage: "multisocket [SOCKETS]", since: V(1, 12, 0), traits: once},
		{usage: "nsid [TEXT...]", traits: once},
		{usage: "whoami", traits: onlyFirst | answers},
	}
}

// rewriteRules are the forms that follow "rewrite [continue|stop]".
func rewriteRules() []rule {
	return []rule{
		{usage: "name TEXT TEXT...", check: checkRewriteName},
		{usage: "type TYPE TYPE", traits: anyCase},
		{usage: "class CLASS CLASS", traits: anyCase},
		{usage: "ttl NAME TTL-RANGE", traits: matched},
		{usage: "cname NAME NAME", since: V(1, 11, 0), traits: matched},
		{usage: "rcode NAME RCODE-OR-NUMBER RCODE-OR-NUMBER", since: V(1, 11, 3), traits: matched},
		{usage: "edns0 local|nsid|subnet set|append|replace|unset [TEXT...]", traits: anyCase, check: checkEDNS0},
	}
}
