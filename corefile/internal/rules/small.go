package rules

import (
	"math"
	"net"
	"strings"
	"time"

	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
)

func checkBind(c *checker, l *line) {
	for i := range l.args {
		switch t := &l.args[i]; {
		case t.Opaque || isIP(t.Text):
		case c.isPluginName(t.Text):
			c.fail(l.field, t, ruleInvalidArgument, t.Show()+" is read as the name of an interface", "it is a plugin: start a new line before it")
		default:
			if c.needs(l.field, t, "the name of an interface", V(1, 8, 4)) && t.Text != "lo" {
				c.skip(t, "a network interface", "it exists only where CoreDNS runs")
			}
		}
	}
}

// builtInServices are the names of ports that Go knows without /etc/services.
const builtInServices = "ftp ftps gopher http https imap2 imap3 imaps pop3 pop3s smtp submissions ssh telnet"

// checkEndpoint judges whether an HTTP plugin can listen. If it cannot, health
// and pprof stop CoreDNS, while the others leave it running without them.
func checkEndpoint(c *checker, l *line) {
	if len(l.args) == 0 || l.args[0].Opaque {
		return
	}
	const numberHint = "give its number; a pod's port names do not count"
	t, starts := &l.args[0], l.name != "health" && l.name != "pprof"
	host, port, _ := net.SplitHostPort(t.Text)
	named := isIdentifier(strings.ReplaceAll(port, "-", "_")) && port[0] != '-'
	switch {
	case !named && port != "" && !unsigned(10, math.MaxUint16)(port), strings.ContainsAny(host, ",_"), !isIP(host) && isNumeric(host):
		c.fail(l.field, t, ruleInvalidArgument, l.name+" cannot listen on "+t.Show(), "give one address and a port up to 65535").warnIf(starts)
	case named && l.name == "health" && !c.Version.Before(V(1, 11, 0)):
		c.fail(l.field, t, ruleInvalidArgument, "the port of "+t.Show()+" must be a number from CoreDNS 1.11.0", numberHint)
	case named && !oneOf(builtInServices)(strings.ToLower(port)):
		c.warn(l.field, t, ruleInvalidArgument, l.name+" can listen on "+t.Show()+" only if /etc/services has that port", numberHint)
	case host != "" && host != "localhost" && !isIP(host):
		c.skip(t, "the host name that "+l.name+" listens on", "it is looked up where CoreDNS runs")
	}
}

func checkConsolidate(c *checker, l *line) {
	flags := l.args[2:]
	if len(flags) > 0 && oneOf("warning error info debug")(flags[0].Text) {
		c.needs(l.field, &flags[0], "a log level", V(1, 8, 5))
		flags = flags[1:]
	}
	for i := range flags {
		if flag := &flags[i]; flag.Text == "show_first" {
			c.needs(l.field, flag, flag.Text, V(1, 14, 0))
		} else if !flag.Opaque {
			c.fail(l.field, flag, ruleInvalidArgument, flag.Show()+" is not a valid argument here", "write consolidate DURATION REGEXP [warning|error|info|debug] [show_first]")
		}
	}
}

func checkLog(c *checker, l *line) {
	names := l.args
	if n := len(names); n > 0 && !names[n-1].Opaque && strings.Contains(names[n-1].Text, "{") {
		if n == 1 {
			c.warn(l.field, &names[0], ruleSuspiciousZone, "the log format is read as the zone to log, so nothing is logged", "put a zone before it, or . for all")
		}
		names = names[:n-1]
	}
	for i := range names {
		c.checkZone(l.field, &names[i])
	}
}

func checkReload(c *checker, l *line) {
	if len(l.args) == 2 {
		if jitter, err := time.ParseDuration(l.args[1].Text); err == nil && jitter == 0 {
			c.needs(l.field, &l.args[1], "a jitter of 0", V(1, 14, 2))
		}
	}
}

func checkLoadbalance(c *checker, l *line) {
	if anyOpaque(l.args) {
		return
	}
	usage, foreign := "loadbalance [round_robin]", "reload"
	if len(l.args) > 0 && l.args[0].Text == "weighted" {
		usage, foreign = "loadbalance weighted FILE", "prefer"
		if !c.needs(l.field, &l.args[0], "weighted", V(1, 10, 1)) {
			return
		}
	}
	c.judge(l.as(usage, l.args))
	if option := l.find(foreign); option != nil {
		c.fail(option.field, option.word, ruleConflict, option.name+" does not go with this policy", "reload is for weighted, and prefer for round_robin")
	}
}

func checkDNS64(c *checker, l *line) {
	if len(l.args) > 0 && len(l.options) > 0 {
		c.warn(l.field, &l.args[0], ruleMisplacedBrace, "with a prefix on its line, dns64 ignores its block", "write prefix PREFIX in the block")
		// The brace and each option are then read as further uses of dns64.
		for _, option := range l.options {
			c.judge(l.as("dns64 [PREFIX]", option.args))
		}
	}
}

// needsBlock returns the check of a plugin that does nothing without an option, such as example.
func needsBlock(example string) func(*checker, *line) {
	return func(c *checker, l *line) {
		if !l.hasBlock && !l.incomplete {
			c.fail(l.field, l.word, ruleMissingOption, l.name+" sets nothing", "give it a block with a line such as "+example)
		}
	}
}

// checkACL reads "[type TYPE...] [net NETWORK...]".
func checkACL(c *checker, l *line) {
	const hint = "write ACTION [type TYPE...] [net CIDR...]"
	if anyOpaque(l.args) {
		return
	}
	sections := map[string]string{"type": "TYPE", "net": "NETWORK"}
	startsSection := func(t *syntax.Token) bool { return sections[strings.ToLower(t.Text)] != "" }
	param, wildcard := "", false
	for i := range l.args {
		switch t := &l.args[i]; {
		case startsSection(t) && (i+1 == len(l.args) || startsSection(&l.args[i+1])):
			c.fail(l.field, t, ruleMissingArgument, t.Show()+" needs at least one value", hint)
		case startsSection(t):
			param, wildcard = sections[strings.ToLower(t.Text)], false
		case param == "":
			c.fail(l.field, t, ruleInvalidArgument, t.Show()+" is not type or net", hint)
			return
		case t.Text == "*" || wildcard:
			wildcard = true
		case !c.kinds[param].fits(t.Text):
			c.fail(l.field, t, ruleInvalidArgument, t.Show()+" is not "+c.kinds[param].what, hint)
		}
	}
}
