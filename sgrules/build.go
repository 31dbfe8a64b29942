package sgrules

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/sgrules/internal/faults"
	"github.com/clustercfg/clustercfg/sgrules/internal/region"
)

// SelfRules says how much nodes may send each other beyond the required flows.
type SelfRules uint8

const (
	// SelfNone admits the required flows and nothing else.
	SelfNone SelfRules = iota
	// SelfTCPUDPICMP admits all TCP, UDP and ICMP. That does not cover IPIP,
	// which keeps a rule of its own.
	SelfTCPUDPICMP
	// SelfAll admits every protocol.
	SelfAll
)

func (s SelfRules) flows() (flows []Flow) {
	for _, traffic := range map[SelfRules][]string{SelfTCPUDPICMP: {"tcp", "udp", "icmp"}, SelfAll: {"all"}}[s] {
		flows = append(flows, flow("self", AnyNode, AnyNode, traffic, "Between nodes"))
	}
	return flows
}

// BuildOptions are the options of [Build].
type BuildOptions struct {
	// Groups gives the ID of a role's group, or the name of one that does not
	// exist yet. The default is the role's own name. Roles may share a group.
	Groups map[Role]string
	Self   SelfRules
	// Egress lists the destinations that nodes may connect to, besides those of the
	// required flows. If it is nil, each group gets AWS's default rule, which
	// allows all outgoing traffic. That rule is written out because Terraform would
	// otherwise remove it.
	Egress []netip.Prefix
	// Recommended also admits what a cluster starts without, but most need. That is the
	// kubelets' port from the workers, for metrics-server. With the VPC CNI it is all TCP
	// and UDP between pods on different nodes and, on EKS, the ports of common add-ons
	// from the control plane. Without it, [Check] warns of these.
	Recommended bool
}

// Build returns the security groups that admit the cluster's flows, one for
// each role of node. No rule is covered by another one for the same peer.
func Build(c Cluster, opts BuildOptions) (Groups, error) {
	if opts.Recommended {
		c.Extra = slices.Concat(c.Extra, c.kept(c.withDefaults().recommended()))
	}
	flows, err := c.flowsWith(opts.Self)
	if err != nil {
		return nil, err
	}
	if f := cidrFault("egress", opts.Egress); f != nil {
		return nil, f
	}
	roles := c.nodeRoles(flows)
	for _, role := range slices.Sorted(maps.Keys(opts.Groups)) {
		if !slices.Contains(roles, role) {
			return nil, unknownRole("groups", role, roles)
		}
	}
	b := builder{c, opts, map[string][]Entry{}}
	for _, f := range flows {
		b.addFlow(f)
	}
	var groups Groups
	for _, role := range roles {
		if id := b.id(role); !slices.ContainsFunc(groups, func(g Group) bool { return g.ID == id }) {
			groups = append(groups, b.group(id))
		}
	}
	for i, g := range groups {
		if err := g.Validate(); err != nil {
			return nil, err
		}
		if g.Name != "" && slices.ContainsFunc(groups[:i], func(other Group) bool { return strings.EqualFold(other.Name, g.Name) }) {
			return nil, refuse(errtypes.Duplicate, "groups", "use the same spelling for roles that share a group", "%s differs from another group's name only in case, which AWS ignores", phrase.Quote(g.Name))
		}
	}
	groups[0].Warnings = faults.CheckHostBits("egress", opts.Egress...)
	return groups, nil
}

func (c Cluster) flowsWith(self SelfRules) ([]Flow, error) {
	if self > SelfAll {
		return nil, refuse(errtypes.InvalidValue, "self", "", "%d is not SelfNone, SelfTCPUDPICMP or SelfAll", self)
	}
	c.Extra = slices.Concat(c.Extra, self.flows())
	return c.Flows()
}

// nodeRoles returns the roles of nodes, the two built-in ones first.
func (c Cluster) nodeRoles(flows []Flow) []Role {
	roles := []Role{ControlPlane, Worker}
	for _, f := range flows {
		for _, r := range []Role{f.From, f.To} {
			if c.isNode(r) && !slices.Contains(roles, r) {
				roles = append(roles, r)
			}
		}
	}
	return roles
}

func unknownRole(field string, role Role, roles []Role) error {
	return refuse(errtypes.NotFound, field, "the roles are: "+list(roles), "the cluster has no role %s", phrase.Quote(string(role)))
}

type builder struct {
	cluster Cluster
	opts    BuildOptions
	rules   map[string][]Entry // by group ID
}

func (b builder) id(r Role) string { return cmp.Or(b.opts.Groups[r], string(r)) }

func (b builder) addFlow(f Flow) {
	if f.ofPods() {
		return
	}
	if b.cluster.isNode(f.To) {
		b.rules[b.id(f.To)] = appendEntries(b.rules[b.id(f.To)], Ingress, f, b.peers(f, f.From))
	}
	if b.cluster.isNode(f.From) && b.opts.Egress != nil {
		peers := b.peers(f, f.To)
		if f.Public && b.cluster.isNode(f.To) { // The public address is not known.
			peers = []Peer{CIDRPeer(region.IPv4())}
		}
		b.rules[b.id(f.From)] = appendEntries(b.rules[b.id(f.From)], Egress, f, peers)
	}
}

// peers returns what a rule must name to match one end of a flow.
func (b builder) peers(f Flow, end Role) []Peer {
	cidrs, isNetwork := b.cluster.addresses(end)
	switch {
	case isNetwork:
		return cidrPeers(carriers(f.Traffic, cidrs))
	case f.Public:
		return cidrPeers(carriers(f.Traffic, b.cluster.PublicAddresses))
	}
	return []Peer{GroupPeer(b.id(end))}
}

