package ufw_test

import (
	"fmt"
	"log"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/ufw"
)

func ExampleRender() {
	rules, err := sgrules.BuildHost(sgrules.Cluster{
		Distro:  sgrules.Kubeadm,
		CNI:     sgrules.CalicoIPIP,
		VPC:     []netip.Prefix{netip.MustParsePrefix("10.40.0.0/16")},
		Pods:    []netip.Prefix{netip.MustParsePrefix("10.244.0.0/16")},
		Clients: []netip.Prefix{netip.MustParsePrefix("203.0.113.0/24")},
	}, sgrules.BuildHostOptions{Self: sgrules.SelfAll}) // ufw cannot name IPIP alone.
	if err != nil {
		log.Fatal(err)
	}
	script, err := ufw.Render(rules)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(script))
	// Output:
	// #!/bin/sh
	// set -eu
	// ufw allow from 10.40.0.0/16 comment 'Between nodes'
	// ufw allow from 10.244.0.0/16 comment 'Pods to the services of their nodes'
	// ufw allow proto tcp from 203.0.113.0/24 to any port 30000:32767 comment 'NodePort Services'
	// ufw allow proto udp from 203.0.113.0/24 to any port 30000:32767 comment 'NodePort Services'
}

func TestRenderReportsAllThatItCannotSay(t *testing.T) {
	vpc := sgrules.CIDRPeer(netip.MustParsePrefix("10.40.0.0/16"))
	rules := []sgrules.Entry{
		{Rule: sgrules.Rule{Direction: sgrules.Egress, Traffic: sgrules.AllTraffic(), Peer: vpc}},
		{Rule: sgrules.Rule{Traffic: sgrules.AllTraffic(), Peer: sgrules.SelfPeer()}},
		{Rule: sgrules.Rule{Traffic: sgrules.AllTraffic(), Peer: sgrules.PrefixListPeer("pl-1")}},
	}
	for _, traffic := range []string{"4", "icmp", "icmpv6", "132", "tcp 0-5"} {
		rules = append(rules, sgrules.Entry{Rule: sgrules.Rule{Traffic: sgrules.MustParseTraffic(traffic), Peer: vpc}})
	}
	script, err := ufw.Render(rules)
	assert.Nil(t, script)
	assert.ErrorIs(t, err, errtypes.Unsupported)
	assert.Len(t, errtypes.FindingsOf(err), len(rules))

	_, err = ufw.Render([]sgrules.Entry{{Rule: sgrules.Rule{Traffic: sgrules.AllTraffic(), Peer: vpc}, Description: "it's"}})
	assert.ErrorIs(t, err, errtypes.InvalidValue)
}
