package kubeflags

import (
	"cmp"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/kubevalue"
)

var ruleNodeLabel = rules.Add(errtypes.RuleInfo{
	Rule: "components/restricted-node-label", Reason: errtypes.InvalidValue,
	Summary: "A kubelet may not give its own node this label.",
	Detail:  "The kubelet exits on most labels under kubernetes.io and k8s.io, such as node-role.kubernetes.io/worker. Set them with kubectl label once the node has joined.",
	Bad:     kubeletWith("node-labels=node-role.kubernetes.io/worker="),
	Good:    kubeletWith("node-labels=node.kubernetes.io/role=worker"),
})

// kubeletLabels are the labels under kubernetes.io that a kubelet may give its node.
var kubeletLabels = []string{
	"beta.kubernetes.io/arch", "beta.kubernetes.io/instance-type", "beta.kubernetes.io/os",
	"failure-domain.beta.kubernetes.io/region", "failure-domain.beta.kubernetes.io/zone",
	"kubernetes.io/arch", "kubernetes.io/hostname", "kubernetes.io/os",
	"topology.kubernetes.io/region", "topology.kubernetes.io/zone",
}

// nodeLabel judges one key=value of the kubelet's --node-labels.
func nodeLabel(label string) *errtypes.Finding {
	key, value, _ := strings.Cut(label, "=")
	key, value = strings.TrimSpace(key), strings.TrimSpace(value)
	domain, _, hasDomain := strings.Cut(key, "/")
	under := func(parents ...string) bool {
		return hasDomain && slices.ContainsFunc(parents, func(p string) bool { return domain == p || strings.HasSuffix(domain, "."+p) })
	}
	if under("kubernetes.io", "k8s.io") && !under("kubelet.kubernetes.io", "node.kubernetes.io") && !slices.Contains(kubeletLabels, key) {
		return &errtypes.Finding{
			Rule: ruleNodeLabel.Rule, Reason: errtypes.InvalidValue, Message: "a kubelet may not give its own node this label",
			Hint: "use kubectl label, or a key under node.kubernetes.io",
		}
	}
	return keyAndValue(key, value)
}

// keyAndValue judges the syntax that labels and taints share.
func keyAndValue(key, value string) *errtypes.Finding {
	return cmp.Or(kubevalue.LabelKey(key), kubevalue.LabelValue(value))
}

// taint judges one key=value:effect of the kubelet's --register-with-taints.
func taint(text string) *errtypes.Finding {
	label, effect, _ := strings.Cut(text, ":")
	if kubevalue.TaintEffect(effect) != nil {
		return invalid("a taint must end in the effect NoSchedule, PreferNoSchedule or NoExecute", "write it like key=value:NoSchedule")
	}
	key, value, _ := strings.Cut(label, "=")
	return keyAndValue(key, value)
}
