// Package firewalld writes host firewall rules as a firewalld zone.
package firewalld

import (
	"fmt"
	"strings"

	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/internal/hostrule"
)

const header = `<?xml version="1.0" encoding="utf-8"?>
<zone>
  <short>Kubernetes node</short>
  <service name="dhcpv6-client"/>
`

// Render writes a zone file, for /etc/firewalld/zones, with one rich rule for
// each rule. The zone also admits DHCPv6 replies and, through firewalld's
// default target, ICMP. It takes effect once an interface is bound to it, or it
// is made the default zone.
//
// It fails with Unsupported on egress rules, on peers other than CIDRs, on ICMP
// types that firewalld has no name for, and on ICMP codes. Code 0 of an echo
// request or reply is accepted, because those types have no other code.
func Render(rules []sgrules.Entry) ([]byte, error) {
	lines, err := hostrule.Lines(rules, richRule)
	if err != nil {
		return nil, err
	}
	return []byte(header + strings.Join(lines, "") + "</zone>\n"), nil
}

func richRule(r hostrule.Rule) (string, error) {
	match, err := element(r)
	if err != nil {
		return "", err
	}
	var b strings.Builder
	if r.Description != "" { // XML forbids "--" in a comment.
		fmt.Fprintf(&b, "  <!-- %s -->\n", strings.ReplaceAll(strings.ReplaceAll(r.Description, "--", "- -"), "--", "- -"))
	}
	family := "ipv4"
	if r.Source.Addr().Is6() {
		family = "ipv6"
	}
	fmt.Fprintf(&b, "  <rule family=%q>\n    <source address=%q/>\n", family, r.Source)
	if match != "" {
		fmt.Fprintf(&b, "    %s\n", match)
	}
	b.WriteString("    <accept/>\n  </rule>\n")
	return b.String(), nil
}

func element(r hostrule.Rule) (string, error) {
	switch {
	case r.Protocol == sgrules.AllProtocols:
		return "", nil
	case r.HasPorts():
		return fmt.Sprintf("<port port=%q protocol=%q/>", r.Ports("-"), r.Protocol), nil
	case !r.HasType():
		return fmt.Sprintf(`<protocol value="%d"/>`, r.Protocol), nil
	}
	names := map[int]string{0: "echo-reply", 3: "destination-unreachable", 8: "echo-request", 11: "time-exceeded", 12: "parameter-problem"}
	if r.Protocol == sgrules.ICMPv6 {
		names = map[int]string{1: "destination-unreachable", 2: "packet-too-big", 3: "time-exceeded", 4: "parameter-problem", 128: "echo-request", 129: "echo-reply"}
	}
	name := names[r.From]
	if onlyCode := r.To == 0 && strings.HasPrefix(name, "echo-"); name == "" || r.To >= 0 && !onlyCode {
		return "", r.Refuse("firewalld can match only whole ICMP types that it has a name for", "admit the whole type or protocol, or use nftables")
	}
	return fmt.Sprintf("<icmp-type name=%q/>", name), nil
}
