package rules

import (
	"math"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/clustercfg/clustercfg/internal/lazy"

	"github.com/clustercfg/clustercfg/corefile/internal/faults"
	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
)

// zonesOrKeys returns the zones of a plugin, which default to those of its block.
func zonesOrKeys(l *line, args []syntax.Token) (zones []string, known bool) {
	if len(args) == 0 {
		args = l.server.Keys
	}
	return syntax.ZonesOf(args), !anyOpaque(args)
}

func checkCache(c *checker, l *line) {
	zones := l.args
	if len(zones) > 0 {
		if ttl, err := strconv.Atoi(zones[0].Text); err == nil {
			if ttl <= 0 {
				c.fail(l.field, &zones[0], ruleInvalidArgument, "the TTL must be at least 1", "to cache nothing, remove cache").because(errtypes.OutOfRange)
			}
			zones = zones[1:]
		}
	}
	for i := range zones {
		before := c.last
		c.checkReachable(l, &zones[i])
		ttl, err := time.ParseDuration(zones[i].Text)
		if i == 0 && len(zones) == len(l.args) && c.last != before && err == nil && ttl > 0 && ttl%time.Second == 0 {
			c.last.replaceBy(strconv.Itoa(int(ttl / time.Second)))
		}
	}
	if policy := l.find("serve_stale_policy"); policy != nil && l.find("serve_stale") == nil {
		c.fail(policy.field, policy.word, ruleMissingOption, "serve_stale_policy needs serve_stale", "add serve_stale")
	}
}

func checkServeStale(c *checker, l *line) {
	if len(l.args) < 2 || !c.needs(l.field, &l.args[1], "a refresh mode", V(1, 9, 2)) {
		return
	}
	rest := l.args[2:]
	if len(rest) == 0 || l.args[1].Opaque || !c.needs(l.field, &rest[0], "a duration after the refresh mode", V(1, 15, 0)) {
		return
	}
	if strings.EqualFold(l.args[1].Text, "verify") {
		rest = rest[1:] // the time allowed for verifying
	}
	if c.judge(l.as("serve_stale [TIMEOUT [UP-TO-5M]]", rest)) && len(rest) > 0 {
		if ttl, _ := time.ParseDuration(rest[0].Text); ttl%time.Second != 0 || ttl/time.Second > math.MaxUint32 {
			c.fail(l.field, &rest[0], ruleInvalidArgument, rest[0].Show()+" is not a TTL", "give whole seconds, such as 30s")
		}
	}
}

func checkKubernetes(c *checker, l *line) {
	zones, known := zonesOrKeys(l, l.args)
	if known && !slices.ContainsFunc(zones, func(zone string) bool { return !syntax.IsReverse(zone) }) {
		// CoreDNS does not count the roots of the reverse trees as reverse zones.
		starts := slices.Contains(zones, "in-addr.arpa.") || slices.Contains(zones, "ip6.arpa.")
		c.fail(l.field, l.word, ruleMissingArgument, "kubernetes has only reverse zones", "put the cluster domain first, as in kubernetes cluster.local").warnIf(starts)
	}
	for _, pair := range [][2]string{{"namespaces", "namespace_labels"}, {"noendpoints", "zonal"}} {
		if a, b := l.find(pair[0]), l.find(pair[1]); a != nil && b != nil {
			c.fail(b.field, b.word, ruleConflict, b.name+" cannot be combined with "+a.name, "keep one of them").relate(a.word)
		}
	}
	if multi := l.find("multicluster"); multi != nil && known {
		served := newZoneSet(zones)
		for i := range multi.args {
			t := &multi.args[i]
			if !t.Opaque && slices.ContainsFunc(syntax.ZonesOf(multi.args[i:i+1]), func(zone string) bool { return !served.holds(zone) }) {
				c.fail(multi.field, t, ruleInvalidArgument, t.Show()+" is not one of the zones of kubernetes", "add it to the kubernetes line")
			}
		}
	}
}

