package checker

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/renewal"
	"github.com/clustercfg/clustercfg/source"
)

const (
	ruleDamagedCertificate  errtypes.Rule = "certificate/damaged"
	ruleOutdatedCertificate errtypes.Rule = "certificate/out-of-date"
	ruleExpiringCertificate errtypes.Rule = "certificate/expires-soon"
)

const expiryNotice = 30 * 24 * time.Hour

const beginCertificate = "-----BEGIN CERTIFICATE-----"

func certificateFormat() *format {
	return &format{
		name: Certificate, noun: "certificate",
		marks:  []string{"BEGIN CERTIFICATE"},
		named:  func(name string) bool { return path.Base(name) == "apiserver.crt" },
		isText: isClusterCertificate,
		read:   readCertificate,
		rules: func() []errtypes.RuleInfo {
			return []errtypes.RuleInfo{
				{Rule: ruleDamagedCertificate, Summary: "A certificate cannot be read."},
				{Rule: ruleExpiringCertificate, Summary: "A certificate of the cluster expires within 30 days."},
				{Rule: ruleOutdatedCertificate, Summary: "A certificate of the cluster has expired, or is not valid yet."},
			}
		},
	}
}

// isClusterCertificate takes an API server's certificate, and what the CAs of
// kubeadm, k3s and RKE2 have signed. A repository's other certificates, such as
// those of its tests, may well be out of date.
func isClusterCertificate(d *document) bool {
	if d.base() == "apiserver.crt" {
		return true
	}
	if first := firstLine(d.src.Content()); !strings.HasPrefix(first, "-----BEGIN ") && first != "Certificate:" { // as "openssl x509 -text" starts
		return false
	}
	chain, err := parseChain(d.src)
	if err != nil {
		return false
	}
	issuer := chain[0].Issuer.CommonName
	return servesAPI(chain[0]) || slices.Contains([]string{"kubernetes", "etcd-ca", "front-proxy-ca"}, issuer) ||
		strings.HasPrefix(issuer, "k3s-") || strings.HasPrefix(issuer, "rke2-")
}

func servesAPI(cert *x509.Certificate) bool {
	return slices.Contains(cert.DNSNames, "kubernetes.default") || slices.Contains(cert.DNSNames, "kubernetes.default.svc")
}

// parseChain returns the certificates of a PEM file, which must start with a
// sound one. In a chain, that is the server's own.
func parseChain(src *source.Text) ([]*x509.Certificate, error) {
	var chain []*x509.Certificate
	// pem.Decode passes over a damaged block, so it must not see the next one.
	for _, rest := range bytes.Split(src.Content(), []byte(beginCertificate))[1:] {
		rest, _, _ = bytes.Cut(rest, []byte("-----BEGIN"))
		block, _ := pem.Decode(append([]byte(beginCertificate), rest...))
		if block == nil {
			break
		}
		cert, err := x509.ParseCertificate(block.Bytes)
		if err != nil && chain == nil {
			return nil, &errtypes.Finding{
				Reason: errtypes.Syntax, Rule: ruleDamagedCertificate, Position: src.At(0, 0), Message: "the certificate is malformed", Cause: err,
			}
		} else if err == nil {
			chain = append(chain, cert)
		}
	}
	if chain != nil {
		return chain, nil
	}
	f := &errtypes.Finding{
		Reason: errtypes.WrongKind, Rule: ruleDamagedCertificate, Position: src.At(0, 0),
		Message: "the file holds no PEM certificate, or its first is damaged", Hint: "give apiserver.crt",
	}
	if bytes.Contains(src.Content(), []byte("-----\r")) && !bytes.Contains(src.Content(), []byte("-----\r\n")) {
		f.Message, f.Hint = "the lines of the certificate end in CR alone, which Go programs cannot read", "save it with LF or CRLF line ends"
	}
	return nil, f
}

func readCertificate(c *group, d *document) (func() errtypes.Report, error) {
	chain, err := parseChain(d.src)
	if err != nil {
		return nil, err
	}
	if servesAPI(chain[0]) || d.file.format == Certificate {
		c.certificates = append(c.certificates, held[[]*x509.Certificate]{chain, d})
	}
	return func() errtypes.Report {
		at := d.src.Position(bytes.Index(d.src.Content(), []byte(beginCertificate)))
		if c.opts.Now.IsZero() {
			return errtypes.Report{Skipped: []errtypes.Skip{{Position: at, What: "the dates of a certificate", Why: "no time was given"}}}
		}
		return errtypes.Report{Findings: checkDates(chain[0], at, c.opts.Now)}
	}, nil
}

func checkDates(cert *x509.Certificate, at errtypes.Position, now time.Time) errtypes.Findings {
	date := func(t time.Time) string { return t.UTC().Format(time.DateTime) + " UTC" }
	f := errtypes.Finding{Reason: errtypes.OutOfRange, Rule: ruleOutdatedCertificate, Position: at, Hint: renewal.Hint(cert)}
	switch {
	case now.Before(cert.NotBefore):
		f.Message, f.Hint = "the certificate is not valid until "+date(cert.NotBefore), "check the clocks of this machine and of the node"
	case now.After(cert.NotAfter):
		f.Message = "the certificate expired on " + date(cert.NotAfter)
	case cert.NotAfter.Sub(now) < expiryNotice:
		f.Severity, f.Rule, f.Message = errtypes.Warning, ruleExpiringCertificate, "the certificate expires on "+date(cert.NotAfter)
	default:
		return nil
	}
	return errtypes.Findings{f}
}
