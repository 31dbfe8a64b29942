package sgrules_test

import (
	"fmt"
	"log"
	"net/netip"

	kube "github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/sgrules"
)

func ExampleBuild() {
	cluster := sgrules.Cluster{
		Distro: sgrules.K3s,
		Admins: []netip.Prefix{netip.MustParsePrefix("198.51.100.0/24")},
	}
	groups, err := sgrules.Build(cluster, sgrules.BuildOptions{})
	if err != nil {
		log.Fatal(err)
	}
	worker, err := groups.Find("worker")
	if err != nil {
		log.Fatal(err)
	}
	for _, e := range worker.Rules {
		fmt.Printf("%s (%s)\n", e.Rule, e.Description)
	}
	// Output:
	// ingress tcp 10250 from self (Kubelet API for logs, exec and metrics)
	// ingress tcp 10250 from control-plane (Kubelet API for logs, exec and metrics)
	// ingress tcp 30000-32767 from 198.51.100.0/24 (NodePort Services)
	// ingress udp 8472 from self (VXLAN overlay)
	// ingress udp 8472 from control-plane (VXLAN overlay)
	// ingress udp 30000-32767 from 198.51.100.0/24 (NodePort Services)
	// egress all traffic to 0.0.0.0/0 (Outbound)
}

// The rules were made for the default NodePort range, and the cluster has since
// been given a wider one.
func ExampleCheck() {
	cluster := sgrules.Cluster{
		Distro:  sgrules.K3s,
		Clients: []netip.Prefix{netip.MustParsePrefix("203.0.113.0/24")},
	}
	groups, err := sgrules.Build(cluster, sgrules.BuildOptions{})
	if err != nil {
		log.Fatal(err)
	}

	cluster.NodePorts = kube.PortRange{First: 30000, Last: 35535}
	for _, finding := range sgrules.Check(cluster, map[sgrules.Role]sgrules.Endpoint{
		sgrules.ControlPlane: {Groups: groups[:1]},
		sgrules.Worker:       {Groups: groups[1:]},
	}, sgrules.CheckOptions{}).Findings {
		fmt.Println(finding.Message)
	}
	// Output:
	// client to worker: security group ingress blocks tcp 32768-35535 from 203.0.113.0/24; see the group worker
	// client to worker: security group ingress blocks udp 32768-35535 from 203.0.113.0/24; see the group worker
}

func ExampleReach() {
	nodes := sgrules.Group{ID: "sg-0123"}
	err := nodes.Set(sgrules.Rule{
		Direction: sgrules.Ingress,
		Traffic:   sgrules.MustParseTraffic("tcp 443"),
		Peer:      sgrules.CIDRPeer(netip.MustParsePrefix("203.0.113.0/25")),
	}, "Office")
	if err != nil {
		log.Fatal(err)
	}
	office := sgrules.Endpoint{Addresses: []netip.Prefix{netip.MustParsePrefix("203.0.113.0/24")}}
	result, err := sgrules.Reach(office, sgrules.Endpoint{Groups: sgrules.Groups{nodes}}, sgrules.MustParseTraffic("tcp 443"), sgrules.ReachOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Verdict, result.Gaps)
	// Output: blocked [security group ingress blocks tcp 443 from 203.0.113.128/25]
}

func ExampleDiffTraffic() {
	admit := func(traffic string) sgrules.Group {
		rule := sgrules.Rule{Traffic: sgrules.MustParseTraffic(traffic), Peer: sgrules.SelfPeer()}
		return sgrules.Group{ID: "sg-0123", Rules: []sgrules.Entry{{Rule: rule}}}
	}
	have, want := admit("tcp 2379-2381"), admit("tcp 2379-2380")
	diff, err := sgrules.DiffTraffic(have, want, sgrules.DiffTrafficOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sgrules.DiffRules(have, want))
	fmt.Println("lost:", diff.Lost)
	// Output:
	// [authorize ingress tcp 2379-2380 from self revoke ingress tcp 2379-2381 from self]
	// lost: [ingress tcp 2381 from self]
}
