package sgrules

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/sgrules/internal/faults"
	"github.com/clustercfg/clustercfg/sgrules/internal/region"
)

// CheckOptions are the options of [Check] and [Group.Check].
type CheckOptions struct {
	// PrefixLists holds what is known about prefix lists, by ID.
	PrefixLists map[string]PrefixList
	// Quota is the account's limit on a group's rules for one direction and
	// address family. The default is AWS's, 60.
	Quota int
}

// A Report is the outcome of [Check].
type Report struct {
	// Findings holds an error for each layer that blocks a flow, a warning for each
	// layer that may block one, and the findings of [Cluster.Check] and
	// [Group.Check]. A blocked flow that not every cluster needs is a warning with
	// [ReasonOptionalBlocked]. Skipped names the flows of LeftOut.
	errtypes.Report
	// Flows holds each required flow's verdict, in the order of [Cluster.Flows]. It is
	// empty if the cluster or its roles are not valid.
	Flows []FlowResult `json:"flows"`
	// LeftOut holds the flows that could not be judged, because one of their roles
	// has no addresses.
	LeftOut []Flow `json:"leftOut"`
}

// A FlowResult is a flow with its verdict.
type FlowResult struct {
	Flow   Flow
	Result Result
}

// Check judges each of the cluster's flows with [Reach]. Every node role needs an
// entry in roles, with security groups, a firewall or both; see [Groups.ByRole]. If
// any node role has groups, each of the others needs groups or addresses. Other
// roles, such as [LoadBalancer], may have groups too. A role without addresses takes
// them from c.
func Check(c Cluster, roles map[Role]Endpoint, opts CheckOptions) Report {
	report, err := c.evaluate(roles, opts)
	if err != nil {
		report.Findings = under(ruleInvalidCluster, err)
	}
	return report
}

func (c Cluster) evaluate(roles map[Role]Endpoint, opts CheckOptions) (Report, error) {
	flows, err := c.Flows()
	if err != nil {
		return Report{}, err
	}
	roles = withPools(roles)
	if err := c.checkRoles(flows, roles); err != nil {
		return Report{}, err
	}
	var found collect.Collector
	found.Add(c.Check()...)
	found.Add(c.taggedTwice(roles)...)
	for _, id := range slices.Sorted(maps.Keys(opts.PrefixLists)) {
		found.Add(faults.CheckHostBits(id, opts.PrefixLists[id].CIDRs...)...)
	}
	report := Report{LeftOut: c.leftOut(roles)}
	for _, f := range report.LeftOut {
		found.Skips(c.skip(f))
	}
	roles = c.withPrimaryGroup(roles)
	for _, f := range forPools(flows, roles) {
		if c.lacksBalancer(f, roles) {
			found.Skip(errtypes.Position{}, "the flow "+f.Name, "only a load balancer needs it, and none was described")
		} else if err := report.judge(c, f, roles, opts); err != nil {
			return Report{}, err
		}
	}
	advice, err := c.advise(roles, opts)
	if err != nil {
		return Report{}, err
	}
	found.Add(slices.Concat(report.Findings, advice)...)
	checked := map[string]bool{}
	for _, role := range slices.Sorted(maps.Keys(roles)) {
		for _, g := range roles[role].Groups {
			if !checked[g.ID] {
				checked[g.ID] = true
				found.Add(g.check(opts, c.withDefaults().APIPort)...)
			}
		}
	}
	report.Report = found.Report()
	return report, nil
}

// lacksBalancer reports whether f is a built-in flow of a load balancer, and nothing but
// the VPC suggests that there is one.
func (c Cluster) lacksBalancer(f Flow, roles map[Role]Endpoint) bool {
	own := slices.ContainsFunc(c.Extra, func(extra Flow) bool { return extra.From == LoadBalancer || extra.To == LoadBalancer })
	return f.From == LoadBalancer && c.NLB == nil && roles[LoadBalancer].anybody() && !own
}

// skip says why a flow is left out.
func (c Cluster) skip(f Flow) errtypes.Skip {
	role := f.From
	if !c.lacksAddresses(role) {
		role = f.To
	}
	needs := map[Role]string{Admin: "the admins", Client: "the clients or the admins", LoadBalancer: "the VPC", Pod: "the pod network"}[role]
	return errtypes.Skip{Reason: ReasonNoAddresses, What: "the flow " + f.Name, Why: "needs the CIDRs of " + cmp.Or(needs, string(role))}
}

