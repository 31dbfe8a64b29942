package checker

import (
	"cmp"
	"maps"
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/sgrules"
)

const admitTraffic = "that the cluster's traffic is admitted"

// A network is the groups and firewalls of each role, with the traffic that they must admit.
type network struct {
	sgrules.Cluster
	nodes map[sgrules.Role]sgrules.Endpoint
	// described says that the user has named the distribution, and not only a config.
	described bool
	// at is the first file of groups or firewall rules, unless the caller has named them.
	at errtypes.Position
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
	n := network{c, g.nodes(c.Pods), described, errtypes.Position{}}
	if i := slices.IndexFunc(g.documents, func(d *document) bool { return isNetwork(d.format) && d.isRead() && !d.isDemanded() }); i >= 0 {
		n.at = g.documents[i].position
	}
	if n.hasPools() { // Only the check of all flows knows them.
		n.described = c.Distro != ""
	}
	if len(n.nodes) > 0 && c.Distro == "" {
		g.out.Skip(n.at, admitTraffic, "needs the cluster's distro; set it in "+configName)
	} else if len(n.nodes) > 0 && c.CNI == cluster.NoCNI && cmp.Or(g.opts.Network.Cluster.CNI, g.CNI) == "" {
		g.out.Skip(facts.Position, "the network plugin's traffic", "needs the cluster's cni; set it in "+configName)
	}
	return n
}

func isNetwork(f *format) bool { return f != nil && (f.name == SecurityGroups || f.name == Firewall) }

func (n network) hasPools() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(n.nodes)), func(r sgrules.Role) bool { return r != r.Base() })
}

// checkTraffic judges all flows of a described cluster, and reports whether it could.
func (g *group) checkTraffic(n network) bool {
	if !n.described || len(n.nodes) == 0 {
		return false
	}
	report := sgrules.Check(n.Cluster, n.nodes, g.opts.Network.CheckOptions)
	// Unless the caller has described the cluster, what was found may be only a part of it.
	if err := report.Err(); len(report.Flows) == 0 && err != nil && g.opts.Network.Cluster.Distro == "" {
		g.out.Skip(n.at, admitTraffic, errtypes.FindingsOf(err)[0].Message)
		return false
	}
	for i, f := range report.Findings {
		report.Findings[i].Position = cmp.Or(f.Position, n.at)
	}
	g.merge(report.Report)
	g.networks = append(g.networks, report)
	return true
}
