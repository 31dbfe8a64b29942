// Package credentialtest makes certificates for tests, and kubeconfigs with sound
// and broken credentials. The unit tests check what is reported for each, and the
// conformance tests give the same files to kubectl.
package credentialtest

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"math/big"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Day is 24 hours.
const Day = 24 * time.Hour

// A Pair is a certificate with its key.
type Pair struct {
	Cert *x509.Certificate
	Key  crypto.Signer
}

// NewCA returns a CA that is valid from two years before now until ten after.
func NewCA(tb testing.TB, now time.Time) Pair {
	tb.Helper()
	ca := Pair{Key: newKey(tb), Cert: &x509.Certificate{
		Subject: pkix.Name{CommonName: "kubernetes"}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}}
	return ca.Redated(tb, now.Add(-730*Day), now.Add(3650*Day))
}

// Redated returns the same CA, with the same key, for another span of time.
func (p Pair) Redated(tb testing.TB, from, until time.Time) Pair {
	tb.Helper()
	template := *p.Cert
	template.NotBefore, template.NotAfter = from, until
	return Pair{&template, p.Key}.Issue(tb, template, p.Key)
}

// Issue signs a certificate for key, or for a new key if that is nil.
func (p Pair) Issue(tb testing.TB, template x509.Certificate, key crypto.Signer) Pair {
	tb.Helper()
	if key == nil {
		key = newKey(tb)
	}
	template.SerialNumber = big.NewInt(1)
	der, err := x509.CreateCertificate(rand.Reader, &template, p.Cert, key.Public(), p.Key)
	require.NoError(tb, err)
	cert, err := x509.ParseCertificate(der)
	require.NoError(tb, err)
	return Pair{cert, key}
}

// Client returns the template of a client certificate for the user admin.
func Client(from, until time.Time) x509.Certificate {
	return x509.Certificate{
		Subject: pkix.Name{CommonName: "admin"}, NotBefore: from, NotAfter: until,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}
}

func newKey(tb testing.TB) crypto.Signer {
	tb.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(tb, err)
	return key
}

// CertPEM returns the certificate in PEM.
func (p Pair) CertPEM() string { return block("CERTIFICATE", p.Cert.Raw) }

// KeyPEM returns the key in PEM, as PKCS #8.
func (p Pair) KeyPEM(tb testing.TB) string {
	tb.Helper()
	der, err := x509.MarshalPKCS8PrivateKey(p.Key)
	require.NoError(tb, err)
	return block("PRIVATE KEY", der)
}

func block(label string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: label, Bytes: der}))
}

// Base64 encodes text for a field that ends in -data.
func Base64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