func (c Cluster) checkRoles(flows []Flow, roles map[Role]Endpoint) error {
	nodes := c.nodeRoles(flows)
	for _, role := range slices.Sorted(maps.Keys(roles)) {
		switch {
		case c.isNode(role) && !slices.Contains(nodes, role.Base()):
			return unknownRole("roles", role, nodes)
		case !c.isNode(role) && len(roles[role].Firewall) > 0 && !slices.ContainsFunc(flows, func(f Flow) bool { return f.To == role && !f.isForwarded() }):
			return refuse(errtypes.InvalidValue, "firewall", "give the firewall to a node role, such as worker", "no flow goes to the role %s, so its firewall would not be checked", role)
		}
	}
	hasGroups := slices.ContainsFunc(nodes, func(r Role) bool { return len(roles[r].Groups) > 0 })
	for _, role := range nodes {
		switch e := roles[role]; {
		case len(e.Groups) == 0 && len(e.Firewall) == 0:
			return refuse(errtypes.Required, "roles", "", "the role %s has neither a security group nor a firewall", role)
		case hasGroups && e.anybody():
			return refuse(errtypes.Required, "roles", "", "the role %s has no security group, although other node roles have one", role)
		}
	}
	return nil
}

func (c Cluster) leftOut(roles map[Role]Endpoint) []Flow {
	return slices.DeleteFunc(c.withDefaults().allFlows(), func(f Flow) bool {
		return !c.isLeftOut(f) || f.ofPods() && len(c.hostsOf(f, roles)) == 0
	})
}

// hostsOf returns the host firewalls that a flow must pass.
func (c Cluster) hostsOf(f Flow, roles map[Role]Endpoint) Firewall {
	if !f.isForwarded() {
		return roles[f.To].Firewall
	}
	var all Firewall
	for _, role := range defaultsOf(c.Distro).runsPods.Expand() {
		for _, chain := range roles[role].Firewall {
			if !slices.ContainsFunc(all, func(other Chain) bool { return reflect.DeepEqual(other, chain) }) { // Roles often share one.
				all = append(all, chain)
			}
		}
	}
	return all
}

func (c Cluster) pathOf(f Flow) Path {
	switch ports := c.withDefaults().NodePorts; {
	case f.isForwarded():
		return PodToPod
	case f.From == Pod:
		return PodToNode
	case f.From == Client && (Ports(TCP, ports).Contains(f.Traffic) || Ports(UDP, ports).Contains(f.Traffic)):
		return ToNodePort
	}
	return ToNode
}

// endpoint fills in the addresses of one end of a flow.
func (c Cluster) endpoint(role Role, e Endpoint, t Traffic) Endpoint {
	if len(e.Addresses)+len(e.Within) == 0 {
		if cidrs, isNetwork := c.addresses(role); isNetwork {
			e.Addresses = cidrs
		} else {
			e.Within = c.VPC
		}
	}
	e.Addresses, e.Within = carriers(t, e.Addresses), carriers(t, e.Within)
	return e
}

func (r *Report) judge(c Cluster, f Flow, roles map[Role]Endpoint, opts CheckOptions) error {
	from, to := c.endpoint(f.From, roles[f.From], f.Traffic), c.endpoint(f.To, roles[f.To], f.Traffic)
	if !c.isNode(f.From) && len(from.Addresses)+len(from.Within) == 0 {
		return nil // None of the role's addresses can send this kind of ICMP.
	}
	if to.Firewall = c.hostsOf(f, roles); f.ofPods() {
		if from.Groups, to.Groups = nil, nil; len(to.Firewall) == 0 {
			return nil
		}
	}
	path := c.pathOf(f)
	mayBypass := path == ToNodePort && !to.Firewall.hasPath(ToNodePort)
	to.Firewall = to.Firewall.On(path)
	if f.Public && c.isNode(f.From) {
		from.Addresses = carriers(f.Traffic, c.PublicAddresses)
	}
	if f.Public && c.isNode(f.To) {
		to.Addresses, to.Within = nil, nil
	}
	result, err := Reach(from, to, f.Traffic, ReachOptions{PrefixLists: opts.PrefixLists, Public: f.Public})
	if err != nil {
		return err
	}
	r.Flows = append(r.Flows, FlowResult{f, result})
	for gaps := result.Gaps; len(gaps) > 0; {
		n := 1
		for n < len(gaps) && gaps[n].Layer == gaps[0].Layer && gaps[n].Verdict == gaps[0].Verdict && gaps[n].Owner == gaps[0].Owner {
			n++
		}
		r.Findings, gaps = append(r.Findings, c.flowFinding(f, gaps[:n], mayBypass)), gaps[n:]
	}
	if f.Public && result.Verdict != Allowed {
		r.Findings = append(r.Findings, uselessReferences(f, from, to)...)
	}
	return nil
}

