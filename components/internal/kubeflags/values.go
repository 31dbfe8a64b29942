package kubeflags

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components/internal/kubefacts"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/kubevalue"
	"github.com/clustercfg/clustercfg/internal/schema"
)

// A valueRule is what a program demands of a well-typed value when it starts.
type valueRule struct {
	// flags holds the names, with spaces between them.
	flags string
	test  test
	// during is when the program has the rule, if not always.
	during cluster.Lifetime
	// with names a flag without which the program does not look at the value.
	with string
}

func since(m cluster.Release) cluster.Lifetime { return cluster.Lifetime{Added: m} }

// unread holds the flags whose values name things that the facts do not list.
var unread = map[string]string{
	"controllers":      "the controllers of each release are not known",
	"runtime-config":   "the API versions of each release are not known",
	"emulated-version": "the versions that each release can emulate are not known",
}

var valueRules = sync.OnceValue(func() map[cluster.Component][]valueRule {
	logging := valueRule{flags: "logging-format", test: oneOf("text", "json")}
	serving := []valueRule{
		logging,
		{flags: "tls-min-version", test: schema.Optional(oneOf("VersionTLS10", "VersionTLS11", "VersionTLS12", "VersionTLS13"))},
		{flags: "tls-cipher-suites", test: each(oneOf(CipherSuites()...))},
	}
	elected := slices.Concat(serving, []valueRule{
		{flags: "secure-port", test: port(0)},
		{flags: "leader-elect-resource-lock", test: oneOf("leases"), during: since(28), with: "leader-elect"},
	})
	return map[cluster.Component][]valueRule{
		cluster.APIServer:         slices.Concat(serving, apiServerRules()),
		cluster.ControllerManager: slices.Concat(elected, controllerManagerRules()),
		cluster.Scheduler:         elected,
		cluster.Kubelet:           slices.Concat(serving, kubeletRules()),
		cluster.KubeProxy:         append(proxyRules(), logging),
		cluster.Etcd:              etcdRules(),
	}
})

func apiServerRules() []valueRule {
	auditMode := oneOf("batch", "blocking", "blocking-strict")
	return []valueRule{
		{flags: "secure-port", test: port(1)},
		{flags: "authorization-mode", test: authorizationModes},
		{flags: "service-cluster-ip-range", test: schema.Optional(serviceRanges)},
		{flags: "etcd-servers", test: required},
		{flags: "etcd-servers-overrides", test: each(pair("#"))},
		{flags: "storage-backend", test: schema.Optional(oneOf("etcd3"))},
		{flags: "storage-media-type", test: schema.Optional(oneOf("application/json", "application/yaml", "application/vnd.kubernetes.protobuf")), during: since(29)},
		{flags: "endpoint-reconciler-type", test: schema.Optional(oneOf("lease", "master-count", "none"))},
		{flags: "apiserver-count", test: atLeast(1)},
		{flags: "max-requests-inflight max-mutating-requests-inflight min-request-timeout", test: atLeast(0), during: since(31)},
		{flags: "request-timeout livez-grace-period shutdown-delay-duration shutdown-watch-termination-grace-period", test: notNegative, during: since(31)},
		{flags: "goaway-chance", test: fraction(0.02), during: since(31)},
		{flags: "kubernetes-service-node-port", test: port(0)},
		{flags: "service-account-max-token-expiration", test: tokenLifetime},
		{flags: "service-account-jwks-uri", test: schema.Optional(httpsURL)},
		{flags: "oidc-issuer-url", test: httpsURL, with: "oidc-client-id"},
		{flags: "oidc-signing-algs", test: each(oneOf("RS256", "RS384", "RS512", "ES256", "ES384", "ES512", "PS256", "PS384", "PS512")), with: "oidc-issuer-url"},
		{flags: "audit-log-format", test: oneOf("json", "legacy"), with: "audit-log-path"},
		{flags: "audit-log-mode", test: auditMode, with: "audit-log-path"},
		{flags: "audit-log-version", test: oneOf("audit.k8s.io/v1"), with: "audit-log-path", during: since(24)},
		{flags: "audit-log-maxage audit-log-maxbackup audit-log-maxsize", test: atLeast(0), with: "audit-log-path"},
		{flags: "audit-webhook-mode", test: auditMode, with: "audit-webhook-config-file"},
		{flags: "audit-webhook-version", test: oneOf("audit.k8s.io/v1"), with: "audit-webhook-config-file", during: since(24)},
		{flags: "authentication-token-webhook-version", test: oneOf("v1", "v1beta1"), with: "authentication-token-webhook-config-file"},
		{flags: "authorization-webhook-version", test: oneOf("v1", "v1beta1"), with: "authorization-webhook-config-file"},
		{flags: "watch-cache-sizes", test: each(pair("#"))},
		{flags: "cloud-provider", test: cloudProvider("azure", "gce", "vsphere"), during: cluster.Lifetime{Added: 29, Removed: 31}},
		{flags: "cloud-provider", test: cloudProvider(), during: since(31)},
	}
}

