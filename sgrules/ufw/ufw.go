// Package ufw writes host firewall rules as ufw commands.
package ufw

import (
	"fmt"
	"strings"

	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/internal/hostrule"
)

// Render writes a shell script with one "ufw allow" for each rule. The script
// does not enable ufw, change its defaults or remove other rules.
//
// It fails with Unsupported on egress rules, on peers other than CIDRs, and on
// rules that ufw's command line cannot express, such as IPIP and ICMP.
func Render(rules []sgrules.Entry) ([]byte, error) {
	lines, err := hostrule.Lines(rules, command)
	if err != nil {
		return nil, err
	}
	return []byte("#!/bin/sh\nset -eu\n" + strings.Join(lines, "")), nil
}

func command(r hostrule.Rule) (string, error) {
	words := []string{"ufw", "allow"}
	if r.Protocol != sgrules.AllProtocols {
		name := protocolNames[r.Protocol]
		if name == "" {
			return "", r.Refuse("ufw's command line does not support this protocol", "admit all traffic from that CIDR, or use nftables or firewalld")
		}
		words = append(words, "proto", name)
	}
	words = append(words, "from", r.Source.String())
	if r.HasPorts() {
		if r.From == 0 {
			return "", r.Refuse("ufw does not accept port 0", "start the range at 1")
		}
		words = append(words, "to", "any", "port", r.Ports(":"))
	}
	if r.Description != "" { // A valid description has no quote.
		words = append(words, "comment", fmt.Sprintf("'%s'", r.Description))
	}
	return strings.Join(words, " ") + "\n", nil
}

var protocolNames = map[sgrules.Protocol]string{sgrules.TCP: "tcp", sgrules.UDP: "udp", 47: "gre", sgrules.ESP: "esp", 51: "ah"}
