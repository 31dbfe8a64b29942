package crosscheck

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/sgrules"
)

var (
	rulePortBlocked = rules.Add(errtypes.RuleInfo{
		Rule: "cluster/port-blocked", Reason: sgrules.ReasonFlowBlocked,
		Summary: "A security group or host firewall blocks the API port or the NodePorts.",
		Bad:     errtypes.Example{"kubeadm.yaml": kubeadmHead, "firewall.nft": exampleFirewall("tcp dport 443 accept")},
		Good:    errtypes.Example{"kubeadm.yaml": kubeadmHead, "firewall.nft": exampleFirewall("tcp dport 6443 accept")},
	})
	rulePortUnknown = rules.Add(errtypes.RuleInfo{
		Rule: "cluster/port-undecided", Reason: sgrules.ReasonFlowUnknown,
		Summary: "A security group or host firewall may block the API port or the NodePorts.",
		Bad:     errtypes.Example{"kubeadm.yaml": kubeadmHead, "firewall.nft": exampleFirewall("ip ttl 64 tcp dport 6443 accept")},
		Good:    errtypes.Example{"kubeadm.yaml": kubeadmHead, "firewall.nft": exampleFirewall("tcp dport 6443 accept")},
	})
)

// A flow is traffic that the cluster's config calls for.
type flow struct {
	what     string // such as "the API port"
	declared place
	traffic  sgrules.Traffic
	to       sgrules.Role
}

func (c *checker) ports() {
	for _, role := range slices.Sorted(maps.Keys(c.Nodes)) {
		if role != sgrules.ControlPlane && role != sgrules.Worker {
			c.Error(ruleBadInput, &errtypes.Finding{
				Reason: errtypes.NotFound, Field: "nodes", Message: "the cluster has no role " + phrase.Quote(string(role)), Hint: "the roles are: control-plane, worker",
			})
		}
	}
	for _, f := range (sgrules.Cluster{Distro: cluster.K3s, VPC: c.VPC, Admins: c.Admins, Clients: c.Clients}).Check() {
		if f.Reason == sgrules.ReasonHostBits { // It does not depend on the distribution.
			c.Add(f)
		}
	}
	control, worker := c.Nodes[sgrules.ControlPlane], c.Nodes[sgrules.Worker]
	c.needLayer("security groups", len(control.Groups) > 0, len(worker.Groups) > 0)
	c.needLayer("host firewall rules", len(control.Firewall) > 0, len(worker.Firewall) > 0)
	if isGiven(c.Facts) && len(control.Groups)+len(control.Firewall) > 0 {
		c.apiPort()
	}
	if isGiven(c.Facts) && len(worker.Groups)+len(worker.Firewall) > 0 {
		c.nodePorts()
	}
}

// needLayer notes the roles for which one layer of rules cannot be checked.
func (c *checker) needLayer(layer string, control, worker bool) {
	if c.begin("the API port and NodePorts against the "+layer, c.needConfig(), need{layer, control || worker}) {
		c.begin("the API port against the "+layer, need{"those of the control-plane nodes", control})
		c.begin("the NodePorts against the "+layer, need{"those of the worker nodes", worker})
	}
}

func (c *checker) apiPort() {
	port := c.Facts.APIPort
	if c.check = "the API port against the rules"; !c.has(needFact("the API port", port)) {
		return
	}
	f := flow{"the API port", placeOf(c, port), sgrules.Ports(sgrules.TCP, cluster.PortRange{First: port.Value, Last: port.Value}), sgrules.ControlPlane}
	// One finding for each layer is enough, and a port that is shut is shut to nodes too.
	if c.fromOutside(f, c.Admins, "the admins") == sgrules.Blocked {
		return
	}
	workers, control := c.node(sgrules.Worker), c.node(f.to)
	if len(control.Groups) == 0 { // Their egress rules may name a group that was not given.
		workers.Groups = nil
	}
	needVPC := need{"the VPC's CIDRs", len(c.VPC) > 0 || len(workers.Groups) > 0}
	if c.check = "the API port from the workers"; !c.has(needVPC, need{"the workers' groups", len(workers.Groups) > 0 || len(control.Groups) == 0}) {
		return
	}
	if c.judge(f, workers, "the workers", control, len(c.VPC) > 0) == sgrules.Unknown && len(c.VPC) == 0 {
		c.skip(needVPC.what)
	}
}

