package netfilter

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/internal/lazy"

	"github.com/clustercfg/clustercfg/sgrules"
)

// Where kube-proxy sends NodePorts on: a chain in iptables mode, and in nftables
// mode a map, with a set of the node's addresses.
const (
	nodePortChain     = "KUBE-NODEPORTS"
	nodePortMap       = "@service-nodeports"
	nodePortAddresses = "@nodeport-ips"
)

// serviceAddresses matches a test of the destination against the ipsets in which
// kube-proxy keeps the addresses of Services in IPVS mode.
var serviceAddresses = lazy.Regexp(`^"(--)?match-set KUBE-(6-)?(IPVS-IPS|CLUSTER-IP|EXTERNAL-IP|LOAD-BALANCER)\S* dst`)

// masqueradeMark is the bit that kube-proxy sets by default on what comes from outside.
const masqueradeMark = 0x4000

// forServices reports whether the chain is one in which kube-proxy implements
// Services. Traffic of pods is not sent through those, because a Service that
// takes a port or lacks endpoints is no fault of the firewall.
func (c *chain) forServices() bool {
	name, ok := strings.CutPrefix(c.name, "KUBE-")
	return c.table.name == "kube-proxy" || ok && slices.ContainsFunc(
		[]string{"SERVICES", "EXT", "NODEPORTS", "PROXY-FIREWALL", "SVC-", "SVL-", "XLB-", "FW-", "SEP-"},
		func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func (c *chain) hasNodePorts() bool {
	return c.nat && (c.table.chains[nodePortChain] != nil || c.table.sets[nodePortMap[1:]] != nil)
}

func somePod() destination { return destination{out: podLink, translated: true, port: unknownPort} }

// firstEndpoint returns the endpoint that a rule of kube-proxy may choose, at
// random or by affinity. A Service's first endpoint stands for all of them.
func (e *evaluator) firstEndpoint(rule statement) (node, bool) {
	if !e.top().chain.forServices() {
		return node{}, false
	}
	for i, n := range rule {
		if name := n.unquoted(); (rule.word(i-1) == "jump" || rule.word(i-1) == "goto") && (strings.HasPrefix(name, "KUBE-SEP-") || strings.HasPrefix(name, "endpoint-")) {
			return n, true
		}
		if len(n.block) > 0 && e.spend(len(n.block[0])) {
			if endpoint, ok := e.firstEndpoint(n.block[0]); ok {
				return endpoint, true
			}
		}
	}
	return node{}, false
}

// newService returns what kube-proxy would do to the packets if a Service had
// their port. Only the path to NodePorts asks that.
func (e *evaluator) newService(p packets) []branch {
	if e.path != sgrules.ToNodePort {
		return nil
	}
	p = e.both(p, exactly(protocols(sgrules.TCP, sgrules.UDP)))
	return []branch{
		{packets: p, verdict: "mark", mark: markEdit{keep: ^uint32(masqueradeMark), flip: masqueradeMark}},
		{packets: p, verdict: "dnat", to: somePod()},
	}
}
