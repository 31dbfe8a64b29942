package cluster

// A Component is the name of a program that a cluster runs.
type Component string

// The components.
const (
	APIServer              Component = "kube-apiserver"
	ControllerManager      Component = "kube-controller-manager"
	Scheduler              Component = "kube-scheduler"
	Kubelet                Component = "kubelet"
	KubeProxy              Component = "kube-proxy"
	Etcd                   Component = "etcd"
	CloudControllerManager Component = "kube-cloud-controller-manager"
)