func controllerManagerRules() []valueRule {
	return []valueRule{
		{flags: "concurrent-cron-job-syncs concurrent-job-syncs concurrent-statefulset-syncs concurrent-ephemeralvolume-syncs concurrent-daemonset-syncs", test: atLeast(1)},
		{flags: "concurrent-horizontal-pod-autoscaler-syncs", test: atLeast(1)},
		{flags: "concurrent-service-endpoint-syncs mirroring-concurrent-service-endpoint-syncs", test: between(1, 50)},
		{flags: "max-endpoints-per-slice mirroring-max-endpoints-per-subset", test: between(1, 1000)},
	}
}

func proxyRules() []valueRule {
	return []valueRule{
		{flags: "proxy-mode", test: schema.Optional(oneOf("iptables", "ipvs", "nftables", "kernelspace")), during: since(26)},
		{flags: "oom-score-adj", test: between(-1000, 1000)},
		{flags: "iptables-masquerade-bit", test: between(0, 31), with: "proxy-mode=iptables"},
		{flags: "cluster-cidr", test: schema.Optional(kubevalue.DualStack)},
		{flags: "nodeport-addresses", test: each(kubevalue.CIDR), during: cluster.Lifetime{Removed: 31}},
		{flags: "nodeport-addresses", test: nodePortAddresses, during: cluster.Lifetime{Added: 31, Removed: 37}},
		{flags: "nodeport-addresses", test: each(nodePortKeyword), during: since(37)},
		{flags: "detect-local-mode", test: schema.Optional(oneOf("ClusterCIDR", "NodeCIDR", "BridgeInterface", "InterfaceNamePrefix")), during: since(29)},
		{flags: "conntrack-max-per-core conntrack-min kube-api-burst", test: atLeast(0)},
		{flags: "conntrack-tcp-timeout-established conntrack-tcp-timeout-close-wait conntrack-udp-timeout conntrack-udp-timeout-stream", test: notNegative},
		{flags: "ipvs-exclude-cidrs", test: each(cidr), with: "proxy-mode=ipvs"},
	}
}

// startValue judges a well-typed value as the program does when it starts.
func (j *judge) startValue(arg int, flag string) {
	if why, ok := unread[flag]; ok {
		j.skip(arg, "the value of --"+flag, why)
	}
	if flag == "show-hidden-metrics-for-version" && j.Component == cluster.APIServer && j.Release != 0 && j.text("emulated-version") == "" {
		if f := schema.Optional(oneOf((j.Release - 1).String()))(j.args[arg].Value); f != nil {
			j.refuse(arg, f, j.severity(cluster.Lifetime{}))
		}
	}
	for _, r := range valueRules()[j.Component] {
		if !slices.Contains(strings.Fields(r.flags), flag) || !r.during.Has(cmp.Or(j.Release, j.facts().Minor)) || r.with != "" && !j.holds(r.with) {
			continue
		}
		if f := r.test(j.args[arg].Value); f != nil {
			j.refuse(arg, f, j.severity(r.during))
			return
		}
	}
}

// severity returns the severity of breaking a start-up rule. It is a warning if the release
// may not have the rule.
func (j *judge) severity(during cluster.Lifetime) errtypes.Severity {
	if j.Release == 0 && during != (cluster.Lifetime{}) || j.Release > slices.Max(kubefacts.Minors()) {
		return errtypes.Warning
	}
	return errtypes.Error
}

// CipherSuites returns the names of the TLS cipher suites that the programs accept.
func CipherSuites() []string {
	return strings.Fields(`
		TLS_AES_128_GCM_SHA256 TLS_AES_256_GCM_SHA384 TLS_CHACHA20_POLY1305_SHA256 TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA
		TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA256 TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256 TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA
		TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384 TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305 TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256
		TLS_ECDHE_ECDSA_WITH_RC4_128_SHA TLS_ECDHE_RSA_WITH_3DES_EDE_CBC_SHA TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA
		TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA256 TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256 TLS_ECDHE_RSA_WITH_AES_256_CBC_SHA
		TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384 TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305 TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256
		TLS_ECDHE_RSA_WITH_RC4_128_SHA TLS_RSA_WITH_3DES_EDE_CBC_SHA TLS_RSA_WITH_AES_128_CBC_SHA TLS_RSA_WITH_AES_128_CBC_SHA256
		TLS_RSA_WITH_AES_128_GCM_SHA256 TLS_RSA_WITH_AES_256_CBC_SHA TLS_RSA_WITH_AES_256_GCM_SHA384 TLS_RSA_WITH_RC4_128_SHA`)
}
