package checker

import (
	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// The formats of which only the components' arguments, gates, ranges and inner documents are checked.
const (
	Talos         Format = "talos" // a machine config, or a patch for one
	K0s           Format = "k0s"   // the config of k0s or k0sctl
	Kamaji        Format = "kamaji"
	ClusterAPIK3s Format = "cluster-api-k3s" // an object of Cluster API's providers for k3s and RKE2
)

// A holder is one row of the table of objects that hold the components' arguments.
//
// A path has the syntax of package yamlpath. It starts at one of
// roots, or for a Cluster API template at that root below spec.template.
type holder struct {
	format Format
	// group is a part of the apiVersion. roots gives the root for each kind.
	group string
	roots map[string]string
	// is recognises a document that has no kind.
	is func(*yamltree.Node) bool

	distro cluster.Distro
	form   components.Form
	// releases start at the object. The first that has a version or an image's tag counts.
	releases []string
	args     map[components.Component]string
	// gates leads to each {name, enabled}, and kubeletConfig to a KubeletConfiguration without its kind.
	gates, kubeletConfig        string
	pods, services, domain, dns string
}

// talosMarks are not those of the format, since many other files have them too.
var talosMarks = []string{"extraArgs:", "/extraArgs", `"extraArgs"`, "extraConfig:", "/extraConfig", "podSubnets", "serviceSubnets", "talosVersion"}

var holders = []holder{
	{
		format: Talos, is: isTalos, form: components.Mapping,
		releases: []string{"cluster.apiServer.image", "machine.kubelet.image", "cluster.controllerManager.image", "cluster.scheduler.image", "cluster.proxy.image"},
		args: map[components.Component]string{
			components.APIServer: "cluster.apiServer.extraArgs", components.ControllerManager: "cluster.controllerManager.extraArgs",
			components.Scheduler: "cluster.scheduler.extraArgs", components.Etcd: "cluster.etcd.extraArgs",
			components.Kubelet: "machine.kubelet.extraArgs", components.KubeProxy: "cluster.proxy.extraArgs",
		},
		kubeletConfig: "machine.kubelet.extraConfig",
		pods:          "cluster.network.podSubnets", services: "cluster.network.serviceSubnets",
		domain: "cluster.network.dnsDomain", dns: "machine.kubelet.clusterDNS",
	},
	{format: Talos, is: isTalhelper, releases: []string{"kubernetesVersion"}, pods: "clusterPodNets", services: "clusterSvcNets", domain: "domain"},
	{
		format: K0s, group: "k0sproject.io/", roots: map[string]string{"ClusterConfig": "spec", "Cluster": "spec.k0s.config.spec"},
		distro: cluster.K0s, form: components.Mapping, releases: []string{"spec.k0s.version"},
		args: map[components.Component]string{
			components.APIServer: "api.extraArgs", components.ControllerManager: "controllerManager.extraArgs",
			components.Scheduler: "scheduler.extraArgs", components.Etcd: "storage.etcd.extraArgs",
			components.KubeProxy: "network.kubeProxy.extraArgs",
		},
		gates: "featureGates[*]", kubeletConfig: "workerProfiles[*].values",
		pods: "network.podCIDR", services: "network.serviceCIDR", domain: "network.clusterDomain",
	},
	{
		format: Kamaji, group: "kamaji.clastix.io/", roots: map[string]string{"TenantControlPlane": "spec"},
		form: components.Words, releases: []string{"spec.kubernetes.version"},
		args: map[components.Component]string{
			components.APIServer:         "controlPlane.deployment.extraArgs.apiServer",
			components.ControllerManager: "controlPlane.deployment.extraArgs.controllerManager",
			components.Scheduler:         "controlPlane.deployment.extraArgs.scheduler",
		},
		pods: "networkProfile.podCidr", services: "networkProfile.serviceCidr",
		domain: "networkProfile.clusterDomain", dns: "networkProfile.dnsServiceIPs",
	},
	{
		format: Kamaji, group: "cluster.x-k8s.io/", roots: map[string]string{"KamajiControlPlane": "spec"},
		form: components.Words, releases: []string{"spec.version"},
		args: map[components.Component]string{
			components.APIServer: "apiServer.extraArgs", components.ControllerManager: "controllerManager.extraArgs",
			components.Scheduler: "scheduler.extraArgs",
		},
	},
	{
		format: ClusterAPIK3s, group: "cluster.x-k8s.io/", roots: map[string]string{"KThreesControlPlane": "spec.kthreesConfigSpec", "KThreesConfig": "spec"},
		distro: cluster.K3s, form: components.Pairs, releases: []string{"spec.version"},
		args: map[components.Component]string{
			components.APIServer: "serverConfig.kubeAPIServerArg", components.ControllerManager: "serverConfig.kubeControllerManagerArgs",
			components.Scheduler: "serverConfig.kubeSchedulerArgs",
			components.Kubelet:   "agentConfig.kubeletArgs", components.KubeProxy: "agentConfig.kubeProxyArgs",
		},
		pods: "serverConfig.clusterCidr", services: "serverConfig.serviceCidr", domain: "serverConfig.clusterDomain", dns: "serverConfig.clusterDNS",
	},
	{
		format: ClusterAPIK3s, group: "cluster.x-k8s.io/", roots: map[string]string{"RKE2ControlPlane": "spec", "RKE2Config": "spec"},
		distro: cluster.RKE2, form: components.Pairs, releases: []string{"spec.version", "spec.agentConfig.version"},
		args: map[components.Component]string{
			components.APIServer: "serverConfig.kubeAPIServer.extraArgs", components.ControllerManager: "serverConfig.kubeControllerManager.extraArgs",
			components.Scheduler: "serverConfig.kubeScheduler.extraArgs", components.Etcd: "serverConfig.etcd.customConfig.extraArgs",
			components.Kubelet: "agentConfig.kubelet.extraArgs", components.KubeProxy: "agentConfig.kubeProxy.extraArgs",
		},
		domain: "serverConfig.clusterDomain", dns: "serverConfig.clusterDNS",
	},
}
