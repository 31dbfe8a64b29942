package kubeconfig

import (
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/pemsample"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/pki"
)

// podSecrets is where a pod finds its service account's CA and token.
const podSecrets = "/var/run/secrets/kubernetes.io/serviceaccount/" //nolint:gosec // A path.

// content returns the PEM under key. It reports false if there is none to judge:
// if the field is unset, has a fault that entry reports, or names a file that
// cannot be read.
func (k *checker) content(it item, key string) ([]byte, yamltree.Place, bool) {
	if !it.hasPEM(key) || it.damaged(key+dataSuffix) != nil || it.damaged(key) != nil || it.badPath(key) != nil {
		return nil, yamltree.Place{}, false
	}
	data, at, err := k.credentials.pem(it, key)
	if err != nil {
		k.unread(at, err)
	}
	return data, at, err == nil
}

var ruleMissingFile = rules.Add(errtypes.RuleInfo{
	Rule: "kubeconfig/missing-file", Reason: errtypes.NotFound,
	Summary: "A named certificate, key or token file cannot be read.",
	Detail:  "It is a warning, because the kubeconfig may be meant for another machine.",
	Bad:     userExample("client-certificate: me.pem", "client-key: me.key"),
	Good:    certificateExample(pemsample.Client),
})

// unread reports that the file named at a place could not be read.
func (k *checker) unread(at yamltree.Place, err error) {
	const what, hint = "the files that the kubeconfig names", "it must be there where kubectl runs"
	switch {
	case errors.Is(err, errors.ErrUnsupported):
		k.skipOnce(at, what, "they were not made available to the check")
	case strings.HasPrefix(at.Node().Text(), podSecrets):
		k.skipOnce(at, what, "they exist only inside a pod")
	case errors.Is(err, fs.ErrNotExist):
		k.warn(at, ruleMissingFile, "the file does not exist", hint)
	default:
		k.report(at, ruleMissingFile, errtypes.Warning,
			&errtypes.Finding{Reason: errtypes.InvalidValue, Message: "the file cannot be read: " + withoutPath(err).Error(), Hint: hint})
	}
}

var ruleInvalidPEM = rules.Add(errtypes.RuleInfo{
	Rule: "kubeconfig/invalid-pem", Reason: errtypes.InvalidValue,
	Summary: "A CA, client certificate or key is not PEM of the right kind.",
	Bad:     certificateExample(pemsample.Key),
	Good:    certificateExample(pemsample.Client),
})

// pemFault gives a refusal of package pki its rule, and the place of the PEM.
func pemFault(at yamltree.Place, err error) *errtypes.Finding {
	f := about(at, ruleInvalidPEM, err)
	switch f.Reason {
	case errtypes.Truncated:
		f.Rule = input.Truncated.Rule
	case pki.ReasonEncoded:
		f.Rule, f.Reason = ruleEncodedTwice.Rule, ruleEncodedTwice.Reason
	}
	return f
}

func (k *checker) authority(cluster item) {
	data, at, ok := k.content(cluster, caKey)
	if !ok {
		return
	}
	certs, err := pki.ParseAuthorities(data)
	if err != nil && len(data) == 0 { // kubectl may then trust the system's CAs.
		k.report(at, ruleInvalidPEM, errtypes.Warning, err)
		return
	} else if err != nil {
		k.fault(at, pemFault(at, err))
		return
	}
	const renew = "fetch the cluster's current CA"
	validNow := func(cert *x509.Certificate) bool {
		return !k.opts.Now.Before(cert.NotBefore) && !k.opts.Now.After(cert.NotAfter)
	}
	switch {
	case !slices.ContainsFunc(certs, validNow):
		k.dates(at, longestLived(certs), errtypes.Error, renew)
	case len(certs) == 1:
		k.dates(at, certs[0], errtypes.Warning, renew)
	default: // Only the server can tell which of them is the one in use.
		first := slices.MinFunc(certs, func(a, b *x509.Certificate) int { return a.NotAfter.Compare(b.NotAfter) })
		k.dates(at, first, errtypes.Warning, fmt.Sprintf("it is one of the %d CAs here; if the server uses it, %s", len(certs), renew))
	}
}

var ruleNotForClients = rules.Add(errtypes.RuleInfo{
	Rule: "kubeconfig/not-a-client-certificate", Reason: errtypes.InvalidValue,
	Summary: "A client certificate's extended key usage does not allow client authentication.",
	Bad:     certificateExample(pemsample.Serving),
	Good:    certificateExample(pemsample.Client),
})

