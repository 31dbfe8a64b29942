package kubeconfig

import (
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/renewal"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

const (
	// soon is how long before its expiry a certificate draws a warning.
	soon = 30 * 24 * time.Hour
	// podSecrets is where a pod finds its service account's CA and token.
	podSecrets = "/var/run/secrets/kubernetes.io/serviceaccount/" //nolint:gosec // A path.
)

// secrets judges what kubectl reads only for a connection over TLS: the
// certificates, keys, tokens and plugins of an entry.
func (k *checker) secrets(it item) {
	switch {
	case it.section == clusters && !it.plainHTTP():
		k.authority(it)
	case it.section == users:
		if it.hasPEM(certificateKey) { // Without one, kubectl does not read the key.
			k.clientCertificate(it)
		}
		k.token(it)
		if it.has("auth-provider") {
			k.authProvider(it)
		}
		if it.has("exec") {
			k.execPlugin(it)
		}
	}
}

func (k *checker) execPlugin(user item) {
	if version := user.at("exec", "apiVersion"); !slices.Contains([]string{"", execV1, execV1beta1}, version.Node().Text()) {
		k.add(fault(version, ruleUnsupportedVersion, errtypes.UnsupportedVersion, "kubectl refuses this version", "write "+execV1beta1+" or "+execV1))
	}
	k.skip(user.at("exec"), "the credentials of exec plugins", "the plugins are not run")
}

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

// unread reports that the file named at a place could not be read.
func (k *checker) unread(at yamltree.Place, err error) {
	const what, hint = "the files that the kubeconfig names", "kubectl needs it on the machine that uses this kubeconfig"
	switch {
	case errors.Is(err, errors.ErrUnsupported):
		k.skip(at, what, "they were not made available to the check")
	case strings.HasPrefix(at.Node().Text(), podSecrets):
		k.skip(at, what, "they exist only inside a pod")
	case errors.Is(err, fs.ErrNotExist):
		k.warn(fault(at, ruleMissingFile, errtypes.NotFound, "the file does not exist", hint))
	default:
		k.warn(fault(at, ruleMissingFile, errtypes.InvalidValue, "the file cannot be read: "+withoutPath(err).Error(), hint))
	}
}

func (k *checker) authority(cluster item) {
	data, at, ok := k.content(cluster, caKey)
	if !ok {
		return
	}
	certs, f := parseAuthorities(data)
	if f != nil && len(data) == 0 { // kubectl may then trust the system's CAs.
		k.warn(about(at, f.Rule, f))
		return
	} else if f != nil {
		k.add(about(at, f.Rule, f))
		return
	}
	const renew = "fetch the cluster's current CA"
	valid := slices.DeleteFunc(slices.Clone(certs), func(cert *x509.Certificate) bool { return !k.validNow(cert) })
	if len(valid) == 0 {
		k.dates(at, "the CA", longestLived(certs), renew, errtypes.Error)
		return
	}
	// Only the server can tell which of several CAs is the one in use.
	subject, first := "the CA", certs[0]
	if len(certs) > 1 {
		subject = fmt.Sprintf("one of the %d CAs", len(certs))
		first = slices.MinFunc(certs, func(a, b *x509.Certificate) int { return a.NotAfter.Compare(b.NotAfter) })
	}
	k.dates(at, subject, first, renew, errtypes.Warning)
}

func (k *checker) clientCertificate(user item) {
	var chain []*x509.Certificate
	data, at, ok := k.content(user, certificateKey)
	if ok {
		var f *errtypes.Finding
		if chain, f = parseChain(data); f != nil {
			k.add(about(at, f.Rule, f))
		}
	}
	if !k.clientKey(user, chain, at) || len(chain) == 0 {
		return
	}
	severity := errtypes.Error
	if user.hasFallback() {
		severity = errtypes.Warning
	}
	renew := renewal.Hint(chain[0])
	k.dates(at, "the client certificate", chain[0], renew, severity)
	for _, issuer := range chain[1:] { // The server may have a newer copy.
		k.dates(at, "an issuer in the client certificate's chain", issuer, "get a current chain from the cluster's administrator", errtypes.Warning)
	}
	if !allowsClients(chain[0]) {
		f := fault(at, ruleNotForClients, errtypes.InvalidValue, "the certificate's extended key usage does not allow client authentication",
			"it may be a server's certificate; get one with the usage clientAuth")
		f.Severity = severity
		k.add(f)
	}
}

// clientKey checks a user's key against the chain at a place, which may be empty.
// It reports false if the chain is out of order, so that its first certificate
// is not the user's.
func (k *checker) clientKey(user item, chain []*x509.Certificate, chainAt yamltree.Place) (inOrder bool) {
	data, at, ok := k.content(user, privateKeyKey)
	if !ok {
		return true
	}
	key, f := parseKey(data)
	if f != nil {
		k.add(about(at, f.Rule, f))
		return true
	}
	owner := slices.IndexFunc(chain, func(cert *x509.Certificate) bool { return belongsTo(key, cert) })
	if owner == 0 || len(chain) == 0 {
		return true
	}
	f = fault(at, ruleKeyMismatch, errtypes.Conflict, "the client key does not belong to the client certificate", "copy both from the same source")
	if owner > 0 {
		f.Hint = "the key belongs to a later certificate in the chain; put that one first"
	}
	f.Related = []errtypes.Position{chainAt.Position()}
	k.add(f)
	return owner < 0
}

func allowsClients(cert *x509.Certificate) bool {
	return len(cert.ExtKeyUsage)+len(cert.UnknownExtKeyUsage) == 0 ||
		slices.Contains(cert.ExtKeyUsage, x509.ExtKeyUsageClientAuth) || slices.Contains(cert.ExtKeyUsage, x509.ExtKeyUsageAny)
}

func (k *checker) validNow(cert *x509.Certificate) bool {
	return !k.now.Before(cert.NotBefore) && !k.now.After(cert.NotAfter)
}

// knowsTime reports whether dates can be checked, and notes it if not.
func (k *checker) knowsTime(at yamltree.Place) bool {
	if k.now.IsZero() {
		k.skip(at, "the dates of certificates and tokens", "no time was given")
	}
	return !k.now.IsZero()
}

// dates reports a certificate that is not valid now, with that severity, and
// warns of one that expires soon.
func (k *checker) dates(at yamltree.Place, subject string, cert *x509.Certificate, renew string, severity errtypes.Severity) {
	var f *errtypes.Finding
	if name := cert.Subject.CommonName; name != "" {
		subject += " (" + phrase.Quote(name) + ")"
	}
	switch {
	case !k.knowsTime(at):
		return
	case k.now.After(cert.NotAfter):
		f = fault(at, ruleExpired, ReasonExpired, subject+" expired on "+date(cert.NotAfter), renew)
	case k.now.Before(cert.NotBefore):
		f = fault(at, ruleNotYetValid, ReasonNotYetValid, subject+" is not valid until "+date(cert.NotBefore),
			"check the clocks of this machine and of the one that made the certificate")
	case k.now.Add(soon).After(cert.NotAfter):
		f, severity = fault(at, ruleExpiring, ReasonExpiresSoon, subject+" expires on "+date(cert.NotAfter), renew), errtypes.Warning
	default:
		return
	}
	f.Severity = severity
	k.add(f)
}

func date(t time.Time) string { return t.UTC().Format("2006-01-02 at 15:04 UTC") }

func (k *checker) token(user item) {
	if user.has("tokenFile") && user.badPath("tokenFile") == nil {
		data, err := k.credentials.file(user, "tokenFile")
		if err != nil {
			k.unread(user.at("tokenFile"), err)
			return
		}
		if strings.TrimSpace(string(data)) == "" && !user.has("token") {
			k.warn(fault(user.at("tokenFile"), ruleInvalidToken, errtypes.Empty, "the token file is empty", "check the program that writes it"))
		}
	}
	token, at := k.credentials.token(user)
	switch expiry := tokenExpiry(token); {
	case strings.ContainsFunc(token, func(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f }):
		k.add(fault(at, ruleInvalidToken, errtypes.InvalidValue, "the token holds a line break or another control character, so it cannot be sent",
			"write it on one line; after | or >, YAML ends it with a line break"))
	case strings.HasPrefix(token, "Bearer "):
		k.warn(fault(at, ruleInvalidToken, errtypes.InvalidValue, `the token starts with "Bearer", which kubectl adds by itself`, "remove that word"))
	case strings.HasPrefix(token, "ZXlK"): // "eyJ" in base64
		k.warn(fault(at, ruleEncodedTwice, errtypes.InvalidValue, "the token looks like a JSON web token that is encoded with base64", "decode it"))
	case !expiry.IsZero() && k.knowsTime(at) && k.now.After(expiry):
		k.warn(fault(at, ruleExpiredToken, ReasonExpired, "the token expired on "+date(expiry), "log in again, or create a new token"))
	}
}

func (k *checker) authProvider(user item) {
	at := user.at("auth-provider", "name")
	removed := func(instead string) {
		k.add(fault(at, ruleRemovedAuthProvider, errtypes.Unsupported,
			"the "+at.Node().Text()+" auth provider has been removed from kubectl", "use an exec plugin instead: "+instead))
	}
	switch name := at.Node().Text(); name {
	case "gcp":
		removed(`install gke-gcloud-auth-plugin, and run "gcloud container clusters get-credentials" again`)
	case "azure":
		removed(`install Azure's kubelogin, and run "kubelogin convert-kubeconfig"`)
	case "openstack":
		removed("client-keystone-auth, from cloud-provider-openstack")
	case "oidc":
		k.require(user.at("auth-provider", "config", "idp-issuer-url"), "the oidc auth provider needs it")
		k.require(user.at("auth-provider", "config", "client-id"), "the oidc auth provider needs it")
	default:
		k.add(fault(at, ruleAuthProvider, errtypes.InvalidValue, "kubectl has no auth provider "+phrase.Quote(name), "it has only oidc; use an exec plugin for any other"))
	}
}
