package checker

import (
	"crypto/x509"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/pki"
)

const apiServerCertificate = "apiserver.crt"

func certificateFormat() *format {
	isAPIServers := baseMatches(apiServerCertificate)
	return &format{
		name: Certificate, noun: "certificate",
		marks:    []string{"BEGIN CERTIFICATE"},
		named:    isAPIServers,
		isText:   func(d *document) bool { return isAPIServers(d.name) || isClusterCertificate(d) },
		ownsName: isAPIServers,
		read:     readCertificate,
		rules:    pki.CheckRules(),
	}
}

// isClusterCertificate takes an API server's certificate, and what the CAs of
// kubeadm, k3s and RKE2 have signed. A repository's other certificates, such as
// those of its tests, may well be out of date.
func isClusterCertificate(d *document) bool {
	if first := firstLine(d.src.Content()); !strings.HasPrefix(first, "-----BEGIN ") && first != "Certificate:" { // as "openssl x509 -text" starts
		return false
	}
	f, err := pki.Load(d.src)
	if err != nil {
		return false
	}
	cert := f.Certificates()[0]
	issuer := cert.Issuer.CommonName
	return servesAPI(cert) || slices.Contains([]string{"kubernetes", "etcd-ca", "front-proxy-ca"}, issuer) ||
		strings.HasPrefix(issuer, "k3s-") || strings.HasPrefix(issuer, "rke2-")
}

func servesAPI(cert *x509.Certificate) bool {
	return slices.Contains(cert.DNSNames, "kubernetes.default") || slices.Contains(cert.DNSNames, "kubernetes.default.svc")
}

// A servingChain is the certificates that an API server presents, its own first.
type servingChain []*x509.Certificate

func readCertificate(g *group, d *document) (func() errtypes.Report, error) {
	f, err := pki.Load(d.src)
	if err != nil {
		return nil, err
	}
	if chain := f.Certificates(); servesAPI(chain[0]) || d.isDemanded() || d.base() == apiServerCertificate {
		keep(g, d, servingChain(chain))
	}
	return func() errtypes.Report { return f.Check(pki.CheckOptions{Now: g.opts.Now}) }, nil
}
