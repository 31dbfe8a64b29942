package rules

// sourcePlugins answer from zone files, other servers and databases.
func sourcePlugins() []rule {
	var (
		upstream = rule{usage: "upstream [TEXT...]"}
		noReload = rule{usage: "no_reload", until: V(1, 5, 0), instead: "reload 0", traits: greedy}
		transfer = rule{usage: "transfer TEXT...", until: V(1, 8, 0), instead: "the transfer plugin"}
		fall     = rule{usage: "fallthrough [ZONE...]"}
	)
	return []rule{
		{usage: "file FILE [ZONE...]", traits: answers, options: []rule{
			{usage: "reload DURATION", traits: lax},
			{usage: "reload_by_mtime", since: V(1, 14, 4), traits: greedy},
			{usage: fall.usage, since: V(1, 12, 2)},
			upstream, noReload, transfer,
		}},
		{usage: "auto [ZONE...]", traits: answers, options: []rule{
			{usage: "directory FILE [REGEXP [TEXT [TEXT]]]", check: checkAutoDirectory},
			{usage: "reload DURATION", traits: lax, check: checkAutoReload},
			upstream, noReload, transfer,
		}},
		{usage: "secondary [ZONE...]", traits: answers | skipsStray, check: checkSecondary, options: []rule{
			{usage: "transfer from|to SERVER...", check: checkSecondaryTransfer},
			{usage: "catalog [FROM...]", since: V(1, 14, 5)},
			{usage: fall.usage, since: V(1, 14, 4)},
			{usage: upstream.usage, until: V(1, 8, 0)},
		}},
		{usage: "dynupdate [FROM]", since: V(1, 15, 0), traits: once | answers, check: requires("file", "allow"), options: []rule{
			{usage: "file FILE", traits: once},
			{usage: "database FILE", traits: once},
			{usage: "allow NAME NAME TEXT...", check: skipPermission},
			{usage: "max_records POSITIVE", traits: once},
			{usage: "max_bytes POSITIVE", traits: once},
			{usage: "max_update_records POSITIVE", traits: once},
		}},
		{usage: "etcd [ZONE...]", traits: onlyFirst | answers, options: []rule{
			{usage: "path NAME", traits: greedy},
			{usage: "endpoint URL..."},
			{usage: "tls [FILE [FILE [FILE]]]"},
			{usage: "credentials NAME NAME", since: V(1, 4, 0), traits: secret},
			{usage: "min-lease-ttl LEASE", since: V(1, 12, 4), traits: greedy},
			{usage: "max-lease-ttl LEASE", since: V(1, 12, 4), traits: greedy},
			{usage: "stubzones", traits: greedy},
			{usage: "debug", traits: greedy},
			fall, upstream,
		}},
		{usage: "grpc FROM UPSTREAM...", since: V(1, 5, 0), traits: once | answers, check: checkAddressesOrFiles, options: []rule{
			{usage: "except ZONE..."},
			{usage: "tls [FILE [FILE [FILE]]]"},
			{usage: "tls_servername NAME", traits: greedy},
			{usage: "policy random|round_robin|sequential", traits: greedy},
			{usage: fall.usage, since: V(1, 12, 3)},
		}},
		{usage: "proxy FROM UPSTREAM...", until: V(1, 5, 0), instead: "forward", traits: answers, check: checkAddressesOrFiles, options: []rule{
			{usage: "except ZONE..."},
			{usage: "policy random|least_conn|round_robin|sequential|first", traits: greedy},
			{usage: "fail_timeout DURATION", traits: greedy},
			{usage: "max_fails NUMBER", traits: greedy},
			{usage: "health_check ADDRESS [DURATION]"},
			{usage: "spray", traits: greedy},
			{usage: "protocol dns|grpc [TEXT...]"},
		}},
		{usage: "federation [ZONE...]", until: V(1, 7, 0), traits: unchecked},
		{usage: "nomad [ZONE...]", since: V(1, 13, 0), traits: onlyFirst | answers | anyCase, options: []rule{
			{usage: "address API-URL..."},
			{usage: "filter TEXT", since: V(1, 13, 2)},
			{usage: "token TEXT", traits: secret},
			{usage: "ttl TTL"},
		}},
		{usage: "route53 [ZONE:ID...]", traits: answers, check: checkCloud, options: []rule{
			{usage: "aws_access_key TEXT TEXT...", traits: secret},
			{usage: "aws_endpoint URL", since: V(1, 8, 7), traits: greedy},
			{usage: "credentials NAME [FILE]"},
			{usage: "refresh PERIOD", since: V(1, 6, 2), traits: greedy},
			fall, upstream,
		}},
		{usage: "azure [GROUP:ZONE...]", since: V(1, 6, 2), traits: answers, check: checkCloud, options: []rule{
			{usage: "subscription TEXT", traits: greedy},
			{usage: "tenant TEXT", traits: greedy},
			{usage: "client TEXT", traits: greedy},
			{usage: "secret TEXT", traits: greedy | secret},
			{usage: "environment NAME", traits: greedy},
			{usage: "access public|private", since: V(1, 6, 8), traits: greedy},
			fall,
		}},
		{usage: "clouddns [ZONE:PROJECT:NAME...]", since: V(1, 6, 3), traits: answers, check: checkCloud, options: []rule{
			{usage: "credentials FILE", traits: greedy},
			fall, upstream,
		}},
		{usage: "chaos [TEXT...]", traits: onlyFirst | answers | noBlock | emptyBlock, laxUntil: V(1, 14, 4)},
		{usage: "local", since: V(1, 8, 1), traits: answers, laxUntil: V(1, 14, 4), options: []rule{
			{usage: "localhost_prefix on|off", since: V(1, 14, 5)},
		}},
		{usage: "erratic", traits: answers | lax, options: []rule{
			{usage: "drop [AMOUNT]"},
			{usage: "delay [AMOUNT [DURATION]]"},
			{usage: "truncate [AMOUNT]"},
			{usage: "large", traits: greedy},
		}},
	}
}

