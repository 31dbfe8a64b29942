package kubeflags

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/clustercfg/clustercfg/errtypes"
)

// kubeletLabels are the labels under kubernetes.io that a kubelet may give its node.
var kubeletLabels = []string{
	"beta.kubernetes.io/arch", "beta.kubernetes.io/instance-type", "beta.kubernetes.io/os",
	"failure-domain.beta.kubernetes.io/region", "failure-domain.beta.kubernetes.io/zone",
	"kubernetes.io/arch", "kubernetes.io/hostname", "kubernetes.io/os",
	"topology.kubernetes.io/region", "topology.kubernetes.io/zone",
}

var (
	labelWord = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$`)
	})
	labelDomain = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`)
	})
)

const wordRule = "at most 63 letters, digits, dots, dashes and underscores, and start and end with a letter or digit"

// nodeLabel judges one key=value of the kubelet's --node-labels.
func nodeLabel(label string) *fault {
	key, value, _ := strings.Cut(label, "=")
	key, value = strings.TrimSpace(key), strings.TrimSpace(value)
	domain, _, hasDomain := strings.Cut(key, "/")
	under := func(parents ...string) bool {
		return hasDomain && slices.ContainsFunc(parents, func(p string) bool { return domain == p || strings.HasSuffix(domain, "."+p) })
	}
	if under("kubernetes.io", "k8s.io") && !under("kubelet.kubernetes.io", "node.kubernetes.io") && !slices.Contains(kubeletLabels, key) {
		return &fault{
			rule: ruleNodeLabel, reason: errtypes.InvalidValue, why: "a kubelet may not give its own node this label",
			hint: "set it with kubectl label once the node has joined, or use a key under node.kubernetes.io or your own domain",
		}
	}
	return keyAndValue(key, value)
}

// keyAndValue judges the syntax that labels and taints share.
func keyAndValue(key, value string) *fault {
	domain, name, hasDomain := strings.Cut(key, "/")
	if !hasDomain {
		name = key
	}
	switch {
	case hasDomain && (len(domain) > 253 || !labelDomain().MatchString(domain)):
		return invalid("what stands before the slash in a key must be a DNS name in lower case", "")
	case !labelWord().MatchString(name):
		return invalid("the name in a key must have "+wordRule, "")
	case value != "" && !labelWord().MatchString(value):
		return invalid("a value must have "+wordRule, "")
	}
	return nil
}

// taint judges one key=value:effect of the kubelet's --register-with-taints.
func taint(text string) *fault {
	label, effect, hasEffect := strings.Cut(text, ":")
	if !hasEffect {
		return keyAndValue(text, "")
	}
	if oneOf("NoSchedule", "PreferNoSchedule", "NoExecute")(effect) != nil {
		return invalid("the effect of a taint must be NoSchedule, PreferNoSchedule or NoExecute", "write it like key=value:NoSchedule")
	}
	key, value, _ := strings.Cut(label, "=")
	return keyAndValue(key, value)
}
