package configfile

import (
	"strconv"
	"strings"
	"sync"

	"github.com/clustercfg/clustercfg/internal/kubefacts"
	"github.com/clustercfg/clustercfg/internal/placeholder"
)

// readFlags notes what the program's flags do to its config. kube-proxy ignores
// all but its logging flags once it has a config file.
func (c *check) readFlags() {
	c.overridden, c.flagGates = map[string]bool{}, map[string]setting{}
	for _, flag := range c.Flags {
		name := strings.ReplaceAll(flag.Name, "_", "-")
		switch field := flagFields()[name]; {
		case c.component != kubefacts.Kubelet && !strings.HasPrefix(field, "logging."):
		case name == "config-dir":
			c.Partial = true
		case name == "feature-gates":
			c.readGatesFlag(flag.Value)
		default:
			c.overridden[field] = true
		}
	}
}

// readGatesFlag reads the kubelet's --feature-gates, which is merged over the file's gates.
func (c *check) readGatesFlag(value string) {
	if placeholder.In(value) || c.flagGates == nil {
		c.flagGates = nil
		return
	}
	for _, pair := range strings.Split(value, ",") {
		name, state, _ := strings.Cut(pair, "=")
		enabled, _ := strconv.ParseBool(strings.TrimSpace(state))
		c.flagGates[strings.TrimSpace(name)] = settingOf(enabled)
	}
}

// flagFields gives the field that each flag of the kubelet overrides, for the
// fields that have rules.
var flagFields = sync.OnceValue(func() map[string]string {
	return map[string]string{
		"address":                             "address",
		"allowed-unsafe-sysctls":              "allowedUnsafeSysctls",
		"authorization-mode":                  "authorization.mode",
		"cgroup-driver":                       "cgroupDriver",
		"cgroup-root":                         "cgroupRoot",
		"cgroups-per-qos":                     "cgroupsPerQOS",
		"cluster-dns":                         "clusterDNS",
		"container-log-max-files":             "containerLogMaxFiles",
		"container-log-max-size":              "containerLogMaxSize",
		"container-runtime-endpoint":          "containerRuntimeEndpoint",
		"cpu-cfs-quota-period":                "cpuCFSQuotaPeriod",
		"cpu-manager-policy":                  "cpuManagerPolicy",
		"cpu-manager-policy-options":          "cpuManagerPolicyOptions",
		"cpu-manager-reconcile-period":        "cpuManagerReconcilePeriod",
		"enable-server":                       "enableServer",
		"enforce-node-allocatable":            "enforceNodeAllocatable",
		"event-burst":                         "eventBurst",
		"event-qps":                           "eventRecordQPS",
		"eviction-hard":                       "evictionHard",
		"eviction-minimum-reclaim":            "evictionMinimumReclaim",
		"eviction-pressure-transition-period": "evictionPressureTransitionPeriod",
		"eviction-soft":                       "evictionSoft",
		"eviction-soft-grace-period":          "evictionSoftGracePeriod",
		"file-check-frequency":                "fileCheckFrequency",
		"hairpin-mode":                        "hairpinMode",
		"healthz-bind-address":                "healthzBindAddress",
		"healthz-port":                        "healthzPort",
		"http-check-frequency":                "httpCheckFrequency",
		"image-gc-high-threshold":             "imageGCHighThresholdPercent",
		"image-gc-low-threshold":              "imageGCLowThresholdPercent",
		"image-service-endpoint":              "imageServiceEndpoint",
		"iptables-drop-bit":                   "iptablesDropBit",
		"iptables-masquerade-bit":             "iptablesMasqueradeBit",
		"kube-api-burst":                      "kubeAPIBurst",
		"kube-api-qps":                        "kubeAPIQPS",
		"kube-reserved":                       "kubeReserved",
		"kube-reserved-cgroup":                "kubeReservedCgroup",
		"log-flush-frequency":                 "logging.flushFrequency",
		"log-json-info-buffer-size":           "logging.options.json.infoBufferSize",
		"log-json-split-stream":               "logging.options.json.splitStream",
		"log-text-info-buffer-size":           "logging.options.text.infoBufferSize",
		"log-text-split-stream":               "logging.options.text.splitStream",
		"logging-format":                      "logging.format",
		"max-open-files":                      "maxOpenFiles",
		"max-pods":                            "maxPods",
		"memory-manager-policy":               "memoryManagerPolicy",
		"minimum-image-ttl-duration":          "imageMinimumGCAge",
		"node-status-max-images":              "nodeStatusMaxImages",
		"node-status-update-frequency":        "nodeStatusUpdateFrequency",
		"oom-score-adj":                       "oomScoreAdj",
		"pod-cidr":                            "podCIDR",
		"pods-per-core":                       "podsPerCore",
		"port":                                "port",
		"qos-reserved":                        "qosReserved",
		"read-only-port":                      "readOnlyPort",
		"register-with-taints":                "registerWithTaints",
		"registry-burst":                      "registryBurst",
		"registry-qps":                        "registryPullQPS",
		"reserved-cpus":                       "reservedSystemCPUs",
		"reserved-memory":                     "reservedMemory",
		"rotate-server-certificates":          "serverTLSBootstrap",
		"runonce":                             "runOnce",
		"runtime-request-timeout":             "runtimeRequestTimeout",
		"seccomp-default":                     "seccompDefault",
		"serialize-image-pulls":               "serializeImagePulls",
		"streaming-connection-idle-timeout":   "streamingConnectionIdleTimeout",
		"sync-frequency":                      "syncFrequency",
		"system-cgroups":                      "systemCgroups",
		"system-reserved":                     "systemReserved",
		"system-reserved-cgroup":              "systemReservedCgroup",
		"tls-cert-file":                       "tlsCertFile",
		"tls-cipher-suites":                   "tlsCipherSuites",
		"tls-min-version":                     "tlsMinVersion",
		"tls-private-key-file":                "tlsPrivateKeyFile",
		"topology-manager-policy":             "topologyManagerPolicy",
		"topology-manager-policy-options":     "topologyManagerPolicyOptions",
		"topology-manager-scope":              "topologyManagerScope",
		"v":                                   "logging.verbosity",
		"vmodule":                             "logging.vmodule",

		// With this flag, the thresholds do not count as reserved memory.
		"experimental-allocatable-ignore-eviction": "evictionHard",
	}
})
