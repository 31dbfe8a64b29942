// Package sgrules_test holds sgrules, its formats and the EC2 adapter against
// the real tools. Nothing here reaches AWS: moto stands in for it.
package sgrules_test

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	kube "github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/sgrules"
)

func TestMain(m *testing.M) { lab.Main(m) }

// awkward holds every sign that AWS allows in a description, in the orders that
// mean something to HCL, XML, nft or a shell.
const awkward = "${var.x} $${y} $(id) $HOME; a --- b & c # d [e] !* +=@,:/_."

func cidrs(texts ...string) []netip.Prefix {
	var out []netip.Prefix
	for _, s := range texts {
		out = append(out, netip.MustParsePrefix(s))
	}
	return out
}

func cluster(d kube.Distro, cni kube.CNI) sgrules.Cluster {
	return sgrules.Cluster{
		Distro: d, CNI: cni, VPC: cidrs("10.40.0.0/16"),
		Admins: cidrs("198.51.100.0/24", "2001:db8::/48"), Clients: cidrs("203.0.113.0/24"),
	}
}

func entry(traffic, source, description string) sgrules.Entry {
	rule := sgrules.Rule{Traffic: sgrules.MustParseTraffic(traffic), Peer: sgrules.CIDRPeer(netip.MustParsePrefix(source))}
	return sgrules.Entry{Rule: rule, Description: description}
}

func hostRules(t *testing.T, c sgrules.Cluster, self sgrules.SelfRules) []sgrules.Entry {
	t.Helper()
	rules, err := sgrules.BuildHost(c, sgrules.BuildHostOptions{Self: self, Force: true})
	require.NoError(t, err)
	return rules
}

// everyHostRule returns the rules of all distributions and plugins, and some
// that no cluster has.
func everyHostRule(t *testing.T) []sgrules.Entry {
	t.Helper()
	all := sgrules.Group{Rules: []sgrules.Entry{
		entry("tcp 1", "192.0.2.1/32", awkward), entry("udp 2", "0.0.0.0/0", strings.Repeat("long ", 51)),
		entry("all", "fd00::/8", ""), entry("tcp", "192.0.2.0/24", ""), entry("udp 0-5", "192.0.2.0/24", ""),
		entry("47", "192.0.2.0/24", ""), entry("50", "192.0.2.0/24", ""), entry("51", "192.0.2.0/24", ""), entry("132", "192.0.2.0/24", ""),
		entry("icmp", "192.0.2.0/24", ""), entry("icmp 8/0", "192.0.2.0/24", ""), entry("icmp 3", "192.0.2.0/24", ""),
		entry("icmpv6 128", "::/0", ""), entry("icmpv6 2", "::/0", ""),
	}}
	for _, d := range kube.Distros() {
		for _, cni := range kube.CNIs() {
			all.Rules = append(all.Rules, hostRules(t, cluster(d, cni), sgrules.SelfNone)...)
		}
	}
	return all.Normalized().Rules
}

func writeTemp(t *testing.T, name string, data []byte) string {
	t.Helper()
	return lab.WriteFile(t, t.TempDir(), name, string(data))
}
