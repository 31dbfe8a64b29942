package kubeadmcfg

import "github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"

// A Kind is a string that names a document. kubeadm allows one of each in a file.
type Kind = spec.Kind

// The kinds that kubeadm reads.
const (
	InitConfiguration      Kind = spec.InitConfiguration
	ClusterConfiguration   Kind = spec.ClusterConfiguration
	JoinConfiguration      Kind = spec.JoinConfiguration
	ResetConfiguration     Kind = spec.ResetConfiguration
	UpgradeConfiguration   Kind = spec.UpgradeConfiguration
	KubeletConfiguration   Kind = spec.KubeletConfiguration
	KubeProxyConfiguration Kind = spec.KubeProxyConfiguration
)
