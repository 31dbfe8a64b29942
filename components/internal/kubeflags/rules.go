package kubeflags

import (
	"fmt"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
)

// ReasonDeprecated is the reason of a flag, gate or field that works, and is due to go.
const ReasonDeprecated errtypes.Reason = "Deprecated"

var rules collect.Rules

// Rules describes the rules of the problems.
func Rules() []errtypes.RuleInfo { return rules.All() }

// apiServerWith returns a kubeadm config that gives the API server arguments such as "v=2".
func apiServerWith(args ...string) errtypes.Example {
	text := "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nkubernetesVersion: v1.33.4\napiServer:\n  extraArgs:\n"
	return errtypes.Example{"kubeadm.yaml": text + argItems("  ", args)}
}

// kubeletWith is like apiServerWith, for the kubelet.
func kubeletWith(args ...string) errtypes.Example {
	text := "apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\nnodeRegistration:\n  kubeletExtraArgs:\n"
	return errtypes.Example{"kubeadm.yaml": text + argItems("  ", args)}
}

func argItems(indent string, args []string) string {
	var b strings.Builder
	for _, arg := range args {
		name, value, _ := strings.Cut(arg, "=")
		fmt.Fprintf(&b, "%s- {name: %s, value: %q}\n", indent, name, value)
	}
	return b.String()
}

// schedulerRunning returns a static pod that gives the scheduler the words.
func schedulerRunning(words string) errtypes.Example {
	return errtypes.Example{"kube-scheduler.yaml": `apiVersion: v1
kind: Pod
metadata: {name: kube-scheduler}
spec:
  containers:
  - name: kube-scheduler
    image: registry.k8s.io/kube-scheduler:v1.33.4
    command: [kube-scheduler, ` + words + "]\n"}
}
