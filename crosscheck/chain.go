package crosscheck

import (
	"crypto/x509"
	"errors"
	"fmt"
	"time"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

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
	f := errtypes.Finding{
		Reason: ReasonUntrusted, Rule: ruleUntrusted, Cause: err,
		Message: fmt.Sprintf("this CA did not sign %s", c.certificate()),
		Hint:    "if the cluster was rebuilt, fetch its kubeconfig again",
	}
	if invalid := new(x509.CertificateInvalidError); errors.As(err, invalid) {
		f.Message, f.Hint = c.invalid(*invalid)
	}
	key := "certificate-authority"
	if len(cluster.CertificateAuthorityData) > 0 {
		key += "-data"
	}
	c.add(c.clusterField(cluster, key), c.certificate(), f)
}

func (c *checker) invalid(err x509.CertificateInvalidError) (message, hint string) {
	subject := c.certificate().String()
	if !err.Cert.Equal(c.Certificate) {
		subject = "a CA of " + subject
	}
	date := func(t time.Time) string { return t.UTC().Format(time.DateTime) + " UTC" }
	switch {
	case err.Reason == x509.Expired && c.Now.Before(err.Cert.NotBefore):
		return "a client will refuse " + subject + ", which is not valid until " + date(err.Cert.NotBefore), "check the clocks of this machine and of the node"
	case err.Reason == x509.Expired && err.Cert.Equal(c.Certificate):
		return "a client will refuse " + subject + ", which expired on " + date(err.Cert.NotAfter),
			c.config.renew
	case err.Reason == x509.Expired:
		return "a client will refuse " + subject + ", which expired on " + date(err.Cert.NotAfter), "replace the CA, and all that it signed"
	case err.Reason == x509.IncompatibleUsage:
		return subject + " is not a server's certificate", "give the serving certificate, apiserver.crt"
	}
	return "a client will refuse the chain from this CA to " + c.certificate().String(), `"openssl verify" gives the cause`
}