// flowFinding describes the gaps that one layer or chain leaves in a flow. mayBypass says
// that kube-proxy, whose rules are not known, may take the flow past a host's firewall.
func (c Cluster) flowFinding(f Flow, gaps []Gap, mayBypass bool) errtypes.Finding {
	first, ends, hint := gaps[0], string(f.From)+" to "+string(f.To), ""
	if f.Reason != "" {
		hint = "needed for: " + f.Reason
	}
	if first.Layer == HostFirewall && mayBypass {
		hint += "; kube-proxy may forward them past this chain, so give a listing with its rules"
	}
	if first.Layer == HostFirewall && c.isNode(f.From) && !f.Public { // A host cannot tell the roles apart, so one finding does for all.
		ends = "between nodes"
	}
	switch {
	case first.Verdict == Unknown:
		return warnAt(first.Position, ruleFlowUnknown, f.Name, hint, "%s: %s", ends, describeGaps(gaps))
	case f.isForwarded(): // The cluster may well work all the same.
		hint = "run ufw route allow from POD-CIDR, or firewall-cmd --zone=trusted --add-source=POD-CIDR"
		return warnAt(first.Position, ruleForwardBlocked, f.Name, hint, "%s: %s", ends, describeGaps(gaps))
	}
	blocked := collect.Fault(ruleFlowBlocked, first.Position, ends+": "+describeGaps(gaps), hint)
	blocked.Field = f.Name
	return *blocked
}

// uselessReferences warns of rules that would admit a public flow if it were
// private.
func uselessReferences(f Flow, from, to Endpoint) errtypes.Findings {
	var fs errtypes.Findings
	for _, g := range to.Groups {
		for _, e := range g.Rules {
			id, isGroup := e.Rule.Peer.Group(g.ID)
			if isGroup && e.Rule.Direction == Ingress && e.Rule.Traffic.overlaps(f.Traffic) && from.hasGroup(id) {
				fs = append(fs, warnAt(e.Position, rulePublicAddress, g.String(), "admit those by CIDR, or use the private address",
					"%s does not match %s's public addresses", e.label(), f.From))
			}
		}
	}
	return fs
}

// LostSince returns the flows whose verdict is worse in r than in an earlier
// report of the same cluster: those that went from allowed to blocked or
// unknown, and those for which r blocks traffic that the earlier report did
// not.
func (r Report) LostSince(before Report) []FlowResult {
	earlier := make(map[Flow]Result, len(before.Flows))
	for _, f := range before.Flows {
		earlier[f.Flow] = f.Result
	}
	var lost []FlowResult
	for _, f := range r.Flows {
		was, ok := earlier[f.Flow]
		if ok && (was.Verdict == Allowed && f.Result.Verdict != Allowed || f.Result.blocksMoreThan(was)) {
			lost = append(lost, f)
		}
	}
	return lost
}

func (r Result) blocksMoreThan(other Result) bool {
	var a algebra
	for _, layer := range []Layer{GroupEgress, GroupIngress, HostFirewall} {
		if len(a.minus(r.blocked(layer), other.blocked(layer))) > 0 {
			return true
		}
	}
	return a.err != nil
}

func (r Result) blocked(layer Layer) []region.Box {
	var boxes []region.Box
	for _, g := range r.Gaps {
		if g.Layer != layer || g.Verdict != Blocked {
			continue
		}
		if len(g.Addresses) == 0 {
			boxes = append(boxes, region.Boxes(g.Traffic.span(), region.IPv4())...)
		}
		boxes = append(boxes, region.Boxes(g.Traffic.span(), g.Addresses...)...)
	}
	return boxes
}

var (
	ruleFlowBlocked = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "sg/flow-blocked", Reason: ReasonFlowBlocked,
		Former:  []errtypes.Rule{"sg/health-port-closed"},
		Summary: "The rules block a connection that the cluster needs.",
		Bad:     faults.Groups(faults.Permission("tcp", 0, 65535, "sg-1"), "distro: k3s"),
		Good:    faults.Groups(faults.Permission("tcp", 0, 65535, "sg-1")+",\n"+faults.Permission("udp", 8472, 8472, "sg-1"), "distro: k3s"),
	})
	ruleFlowUnknown = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "sg/flow-unknown", Reason: ReasonFlowUnknown,
		Summary: "The rules may or may not admit a connection that the cluster needs.",
		Detail:  "The finding says what is not known.",
		Bad:     faults.Groups(faults.All("pl-1"), "distro: k3s"),
		Good:    faults.Groups(faults.All("sg-1"), "distro: k3s"),
	})
	rulePublicAddress = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "sg/public-address", Reason: ReasonPublicAddress,
		Summary: "A group reference is relied on for traffic between public addresses.",
		Detail:  "Group references match only private addresses.",
		Bad:     faults.Command("--distro k3s --nlb internet-facing"),
		Good:    faults.Command("--distro k3s --nlb internet-facing --preserve-client-ip=false"),
	})
)
