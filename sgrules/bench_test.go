package sgrules_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	kube "github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/sgrules"
)

// crowded returns n ingress rules for the NodePort range. Most are for a few
// addresses, one in twenty is for a group, and one in twenty is for everybody.
func crowded(seed uint64, n int) []sgrules.Entry {
	r := rand.New(rand.NewPCG(seed, 0))
	entries := make([]sgrules.Entry, n)
	for i := range entries {
		first := uint16(30000 + r.IntN(2700))
		ports := kube.PortRange{First: first, Last: first + uint16(r.IntN(20))}
		addr := netip.AddrFrom4([4]byte{10, byte(r.IntN(256)), byte(r.IntN(256)), byte(r.IntN(256))})
		rule := sgrules.Rule{Traffic: sgrules.Ports(sgrules.TCP, ports), Peer: sgrules.CIDRPeer(netip.PrefixFrom(addr, 28+r.IntN(5)))}
		switch i % 20 {
		case 0:
			rule.Peer = sgrules.GroupPeer(fmt.Sprint("sg-", r.IntN(n)))
		case 1:
			port := uint16(r.IntN(65536))
			rule = sgrules.Rule{Traffic: sgrules.Ports(sgrules.TCP, kube.PortRange{First: port, Last: port}), Peer: peer("0.0.0.0/0")}
		}
		entries[i].Rule = rule
	}
	return entries
}

// atEachSize reports the time divided by n log n, which must not grow.
func atEachSize(b *testing.B, prepare func(n int) func() error) {
	for _, n := range []int{600, 6000, 60000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			run := prepare(n)
			b.ResetTimer()
			for range b.N {
				require.NoError(b, run())
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/(float64(n)*math.Log2(float64(n))), "ns/nlog2n")
		})
	}
}

func BenchmarkCheck(b *testing.B) {
	c := sgrules.Cluster{Distro: sgrules.Kubeadm, CNI: sgrules.CalicoIPIP, VPC: cidrs("172.16.0.0/16"), Admins: cidrs("10.0.0.0/8")}
	atEachSize(b, func(n int) func() error {
		e := member(sgrules.Group{ID: "sg-nodes", Rules: crowded(1, n)})
		return func() error {
			if report := sgrules.Check(c, nodes(e, e), sgrules.CheckOptions{}); len(report.Flows) == 0 {
				return report.Err()
			}
			return nil
		}
	})
}

func BenchmarkDiff(b *testing.B) {
	atEachSize(b, func(n int) func() error {
		have := sgrules.Group{ID: "sg-nodes", Rules: crowded(1, n)}
		want := sgrules.Group{ID: "sg-nodes", Rules: slices.Concat(have.Rules[:n/2], crowded(2, n/2))}
		return func() error {
			sgrules.DiffRules(have, want)
			_, err := sgrules.DiffTraffic(have, want, sgrules.DiffTrafficOptions{})
			return err
		}
	})
}