func (k *checker) clientCertificate(user item) {
	var chain []*x509.Certificate
	data, at, ok := k.content(user, certificateKey)
	if ok {
		var err error
		if chain, err = pki.ParseChain(data); err != nil {
			k.fault(at, pemFault(at, err))
		}
	}
	if !k.clientKey(user, chain, at) || len(chain) == 0 {
		return
	}
	severity := errtypes.Error
	if user.hasFallback() || k.Open {
		severity = errtypes.Warning
	}
	k.dates(at, chain[0], severity, "")
	for _, issuer := range chain[1:] { // The server may have a newer copy.
		k.dates(at, issuer, errtypes.Warning, "it is an issuer in the chain; get a current chain")
	}
	if !pki.Allows(chain[0], x509.ExtKeyUsageClientAuth) {
		k.report(at, ruleNotForClients, severity, ruleNotForClients.Finding("the certificate is not for clients", "get one with the extended key usage clientAuth"))
	}
}

var ruleKeyMismatch = rules.Add(errtypes.RuleInfo{
	Rule: "kubeconfig/key-mismatch", Reason: errtypes.Conflict,
	Summary: "A client key does not belong to the client certificate.",
	Bad:     certificateExample(pemsample.CA),
	Good:    certificateExample(pemsample.Client),
})

// clientKey checks a user's key against the chain at a place, which may be empty.
// It reports false if the chain is out of order, so that its first certificate
// is not the user's.
func (k *checker) clientKey(user item, chain []*x509.Certificate, chainAt yamltree.Place) (inOrder bool) {
	data, at, ok := k.content(user, privateKeyKey)
	if !ok {
		return true
	}
	key, err := pki.ParseKey(data)
	if err != nil {
		k.fault(at, pemFault(at, err))
		return true
	}
	owner := slices.IndexFunc(chain, func(cert *x509.Certificate) bool { return pki.Matches(key, cert) })
	if owner == 0 || len(chain) == 0 {
		return true
	}
	f := keyMismatch(at, chainAt)
	if owner > 0 {
		f.Hint = "it belongs to a later one in the chain; put that first"
	}
	k.fault(at, f)
	return owner < 0
}

func keyMismatch(key, certificate yamltree.Place) *errtypes.Finding {
	f := key.Breaks(ruleKeyMismatch, "the key does not belong to the client certificate", "copy both from the same source")
	f.Related = []errtypes.Position{certificate.Position()}
	return f
}

// dateRules has the rule for each reason of [pki.CheckDates].
var dateRules = map[errtypes.Reason]*errtypes.RuleInfo{
	ReasonExpired: rules.Add(errtypes.RuleInfo{
		Rule: "kubeconfig/expired-certificate", Reason: ReasonExpired,
		Summary: "A client certificate or CA has expired.",
		Detail:  "It is a warning if something else may still work: the user's token, or another CA in the same bundle.",
		Bad:     certificateExample(pemsample.Expired),
		Good:    certificateExample(pemsample.Client),
	}),
	ReasonExpiresSoon: rules.Add(errtypes.RuleInfo{
		Rule: "kubeconfig/expiring-certificate", Reason: ReasonExpiresSoon,
		Summary: "A client certificate or CA expires within 30 days.",
		Bad:     certificateExample(pemsample.Expiring),
		Good:    certificateExample(pemsample.Client),
	}),
	ReasonNotYetValid: rules.Add(errtypes.RuleInfo{
		Rule: "kubeconfig/certificate-not-yet-valid", Reason: ReasonNotYetValid,
		Summary: "A client certificate or CA is not valid yet.",
		Detail:  "Usually the clock of this machine, or of the one that made the certificate, is wrong.",
		Bad:     certificateExample(pemsample.Future),
		Good:    certificateExample(pemsample.Client),
	}),
}

// dates reports a certificate that is not valid now, with that severity, and warns
// of one that expires soon. renew, if it is not empty, says how to get a new one.
func (k *checker) dates(at yamltree.Place, cert *x509.Certificate, severity errtypes.Severity, renew string) {
	f := pki.CheckDates(cert, k.opts.Now)
	if f == nil || k.opts.AsLibrary {
		return
	}
	if renew != "" && f.Reason != ReasonNotYetValid {
		f.Hint = renew
	}
	if f.Severity == errtypes.Warning {
		severity = errtypes.Warning
	}
	k.report(at, dateRules[f.Reason], severity, f)
}