func (c *checker) nodePorts() {
	ports := c.Facts.NodePorts
	if c.check = "the NodePorts against the rules"; !c.has(needFact("the NodePort range", ports)) {
		return
	}
	clients := c.Clients
	if clients == nil {
		clients = c.Admins
	}
	for _, traffic := range []sgrules.Traffic{sgrules.Ports(sgrules.TCP, ports.Value), sgrules.Ports(sgrules.UDP, ports.Value)} {
		c.fromOutside(flow{"the NodePort range", placeOf(c, ports), traffic, sgrules.Worker}, clients, "the clients")
	}
}

// family returns all addresses of the cluster's first IP family. That is the
// API server's, and a Service's unless it asks for the other.
func (c *checker) family() netip.Prefix {
	if services := c.Facts.Services.Value; len(services) > 0 && services[0].Addr().Is6() {
		return netip.PrefixFrom(netip.IPv6Unspecified(), 0)
	}
	return netip.PrefixFrom(netip.IPv4Unspecified(), 0)
}

func (c *checker) node(role sgrules.Role) sgrules.Endpoint {
	node, family := c.Nodes[role], c.family()
	if len(node.Within) == 0 {
		node.Within = slices.DeleteFunc(slices.Clone(c.VPC), func(p netip.Prefix) bool { return !p.Overlaps(family) })
	}
	if len(node.Within) == 0 {
		node.Within = []netip.Prefix{family}
	}
	return node
}

// fromOutside judges f from the given addresses. Without any, it is enough that
// somebody is admitted.
func (c *checker) fromOutside(f flow, addresses []netip.Prefix, who string) sgrules.Verdict {
	to := c.node(f.to)
	if f.to == sgrules.Worker {
		to.Firewall = to.Firewall.On(sgrules.ToNodePort)
	}
	if len(addresses) > 0 {
		return c.judge(f, sgrules.Endpoint{Addresses: addresses}, who, to, true)
	}
	c.check = fmt.Sprintf("that %s is open to the right addresses", f.what)
	c.skip(who + "' CIDRs")
	family := c.family()
	if who = "somebody"; f.to == sgrules.Worker { // An API that only nodes may call is a design; such NodePorts are an accident.
		who, to = "somebody outside the cluster", withRules(to, c.withoutInternal())
	}
	to = withRules(to, func(rules []sgrules.Entry, _ string) []sgrules.Entry {
		for i, e := range rules {
			// Treat a rule for a group or prefix list as admitting some outside client.
			if _, isCIDR := e.Rule.Peer.CIDR(); !isCIDR {
				rules[i].Rule.Peer = sgrules.CIDRPeer(family)
			}
		}
		return rules
	})
	return c.judge(f, sgrules.Endpoint{Within: []netip.Prefix{family}}, who, to, false)
}

// A ruleEdit may change the rules of the group with the ID own, or of a chain.
type ruleEdit func(rules []sgrules.Entry, own string) []sgrules.Entry

// withRules returns a copy of node with each list of rules edited.
func withRules(node sgrules.Endpoint, edit ruleEdit) sgrules.Endpoint {
	node.Groups, node.Firewall = slices.Clone(node.Groups), slices.Clone(node.Firewall)
	for i, g := range node.Groups {
		node.Groups[i].Rules = edit(slices.Clone(g.Rules), g.ID)
	}
	for i, chain := range node.Firewall {
		node.Firewall[i].Rules = edit(slices.Clone(chain.Rules), "")
	}
	return node
}

