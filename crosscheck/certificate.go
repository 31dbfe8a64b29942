package crosscheck

import (
	"cmp"
	"crypto/x509"
	"fmt"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/pemsample"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/placeholder"
)

func (c *checker) certificate() place {
	return place{Position: named(c.CertificateAt, "certificate")}
}

var ruleNotServing = rules.Add(errtypes.RuleInfo{
	Rule: "cluster/not-a-serving-certificate", Reason: ReasonNameNotCovered,
	Summary: "The certificate that was given as the API server's is a CA's or a client's.",
	Bad:     errtypes.Example{"apiserver.crt": pemsample.Client, k3sFile: "tls-san: [api.example.com]\n"},
	Good:    errtypes.Example{"apiserver.crt": exampleServing, k3sFile: "tls-san: [api.example.com]\n"},
})

// dropWrongCertificate reports a CA's or a client's certificate once, and keeps it
// from the comparisons, which would all fail.
func (c *checker) dropWrongCertificate(called []verifiedName) {
	cert, usages := c.Certificate, c.Certificate.ExtKeyUsage
	// kubeadm gives a CA its common name as a SAN. A self-signed server's certificate may be a CA's too.
	hasHost := len(cert.IPAddresses) > 0 || slices.ContainsFunc(cert.DNSNames, func(name string) bool {
		return name != cert.Subject.CommonName || name == "localhost" || strings.Contains(name, ".")
	}) || slices.ContainsFunc(called, func(name verifiedName) bool { return cert.VerifyHostname(name.String()) == nil })
	serves := slices.Contains(usages, x509.ExtKeyUsageServerAuth) || slices.Contains(usages, x509.ExtKeyUsageAny)
	var whose string
	switch {
	case cert.IsCA && !hasHost && !serves:
		whose = "a CA's"
	case slices.Contains(usages, x509.ExtKeyUsageClientAuth) && !serves:
		whose = "a client's"
	default:
		return
	}
	c.Error(ruleNotServing, c.certificate().finding(place{},
		"this is "+whose+" certificate, not the API server's", "give apiserver.crt"))
	c.Certificate = nil
}

var ruleNameNotCertified = rules.Add(errtypes.RuleInfo{
	Rule: "cluster/name-not-in-certificate", Reason: ReasonNameNotCovered,
	Summary: "The serving certificate is not valid for the host that a kubeconfig calls.",
	Bad:     errtypes.Example{"apiserver.crt": exampleServing, "admin.conf": exampleKubeconfig("lb.example.com:6443")},
	Good:    errtypes.Example{"apiserver.crt": exampleServing, "admin.conf": exampleKubeconfig("api.example.com:6443")},
})

func (c *checker) againstCertificate(name verifiedName) {
	if c.Certificate.VerifyHostname(name.String()) == nil {
		return
	}
	var valid []string
	for _, name := range c.Certificate.DNSNames {
		valid = append(valid, phrase.Quote(name))
	}
	for _, ip := range c.Certificate.IPAddresses {
		valid = append(valid, ip.String())
	}
	message := fmt.Sprintf("%s is not valid for %s, only for %s", c.certificate(), name, phrase.List(valid, 8))
	if len(valid) == 0 {
		message = fmt.Sprintf("%s is not valid for %s, or any other name", c.certificate(), name)
	}
	c.Error(ruleNameNotCertified, name.at.finding(c.certificate(), message,
		"list it in "+cmp.Or(c.Facts.SANs.Field, "the SANs")+"; then "+c.reissue()))
}

func (c *checker) reissue() string {
	return cmp.Or(c.Facts.Words.Reissue, "reissue it and restart the API server")
}

var ruleStaleCertificate = rules.Add(errtypes.RuleInfo{
	Rule: "cluster/stale-certificate", Reason: ReasonStaleCertificate,
	Summary: "The serving certificate lacks a SAN of the cluster's config.",
	Detail:  "A SAN that is added to a config has no effect until the certificate is made again.",
	Bad:     errtypes.Example{"apiserver.crt": exampleServing, k3sFile: "tls-san: [api.example.com, lb.example.com]\n"},
	Good:    errtypes.Example{"apiserver.crt": exampleServing, k3sFile: "tls-san: [api.example.com]\n"},
})

func (c *checker) staleCertificate() {
	for _, san := range c.Facts.SANs.Value {
		switch {
		case c.Certificate.VerifyHostname(san.Value) == nil, san.Default && c.Facts.Partial:
		case placeholder.In(san.Value):
			c.skip("SANs without placeholders")
		default:
			message := fmt.Sprintf("%s is not valid for %s, and %s", c.certificate(), san.Value, cmp.Or(c.Facts.Words.Stale, "it is not replaced by itself"))
			c.Warn(ruleStaleCertificate, placeOf(c, san).finding(c.certificate(), message, c.reissue()))
		}
	}
}
