package netfilter

import (
	"bytes"

	"github.com/clustercfg/clustercfg/internal/lazy"
)

// Older releases of nft list an iptables extension that they cannot translate as a "#"
// and the extension's own words, in the middle of the rule. A match ends at the
// rule's counter, and a target follows that.
var (
	listedMatch  = lazy.Regexp(`^# ((?:! )?(?:match-set|socket|recent:|PHYSDEV|STRING|TIME|policy match|match bpf|nfacct-name|u32)(?: .*?)??) +counter\b`)
	listedTarget = lazy.Regexp(`^# (TPROXY|CT) (?:redirect \S+ mark|notrack).*`)
)

// extension reads one that comes next in a rule, and returns it as later
// releases of nft list it. It returns nil if there is none.
func (s *scanner) extension(rule statement) statement {
	rest := bytes.TrimLeft(s.text[s.at:], " \t")
	if !bytes.HasPrefix(rest, []byte("# ")) {
		return nil
	}
	start := len(s.text) - len(rest)
	kind, found := "match", listedMatch().FindSubmatch(rest)
	if found != nil {
		s.at = start + len(found[0]) - len("counter")
	} else if kind, found = "target", listedTarget().FindSubmatch(rest); found != nil && rule.mentions("counter") {
		s.at = start + len(found[0])
	} else {
		return nil
	}
	at := s.place(start)
	s.tokens += 3
	return statement{{text: "xt", at: at}, {text: kind, at: at}, {text: Quote(string(found[1])), at: at}}
}
