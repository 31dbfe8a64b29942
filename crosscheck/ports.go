package crosscheck

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/sgrules"
)

// A flow is traffic that the kubeadm config calls for.
type flow struct {
	what     string // such as "the API port"
	declared place
	traffic  sgrules.Traffic
	to       sgrules.Role
}

func (c *checker) ports() {
	var groups, firewall bool
	for _, node := range c.Nodes {
		groups, firewall = groups || len(node.Groups) > 0, firewall || len(node.Firewall) > 0
	}
	c.begin("the API port and NodePorts against the security groups", c.needKubeadm(), need{"security groups", groups})
	c.begin("the API port and NodePorts against the host firewall", c.needKubeadm(), need{"host firewall rules", firewall})
	if c.Kubeadm == nil || !groups && !firewall {
		return
	}
	if c.begin("the API port against the rules", c.needRules(sgrules.ControlPlane)) {
		c.apiPort()
	}
	if c.begin("the NodePorts against the rules", c.needRules(sgrules.Worker)) {
		c.nodePorts()
	}
}

func (c *checker) needRules(role sgrules.Role) need {
	node := c.Nodes[role]
	return need{fmt.Sprintf("the rules of the %s nodes", role), len(node.Groups)+len(node.Firewall) > 0}
}

func (c *checker) apiPort() {
	port, err := c.Kubeadm.BindPort()
	if !c.usable(err) {
		return
	}
	f := flow{"the API port", placeOf(c, port), sgrules.PortRange{First: port.Value, Last: port.Value}.TCP(), sgrules.ControlPlane}
	// One finding for each layer is enough, and a port that is shut is shut to nodes too.
	if !c.fromOutside(f, c.Admins, "the admins") {
		return
	}
	workers, control := c.node(sgrules.Worker), c.node(f.to)
	if c.begin("the API port from the workers",
		need{"the VPC's CIDRs", len(c.VPC) > 0 || len(workers.Groups) > 0},
		need{"the workers' groups", len(workers.Groups) > 0 || len(control.Groups) == 0},
	) {
		c.judge(f, workers, "the workers", control, len(c.VPC) > 0)
	}
}

func (c *checker) nodePorts() {
	values, err := c.Kubeadm.Arg(kubeadmcfg.APIServer, "service-node-port-range")
	if !c.usable(err) {
		return
	}
	ports := sgrules.PortRange{First: 30000, Last: 32767}
	declared := place{"service-node-port-range", errtypes.Position{File: c.Names.Kubeadm}, true}
	if len(values) > 0 {
		last := values[len(values)-1]
		declared = placeOf(c, last)
		if ports, err = sgrules.ParsePortRange(last.Value); err != nil {
			c.add(declared, place{}, errtypes.FindingsOf(err)[0])
			c.skip("a kubeadm config without errors")
			return
		}
	}
	clients := c.Clients
	if clients == nil {
		clients = c.Admins
	}
	for _, traffic := range []sgrules.Traffic{ports.TCP(), ports.UDP()} {
		c.fromOutside(flow{"the NodePort range", declared, traffic, sgrules.Worker}, clients, "the clients")
	}
}

func (c *checker) node(role sgrules.Role) sgrules.Endpoint {
	node := c.Nodes[role]
	if node.Within == nil && len(c.VPC) > 0 {
		node.Within = c.VPC
	}
	return node
}

// fromOutside judges f from the given addresses. Without any, it is enough that
// some address outside the cluster is admitted. It reports whether f passes.
func (c *checker) fromOutside(f flow, addresses []netip.Prefix, who string) bool {
	if len(addresses) > 0 {
		return c.judge(f, sgrules.Endpoint{Addresses: addresses}, who, c.node(f.to), true)
	}
	c.check = fmt.Sprintf("that %s is open to the right addresses", f.what)
	c.skip(who + "' CIDRs")
	to := c.node(f.to)
	if f.to == sgrules.Worker { // An API that only nodes may call is a design; such NodePorts are an accident.
		to = c.withoutInternalRules(to)
	}
	return c.judge(f, sgrules.Endpoint{}, "anywhere outside the cluster", to, false)
}

// withoutInternalRules returns node without the rules that admit only nodes or pods.
func (c *checker) withoutInternalRules(node sgrules.Endpoint) sgrules.Endpoint {
	pods, _ := c.Kubeadm.PodSubnets() // the check of the ranges reports an error
	nodeGroups := slices.Concat(c.Nodes[sgrules.ControlPlane].Groups, c.Nodes[sgrules.Worker].Groups)
	external := func(rules []sgrules.Entry, own string) []sgrules.Entry {
		return slices.DeleteFunc(slices.Clone(rules), func(e sgrules.Entry) bool {
			if id, ok := e.Rule.Peer.Group(own); ok {
				return slices.ContainsFunc(nodeGroups, func(g sgrules.Group) bool { return g.ID == id })
			}
			cidr, ok := e.Rule.Peer.CIDR()
			return ok && slices.ContainsFunc(pods.Value, func(p netip.Prefix) bool { return p.Bits() <= cidr.Bits() && p.Contains(cidr.Addr()) })
		})
	}
	node.Groups, node.Firewall = slices.Clone(node.Groups), slices.Clone(node.Firewall)
	for i, g := range node.Groups {
		node.Groups[i].Rules = external(g.Rules, g.ID)
	}
	for i, chain := range node.Firewall {
		node.Firewall[i].Rules = external(chain.Rules, "")
	}
	return node
}

// judge reports each layer that blocks f, and with strict each that may. It
// returns false if one blocks it.
func (c *checker) judge(f flow, from sgrules.Endpoint, who string, to sgrules.Endpoint, strict bool) bool {
	result, err := sgrules.Reach(from, to, f.traffic, sgrules.ReachOptions{PrefixLists: c.PrefixLists})
	if err != nil {
		c.report.Findings = append(c.report.Findings, errtypes.FindingsOf(err)...)
		return false
	}
	for _, layer := range []sgrules.Layer{sgrules.GroupEgress, sgrules.GroupIngress, sgrules.HostFirewall} {
		gaps := func(verdict sgrules.Verdict) []sgrules.Gap {
			return slices.DeleteFunc(slices.Clone(result.Gaps), func(g sgrules.Gap) bool { return g.Layer != layer || g.Verdict != verdict })
		}
		if blocked := gaps(sgrules.Blocked); len(blocked) > 0 {
			c.addGaps(f, who, blocked, errtypes.Finding{Reason: ReasonPortBlocked})
		} else if unknown := gaps(sgrules.Unknown); len(unknown) > 0 && strict {
			c.addGaps(f, who, unknown, errtypes.Finding{Reason: ReasonPortUnknown, Severity: errtypes.Warning})
		}
	}
	return result.Verdict != sgrules.Blocked
}

// addGaps completes and records a finding about the gaps of one layer.
func (c *checker) addGaps(f flow, who string, gaps []sgrules.Gap, finding errtypes.Finding) {
	const shown = 3
	rules := place{Position: gaps[0].Position}
	finding.Message = fmt.Sprintf("%s must be open from %s to the %s nodes, but the %s", f.what, who, f.to, join(gaps[:min(len(gaps), shown)]))
	if len(gaps) > shown {
		finding.Message += ", and more"
	}
	if rules != (place{}) {
		finding.Message += ", at " + rules.String()
	}
	finding.Hint = fmt.Sprintf("admit %s there, or give kubeadm ports that are admitted", f.traffic)
	c.add(f.declared, rules, finding)
}
