package finding

import (
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
)

// Rules are those that start with "kubeadm/". Each is declared beside its code.
var Rules collect.Rules

// The first lines of documents, for the examples of rules.
const (
	Version = "kubernetesVersion: v1.34.3\n"
	Cluster = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n"
	Init    = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\n"
	Join    = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: JoinConfiguration\n"
	Socket  = "nodeRegistration:\n  criSocket: unix:///run/containerd/containerd.sock\n"
)

// Example returns a kubeadm configuration as the example of a rule.
func Example(text string) errtypes.Example { return errtypes.Example{"kubeadm.yaml": text} }

// InCluster returns an example with the lines in its ClusterConfiguration.
func InCluster(lines string) errtypes.Example { return Example(Cluster + Version + lines + "\n") }

// InInit returns an example with the lines in its InitConfiguration.
func InInit(lines string) errtypes.Example {
	return Example(Cluster + Version + "---\n" + Init + Socket + lines + "\n")
}
