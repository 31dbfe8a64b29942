package kubeconfig

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/pki"
)

// The fields that name a PEM file. With dataSuffix, each holds the content instead.
const (
	caKey          = "certificate-authority"
	certificateKey = "client-certificate"
	privateKeyKey  = "client-key"
	dataSuffix     = "-data"
)

// Authorities returns the CA certificates that kubectl trusts for the named
// cluster, whether they are embedded or in a file that opts.ReadFile reads. It
// returns none if the cluster sets no CA. It does not check their dates. The
// error wraps [errors.ErrUnsupported] if there is a file but no ReadFile.
func (c *Config) Authorities(cluster string, opts CheckOptions) ([]*x509.Certificate, error) {
	it, err := c.find(clusters, cluster)
	if err != nil || !it.hasPEM(caKey) {
		return nil, err
	}
	data, at, err := newCredentials(opts.ReadFile).pem(it, caKey)
	if err != nil {
		return nil, fmt.Errorf("read the CA of %s: %w", it, withoutPath(err))
	}
	certs, err := pki.ParseAuthorities(data)
	if err != nil {
		return nil, pemFault(at, err)
	}
	return certs, nil
}

// credentials reads the certificates, keys and tokens of entries, embedded or
// in files. It reads each file once.
type credentials struct {
	readFile func(string) ([]byte, error)
	files    map[string]fileContent
}

type fileContent struct {
	data []byte
	err  error
}

func newCredentials(readFile func(string) ([]byte, error)) *credentials {
	return &credentials{readFile: readFile, files: map[string]fileContent{}}
}

// hasPEM reports whether the entry has the field key, or its -data form.
func (it item) hasPEM(key string) bool { return it.has(key, key+dataSuffix) }

// pem returns the content that key or its -data form gives, and which of the two it is.
func (r *credentials) pem(it item, key string) ([]byte, yamltree.Place, error) {
	if it.has(key + dataSuffix) {
		return decodeBase64(it.get(key + dataSuffix)), it.at(key + dataSuffix), nil
	}
	data, err := r.file(it, key)
	return data, it.at(key), err
}

// file returns the content of the file that a field names.
func (r *credentials) file(it item, key string) ([]byte, error) {
	path := it.get(key).Text()
	if r.readFile == nil || path == "" {
		return nil, errors.ErrUnsupported
	}
	if base := it.file.path; base != "" && !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(base), path)
	}
	content, ok := r.files[path]
	if !ok {
		content.data, content.err = r.readFile(path)
		r.files[path] = content
	}
	return content.data, content.err
}

// caExpiry returns when the last of a cluster's CAs expires, or the zero time.
func (r *credentials) caExpiry(cluster item) time.Time {
	data, _, _ := r.pem(cluster, caKey)
	if certs, err := pki.ParseAuthorities(data); err == nil && !cluster.plainHTTP() {
		return longestLived(certs).NotAfter
	}
	return time.Time{}
}

// certificateExpiry returns when a user's client certificate expires, or the zero time.
func (r *credentials) certificateExpiry(user item) time.Time {
	data, _, _ := r.pem(user, certificateKey)
	if chain, err := pki.ParseChain(data); err == nil {
		return chain[0].NotAfter
	}
	return time.Time{}
}

func longestLived(certs []*x509.Certificate) *x509.Certificate {
	return slices.MaxFunc(certs, func(a, b *x509.Certificate) int { return a.NotAfter.Compare(b.NotAfter) })
}

// hasFallback reports whether kubectl sends something besides a user's client
// certificate, which the server tries if it refuses the certificate. kubectl
// does not run an exec plugin for a user that has a certificate.
func (it item) hasFallback() bool {
	return it.has("token", "tokenFile", "auth-provider", "username")
}

// token returns the bearer token that kubectl sends for a user, and its place.
// A token file that can be read comes before the token field. An OIDC token
// counts only if kubectl cannot refresh it.
func (r *credentials) token(user item) (string, yamltree.Place) {
	if data, _ := r.file(user, "tokenFile"); strings.TrimSpace(string(data)) != "" {
		return strings.TrimSpace(string(data)), user.at("tokenFile")
	}
	if oidc := user.get("auth-provider", "config"); !user.has("token") && oidc.Get("refresh-token").Text() == "" {
		return oidc.Get("id-token").Text(), user.at("auth-provider", "config", "id-token")
	}
	return user.get("token").Text(), user.at("token")
}

// tokenExpiry returns the exp claim of a JSON web token, or the zero time for any
// other token. It does not verify the signature.
func tokenExpiry(token string) time.Time {
	const lastSecond = 253402300799 // of the year 9999
	parts := strings.Split(strings.TrimSpace(token), ".")
	if len(parts) != 3 {
		return time.Time{}
	}
	var claims struct {
		Exp float64 `json:"exp"`
	}
	payload, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(parts[1], "="))
	if err != nil || json.Unmarshal(payload, &claims) != nil || claims.Exp < 1 || claims.Exp > lastSecond {
		return time.Time{}
	}
	return time.Unix(int64(claims.Exp), 0).UTC()
}

// withoutPath takes the path out of an error from reading a named file, because
// people paste keys and tokens where a path belongs.
func withoutPath(err error) error {
	if pathErr := new(fs.PathError); errors.As(err, &pathErr) {
		return pathErr.Err
	}
	return err
}