// serverPlugins adjust the server, or change or observe what other plugins answer.
func serverPlugins() []rule {
	var (
		streams     = rule{usage: "max_streams COUNT", traits: once}
		connections = rule{usage: "max_connections COUNT", traits: once}
	)
	return []rule{
		{usage: "any", since: V(1, 5, 1), traits: onlyFirst | noBlock, laxUntil: V(1, 14, 4)},
		{usage: "cancel [DEADLINE]", since: V(1, 5, 0)},
		{usage: "debug", traits: noBlock},
		{usage: "minimal", since: V(1, 8, 4), traits: onlyFirst | noBlock},
		{usage: "metadata [ZONE...]", traits: once | emptyBlock},
		{usage: "root DIRECTORY"},
		{usage: "on startup|shutdown|certrenew COMMAND [TEXT...]", traits: anyCase},
		{usage: "shed", since: V(1, 14, 7), traits: once | noBlock | emptyBlock, check: checkShed},
		{usage: "geoip FILE", since: V(1, 8, 5), traits: once, options: []rule{
			{usage: "edns-subnet", since: V(1, 9, 2), traits: greedy},
		}},
		{usage: "pprof [ADDRESS]", traits: once, check: checkEndpoint, options: []rule{
			{usage: "block [NUMBER]", since: V(1, 5, 0)},
		}},
		{usage: "dnssec [ZONE...]", traits: once, options: []rule{
			{usage: "key file|aws_secretsmanager FILE...", check: checkKeySource},
			{usage: "cache_capacity NUMBER", traits: greedy},
		}},
		{usage: "sign FILE [ZONE...]", since: V(1, 6, 3), options: []rule{
			{usage: "key file FILE..."},
			{usage: "directory DIRECTORY"},
		}},
		{usage: "transfer [ZONE...]", since: V(1, 6, 5), check: requires("to"), options: []rule{
			{usage: "to RECEIVER..."},
			{usage: "source IP", since: V(1, 14, 5), traits: once},
		}},
		{usage: "tsig [ZONE...]", since: V(1, 9, 4), traits: once, check: checkTSIG, options: []rule{
			{usage: "secret NAME TEXT", traits: secret},
			{usage: "secrets FILE"},
			{usage: "require TEXT...", check: allNoneOr("TYPE")},
			{usage: "require_opcode TEXT...", since: V(1, 14, 3), check: allNoneOr("OPCODE")},
		}},
		{usage: "siit", since: V(1, 15, 0), options: []rule{
			{usage: "ipv6_prefix PREFIX", traits: greedy},
			{usage: "eam IPV4 IPV6"},
		}},
		{usage: "dnstap TEXT...", traits: strictValues, laxUntil: V(1, 14, 4), onlyFirstUntil: V(1, 9, 4), check: checkDnstap, options: []rule{
			{usage: "identity TEXT", since: V(1, 9, 4), traits: greedy},
			{usage: "version TEXT", since: V(1, 9, 4), traits: greedy},
			{usage: "skipverify", since: V(1, 11, 0), traits: greedy},
			{usage: "extra TEXT", since: V(1, 11, 1), traits: greedy},
			{usage: "tls FILE FILE [FILE]", since: V(1, 14, 4), traits: lax},
		}},
		{usage: "trace [TEXT [TEXT]]", traits: strictValues, laxUntil: V(1, 14, 4), check: checkTrace, options: []rule{
			{usage: "every UINT64"},
			{usage: "service NAME"},
			{usage: "client_server [BOOLEAN]"},
			{usage: "datadog_analytics_rate [FRACTION]", since: V(1, 8, 0)},
			{usage: "zipkin_max_backlog_size NUMBER", since: V(1, 9, 4)},
			{usage: "zipkin_max_batch_size NUMBER", since: V(1, 9, 4)},
			{usage: "zipkin_max_batch_interval DURATION", since: V(1, 9, 4)},
		}},
		{usage: "tls [FILE [FILE [FILE]]]", check: checkTLS, options: []rule{
			{usage: "client_auth nocert|request|require|verify_if_given|require_and_verify", since: V(1, 5, 1)},
			{usage: "keylog TEXT", since: V(1, 14, 3)},
			{usage: "acme NAME...", since: V(1, 14, 7), traits: once},
			{usage: "email TEXT", since: V(1, 14, 7), traits: once},
			{usage: "ca URL", since: V(1, 14, 7), traits: once},
			{usage: "storage DIRECTORY", since: V(1, 14, 7), traits: once},
			{usage: "ca_root FILE", since: V(1, 14, 7), traits: once},
			{usage: "resolver ADDRESS", since: V(1, 14, 7), traits: once},
		}},
		{usage: "timeouts", since: V(1, 10, 1), check: needsBlock("read 10s"), options: []rule{
			{usage: "read UP-TO-24H"},
			{usage: "write UP-TO-24H"},
			{usage: "idle UP-TO-24H"},
			{usage: "maxtcpqueries LIMIT", since: V(1, 14, 7)},
		}},
		{usage: "quic", since: V(1, 12, 2), traits: onlyFirst, options: []rule{
			{usage: "max_streams POSITIVE", traits: once},
			{usage: "worker_pool_size POSITIVE", traits: once},
		}},
		{usage: "grpc_server", since: V(1, 14, 0), traits: onlyFirst, options: []rule{streams, connections}},
		{usage: "https", since: V(1, 14, 0), traits: onlyFirst, options: []rule{connections, {usage: streams.usage, since: V(1, 15, 0), traits: once}}},
		{usage: "https3", since: V(1, 14, 0), traits: onlyFirst, options: []rule{streams, {usage: connections.usage, since: V(1, 14, 7), traits: once}}},
		{usage: "proxyproto", since: V(1, 14, 2), options: []rule{
			{usage: "allow [CIDR...]"},
			{usage: "default use|ignore|reject|skip", traits: anyCase},
			{usage: "udp_session_tracking DURATION [POSITIVE]", since: V(1, 14, 3)},
		}},
	}
}
