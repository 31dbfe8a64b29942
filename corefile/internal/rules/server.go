package rules

import (
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
)

func checkShed(c *checker, l *line) {
	for k := range l.server.keys {
		if k.Transport != "dns" {
			c.fail(l.field, l.word, ruleConflict, "shed works only for plain DNS, but this block serves "+k.Transport+"://", "move that zone to a server block of its own").relate(k.token)
		}
	}
}

func checkDnstap(c *checker, l *line) {
	args, listens := l.args, l.args[0].Text == "listen" && !c.Version.Before(V(1, 14, 4))
	usage := "dnstap URL [TEXT [BUFFER-MIB [QUEUE-SIZE [TEXT...]]]]"
	if listens {
		usage = strings.Replace(usage, "URL", "listen URL", 1)
	}
	if !c.Version.Before(V(1, 13, 0)) {
		c.judge(l.as(usage, args))
	}
	if option := l.find("tls"); option != nil && !listens && !args[0].Opaque {
		c.fail(option.field, option.word, ruleConflict, "tls can be used only with dnstap listen", "write dnstap listen ENDPOINT, or remove tls")
	}
}

func checkTrace(c *checker, l *line) {
	if len(l.args) == 2 {
		form := l.as("trace zipkin|datadog URL", l.args)
		form.traits = anyCase
		c.judge(form)
	}
}

// checkTLS tells the two forms apart: files on the plugin's line, or a
// certificate that CoreDNS obtains by ACME.
func checkTLS(c *checker, l *line) {
	if anyOpaque(l.args) {
		return
	}
	acme := len(l.args) == 0 && !c.Version.Before(V(1, 14, 7))
	if acme && l.hasBlock {
		requires("acme")(c, l)
	} else if !c.judge(l.as("tls FILE FILE [FILE]", l.args)) {
		return
	}
	for _, option := range l.options {
		if forFiles := option.name == "client_auth" || option.name == "keylog"; forFiles == acme {
			c.fail(option.field, option.word, ruleConflict, option.name+" does not go with this form of tls",
				"client_auth and keylog need tls CERT KEY, and the others acme")
		}
	}
}

// reservedNames are the functions and keywords of the expression language, as
// the template plugin sets it up.
const reservedNames = "incidr metadata type name class proto size client_ip port id opcode do bufsize server_ip server_port group " +
	"true false nil let if else not and or in matches contains startsWith endsWith " +
	"all none any one filter map count sum find findIndex findLast findLastIndex groupBy sortBy reduce len abs ceil floor round int float string " +
	"trim trimPrefix trimSuffix upper lower split splitAfter replace repeat join indexOf lastIndexOf hasPrefix hasSuffix max min mean median " +
	"toJSON fromJSON toBase64 fromBase64 now duration date timezone first last get take keys values toPairs fromPairs reverse uniq concat " +
	"flatten sort bitand bitor bitxor bitnand bitshl bitshr bitushr bitnot"

func checkTemplateVariables(c *checker, l *line) {
	seen := map[string]*syntax.Token{}
	for _, option := range l.options {
		if option.name != "var" || option.args[0].Opaque {
			continue
		}
		name := &option.args[0]
		if first := seen[name.Text]; first != nil {
			c.fail(option.field, name, ruleDuplicateOption, "the variable "+name.Show()+" is defined twice", "rename or remove one").relate(first)
		} else if oneOf(reservedNames)(name.Text) {
			c.fail(option.field, name, ruleInvalidArgument, name.Show()+" is a function or keyword of the expression language", "give the variable another name")
		}
		seen[name.Text] = name
	}
}
