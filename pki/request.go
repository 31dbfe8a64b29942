package pki

import (
	"bytes"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// A Request describes a certificate. Start from [Client] or [Serving].
type Request struct {
	// Name is the common name, which Kubernetes takes for a client's user name.
	Name string
	// Groups are the organizations, which Kubernetes takes for the user's groups.
	Groups []string
	// SANs are the DNS names, wildcards and IP addresses that a server answers to.
	SANs []string
	// ClientAuth and ServerAuth say what the certificate is for. An etcd member needs both.
	ClientAuth, ServerAuth bool
	// Valid is how long it lasts; by default a year.
	Valid time.Duration
	// Algorithm is that of the new key; by default the CA's.
	Algorithm Algorithm
	// KeyOf, if set, lends its key in place of a new one. A renewal then changes only
	// the certificate's file, and so cannot leave a pair that does not match.
	KeyOf *Pair `json:"-"`
	// Now is when the certificate is issued or judged. Zero means now.
	Now time.Time
}

// Client returns the request for a user's certificate.
func Client(user string, groups ...string) Request {
	return Request{Name: user, Groups: groups, ClientAuth: true}
}

// Serving returns the request for a server's certificate. kubeadm names the API
// server's "kube-apiserver".
func Serving(name string, sans ...string) Request {
	return Request{Name: name, SANs: sans, ServerAuth: true}
}

// template returns the subject, usages and SANs that req asks for.
func (ca *CA) template(req Request) (*x509.Certificate, error) {
	refuse := func(field, message string) (*x509.Certificate, error) {
		return nil, &errtypes.Finding{Reason: errtypes.Required, Field: field, Message: message}
	}
	switch {
	case ca == nil || ca.cert == nil:
		return refuse("", "there is no CA")
	case !req.ClientAuth && !req.ServerAuth:
		return refuse("ClientAuth", "the certificate is neither for a client nor for a server")
	case req.ServerAuth && len(req.SANs) == 0:
		return refuse("SANs", "a serving certificate needs a name or an address, since clients ignore the common name")
	}
	refusals := checkName("Name", req.Name)
	for i, group := range req.Groups {
		refusals = append(refusals, checkName(fmt.Sprintf("Groups[%d]", i), group)...)
	}
	t := &x509.Certificate{Subject: pkix.Name{CommonName: req.Name, Organization: sorted(req.Groups)}, KeyUsage: keyUsage}
	if req.ServerAuth {
		t.ExtKeyUsage = append(t.ExtKeyUsage, x509.ExtKeyUsageServerAuth)
	}
	if req.ClientAuth {
		t.ExtKeyUsage = append(t.ExtKeyUsage, x509.ExtKeyUsageClientAuth)
	}
	seen := map[hostport.Host]bool{}
	for i, san := range req.SANs {
		switch host, err := hostport.ParseHost(san, hostport.Options{Wildcard: true}); {
		case err != nil:
			f := errtypes.FindingsOf(err)[0]
			f.Field = fmt.Sprintf("SANs[%d]", i)
			refusals = append(refusals, f)
		case !host.Addr().IsValid():
			t.DNSNames = append(t.DNSNames, host.String())
		case !seen[host]:
			seen[host], t.IPAddresses = true, append(t.IPAddresses, host.Addr().AsSlice())
		}
	}
	t.DNSNames = sorted(t.DNSNames)
	return t, refusals.Err()
}

func checkName(field, name string) errtypes.Findings {
	switch {
	case name == "":
		return errtypes.Findings{{Reason: errtypes.Required, Field: field, Message: "the name is empty"}}
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) || strings.TrimSpace(name) != name:
		return errtypes.Findings{{Reason: errtypes.InvalidValue, Field: field, Message: "the name holds a control character, or starts or ends with a space"}}
	}
	return nil
}

func sorted(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }

