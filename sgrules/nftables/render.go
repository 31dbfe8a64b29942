// Package nftables writes host firewall rules as an nft script. Package hostfw reads
// such scripts.
package nftables

import (
	"fmt"
	"strings"

	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/internal/hostrule"
)

// maxComment is the longest comment that nft takes.
const maxComment = 128

// Declaring the table first lets the deletion work on the first run too.
const script = `#!/usr/sbin/nft -f

table inet clustercfg
delete table inet clustercfg

table inet clustercfg {
	chain input {
		type filter hook input priority filter; policy drop;
		ct state established,related accept
		iif "lo" accept
		icmpv6 type { nd-router-advert, nd-neighbor-solicit, nd-neighbor-advert } accept
		ip6 saddr fe80::/10 udp dport 546 accept
%s	}
}
`

// Render writes a script for "nft -f" that atomically replaces the table "inet
// clustercfg", and touches no other. Its input chain drops everything but the
// rules' traffic, replies, loopback, and the neighbour discovery and DHCP that
// IPv6 needs.
//
// Protocols are written by number, because nft reads "ipip" as 94. A
// description too long for nft goes in a # comment. Render fails with
// Unsupported on egress rules and on peers other than CIDRs.
func Render(rules []sgrules.Entry) ([]byte, error) {
	lines, err := hostrule.Lines(rules, func(r hostrule.Rule) (string, error) { return ruleLine(r), nil })
	if err != nil {
		return nil, err
	}
	return fmt.Appendf(nil, script, strings.Join(lines, "")), nil
}

func ruleLine(r hostrule.Rule) string {
	line := "\t\tip saddr " + r.Source.String()
	if r.Source.Addr().Is6() {
		line = "\t\tip6 saddr " + r.Source.String()
	}
	switch {
	case r.HasPorts():
		line += fmt.Sprintf(" %s dport %s", r.Protocol, r.Ports("-"))
	case r.HasType() && r.To >= 0:
		line += fmt.Sprintf(" %[1]s type %[2]d %[1]s code %[3]d", r.Protocol, r.From, r.To)
	case r.HasType():
		line += fmt.Sprintf(" %s type %d", r.Protocol, r.From)
	case r.Protocol != sgrules.AllProtocols:
		line += fmt.Sprintf(" meta l4proto %d", r.Protocol)
	}
	switch line += " accept"; {
	case len(r.Description) > maxComment:
		line += " # " + r.Description
	case r.Description != "": // A valid description has no quote.
		line += ` comment "` + r.Description + `"`
	}
	return line + "\n"
}
