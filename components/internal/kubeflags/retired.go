package kubeflags

import (
	"slices"
	"strings"
)

// A retirement says what became of flags that are deprecated or removed.
type retirement struct {
	// component is empty if it holds for all of them.
	component Component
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
	useLogRunner = "read the log from standard error, or run the program under kube-log-runner"
	useRuntime   = "use a CRI runtime such as containerd, and set this in its configuration"
	useSecure    = "use --secure-port and --bind-address"
	useCadvisor  = "remove it: from 1.37, the kubelet's cAdvisor has no such setting"
	useScheduler = "set this in a KubeSchedulerConfiguration, and name that in --config"
)

var retirements = []retirement{
	{flags: "logtostderr", instead: useLogRunner, idle: "true"},
	{flags: "alsologtostderr", instead: useLogRunner, idle: "*"},
	{flags: "add-dir-header one-output skip-headers skip-log-headers experimental-logging-sanitization", idle: "false"},
	{flags: "log-dir log-file log-file-max-size stderrthreshold", instead: useLogRunner},
	{flags: "master-service-namespace", idle: "default"},
	{flags: "azure-container-registry-config", instead: "give the kubelet an image credential provider with --image-credential-provider-config"},
	{flags: "cloud-provider-gce-lb-src-cidrs cloud-provider-gce-l7lb-src-cidrs", instead: "give it to the cloud-controller-manager"},

	{component: APIServer, flags: "cloud-provider", instead: "run the provider's cloud-controller-manager, and remove the flag", idle: "external"},
	{component: APIServer, flags: "cloud-config", instead: "give the file to the cloud-controller-manager, and remove the flag"},
	{component: APIServer, flags: "insecure-port port", instead: useSecure, idle: "0"},
	{component: APIServer, flags: "insecure-bind-address address enable-swagger-ui deserialization-cache-size target-ram-mb", idle: "*"},
	{component: APIServer, flags: "kubelet-https", idle: "true"},
	{component: APIServer, flags: "experimental-encryption-provider-config", renamed: "encryption-provider-config"},
	{component: APIServer, flags: "service-account-api-audiences", renamed: "api-audiences"},
	{component: APIServer, flags: "audit-webhook-batch-initial-backoff", renamed: "audit-webhook-initial-backoff"},
	{component: APIServer, flags: "basic-auth-file", instead: "use client certificates, OIDC or --token-auth-file"},
	{component: APIServer, flags: "admission-control", instead: "use --enable-admission-plugins and --disable-admission-plugins"},
	{component: APIServer, flags: "apiserver-count", instead: "remove it: only --endpoint-reconciler-type=master-count reads it"},
	{component: APIServer, flags: "default-watch-cache-size", instead: "remove it: the watch caches size themselves"},

	{component: ControllerManager, flags: "port", instead: useSecure, idle: "0"},
	{component: ControllerManager, flags: "experimental-cluster-signing-duration", renamed: "cluster-signing-duration"},
	{component: ControllerManager, flags: "enable-taint-manager horizontal-pod-autoscaler-use-rest-clients", idle: "true"},
	{
		component: ControllerManager, flags: "pod-eviction-timeout",
		instead: "set the API server's --default-not-ready-toleration-seconds and --default-unreachable-toleration-seconds",
	},
	{
		component: ControllerManager, idle: "*",
		flags: "address deleting-pods-burst deleting-pods-qps register-retry-count deployment-controller-sync-period " +
			"horizontal-pod-autoscaler-downscale-delay horizontal-pod-autoscaler-upscale-delay",
	},
	{component: ControllerManager, flags: "concurrent-service-syncs", instead: "give it to the cloud-controller-manager", idle: "*"},

	{component: Scheduler, flags: "port", instead: useSecure, idle: "0"},
	{component: Scheduler, flags: "address", idle: "*"},
	{component: Scheduler, flags: "lock-object-name", renamed: "leader-elect-resource-name"},
	{component: Scheduler, flags: "lock-object-namespace", renamed: "leader-elect-resource-namespace"},
	{
		component: Scheduler, instead: useScheduler,
		flags: "algorithm-provider policy-config-file policy-configmap policy-configmap-namespace use-legacy-policy-config " +
			"scheduler-name hard-pod-affinity-symmetric-weight pod-max-in-unschedulable-pods-duration " +
			"profiling contention-profiling kube-api-burst kube-api-qps kube-api-content-type",
	},

	{component: Kubelet, flags: "container-runtime", instead: "use a CRI runtime such as containerd, name it in --container-runtime-endpoint, and remove the flag", idle: "remote"},
	{component: Kubelet, flags: "network-plugin", instead: useRuntime, idle: "cni"},
	{component: Kubelet, flags: "cni-bin-dir", instead: useRuntime, idle: "/opt/cni/bin"},
	{component: Kubelet, flags: "cni-conf-dir", instead: useRuntime, idle: "/etc/cni/net.d"},
	{component: Kubelet, flags: "cni-cache-dir network-plugin-mtu docker-endpoint image-pull-progress-deadline non-masquerade-cidr", instead: useRuntime},
	{component: Kubelet, flags: "pod-infra-container-image", instead: "set the sandbox image in the container runtime's configuration", idle: "*"},
	{component: Kubelet, flags: "cloud-config", instead: "give the file to the cloud-controller-manager, and remove the flag"},
	{component: Kubelet, flags: "dynamic-config-dir", instead: "use --config or --config-dir"},
	{component: Kubelet, flags: "experimental-bootstrap-kubeconfig", renamed: "bootstrap-kubeconfig"},
	{component: Kubelet, flags: "experimental-kernel-memcg-notification", renamed: "kernel-memcg-notification"},
	{component: Kubelet, flags: "experimental-allowed-unsafe-sysctls", renamed: "allowed-unsafe-sysctls"},
	{component: Kubelet, flags: "experimental-qos-reserved", renamed: "qos-reserved"},
	{component: Kubelet, flags: "keep-terminated-pod-volumes", instead: "make sure that nothing reads the volumes of ended pods, and remove the flag", idle: "false"},
	{component: Kubelet, flags: "register-schedulable", instead: "use --register-with-taints", idle: "true"},
	{component: Kubelet, flags: "allow-privileged", instead: "restrict privileged pods with the PodSecurity admission plugin", idle: "true"},
	{component: Kubelet, flags: "iptables-drop-bit iptables-masquerade-bit", idle: "*"},
	{component: Kubelet, flags: "maximum-dead-containers maximum-dead-containers-per-container minimum-container-ttl-duration", instead: "use evictionHard or evictionSoft in the KubeletConfiguration"},
	{component: Kubelet, flags: "containerd", instead: useCadvisor, idle: "/run/containerd/containerd.sock"},
	{component: Kubelet, flags: "containerd-namespace", instead: useCadvisor, idle: "k8s.io"},
	{component: Kubelet, flags: "enable-load-reader log-cadvisor-usage", instead: useCadvisor, idle: "false"},
	{
		component: Kubelet, instead: useCadvisor,
		flags: "application-metrics-count-limit boot-id-file container-hints event-storage-age-limit event-storage-event-limit " +
			"global-housekeeping-interval machine-id-file",
	},
	{
		component: Kubelet, idle: "*",
		flags: "storage-driver-buffer-duration storage-driver-db storage-driver-host storage-driver-password storage-driver-secure " +
			"storage-driver-table storage-driver-user",
	},

	{component: Proxy, flags: "proxy-port-range udp-timeout", idle: "*"},
	{component: Proxy, flags: "healthz-port", instead: "put the port in --healthz-bind-address"},
	{component: Proxy, flags: "metrics-port", instead: "put the port in --metrics-bind-address"},

	{component: Etcd, flags: "enable-v2", instead: "move all clients to the v3 API, and remove the flag", idle: "false"},
	{component: Etcd, flags: "debug log-package-levels", instead: "use --log-level"},
	{component: Etcd, flags: "log-output", renamed: "log-outputs"},
	{component: Etcd, flags: "ca-file", instead: "use --trusted-ca-file and --client-cert-auth"},
	{component: Etcd, flags: "peer-ca-file", instead: "use --peer-trusted-ca-file and --peer-client-cert-auth"},
}

// retirementOf returns the zero value if nothing is known to replace the flag.
func retirementOf(c Component, flag string) retirement {
	for _, r := range retirements {
		if (r.component == "" || r.component == c) && slices.Contains(strings.Fields(r.flags), flag) {
			return r
		}
	}
	if c == Etcd {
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
