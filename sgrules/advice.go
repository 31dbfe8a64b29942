package sgrules

import (
	"maps"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/sgrules/internal/ruleid"
)

// The names of the flows whose loss is a warning.
const (
	addOnFlow      = "add-ons"
	podToPodFlow   = "pod-to-pod"
	podForwardFlow = "pod-forward"
	metricsFlow    = "kubelet-metrics"
	healthFlow     = "proxy-health"
)

// recommended returns flows that the cluster starts without, but that most
// workloads need. With the VPC CNI, pods are behind their nodes' groups.
func (c Cluster) recommended() []Flow {
	switch {
	case c.CNI == AWSVPC:
	case c.Distro == Kubeadm || c.Distro == EKS: // The others require the port between all nodes.
		return []Flow{flow(metricsFlow, Worker, Worker, "tcp 10250", "Kubelet API for metrics-server")}
	default:
		return nil
	}
	nodes := defaultsOf(c.Distro).runsPods
	flows := []Flow{
		flow(podToPodFlow, nodes, nodes, "tcp 1-65535", "Pods to pods on other nodes"),
		flow(podToPodFlow, nodes, nodes, "udp 1-65535", "Pods to pods on other nodes"),
	}
	if c.Distro == EKS {
		for _, port := range []string{"443", "4443", "6443", "8443"} {
			flows = append(flows, flow(addOnFlow, ControlPlane, Worker, "tcp "+port, "Webhooks and APIs of add-ons"))
		}
		flows = append(flows, flow(addOnFlow, ControlPlane, Worker, "tcp 10251", "The metrics-server add-on"))
	}
	return flows
}

// advise warns, once for each name, of the recommended flows that groups block.
func (c Cluster) advise(roles map[Role]Endpoint, opts CheckOptions) (errtypes.Findings, error) {
	blocked := map[string][]Gap{}
	for _, f := range spellOut(c.kept(c.withDefaults().recommended())) {
		from, to := c.endpoint(f.From, roles[f.From], f.Traffic), c.endpoint(f.To, roles[f.To], f.Traffic)
		to.Firewall = nil
		result, err := Reach(from, to, f.Traffic, ReachOptions{PrefixLists: opts.PrefixLists})
		if err != nil {
			return nil, err
		}
		for _, g := range result.Gaps {
			if g.Verdict == Blocked {
				blocked[f.Name] = append(blocked[f.Name], g)
			}
		}
	}
	var fs errtypes.Findings
	add := func(name string, rule errtypes.Rule, what, hint string) {
		if gaps := blocked[name]; len(gaps) > 0 {
			f := warn(rule, ReasonOptionalBlocked, name, hint, "%s: %s", what, describeGaps(gaps))
			f.Position = gaps[0].Position
			fs = append(fs, f)
		}
	}
	add(podToPodFlow, ruleid.PodsIsolated, "pods cannot reach every port of pods on other nodes",
		"admit all TCP and UDP between the nodes, or omit "+podToPodFlow)
	add(metricsFlow, ruleid.KubeletPortClosed, "metrics-server cannot reach the kubelets of other workers",
		"admit tcp 10250 between the workers, or omit "+metricsFlow)
	add(addOnFlow, ruleid.AddOnPortClosed, "the control plane cannot call common add-ons",
		"metrics-server listens on 10251, and webhooks often on 443, 4443, 6443 or 8443; admit those that you run, or omit "+addOnFlow)
	return fs, nil
}

// isEKSPrimary reports whether g is the group that EKS makes for a cluster.
func (g Group) isEKSPrimary() bool {
	return strings.HasPrefix(g.Name, "eks-cluster-sg-") || g.Tags["aws:eks:cluster-name"] != ""
}

// withPrimaryGroup returns roles in which an EKS control plane has the group
// that EKS always gives it, or else is not known to lack egress.
func withPrimaryGroup(roles map[Role]Endpoint) map[Role]Endpoint {
	control := roles[ControlPlane]
	if len(control.Groups) == 0 || slices.ContainsFunc(control.Groups, Group.isEKSPrimary) {
		return roles
	}
	control.Groups = slices.Clone(control.Groups)
	if i := slices.IndexFunc(roles[Worker].Groups, Group.isEKSPrimary); i >= 0 {
		control.Groups = append(control.Groups, roles[Worker].Groups[i])
	} else {
		first := &control.Groups[0]
		first.Unknown = append(slices.Clip(first.Unknown), UnknownRule{
			Rule: Rule{Direction: Egress, Traffic: AllTraffic()}, Position: first.Position,
			Why: "EKS also gives the control plane its primary group, eks-cluster-sg-..., which lets everything out unless it was changed, and which was not given",
		})
	}
	roles = maps.Clone(roles)
	roles[ControlPlane] = control
	return roles
}

// taggedTwice warns of each pair of a node's groups that carry one cluster's tag.
func (c Cluster) taggedTwice(roles map[Role]Endpoint) errtypes.Findings {
	var fs errtypes.Findings
	reported := map[[2]string]bool{}
	for _, role := range slices.Sorted(maps.Keys(roles)) {
		if !c.isNode(role) || c.Distro == EKS && role == ControlPlane {
			continue
		}
		tagged := map[string]Group{}
		for _, g := range roles[role].Groups {
			for _, key := range slices.Sorted(maps.Keys(g.Tags)) {
				first, twice := tagged[key]
				if !twice && strings.HasPrefix(key, "kubernetes.io/cluster/") {
					tagged[key] = g
				} else if pair := [2]string{first.ID, g.ID}; twice && first.ID != g.ID && !reported[pair] {
					reported[pair] = true
					f := warn(ruleid.ClusterTagTwice, errtypes.Ambiguous, g.String(), "keep the tag on one of them",
						"the %s groups %s and %s both have the tag %s, so load balancers for Services cannot be set up", role, first.label(), g.label(), phrase.Quote(key))
					f.Position, f.Related = g.Position, []errtypes.Position{first.Position}
					fs = append(fs, f)
				}
			}
		}
	}
	return fs
}

// soften turns the error for a blocked flow into a warning, where the cluster
// may well work without the flow.
func (c Cluster) soften(f Flow, roles map[Role]Endpoint, finding *errtypes.Finding) {
	if finding.Reason != ReasonFlowBlocked {
		return
	}
	switch {
	case f.isForwarded():
		finding.Rule = ruleid.ForwardBlocked
		finding.Hint = "forward the pod network, as with ufw route allow from CIDR, or firewall-cmd --zone=trusted --add-source=CIDR; " +
			"if the network plugin adds such rules, check the ruleset of a running node"
	case f.Name == healthFlow && c.NLB == nil && roles[LoadBalancer].anybody() && !slices.Contains(c.Omit, f.Name):
		finding.Rule, finding.Hint = ruleid.HealthPortClosed, "only a load balancer needs this port; if there is none, omit "+healthFlow
	default:
		return
	}
	finding.Severity, finding.Reason = errtypes.Warning, ReasonOptionalBlocked
}
