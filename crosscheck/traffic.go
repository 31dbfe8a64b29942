package crosscheck

import (
	"maps"
	"net/netip"
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/sgrules"
)

// traffic judges the flows between nodes. The cluster may have a single node, so each
// blocked flow is one warning.
func (c *checker) traffic() {
	flows, nodes := c.Traffic, c.Nodes
	if flows.Distro == "" || len(nodes) == 0 {
		return
	}
	flows.Omit = append(slices.Clip(flows.Omit), "api-admin", "nodeports") // These are judged as ports.
	if c.Facts.OneServer || c.Facts.ExternalStore {
		flows.Omit = append(flows.Omit, "etcd")
	}
	if c.apiBlocked {
		flows.Omit = append(flows.Omit, "api")
	}
	if len(flows.VPC) == 0 {
		nodes = locate(nodes, flows.Pods, append([]cluster.Facts{c.config}, c.Parts...))
	}
	report := sgrules.Check(flows, nodes, sgrules.CheckOptions{PrefixLists: c.PrefixLists})
	if faults := errtypes.FindingsOf(report.Err()); len(report.Flows) == 0 && len(faults) > 0 { // The files may be only a part of the cluster.
		c.Skip(errtypes.Position{}, "the traffic between nodes", faults[0].Message)
		return
	}
	// A lone server reaches itself without passing any rule.
	blocked := map[string]bool{}
	for _, f := range report.Flows {
		toItself := c.Facts.OneServer && f.Flow.From == sgrules.ControlPlane && f.Flow.To == sgrules.ControlPlane
		blocked[f.Flow.Name] = blocked[f.Flow.Name] || f.Result.Verdict == sgrules.Blocked && !toItself
	}
	seen := map[[2]string]bool{}
	for _, f := range slices.Backward(report.Findings) {
		switch flow := [2]string{f.File, f.Field}; {
		case f.Reason == sgrules.ReasonFlowUnknown:
			c.Skip(errtypes.Position{File: f.File}, "some traffic between nodes", "it depends on what is not known, such as the nodes' addresses")
		case !seen[flow] && (f.Reason == sgrules.ReasonFlowBlocked && blocked[f.Field] || f.Reason == sgrules.ReasonOptionalBlocked):
			seen[flow], f.Severity = true, errtypes.Warning
			c.Add(f)
		}
	}
}

// locate says where each role's nodes are: near the addresses in their configs, or else
// with security groups in some private range, or else anywhere but among the pods.
func locate(nodes map[sgrules.Role]sgrules.Endpoint, pods []netip.Prefix, configs []cluster.Facts) map[sgrules.Role]sgrules.Endpoint {
	within := map[sgrules.Role][]netip.Prefix{}
	for _, facts := range configs {
		role := sgrules.Worker
		if facts.APIPort.Known() {
			role = sgrules.ControlPlane
		}
		for _, addr := range facts.NodeAddresses {
			if addr.Value.Is4() {
				within[role] = append(within[role], netip.PrefixFrom(addr.Value, 24).Masked())
			}
		}
	}
	nodes = maps.Clone(nodes)
	for role, node := range nodes {
		if node.Within = within[role]; node.Within == nil && len(node.Groups) > 0 {
			for _, private := range []string{"10.0.0.0/8", "100.64.0.0/10", "172.16.0.0/12", "192.168.0.0/16"} {
				node.Within = append(node.Within, netip.MustParsePrefix(private))
			}
		} else if node.Within == nil && len(pods) > 0 {
			node.Within = outside(pods[0])
		}
		nodes[role] = node
	}
	return nodes
}

// outside returns all other addresses of a range's IP family.
func outside(p netip.Prefix) (others []netip.Prefix) {
	for bit := range p.Bits() {
		bytes := p.Addr().AsSlice()
		bytes[bit/8] ^= 0x80 >> (bit % 8)
		addr, _ := netip.AddrFromSlice(bytes)
		others = append(others, netip.PrefixFrom(addr, bit+1).Masked())
	}
	return others
}
