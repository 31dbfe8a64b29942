package kubeflags

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/kubevalue"
	"github.com/clustercfg/clustercfg/internal/schema"
)

func kubeletRules() []valueRule {
	signals := kubevalue.EvictionSignals()
	enforced := oneOf("pods", "none", "system-reserved", "kube-reserved", "system-reserved-compressible", "kube-reserved-compressible")
	return []valueRule{
		{flags: "node-labels", test: eachPart(nodeLabel)},
		{flags: "port", test: port(1)},
		{flags: "healthz-port read-only-port", test: port(0)},
		{flags: "max-pods max-open-files pods-per-core event-burst event-qps kube-api-burst kube-api-qps registry-burst registry-qps", test: atLeast(0)},
		{flags: "node-status-max-images", test: atLeast(-1)},
		{flags: "image-gc-high-threshold image-gc-low-threshold", test: between(0, 100)},
		{flags: "oom-score-adj", test: between(-1000, 1000)},
		{flags: "container-log-max-files", test: atLeast(2), during: since(24)},
		{flags: "container-log-max-size", test: kubevalue.LogSize, during: since(24)},
		{flags: "hairpin-mode", test: oneOf("promiscuous-bridge", "hairpin-veth", "none")},
		{flags: "topology-manager-policy", test: oneOf("none", "best-effort", "restricted", "single-numa-node")},
		{flags: "topology-manager-scope", test: oneOf("container", "pod")},
		{flags: "cpu-manager-policy", test: oneOf("none", "static")},
		{flags: "memory-manager-policy", test: oneOf("None", "Static", "BestEffort")}, // The last is for Windows.
		{flags: "authorization-mode", test: oneOf("AlwaysAllow", "Webhook")},
		{flags: "enforce-node-allocatable", test: each(enforced)},
		{flags: "reserved-cpus", test: schema.Optional(kubevalue.CPUList)},
		{flags: "kube-reserved system-reserved", test: entries("=", kubevalue.ReservableResources(), kubevalue.Reservation)},
		{flags: "eviction-hard eviction-soft", test: entries("<", signals, kubevalue.Threshold)},
		{flags: "eviction-soft-grace-period", test: entries("=", signals, kubevalue.GracePeriod)},
		{flags: "eviction-minimum-reclaim", test: entries("=", signals, kubevalue.Reclaim)},
		{flags: "cloud-provider", test: cloudProvider("azure", "gce", "vsphere"), during: cluster.Lifetime{Added: 29, Removed: 31}},
		{flags: "cloud-provider", test: cloudProvider(), during: since(31)},
	}
}

// entries tests a map that is written as key=value,key=value.
func entries(separator string, keys []string, judge test) test {
	return eachPart(func(entry string) *errtypes.Finding {
		key, value, _ := strings.Cut(entry, separator)
		if f := oneOf(keys...)(strings.TrimSpace(key)); f != nil {
			f.Message = "the key must be one of " + strings.Join(keys, ", ")
			return f
		}
		return judge(strings.TrimSpace(value))
	})
}

// configFields holds the fields of the KubeletConfiguration whose names are not
// those of their flags in camel case.
var configFields = map[string]string{
	"anonymous-auth":                               "authentication.anonymous.enabled",
	"authentication-token-webhook":                 "authentication.webhook.enabled",
	"authentication-token-webhook-cache-ttl":       "authentication.webhook.cacheTTL",
	"authorization-mode":                           "authorization.mode",
	"authorization-webhook-cache-authorized-ttl":   "authorization.webhook.cacheAuthorizedTTL",
	"authorization-webhook-cache-unauthorized-ttl": "authorization.webhook.cacheUnauthorizedTTL",
	"client-ca-file":                               "authentication.x509.clientCAFile",
	"contention-profiling":                         "enableContentionProfiling",
	"event-qps":                                    "eventRecordQPS",
	"experimental-kernel-memcg-notification":       "kernelMemcgNotification",
	"image-gc-high-threshold":                      "imageGCHighThresholdPercent",
	"image-gc-low-threshold":                       "imageGCLowThresholdPercent",
	"kube-api-content-type":                        "contentType",
	"log-json-info-buffer-size":                    "logging.options.json.infoBufferSize",
	"log-json-split-stream":                        "logging.options.json.splitStream",
	"log-text-info-buffer-size":                    "logging.options.text.infoBufferSize",
	"log-text-split-stream":                        "logging.options.text.splitStream",
	"logging-format":                               "logging.format",
	"make-iptables-util-chains":                    "makeIPTablesUtilChains",
	"manifest-url":                                 "staticPodURL",
	"manifest-url-header":                          "staticPodURLHeader",
	"minimum-image-ttl-duration":                   "imageMinimumGCAge",
	"pod-manifest-path":                            "staticPodPath",
	"pod-max-pids":                                 "podPidsLimit",
	"registry-qps":                                 "registryPullQPS",
	"reserved-cpus":                                "reservedSystemCPUs",
	"rotate-server-certificates":                   "serverTLSBootstrap",
	"runonce":                                      "runOnce",
}

// ConfigField returns the field of the KubeletConfiguration that replaces one of
// the kubelet's flags.
func ConfigField(flag string) string {
	if field, ok := configFields[flag]; ok {
		return field
	}
	words := strings.Split(flag, "-")
	for i, word := range words[1:] {
		if slices.Contains([]string{"api", "cfs", "cidr", "dns", "id", "qos", "qps"}, word) {
			words[i+1] = strings.ToUpper(word)
		} else if word != "" {
			words[i+1] = strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return strings.Join(words, "")
}
