package configfile

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/clustercfg/clustercfg/components/internal/kubeflags"

	"github.com/clustercfg/clustercfg/internal/kubevalue"
)

var cipherSuites = sync.OnceValue(kubeflags.CipherSuites)

// server judges the kubelet's own servers.
func (r *run) server() {
	port, readOnly, health := r.field("port"), r.field("readOnlyPort"), r.field("healthzPort")
	for _, v := range []value{port, readOnly, health} {
		v.between(0, 65535)
	}
	r.field("authorization.mode").oneOf("Webhook", "AlwaysAllow")
	r.field("healthzBindAddress").judge(kubevalue.IP).tolerated("the health server starts only if that name resolves to the node")
	bootstrap := r.field("serverTLSBootstrap")
	bootstrap.needsGate(bootstrap.boolean(false), "RotateKubeletServerCertificate")
	r.tlsNames()

	// The rest stops the kubelet only when it opens its ports.
	enabled := r.field("enableServer")
	if !known(enabled) || !enabled.boolean(true) {
		return
	}
	r.field("address").judge(kubevalue.IP)
	secure := cmp.Or(port.integer(0), 10250)
	if readOnly.given() && known(readOnly, port) && readOnly.integer(0) == secure {
		readOnly.conflicts(port, fmt.Sprintf("port and readOnlyPort are both %d", secure), "")
	}
	if (port.given() || health.given()) && known(port, health) && health.integer(10248) == secure {
		health.conflicts(port, fmt.Sprintf("port and healthzPort are both %d, so one of the two servers cannot start", secure), "").warn()
	}
	cert, key := r.field("tlsCertFile"), r.field("tlsPrivateKeyFile")
	for _, pair := range [][2]value{{cert, key}, {key, cert}} {
		if pair[0].text() != "" && pair[1].text() == "" && known(pair[0], pair[1], bootstrap) && !bootstrap.boolean(false) {
			pair[0].needs("it needs "+pair[1].name()+", which is not set", "set both or neither")
		}
	}
	r.http2Cipher()
}

func (r *run) tlsNames() {
	r.field("tlsMinVersion").oneOf("VersionTLS10", "VersionTLS11", "VersionTLS12", "VersionTLS13")
	for suite := range r.field("tlsCipherSuites").items() {
		suite.among(cipherSuites()...)
	}
	seen := map[int64]bool{}
	for curve := range r.field("tlsCurvePreferences").items() {
		if id := curve.integer(0); curve.given() && curve.between(1, 65535) == nil && seen[id] {
			curve.invalid("the curve is in the list twice", "remove it")
		}
		seen[curve.integer(0)] = true
	}
}

// http2Cipher looks for a cipher suite that Go's HTTP/2 server insists on.
func (r *run) http2Cipher() {
	required := []string{"TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256", "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256"}
	suites, version := r.field("tlsCipherSuites"), r.field("tlsMinVersion")
	if suites.length() == 0 || !known(suites, version) || version.text() == "VersionTLS13" {
		return
	}
	for suite := range suites.items() {
		if !slices.Contains(cipherSuites(), suite.text()) || slices.Contains(required, suite.text()) {
			return
		}
	}
	suites.needs("the list lacks a cipher suite that HTTP/2 requires", "add "+required[0]+" or "+required[1])
}
