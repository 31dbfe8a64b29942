package sgrules

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/sgrules/internal/faults"
)

// A Cluster describes a cluster and who connects to it. [Build], [BuildHost]
// and [Check] all work from its [Cluster.Flows].
//
// No list of addresses defaults to the whole internet. A nil list leaves its
// role's flows out. A list that is empty but not nil is refused, because it
// usually comes from a failed look-up.
type Cluster struct {
	Distro cluster.Distro
	// CNI defaults to the plugin that the distribution ships. kubeadm has none.
	CNI cluster.CNI
	// Unwrapped says that some pod traffic crosses the VPC without an overlay,
	// as in Calico's CrossSubnet modes. It draws a warning.
	Unwrapped bool
	// APIPort defaults to 6443, or 443 on EKS.
	APIPort uint16
	// NodePorts defaults to 30000-32767, or 32768-35535 on MKE.
	NodePorts cluster.PortRange

	// VPC holds the CIDRs of the nodes and of load balancers' health checks.
	VPC []netip.Prefix
	// Admins holds the CIDRs that may use the Kubernetes API.
	Admins []netip.Prefix
	// Clients holds the CIDRs that may use NodePort Services. Nil means the same as
	// Admins.
	Clients []netip.Prefix
	// Pods is the pod network. Only host firewalls see its addresses.
	Pods []netip.Prefix
	// PublicAddresses are the nodes' own public addresses, or their NAT
	// gateways'. Set it if nodes call the API at a public address.
	PublicAddresses []netip.Prefix
	// NLB is the network load balancer through which nodes call the API, if
	// there is one.
	NLB *NLB

	// Extra holds the caller's own flows.
	Extra []Flow
	// Networks gives the addresses of further roles that Extra uses.
	Networks map[Role][]netip.Prefix
	// Omit names built-in flows to leave out. To move one to another port, omit
	// it and add it to Extra.
	Omit []string
}

// An NLB describes a network load balancer and its TCP target group.
type NLB struct {
	Internal  bool
	IPTargets bool
	// PreserveClientIP is the target group's preserve_client_ip.enabled. Nil
	// means AWS's default: on for instance targets, and off for IP targets.
	PreserveClientIP *bool
}

func (n *NLB) preservesClientIP() bool {
	if n.PreserveClientIP == nil {
		return !n.IPTargets
	}
	return *n.PreserveClientIP
}

func (c Cluster) withDefaults() Cluster {
	def := defaultsOf(c.Distro)
	c.CNI = cmp.Or(c.CNI, def.cni)
	c.APIPort = cmp.Or(c.APIPort, def.apiPort)
	c.NodePorts = cmp.Or(c.NodePorts, def.nodePorts)
	c.NodePorts.First = max(c.NodePorts.First, 1) // A range may start at 0, but no Service gets that port.
	return c
}

// NodePortFlag returns the flag that makes the cluster use the range that its
// rules open: an API server flag that k3s and RKE2 also take, or MKE's install
// flag. It fails for EKS, which has none.
func (c Cluster) NodePortFlag() (string, error) {
	if err := c.withDefaults().faults().Err(); err != nil {
		return "", err
	}
	name := defaultsOf(c.Distro).nodePortFlag
	if name == "" {
		return "", refuse(errtypes.Unsupported, "distro", "", "%s has no flag for the NodePort range", c.Distro)
	}
	return name + "=" + c.withDefaults().NodePorts.String(), nil
}