func checkEndpoints(c *checker, l *line) {
	if len(l.args) > 1 && !anyOpaque(l.args) && !c.Version.Before(V(1, 4, 0)) {
		c.warn(l.field, &l.args[1], RuleIgnored, "only the first endpoint is used", "remove the others").Outdated = true
	}
}

func checkKubeconfig(c *checker, l *line) {
	if len(l.args) == 1 {
		c.needs(l.field, l.word, "kubeconfig without a context", V(1, 8, 2))
	}
}

// selectorPattern is the shape of a Kubernetes label selector. It does not bound
// lengths, so it errs towards accepting.
var selectorPattern = lazy.Regexp(`^(?:` + requirement + `(?:,` + requirement + `)*|\s*)$`)

const (
	label       = `[A-Za-z0-9](?:[\w./-]*[A-Za-z0-9])?`
	labelValue  = `\s*(?:` + label + `)?\s*`
	requirement = `\s*(?:!\s*` + label + `|` + label + `(?:\s*==?` + labelValue + `|\s+(?:in|notin)\s*\(` + labelValue + `(?:,` + labelValue + `)*\))?)\s*`
)

func checkSelector(c *checker, l *line) {
	if !anyOpaque(l.args) && !selectorPattern().MatchString(strings.Join(syntax.Texts(l.args), " ")) {
		c.fail(l.field, &l.args[0], ruleInvalidArgument, "CoreDNS refuses this selector", "write it like app=web, tier notin (a, b)")
	}
}

func checkExternal(c *checker, l *line) {
	if !l.server.has("kubernetes") && !l.server.Partial {
		c.fail(l.field, l.word, ruleMissingPlugin, "k8s_external needs the kubernetes plugin in its block", "add kubernetes").warnIf(c.Version.Before(V(1, 11, 0)))
	}
}

func checkAutopath(c *checker, l *line) {
	zones, source := l.args[:len(l.args)-1], &l.args[len(l.args)-1]
	for i := range zones {
		c.checkZone(l.field, &zones[i])
	}
	const hint = "end the line with @kubernetes or a resolv.conf"
	plugin, isPlugin := strings.CutPrefix(source.Text, "@")
	switch {
	case source.Opaque:
	case !isPlugin && isFile(source.Text):
		c.skipFile(source)
	case !isPlugin:
		c.fail(l.field, source, ruleInvalidArgument, source.Show()+" is read as the name of a file", hint)
	case !l.server.has(plugin) && !l.server.Partial && !slices.Contains(c.ExtraPlugins, plugin):
		c.warn(l.field, source, RuleIgnored, "autopath does nothing, because this block lacks "+source.Show(), hint)
	case c.plugins[plugin] != nil && l.server.has(plugin) && plugin != "kubernetes" && plugin != "erratic":
		c.fail(l.field, source, ruleInvalidArgument, source.Show()+" cannot supply a search path to autopath", hint)
	}
}

// behindHosts are the plugins that see only what hosts lets through.
const behindHosts = "route53 azure clouddns k8s_external kubernetes file auto secondary etcd proxy forward grpc nomad"

func checkHosts(c *checker, l *line) {
	if len(l.args) > 0 && !l.args[0].Opaque && (isIP(l.args[0].Text) || l.args[0].Text == "fallthrough") {
		c.warn(l.field, &l.args[0], RuleIgnored, l.args[0].Show()+" is read as the name of a hosts file", "put entries and options between braces")
	}
	var fall *line
	for _, option := range l.options {
		switch {
		case option.name == "fallthrough":
			fall = option
		case option.name != entry:
		case fall != nil:
			c.fail(l.field, option.word, ruleAfterFallthrough, "an entry cannot follow fallthrough", "move fallthrough to the end").relate(fall.word)
		default:
			c.checkHostsEntry(l, option)
		}
	}
	if fall != nil {
		return
	}
	if option := l.find("fallthrough_unsupported"); option != nil {
		c.fail(option.field, option.word, ruleMissingOption, "fallthrough_unsupported needs fallthrough", "add fallthrough")
	}
	narrowed := len(l.args) > 1 && !slices.Contains(syntax.ZonesOf(l.args[1:]), ".")
	if !narrowed && slices.ContainsFunc(strings.Fields(behindHosts), func(name string) bool { return l.server.has(name) }) {
		c.warn(l.field, l.word, ruleMissingFallthrough, "every name that hosts does not list fails", "add fallthrough as its last option")
	}
}

