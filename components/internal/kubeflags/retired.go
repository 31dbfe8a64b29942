package kubeflags

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
)

// A retirement says what became of flags that are deprecated or removed.
type retirement struct {
	// component is empty if it holds for all of them.
	component cluster.Component
	// flags holds the names, with spaces between them.
	flags string
	// renamed is the flag that takes the same value. If there is none, instead says
	// what to do.
	renamed, instead string
	// idle holds the values that ask for what the program now always does, with
	// spaces between them. It is "*" if the flag had no effect by the time it went.
	idle string
}

const (
	useLogRunner = "read standard error, or use kube-log-runner"
	useRuntime   = "set it in the config of a CRI runtime"
	useSecure    = "use --secure-port and --bind-address"
	useCadvisor  = "remove it: from 1.37, the kubelet's cAdvisor has no such setting"
	useScheduler = "set it in a KubeSchedulerConfiguration"
)

var retirements = []retirement{
	{flags: "logtostderr", instead: useLogRunner, idle: "true"},
	{flags: "alsologtostderr", instead: useLogRunner, idle: "*"},
	{flags: "add-dir-header one-output skip-headers skip-log-headers experimental-logging-sanitization", idle: "false"},
	{flags: "log-dir log-file log-file-max-size stderrthreshold", instead: useLogRunner},
	{flags: "master-service-namespace", idle: "default"},
	{flags: "azure-container-registry-config", instead: "give the kubelet an image credential provider with --image-credential-provider-config"},
	{flags: "cloud-provider-gce-lb-src-cidrs cloud-provider-gce-l7lb-src-cidrs", instead: "give it to the cloud-controller-manager"},

	{component: cluster.APIServer, flags: "cloud-provider", instead: "run the cloud-controller-manager instead", idle: "external"},
	{component: cluster.APIServer, flags: "cloud-config", instead: "give the file to the cloud-controller-manager, and remove the flag"},
	{component: cluster.APIServer, flags: "insecure-port port", instead: useSecure, idle: "0"},
	{component: cluster.APIServer, flags: "insecure-bind-address address enable-swagger-ui deserialization-cache-size target-ram-mb", idle: "*"},
	{component: cluster.APIServer, flags: "kubelet-https", idle: "true"},
	{component: cluster.APIServer, flags: "experimental-encryption-provider-config", renamed: "encryption-provider-config"},
	{component: cluster.APIServer, flags: "service-account-api-audiences", renamed: "api-audiences"},
	{component: cluster.APIServer, flags: "audit-webhook-batch-initial-backoff", renamed: "audit-webhook-initial-backoff"},
	{component: cluster.APIServer, flags: "basic-auth-file", instead: "use client certificates, OIDC or --token-auth-file"},
	{component: cluster.APIServer, flags: "admission-control", instead: "use --enable-admission-plugins and --disable-admission-plugins"},
	{component: cluster.APIServer, flags: "apiserver-count", instead: "remove it: only --endpoint-reconciler-type=master-count reads it"},
	{component: cluster.APIServer, flags: "default-watch-cache-size", instead: "remove it: the watch caches size themselves"},

	{component: cluster.ControllerManager, flags: "port", instead: useSecure, idle: "0"},
	{component: cluster.ControllerManager, flags: "experimental-cluster-signing-duration", renamed: "cluster-signing-duration"},
	{component: cluster.ControllerManager, flags: "enable-taint-manager horizontal-pod-autoscaler-use-rest-clients", idle: "true"},
	{
		component: cluster.ControllerManager, flags: "pod-eviction-timeout",
		instead: "set the API server's --default-not-ready-toleration-seconds and --default-unreachable-toleration-seconds",
	},
	{
		component: cluster.ControllerManager, idle: "*",
		flags: "address deleting-pods-burst deleting-pods-qps register-retry-count deployment-controller-sync-period " +
			"horizontal-pod-autoscaler-downscale-delay horizontal-pod-autoscaler-upscale-delay",
	},
	{component: cluster.ControllerManager, flags: "concurrent-service-syncs", instead: "give it to the cloud-controller-manager", idle: "*"},

	{component: cluster.Scheduler, flags: "port", instead: useSecure, idle: "0"},
	{component: cluster.Scheduler, flags: "address", idle: "*"},
	{component: cluster.Scheduler, flags: "lock-object-name", renamed: "leader-elect-resource-name"},
	{component: cluster.Scheduler, flags: "lock-object-namespace", renamed: "leader-elect-resource-namespace"},
	{
		component: cluster.Scheduler, instead: useScheduler,
		flags: "algorithm-provider policy-config-file policy-configmap policy-configmap-namespace use-legacy-policy-config " +
			"scheduler-name hard-pod-affinity-symmetric-weight pod-max-in-unschedulable-pods-duration " +
			"profiling contention-profiling kube-api-burst kube-api-qps kube-api-content-type",
	},

	{component: cluster.Kubelet, flags: "container-runtime", instead: "name a CRI runtime in --container-runtime-endpoint", idle: "remote"},
	{component: cluster.Kubelet, flags: "network-plugin", instead: useRuntime, idle: "cni"},
	{component: cluster.Kubelet, flags: "cni-bin-dir", instead: useRuntime, idle: "/opt/cni/bin"},
	{component: cluster.Kubelet, flags: "cni-conf-dir", instead: useRuntime, idle: "/etc/cni/net.d"},
	{component: cluster.Kubelet, flags: "cni-cache-dir network-plugin-mtu docker-endpoint image-pull-progress-deadline non-masquerade-cidr", instead: useRuntime},
	{component: cluster.Kubelet, flags: "pod-infra-container-image", instead: "set the sandbox image in the container runtime's configuration", idle: "*"},
	{component: cluster.Kubelet, flags: "cloud-config", instead: "give the file to the cloud-controller-manager, and remove the flag"},
	{component: cluster.Kubelet, flags: "dynamic-config-dir", instead: "use --config or --config-dir"},
	{component: cluster.Kubelet, flags: "experimental-bootstrap-kubeconfig", renamed: "bootstrap-kubeconfig"},
	{component: cluster.Kubelet, flags: "experimental-kernel-memcg-notification", renamed: "kernel-memcg-notification"},
	{component: cluster.Kubelet, flags: "experimental-allowed-unsafe-sysctls", renamed: "allowed-unsafe-sysctls"},
	{component: cluster.Kubelet, flags: "experimental-qos-reserved", renamed: "qos-reserved"},
	{component: cluster.Kubelet, flags: "keep-terminated-pod-volumes", instead: "remove it once nothing reads the volumes of ended pods", idle: "false"},
	{component: cluster.Kubelet, flags: "register-schedulable", instead: "use --register-with-taints", idle: "true"},
	{component: cluster.Kubelet, flags: "allow-privileged", instead: "restrict privileged pods with the PodSecurity admission plugin", idle: "true"},
	{component: cluster.Kubelet, flags: "iptables-drop-bit iptables-masquerade-bit", idle: "*"},
	{component: cluster.Kubelet, flags: "maximum-dead-containers maximum-dead-containers-per-container minimum-container-ttl-duration", instead: "use evictionHard or evictionSoft in the kubelet's config"},
	{component: cluster.Kubelet, flags: "containerd", instead: useCadvisor, idle: "/run/containerd/containerd.sock"},
	{component: cluster.Kubelet, flags: "containerd-namespace", instead: useCadvisor, idle: "k8s.io"},
	{component: cluster.Kubelet, flags: "enable-load-reader log-cadvisor-usage", instead: useCadvisor, idle: "false"},
	{
		component: cluster.Kubelet, instead: useCadvisor,
		flags: "application-metrics-count-limit boot-id-file container-hints event-storage-age-limit event-storage-event-limit " +
			"global-housekeeping-interval machine-id-file",
	},
	{
		component: cluster.Kubelet, idle: "*",
		flags: "storage-driver-buffer-duration storage-driver-db storage-driver-host storage-driver-password storage-driver-secure " +
			"storage-driver-table storage-driver-user",
	},

	{component: cluster.KubeProxy, flags: "proxy-port-range udp-timeout", idle: "*"},
	{component: cluster.KubeProxy, flags: "healthz-port", instead: "put the port in --healthz-bind-address"},
	{component: cluster.KubeProxy, flags: "metrics-port", instead: "put the port in --metrics-bind-address"},

	{component: cluster.Etcd, flags: "enable-v2", instead: "move all clients to the v3 API, and remove the flag", idle: "false"},
	{component: cluster.Etcd, flags: "debug log-package-levels", instead: "use --log-level"},
	{component: cluster.Etcd, flags: "log-output", renamed: "log-outputs"},
	{component: cluster.Etcd, flags: "ca-file", instead: "use --trusted-ca-file and --client-cert-auth"},
	{component: cluster.Etcd, flags: "peer-ca-file", instead: "use --peer-trusted-ca-file and --peer-client-cert-auth"},
}

// retirementOf returns the zero value if nothing is known to replace the flag.
func retirementOf(c cluster.Component, flag string) retirement {
	for _, r := range retirements {
		if (r.component == "" || r.component == c) && slices.Contains(strings.Fields(r.flags), flag) {
			return r
		}
	}
	if c == cluster.Etcd {
		return etcdRetirement(flag)
	}
	return retirement{}
}

func (r retirement) advice() string {
	if r.renamed != "" {
		return "use --" + r.renamed
	}
	return r.instead
}

// needless reports whether the program behaves the same without the argument.
func (r retirement) needless(a Arg) bool {
	return r.idle == "*" || r.idle != "" && a.Final() && (a.Text() == "" || slices.Contains(strings.Fields(r.idle), a.Text()))
}