// withoutInternal removes the rules that admit only nodes, pods or the host itself.
func (c *checker) withoutInternal() ruleEdit {
	host := []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("::1/128"), netip.MustParsePrefix("fe80::/10")}
	inside := slices.Concat(c.Facts.Pods.Value, host)
	nodeGroups := slices.Concat(c.Nodes[sgrules.ControlPlane].Groups, c.Nodes[sgrules.Worker].Groups)
	return func(rules []sgrules.Entry, own string) []sgrules.Entry {
		return slices.DeleteFunc(rules, func(e sgrules.Entry) bool {
			if id, ok := e.Rule.Peer.Group(own); ok {
				return slices.ContainsFunc(nodeGroups, func(g sgrules.Group) bool { return g.ID == id })
			}
			cidr, ok := e.Rule.Peer.CIDR()
			return ok && slices.ContainsFunc(inside, func(p netip.Prefix) bool { return covers(p, cidr) })
		})
	}
}

// withoutUnknown returns node with only the rules that are sure to exist.
func withoutUnknown(node sgrules.Endpoint) sgrules.Endpoint {
	node.Groups, node.Firewall = slices.Clone(node.Groups), slices.Clone(node.Firewall)
	for i := range node.Groups {
		node.Groups[i].Unknown = nil
	}
	for i := range node.Firewall {
		node.Firewall[i].Unknown = nil
	}
	return node
}

// judge reports each layer that blocks f, and each that may. Unless the
// addresses are known, a layer is in doubt only if nothing but its unknown rules
// could admit f.
func (c *checker) judge(f flow, from sgrules.Endpoint, who string, to sgrules.Endpoint, addressesKnown bool) sgrules.Verdict {
	opts := sgrules.ReachOptions{PrefixLists: c.PrefixLists}
	result, err := sgrules.Reach(from, to, f.traffic, opts)
	var atWorst sgrules.Result
	if err == nil && !addressesKnown {
		atWorst, err = sgrules.Reach(withoutUnknown(from), withoutUnknown(to), f.traffic, opts)
	}
	if err != nil {
		c.Add(errtypes.FindingsOf(err)...)
		return sgrules.Blocked
	}
	for _, layer := range []sgrules.Layer{sgrules.GroupEgress, sgrules.GroupIngress, sgrules.HostFirewall} {
		gaps := func(r sgrules.Result, verdict sgrules.Verdict) []sgrules.Gap {
			return slices.DeleteFunc(slices.Clone(r.Gaps), func(g sgrules.Gap) bool { return g.Layer != layer || g.Verdict != verdict })
		}
		if blocked := gaps(result, sgrules.Blocked); len(blocked) > 0 {
			c.Error(rulePortBlocked, c.gapFinding(f, who, blocked))
			c.apiBlocked = c.apiBlocked || f.to == sgrules.ControlPlane
		} else if unknown := gaps(result, sgrules.Unknown); len(unknown) > 0 && (addressesKnown || len(gaps(atWorst, sgrules.Blocked)) > 0) {
			c.Warn(rulePortUnknown, c.gapFinding(f, who, unknown))
		}
	}
	return result.Verdict
}

// gapFinding describes the gaps of one layer.
func (c *checker) gapFinding(f flow, who string, gaps []sgrules.Gap) *errtypes.Finding {
	layer := place{Position: gaps[0].Position}
	message := fmt.Sprintf("%s must be open to %s, but the %s", f.what, who, phrase.List(gaps, 3))
	if layer != (place{}) {
		message += ", at " + layer.String()
	}
	if gaps[0].Owner != "" {
		message += "; see " + gaps[0].Owner
	}
	return f.declared.finding(layer, message,
		fmt.Sprintf("admit %s to the %s nodes, or change the %s", f.traffic, f.to, cmp.Or(c.Facts.Words.Config, "port")))
}