// The reasons of [CA.Outdated], besides those of [CheckDates].
const (
	ReasonOtherCA      errtypes.Reason = "OtherCA"      // the CA did not sign it
	ReasonOtherSubject errtypes.Reason = "OtherSubject" // its name or groups differ
	ReasonMissingUsage errtypes.Reason = "MissingUsage" // it is not for clients, or not for servers
	ReasonMissingSAN   errtypes.Reason = "MissingSAN"   // it lacks a SAN of the request
	ReasonExtraSAN     errtypes.Reason = "ExtraSAN"     // it has a SAN that the request lacks
)

// Outdated says why cert must be issued again to satisfy req: one finding for each
// cause, and none if it may stay. A finding is a warning if the certificate still
// works: it expires soon, or has a SAN too many. Soon is within 30 days, and in the
// last third of its life. The error is for a bad request.
func (ca *CA) Outdated(cert *x509.Certificate, req Request) (errtypes.Findings, error) {
	want, err := ca.template(req)
	if err != nil {
		return nil, err
	}
	if cert == nil {
		return errtypes.Findings{*noCertificate()}, nil
	}
	var causes errtypes.Findings
	add := func(severity errtypes.Severity, reason errtypes.Reason, message string) {
		causes = append(causes, errtypes.Finding{Severity: severity, Reason: reason, Message: message})
	}
	young := cert.NotAfter.Sub(orNow(req.Now)) > (cert.NotAfter.Sub(cert.NotBefore)-backdating)/3
	if f := CheckDates(cert, req.Now); f != nil && (f.Reason != ReasonExpiresSoon || !young) {
		add(f.Severity, f.Reason, f.Message)
	}
	if !bytes.Equal(cert.RawIssuer, ca.cert.RawSubject) || cert.CheckSignatureFrom(ca.cert) != nil {
		add(errtypes.Error, ReasonOtherCA, "the certificate was signed by another CA")
	}
	if cert.Subject.CommonName != req.Name || !slices.Equal(sorted(cert.Subject.Organization), want.Subject.Organization) {
		add(errtypes.Error, ReasonOtherSubject, fmt.Sprintf("the certificate is for %q, not %q", cert.Subject, want.Subject))
	}
	if req.ClientAuth && !Allows(cert, x509.ExtKeyUsageClientAuth) {
		add(errtypes.Error, ReasonMissingUsage, "the certificate may not be used by a client")
	}
	if req.ServerAuth && !Allows(cert, x509.ExtKeyUsageServerAuth) {
		add(errtypes.Error, ReasonMissingUsage, "the certificate may not be used by a server")
	}
	if missing := without(SANs(want), SANs(cert)); len(missing) > 0 {
		add(errtypes.Error, ReasonMissingSAN, "the certificate lacks "+phrase.List(missing, 20))
	}
	if extra := without(SANs(cert), SANs(want)); len(extra) > 0 {
		add(errtypes.Warning, ReasonExtraSAN, "the certificate also has "+phrase.List(extra, 20))
	}
	return causes, nil
}

// Allows reports whether the certificate's extended key usage admits usage.
func Allows(cert *x509.Certificate, usage x509.ExtKeyUsage) bool {
	return cert != nil && (len(cert.ExtKeyUsage)+len(cert.UnknownExtKeyUsage) == 0 ||
		slices.Contains(cert.ExtKeyUsage, usage) || slices.Contains(cert.ExtKeyUsage, x509.ExtKeyUsageAny))
}

// SANs returns a certificate's DNS names, in lower case, and then its IP addresses.
func SANs(cert *x509.Certificate) []string {
	if cert == nil {
		return nil
	}
	var sans []string
	for _, name := range cert.DNSNames {
		sans = append(sans, strings.ToLower(name))
	}
	for _, ip := range cert.IPAddresses {
		sans = append(sans, ip.String())
	}
	return sans
}

// without returns, in quotes, the texts that are not among others.
func without(texts, others []string) []string {
	others = sorted(others)
	var rest []string
	for _, text := range texts {
		if _, found := slices.BinarySearch(others, text); !found {
			rest = append(rest, phrase.Quote(text))
		}
	}
	return rest
}
