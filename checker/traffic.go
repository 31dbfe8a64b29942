package checker

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/sgrules"
)

const admitTraffic = "that the security groups and firewalls admit the cluster's traffic"

// A network is the groups and firewalls of each role, with the traffic that they must admit.
type network struct {
	sgrules.Cluster
	nodes map[sgrules.Role]sgrules.Endpoint
	// described says that the user has named the distribution, and not only a config.
	described bool
}

// networkOf takes what the options and settings leave out from the facts.
func (g *group) networkOf(facts cluster.Facts) network {
	c := g.opts.Network.Cluster
	c.Distro, c.CNI = cmp.Or(c.Distro, g.Distro), cmp.Or(c.CNI, g.CNI)
	described := c.Distro != ""
	if c.Distro = cmp.Or(c.Distro, facts.Distro); c.CNI == "" && c.Distro == facts.Distro {
		c.CNI = cmp.Or(facts.CNI, cluster.NoCNI)
	}
	c.VPC, c.Admins, c.Clients = orElse(c.VPC, g.VPC), orElse(c.Admins, g.Admins), orElse(c.Clients, g.Clients)
	c.APIPort, c.NodePorts = cmp.Or(c.APIPort, facts.APIPort.Value), cmp.Or(c.NodePorts, facts.NodePorts.Value)
	if c.Pods == nil {
		c.Pods = orElse(facts.Pods.Value, nil)
	}
	n := network{c, g.nodes(c.Pods), described}
	if n.hasPools() { // Only the check of all flows knows them.
		n.described = c.Distro != ""
	}
	if len(n.nodes) > 0 && c.Distro == "" {
		g.out.Skip(errtypes.Position{}, admitTraffic, "needs the cluster's distro")
	} else if len(n.nodes) > 0 && c.CNI == cluster.NoCNI && cmp.Or(g.opts.Network.Cluster.CNI, g.CNI) == "" {
		g.out.Skip(facts.Position, "the network plugin's traffic", "needs the cluster's cni")
	}
	return n
}

func (n network) hasPools() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(n.nodes)), func(r sgrules.Role) bool { return r != r.Base() })
}

// checkTraffic judges all flows of a described cluster, and reports whether it could.
func (g *group) checkTraffic(n network) bool {
	if !n.described || len(n.nodes) == 0 {
		return false
	}
	report, ok := g.judge(n)
	if ok {
		g.merge(report.Report)
		g.networks = append(g.networks, report)
	}
	return ok
}

func (g *group) judge(n network) (sgrules.Report, bool) {
	report := sgrules.Check(n.Cluster, n.nodes, g.opts.Network.CheckOptions)
	// Unless the caller has described the cluster, what was found may be only a part of it.
	if err := report.Err(); len(report.Flows) == 0 && err != nil && g.opts.Network.Cluster.Distro == "" {
		g.out.Skip(errtypes.Position{}, admitTraffic, errtypes.FindingsOf(err)[0].Message)
		return report, false
	}
	return report, true
}

// checkImpliedTraffic judges the flows between nodes of a cluster that is known only from
// its files. That cluster may have a single node, so each blocked flow is one warning.
// compared holds the findings about the API port and the NodePorts, which are not repeated.
func (g *group) checkImpliedTraffic(n network, config cluster.Facts, parts []cluster.Facts, compared errtypes.Findings) {
	if n.described || n.Distro == "" || len(n.nodes) == 0 {
		return
	}
	facts := config.With(parts...)
	n.Omit = append(slices.Clip(n.Omit), "api-admin", "nodeports")
	if facts.OneServer || facts.ExternalStore {
		n.Omit = append(n.Omit, "etcd")
	}
	if slices.ContainsFunc(compared, func(f errtypes.Finding) bool {
		return f.Reason == sgrules.ReasonFlowBlocked && f.Field == facts.APIPort.Field
	}) {
		n.Omit = append(n.Omit, "api")
	}
	if len(n.VPC) == 0 {
		n.nodes = locate(n.nodes, n.Pods, append([]cluster.Facts{config}, config.Related(parts...)...))
	}
	report, ok := g.judge(n)
	if !ok {
		return
	}
	// A lone server reaches itself without passing any rule.
	blocked := map[string]bool{}
	for _, f := range report.Flows {
		toItself := facts.OneServer && f.Flow.From == sgrules.ControlPlane && f.Flow.To == sgrules.ControlPlane
		blocked[f.Flow.Name] = blocked[f.Flow.Name] || f.Result.Verdict == sgrules.Blocked && !toItself
	}
	seen := map[[2]string]bool{}
	for _, f := range slices.Backward(report.Findings) {
		switch flow := [2]string{f.File, f.Field}; {
		case f.Reason == sgrules.ReasonFlowUnknown:
			g.out.Skip(errtypes.Position{File: f.File}, "some traffic between nodes", "it depends on what is not known, such as the nodes' addresses")
		case !seen[flow] && (f.Reason == sgrules.ReasonFlowBlocked && blocked[f.Field] || f.Reason == sgrules.ReasonOptionalBlocked):
			seen[flow], f.Severity = true, errtypes.Warning
			g.merge(errtypes.Report{Findings: errtypes.Findings{f}})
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