func (b builder) group(id string) Group {
	outbound := b.opts.Egress
	if outbound == nil {
		outbound = []netip.Prefix{region.IPv4()}
		hasIPv6 := func(p netip.Prefix) bool { return p.Addr().Is6() }
		if slices.ContainsFunc(slices.Concat(append(slices.Collect(maps.Values(b.cluster.Networks)), b.cluster.VPC)...), hasIPv6) {
			outbound = append(outbound, region.IPv6())
		}
	}
	rules := appendEntries(b.rules[id], Egress, Flow{Traffic: AllTraffic(), Reason: "Outbound"}, cidrPeers(outbound))
	g := Group{ID: id, Rules: withoutCovered(rules)}
	if !strings.HasPrefix(id, "sg-") {
		g.Name = id
	}
	return g.Normalized()
}

func cidrPeers(cidrs []netip.Prefix) []Peer {
	peers := make([]Peer, len(cidrs))
	for i, cidr := range cidrs {
		peers[i] = CIDRPeer(cidr)
	}
	return peers
}

func appendEntries(entries []Entry, d Direction, f Flow, peers []Peer) []Entry {
	for _, peer := range peers {
		entries = append(entries, Entry{Rule: Rule{d, f.Traffic, peer}, Description: f.Reason})
	}
	return entries
}

// withoutCovered drops each rule that another one for the same peer covers.
func withoutCovered(entries []Entry) []Entry {
	slices.SortStableFunc(entries, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.Rule.Direction, b.Rule.Direction), a.Rule.Peer.compare(b.Rule.Peer), widestFirst(a.Rule.Traffic, b.Rule.Traffic))
	})
	var kept []Entry
	var last Rule
	for _, e := range entries {
		if r := e.Rule; r.Direction != last.Direction || r.Peer != last.Peer || !last.Traffic.Contains(r.Traffic) {
			kept, last = append(kept, e), r
		}
	}
	return kept
}

const sshFlow = "ssh"

// BuildHostOptions are the options of [BuildHost].
type BuildHostOptions struct {
	// Role is the kind of node. The default, [AnyNode], gives rules that suit
	// both control-plane nodes and workers.
	Role Role
	Self SelfRules
	// Force builds rules without a pod network, although they shut pods out.
	Force bool
}

// PodNetwork returns Pods, or else the distribution's default range. There is none for
// kubeadm and EKS, for Cilium where it is installed by hand and has its own, or if that
// range overlaps the VPC, since all of it is admitted.
func (c Cluster) PodNetwork() []netip.Prefix {
	usual, err := netip.ParsePrefix(defaultsOf(c.Distro).pods)
	ownPool := c.CNI.Plugin() == Cilium.Plugin() && c.Distro != RKE2 || c.CNI == AWSVPC
	if c.Pods != nil || err != nil || ownPool || slices.ContainsFunc(c.VPC, usual.Overlaps) {
		return c.Pods
	}
	return []netip.Prefix{usual}
}

// BuildHost returns the ingress rules that a node's own firewall needs. A host
// cannot see security groups, so it knows other nodes by [Cluster.VPC], which
// must be set.
//
// So that the rules lock nobody out, they admit SSH from the admins, or else from the
// VPC. They do not if a flow names the port already, or if [Cluster.Omit] has "ssh".
//
// They admit pods from [Cluster.PodNetwork]. Without one it fails, unless Force is set
// or the flow "pods" is omitted.
func BuildHost(c Cluster, opts BuildHostOptions) ([]Entry, error) {
	c.Pods = c.PodNetwork()
	flows, err := c.flowsWith(opts.Self)
	if err != nil {
		return nil, err
	}
	if c.VPC == nil {
		return nil, refuse(errtypes.Required, "vpc", "give the VPC's CIDR", "a host firewall cannot refer to security groups, so it needs the nodes' addresses")
	}
	hosts := cmp.Or(opts.Role, AnyNode).Expand()
	if roles := c.nodeRoles(flows); !slices.Contains(roles, hosts[0]) {
		return nil, unknownRole("role", opts.Role, roles)
	}
	runsPods := slices.ContainsFunc(defaultsOf(c.Distro).runsPods.Expand(), func(r Role) bool { return slices.Contains(hosts, r) })
	if c.Pods == nil && runsPods && !opts.Force && !slices.Contains(c.Omit, "pods") {
		return nil, refuse(errtypes.Required, "pods", "give the pod network's CIDR, or force it", "without the pod network, the rules would shut pods out of their own nodes")
	}
	var rules []Entry
	for _, f := range flows {
		if !slices.Contains(hosts, f.To) {
			continue
		}
		sources, isNetwork := c.addresses(f.From)
		if !isNetwork {
			if sources = c.VPC; f.Public {
				sources = c.PublicAddresses
			}
		}
		rules = appendEntries(rules, Ingress, f, cidrPeers(carriers(f.Traffic, sources)))
	}
	ssh := Flow{Traffic: tcp(22, 22), Reason: "SSH"}
	if !slices.Contains(c.Omit, sshFlow) && !slices.ContainsFunc(flows, func(f Flow) bool { return f.Traffic == ssh.Traffic && slices.Contains(hosts, f.To) }) {
		sources := c.Admins
		if sources == nil {
			sources = c.VPC
		}
		rules = appendEntries(rules, Ingress, ssh, cidrPeers(sources))
	}
	return Group{Rules: withoutCovered(rules)}.Normalized().Rules, nil
}
