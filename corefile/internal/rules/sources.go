package rules

import (
	"strings"
	"time"

	"github.com/clustercfg/clustercfg/corefile/internal/faults"
	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
)

// requires returns the check of a plugin that cannot do without some options.
func requires(options ...string) func(*checker, *line) {
	return func(c *checker, l *line) {
		for _, option := range options {
			if l.find(option) == nil && !l.incomplete {
				c.fail(l.field, l.word, ruleMissingOption, l.name+" needs the option "+strings.Join(options, " and the option "), "add the line "+l.byName[option].usage+" in its braces")
			}
		}
	}
}

func checkAutoDirectory(c *checker, l *line) {
	if len(l.args) < 2 || anyOpaque(l.args) {
		return
	}
	const hint = "write directory DIR [REGEXP TEMPLATE]"
	switch {
	case compile(l.args[1].Text).NumSubexp() == 0:
		c.fail(l.field, &l.args[1], ruleInvalidArgument, "the pattern has no group", "put parentheses around the part of the file name that gives the zone")
	case len(l.args) == 2 && !c.Version.Before(V(1, 5, 1)):
		c.fail(l.field, l.word, ruleMissingArgument, "the pattern needs a template after it, such as {1}", hint)
	case len(l.args) == 4 && !c.Version.Before(V(1, 5, 0)):
		c.fail(l.field, &l.args[3], ruleRemoved, "the fourth argument of directory was removed in CoreDNS 1.5.0", "use the option reload")
	}
}

func checkAutoReload(c *checker, l *line) {
	if !c.Version.Before(V(1, 8, 7)) {
		c.fitsKind(l, &l.args[0], "TIMEOUT")
	} else if d, err := time.ParseDuration(l.args[0].Text); err == nil && d <= 0 && d != -time.Second { // There, -1s means unset.
		c.needs(l.field, &l.args[0], "turning off the reloads of auto", V(1, 8, 7))
	}
}

func checkSecondary(c *checker, l *line) {
	if !c.Version.Before(V(1, 12, 2)) {
		requires("transfer")(c, l)
	}
}

func checkSecondaryTransfer(c *checker, l *line) {
	if l.args[0].Text == "to" {
		c.available(l.field, &l.args[0], &grammar{name: "transfer to", rule: rule{until: V(1, 8, 0), instead: "the transfer plugin"}})
		return
	}
	for i := range l.args[1:] {
		if t := &l.args[i+1]; t.Text == "*" {
			c.fail(l.field, t, ruleInvalidArgument, "a zone cannot be transferred from *", "give the address of the primary server")
		}
	}
}

// checkAddressesOrFiles judges the upstreams of grpc and proxy, which look up no names.
func checkAddressesOrFiles(c *checker, l *line) {
	to := l.args[1:]
	c.checkUpstreamCount(l, to)
	for i := range to {
		switch t := &to[i]; {
		case t.Opaque, parseUpstream(t.Text).addr.IsValid(), strings.HasPrefix(t.Text, "unix://"):
		case isFile(t.Text):
			c.skipFile(t)
		default:
			c.fail(l.field, t, ruleInvalidUpstream, t.ShowAddress()+" is not an IP address or a file", "write it like 10.0.0.2:443; start the name of a file with / or ./")
		}
	}
}

func checkCloud(c *checker, l *line) {
	c.skip(l.word, "the zones and credentials of "+l.name, "CoreDNS asks the cloud provider for them when it starts")
	seen := map[string]*syntax.Token{}
	for i := range l.args {
		t := &l.args[i]
		if first := seen[t.Text]; first != nil {
			c.fail(l.field, t, ruleInvalidArgument, t.Show()+" is given twice", "remove one").because(errtypes.Duplicate).relate(first)
		}
		seen[t.Text] = t
	}
}

func skipPermission(c *checker, l *line) {
	c.skip(l.word, "the names and types that dynupdate allows", "there are no rules for them")
}

func checkKeySource(c *checker, l *line) {
	if l.args[0].Text == "aws_secretsmanager" {
		c.needs(l.field, &l.args[0], "aws_secretsmanager", V(1, 11, 4))
	}
}

func checkTSIG(c *checker, l *line) {
	seen := map[string]*syntax.Token{}
	for _, option := range l.options {
		if option.name != "secret" {
			continue
		}
		name := &option.args[0]
		if first := seen[syntax.Canonical(name.Text)]; first != nil {
			c.fail(option.field, name, ruleDuplicateOption, "two secrets have this name", "rename or remove one").relate(first)
		}
		seen[syntax.Canonical(name.Text)] = name
	}
}

// allNoneOr returns the check of an option that takes all, none or a list of a kind.
func allNoneOr(kind string) func(*checker, *line) {
	return func(c *checker, l *line) {
		if first := l.args[0].Text; first != "all" && first != "none" {
			c.judge(l.as(l.name+" "+kind+"...", l.args))
		}
	}
}

var ruleMissingOption = faults.Rules.Add(errtypes.RuleInfo{
	Rule: "corefile/missing-option", Reason: errtypes.Required, Whole: true,
	Summary: "A plugin lacks an option that it needs.",
	Bad:     faults.Example(".:53 {\n    timeouts\n    forward . 10.0.0.2\n}\n"),
	Good:    faults.Example(".:53 {\n    timeouts {\n        read 10s\n    }\n    forward . 10.0.0.2\n}\n"),
})
