package crosscheck

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"time"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/pemsample"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

var ruleUntrusted = rules.Add(errtypes.RuleInfo{
	Rule: "cluster/untrusted-certificate", Reason: ReasonUntrusted,
	Summary: "A kubeconfig's CA does not vouch for the serving certificate at this time.",
	Detail:  "Either a certificate of the chain is out of date, or the kubeconfig is from before the cluster was rebuilt.",
	Bad:     errtypes.Example{"apiserver.crt": exampleServing, "ca.crt": pemsample.CA, "admin.conf": exampleKubeconfig("api.example.com:6443")},
	Good:    errtypes.Example{"apiserver.crt": exampleServing, "ca.crt": exampleCA, "admin.conf": exampleKubeconfig("api.example.com:6443")},
})

// againstCA verifies the serving certificate as a client of the kubeconfig does.
func (c *checker) againstCA(name verifiedName) {
	cluster := name.server.entry
	authorities, _ := c.Kubeconfig.Authorities(cluster.Name, kubeconfig.CheckOptions{ReadFile: c.ReadFile}) // Its own check reports an error.
	if len(authorities) == 0 {
		c.skip("a kubeconfig with a CA that can be read")
		return
	}
	opts := x509.VerifyOptions{Roots: x509.NewCertPool(), Intermediates: x509.NewCertPool(), CurrentTime: c.Now}
	for _, cert := range authorities {
		opts.Roots.AddCert(cert)
	}
	for _, cert := range c.Intermediates {
		if cert != nil {
			opts.Intermediates.AddCert(cert)
		}
	}
	_, err := c.Certificate.Verify(opts)
	if err == nil {
		return
	}
	message, hint := fmt.Sprintf("this CA did not sign %s", c.certificate()), "if the cluster was rebuilt, fetch its kubeconfig again"
	if invalid := new(x509.CertificateInvalidError); errors.As(err, invalid) {
		message, hint = c.invalid(*invalid)
	}
	key := "certificate-authority"
	if len(cluster.CertificateAuthorityData) > 0 {
		key += "-data"
	}
	f := c.clusterField(cluster, key).finding(c.certificate(), message, hint)
	f.Cause = err
	c.Error(ruleUntrusted, f)
}

func (c *checker) invalid(err x509.CertificateInvalidError) (message, hint string) {
	subject := c.certificate().String()
	if !err.Cert.Equal(c.Certificate) {
		subject = "a CA of " + subject
	}
	date := func(t time.Time) string { return t.UTC().Format(time.DateTime) + " UTC" }
	switch {
	case err.Reason == x509.Expired && cmp.Or(c.Now, time.Now()).Before(err.Cert.NotBefore):
		return "a client will refuse " + subject + ", which is not valid until " + date(err.Cert.NotBefore), "check the clocks of this machine and of the node"
	case err.Reason == x509.Expired && err.Cert.Equal(c.Certificate):
		return "a client will refuse " + subject + ", which expired on " + date(err.Cert.NotAfter),
			cmp.Or(c.Facts.Words.Renew, "renew it, and restart the API server")
	case err.Reason == x509.Expired:
		return "a client will refuse " + subject + ", which expired on " + date(err.Cert.NotAfter), "replace the CA, and all that it signed"
	case err.Reason == x509.IncompatibleUsage:
		return subject + " is not a server's certificate", "give the serving certificate, apiserver.crt"
	}
	return "a client will refuse the chain from this CA to " + c.certificate().String(), `"openssl verify" gives the cause`
}