func (c *checker) checkHostsEntry(hosts, l *line) {
	const hint = "write IP NAME..."
	if _, err := netip.ParseAddr(l.word.Text); err != nil {
		c.warn(hosts.field, l.word, RuleIgnored, l.word.Show()+" is no IP address or option, so the line is ignored", hint)
	} else if len(l.args) == 0 {
		c.warn(hosts.field, l.word, RuleIgnored, l.word.Show()+" has no name, so the line is ignored", hint)
	}
	for i := range l.args {
		if name := &l.args[i]; isIP(name.Text) || name.Text == "fallthrough" || strings.ContainsAny(name.Text, ",*") {
			c.warn(hosts.field, name, ruleInvalidHostName, name.Show()+" is read as one host name", "put spaces between names, and each entry on its own line")
		}
	}
}

var (
	ruleConflict = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/conflicting-options", Reason: errtypes.Conflict,
		Summary: "Two settings of a plugin cannot be used together.",
		Bad:     faults.Example(".:53 {\n    kubernetes cluster.local {\n        namespaces default\n        namespace_labels team=a\n    }\n}\n"),
		Good:    faults.Example(".:53 {\n    kubernetes cluster.local {\n        namespaces default\n    }\n}\n"),
	})
	ruleAfterFallthrough = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/entry-after-fallthrough", Reason: faults.ReasonAfterFallthrough,
		Summary: "A hosts entry follows fallthrough.",
		Detail:  "CoreDNS refuses to start. Move fallthrough to the end of the hosts block.",
		Bad:     faults.Example(".:53 {\n    hosts {\n        fallthrough\n        10.0.0.7 git.example\n    }\n    forward . 10.0.0.2\n}\n"),
		Good:    faults.Example(".:53 {\n    hosts {\n        10.0.0.7 git.example\n        fallthrough\n    }\n    forward . 10.0.0.2\n}\n"),
	})
	ruleInvalidHostName = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/invalid-host-name", Reason: errtypes.InvalidHost,
		Summary: "A name in a hosts entry is not one host name.",
		Bad:     faults.Example(".:53 {\n    hosts {\n        10.0.0.7 a.example,b.example\n    }\n}\n"),
		Good:    faults.Example(".:53 {\n    hosts {\n        10.0.0.7 a.example b.example\n    }\n}\n"),
	})
	ruleMissingFallthrough = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/missing-fallthrough", Reason: faults.ReasonMissingFallthrough, Whole: true,
		Summary: "The hosts plugin has no fallthrough, so names that it does not list fail.",
		Bad:     faults.Example(".:53 {\n    hosts {\n        10.0.0.7 git.example\n    }\n    forward . 10.0.0.2\n}\n"),
		Good:    faults.Example(".:53 {\n    hosts {\n        10.0.0.7 git.example\n        fallthrough\n    }\n    forward . 10.0.0.2\n}\n"),
	})
	ruleMissingPlugin = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/missing-plugin", Reason: errtypes.Required, Whole: true,
		Summary: "A plugin needs another plugin that its server block lacks.",
		Bad:     faults.Example(".:53 {\n    k8s_external example.org\n    forward . 10.0.0.2\n}\n"),
		Good:    faults.Example(".:53 {\n    kubernetes cluster.local\n    k8s_external example.org\n    forward . 10.0.0.2\n}\n"),
	})
)
