package pki

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRenewalHint(t *testing.T) {
	const ask = "from the cluster's administrator"
	for _, c := range []struct{ issuer, name, want string }{
		{"kubernetes", "kubernetes", "replace the CA"},
		{"kubernetes", "kubernetes-admin", `renew admin.conf"`},
		{"kubernetes", "kubernetes-super-admin", `renew super-admin.conf"`},
		{"kubernetes", "system:kube-scheduler", `renew scheduler.conf"`},
		{"kubernetes", "system:kube-controller-manager", `renew controller-manager.conf"`},
		{"kubernetes", "system:node:a", "kubelet-client-current.pem"},
		{"kubernetes", "kube-apiserver-kubelet-client", `renew all"`},
		{"front-proxy-ca", "front-proxy-client", `renew all"`},
		{"etcd-ca", "node-a", `renew all"`},
		{"kubernetes", "maria", ask},
		{"kubernetes", "system:kube-proxy", ask},
		{"another-ca", "kubernetes-admin", ask},
		{"k3s-client-ca@1", "system:admin", "copy /etc/rancher/k3s/k3s.yaml"},
		{"rke2-client-ca@1", "system:node:a", "restart rke2"},
		{"k3s-server-ca@1", "node-a", "restart k3s"},
		{"k3s-client-ca@1", "maria", ask},
	} {
		cert := x509.Certificate{Issuer: pkix.Name{CommonName: c.issuer}, Subject: pkix.Name{CommonName: c.name}, IsCA: c.name == c.issuer}
		assert.Contains(t, renewalHint(&cert), c.want, c)
	}
}