// Flows returns the connections that the cluster needs, with [AnyNode] replaced
// by each role that it stands for. It leaves out the flows of roles that have
// no addresses; [Report.LeftOut] lists those.
func (c Cluster) Flows() ([]Flow, error) {
	c = c.withDefaults()
	if err := c.faults().Err(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(c.allFlows(), c.isLeftOut), nil
}

func (c Cluster) allFlows() []Flow { return spellOut(slices.Concat(c.kept(c.catalog()), c.Extra)) }

// kept removes the built-in flows that are omitted.
func (c Cluster) kept(flows []Flow) []Flow {
	return slices.DeleteFunc(flows, func(f Flow) bool { return slices.Contains(c.Omit, f.Name) })
}

// spellOut returns each flow once, with AnyNode replaced by the roles that it stands for.
func spellOut(short []Flow) []Flow { return spellOutWith(short, Role.Expand) }

func spellOutWith(short []Flow, expand func(Role) []Role) []Flow {
	var flows []Flow
	seen := map[Flow]bool{}
	for _, f := range short {
		for _, from := range expand(f.From) {
			for _, to := range expand(f.To) {
				one := f
				if one.From, one.To = from, to; !seen[one] {
					seen[one] = true
					flows = append(flows, one)
				}
			}
		}
	}
	return flows
}

// addresses returns a role's CIDRs, and whether addresses identify the role.
func (c Cluster) addresses(r Role) (cidrs []netip.Prefix, isNetwork bool) {
	switch r {
	case Admin:
		return c.Admins, true
	case Client:
		if c.Clients == nil {
			return c.Admins, true
		}
		return c.Clients, true
	case LoadBalancer:
		return c.VPC, true
	case Pod:
		return c.Pods, true
	default:
		cidrs, isNetwork = c.Networks[r]
		return cidrs, isNetwork
	}
}

func (c Cluster) isNode(r Role) bool {
	_, isNetwork := c.addresses(r)
	return !isNetwork
}

func (c Cluster) lacksAddresses(r Role) bool {
	cidrs, isNetwork := c.addresses(r)
	return isNetwork && len(cidrs) == 0
}

func (c Cluster) isLeftOut(f Flow) bool { return c.lacksAddresses(f.From) || c.lacksAddresses(f.To) }

// carriers returns the CIDRs that t can come from: ICMP is of IPv4 only, and
// ICMPv6 of IPv6.
func carriers(t Traffic, cidrs []netip.Prefix) []netip.Prefix {
	return slices.DeleteFunc(slices.Clone(cidrs), func(p netip.Prefix) bool { return wrongFamily(t, p) })
}

func wrongFamily(t Traffic, p netip.Prefix) bool {
	return t.Protocol() == ICMP && p.Addr().Is6() || t.Protocol() == ICMPv6 && p.Addr().Is4()
}

// Check reports invalid fields of c, and warns of problems that no security
// group rule can fix.
func (c Cluster) Check() errtypes.Findings {
	c = c.withDefaults()
	if fs := c.faults(); len(fs) > 0 {
		return fs
	}
	fs := slices.Concat(faults.CheckHostBits("vpc", c.VPC...), faults.CheckHostBits("admins", c.Admins...), faults.CheckHostBits("clients", c.Clients...),
		faults.CheckHostBits("pods", c.Pods...), faults.CheckHostBits("publicAddresses", c.PublicAddresses...))
	for _, role := range slices.Sorted(maps.Keys(c.Networks)) {
		fs = append(fs, faults.CheckHostBits("networks."+string(role), c.Networks[role]...)...)
	}
	if c.lacksAddresses(Client) && !slices.Contains(c.Omit, "nodeports") {
		fs = append(fs, warn(ruleNoAddresses, "clients", "give client or admin CIDRs",
			"no client CIDRs were given, so the NodePort range %s is left out", c.NodePorts))
	}
	for i, f := range c.Extra {
		fs = append(fs, c.flowWarnings(fmt.Sprintf("extra[%d]", i), f)...)
	}
	if c.Unwrapped || c.CNI == KubeRouter {
		fs = append(fs, warn(ruleUnwrappedPods, "cni", "admit the pod CIDR and turn off the source/destination check",
			"group references may not match pod traffic within a subnet"))
	}
	switch {
	case c.NLB == nil:
	case c.NLB.Internal && c.NLB.preservesClientIP():
		fs = append(fs, warn(ruleHairpin, "nlb", "turn off preserve_client_ip", "hairpin: a control-plane node times out when the NLB sends it to itself"))
	case !c.NLB.Internal && c.NLB.preservesClientIP() && len(c.PublicAddresses) == 0:
		fs = append(fs, warn(rulePublicAddress, "nlb", "give the nodes' public addresses",
			"group references do not match nodes that call an internet-facing NLB"))
	}
	return fs
}

// flowWarnings checks one of the caller's own flows. Any new word is a role of
// node, so a mistyped role would otherwise get a group, or the VPC's addresses.
func (c Cluster) flowWarnings(field string, f Flow) errtypes.Findings {
	var fs errtypes.Findings
	if c.isLeftOut(f) {
		fs = append(fs, warn(ruleNoAddresses, field, "", "%s is left out, because one of its roles has no CIDRs", f))
	}
	var known []string
	for _, role := range append(builtInRoles(), slices.Sorted(maps.Keys(c.Networks))...) {
		known = append(known, string(role))
	}
	for _, role := range slices.Compact([]string{string(f.From), string(f.To)}) {
		if meant := phrase.Closest(role, known); meant != "" && !slices.Contains(known, role) {
			fs = append(fs, warn(ruleMistypedRole, field, "did you mean "+meant+"?", "%s is not a known role, so it is treated as a new node role", phrase.Quote(role)))
		}
	}
	return fs
}

// faults returns the errors of a cluster whose defaults are filled in.
func (c Cluster) faults() errtypes.Findings {
	var fs errtypes.Findings
	for _, f := range slices.Concat(c.choiceFaults(), c.addressFaults(), c.flowFaults()) {
		if f != nil {
			fs = append(fs, under(ruleInvalidCluster, f)...)
		}
	}
	return fs
}

func (c Cluster) choiceFaults() []*errtypes.Finding {
	found := []*errtypes.Finding{choiceFault("distro", c.Distro, cluster.Distros())}
	if found[0] == nil || c.CNI != "" {
		found = append(found, choiceFault("cni", c.CNI, cluster.CNIs()))
	}
	if r := c.NodePorts; r.First > r.Last {
		found = append(found, refuse(errtypes.InvalidPort, "nodePorts", "", "%s is not a range of ports from 1 to 65535", r))
	}
	return found
}

func choiceFault[T ~string](field string, value T, choices []T) *errtypes.Finding {
	switch hint := "choose from " + list(choices); {
	case value == "":
		return refuse(errtypes.Required, field, hint, "a value is needed")
	case !slices.Contains(choices, value):
		return refuse(errtypes.InvalidValue, field, hint, "%s is not known", phrase.Quote(string(value)))
	}
	return nil
}

func (c Cluster) addressFaults() []*errtypes.Finding {
	found := []*errtypes.Finding{
		listFault("vpc", c.VPC), listFault("admins", c.Admins), listFault("clients", c.Clients),
		listFault("pods", c.Pods), listFault("publicAddresses", c.PublicAddresses),
	}
	for _, role := range slices.Sorted(maps.Keys(c.Networks)) {
		field := "networks." + string(role)
		found = append(found, listFault(field, c.Networks[role]))
		if slices.Contains(builtInRoles(), role) {
			found = append(found, refuse(errtypes.Conflict, field, "choose another name", "%s is a built-in role", role))
		}
	}
	if c.NLB != nil && c.VPC == nil {
		found = append(found, refuse(errtypes.Required, "vpc", "", "the load balancer's health checks need the VPC's CIDR"))
	}
	return found
}

func listFault(field string, cidrs []netip.Prefix) *errtypes.Finding {
	if cidrs != nil && len(cidrs) == 0 {
		return refuse(errtypes.Empty, field, "give a CIDR, or leave the list unset", "the list is empty, which would admit nobody")
	}
	return cidrFault(field, cidrs)
}

func (c Cluster) flowFaults() []*errtypes.Finding {
	var found []*errtypes.Finding
	for i, f := range c.Extra {
		field := fmt.Sprintf("extra[%d]", i)
		found = append(found, f.fault(field))
		if !c.isNode(f.From) && !c.isNode(f.To) {
			found = append(found, refuse(errtypes.InvalidValue, field, "", "neither end of %s is a node", f))
		}
		if f.Public && c.isNode(f.From) && c.PublicAddresses == nil {
			found = append(found, refuse(errtypes.Required, "publicAddresses", "", "the public flow %s needs the nodes' public addresses", f))
		}
	}
	names := []string{sshFlow}
	for _, f := range slices.Concat(c.catalog(), c.recommended()) {
		names = append(names, f.Name)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	for _, name := range c.Omit {
		if !slices.Contains(names, name) && (name != healthFlow || c.Distro != K3s) { // Scripts for k3s may still omit it.
			found = append(found, refuse(errtypes.NotFound, "omit", "the flows are: "+strings.Join(names, ", "), "there is no flow %s", phrase.Quote(name)))
		}
	}
	return found
}

var (
	ruleInvalidCluster = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "sg/invalid-cluster", Reason: errtypes.InvalidValue,
		Summary: "The description of the cluster, or of its roles, is incomplete or wrong.",
		Bad:     faults.Command("--distro kubeadm"),
		Good:    faults.Command("--distro k3s"),
	})
	ruleHairpin = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "sg/hairpin", Reason: ReasonHairpin,
		Summary: "An internal load balancer preserves client addresses, so a node cannot call itself through it.",
		Detail:  "No rule fixes this. Turn off preserve_client_ip, or let control-plane nodes call their own API server.",
		Bad:     faults.Command("--distro k3s --nlb internal"),
		Good:    faults.Command("--distro k3s --nlb internal --preserve-client-ip=false"),
	})
	ruleMistypedRole = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "sg/mistyped-role", Reason: errtypes.NotFound,
		Summary: "A role in a flow looks like a misspelling of a known role.",
		Detail:  "Any unknown name is treated as a new node role.",
		Bad:     faults.Command("--distro k3s --flow ssh=wroker,node,22/tcp --role node=sg-1 --role wroker=sg-1"),
		Good:    faults.Command("--distro k3s --flow ssh=worker,node,22/tcp"),
	})
	ruleNoAddresses = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "sg/no-addresses", Reason: ReasonNoAddresses,
		Summary: "Flows are left out because one of their roles has no CIDRs.",
		Bad:     faults.Groups(faults.All("sg-1"), "distro: k3s"),
		Good:    faults.Groups(faults.All("sg-1")+",\n"+faults.All("192.0.2.0/24"), "distro: k3s", "adminCIDRs: [192.0.2.0/24]"),
	})
	ruleUnwrappedPods = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "sg/unwrapped-pods", Reason: ReasonUnwrappedPods,
		Summary: "Packets between nodes carry pod addresses, which group references may not match.",
		Detail:  "Admit the pod network by CIDR and turn off the nodes' source/destination check, or always use the overlay.",
		Bad:     faults.Groups(faults.All("sg-1"), "distro: k3s", "cni: kube-router"),
		Good:    faults.Groups(faults.All("sg-1"), "distro: k3s", "cni: flannel"),
	})
)
