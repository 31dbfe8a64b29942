package sgrules

import (
	"maps"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/sgrules/internal/faults"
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
		return []Flow{flow(metricsFlow, Worker, defaultsOf(c.Distro).runsPods, "tcp 10250", "Kubelet API for metrics-server")}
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

// CheckRecommended is the part of [Check] that warns of what [BuildOptions.Recommended] admits,
// once for each name of a flow.
func CheckRecommended(c Cluster, roles map[Role]Endpoint, opts CheckOptions) (errtypes.Findings, error) {
	return c.advise(c.withPrimaryGroup(withPools(roles)), opts)
}

func (c Cluster) advise(roles map[Role]Endpoint, opts CheckOptions) (errtypes.Findings, error) {
	blocked := map[string][]Gap{}
	for _, f := range forPools(spellOut(c.kept(c.withDefaults().recommended())), roles) {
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
	add := func(name string, rule *errtypes.RuleInfo, what, hint string) {
		if gaps := blocked[name]; len(gaps) > 0 {
			fs = append(fs, warnAt(gaps[0].Position, rule, name, hint, "%s: %s", what, describeGaps(gaps)))
		}
	}
	add(podToPodFlow, rulePodsIsolated, "pods cannot reach each other on every port",
		"admit all TCP and UDP between nodes, or omit this flow")
	add(metricsFlow, ruleKubeletPortClosed, "metrics-server cannot reach other kubelets",
		"admit it from the workers, or omit this flow")
	add(addOnFlow, ruleAddOnPortClosed, "the control plane cannot call common add-ons",
		"admit those that you run, or omit this flow")
	return fs, nil
}

// isEKSPrimary reports whether g is the group that EKS makes for a cluster.
func (g Group) isEKSPrimary() bool {
	return strings.HasPrefix(g.Name, "eks-cluster-sg-") || g.Tags["aws:eks:cluster-name"] != ""
}

// withPrimaryGroup returns roles in which an EKS control plane has the group
// that EKS always gives it, or else is not known to lack egress.
func (c Cluster) withPrimaryGroup(roles map[Role]Endpoint) map[Role]Endpoint {
	control := roles[ControlPlane]
	if c.Distro != EKS || len(control.Groups) == 0 || slices.ContainsFunc(control.Groups, Group.isEKSPrimary) {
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
					f := warnAt(g.Position, ruleClusterTagTwice, g.String(), "keep the tag on one of them",
						"the %s groups %s and %s both have the tag %s, which breaks load balancers", role, first.label(), g.label(), phrase.Quote(key))
					f.Related = []errtypes.Position{first.Position}
					fs = append(fs, f)
				}
			}
		}
	}
	return fs
}

var (
	ruleAddOnPortClosed = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "sg/add-on-port-closed", Reason: ReasonOptionalBlocked,
		Summary: "The EKS control plane cannot reach a port that common add-ons listen on.",
		Detail:  "The API server calls metrics-server (port 10251) and admission webhooks (often 443, 4443, 6443 or 8443) at their pods' addresses. Ignore this if you run no such add-on.",
		Bad:     narrowEKS,
		Good:    faults.Groups(faults.All("sg-1"), "distro: eks"),
	})
	rulePodsIsolated = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "sg/pods-isolated", Reason: ReasonOptionalBlocked,
		Summary: "With the VPC CNI, the security groups stop some traffic between pods on different nodes.",
		Detail:  "Such pods use their node's groups, so a request works or times out depending on where the two pods run.",
		Bad:     narrowEKS,
		Good:    faults.Groups(faults.All("sg-1"), "distro: eks"),
	})
	ruleKubeletPortClosed = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "sg/kubelet-port-closed", Reason: ReasonOptionalBlocked,
		Summary: "Workers cannot reach the kubelets of other nodes.",
		Detail:  "The cluster works, but metrics-server runs on a worker and reads every kubelet. Without it, kubectl top and autoscaling fail.",
		Bad:     kubeletExample("sg-1"),
		Good:    kubeletExample("sg-2"),
	})
	ruleForwardBlocked = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "firewall/forward-blocked", Reason: ReasonOptionalBlocked,
		Summary: "A host firewall does not forward traffic between pods.",
		Detail:  "Pod traffic passes the forward hook, so open ports in the input chain do not help. This is a warning because a network plugin may add rules of its own when it starts, or bypass the hook; check the ruleset of a running node.",
		Bad:     forwardExample("drop"),
		Good:    forwardExample("accept"),
	})
	ruleClusterTagTwice = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "sg/cluster-tag-twice", Reason: errtypes.Ambiguous,
		Summary: "Two security groups of one node carry the cluster's tag.",
		Detail:  "The AWS load balancer controllers need exactly one group with the tag kubernetes.io/cluster/NAME on a node, and otherwise fail to set up load balancers.",
		Bad:     tagExample("kubernetes.io/cluster/lab"),
		Good:    tagExample("team"),
	})
)

// narrowEKS admits what EKS needs, and no more.
var narrowEKS = faults.Groups(faults.Permission("tcp", 443, 443, "sg-1")+",\n"+faults.Permission("tcp", 9443, 10250, "sg-1")+",\n"+
	faults.Permission("tcp", 53, 53, "sg-1")+",\n"+faults.Permission("udp", 53, 53, "sg-1"), "distro: eks")

func kubeletExample(workersAdmit string) errtypes.Example {
	workers := faults.All("sg-1") + ",\n" + faults.Permission("tcp", 10250, 10250, workersAdmit)
	return faults.Files([]string{faults.Group("sg-1", faults.All("sg-1")+",\n"+faults.All("sg-2")), faults.Group("sg-2", workers)},
		"distro: kubeadm", "cni: none", "roles: {control-plane: [sg-1], worker: [sg-2]}")
}

func forwardExample(policy string) errtypes.Example {
	return errtypes.Example{
		".clustercfg.yaml": "version: 1\ndistro: kubeadm\ncni: flannel\n",
		"kubeadm.yaml":     "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nnetworking: {podSubnet: 10.244.0.0/16}\n",
		"node.nft":         "table inet filter {\n  chain forward {\n    type filter hook forward priority 0; policy " + policy + ";\n  }\n}\n",
	}
}

func tagExample(secondTag string) errtypes.Example {
	tagged := func(id, tag string) string {
		return strings.Replace(faults.Group(id, faults.All(id)), "{", `{"Tags": [{"Key": "`+tag+`", "Value": "owned"}], `, 1)
	}
	return faults.Files([]string{tagged("sg-1", "kubernetes.io/cluster/lab"), tagged("sg-2", secondTag)}, "distro: k3s", "roles: {node: [sg-1, sg-2]}")
}
