// Package credentialtest makes certificates for tests, and kubeconfigs with sound
// and broken credentials. The unit tests check what is reported for each, and the
// conformance tests give the same files to kubectl.
//
// It signs by itself only what package pki would refuse to make, such as a certificate
// with the wrong usage.
package credentialtest

import (
	"crypto"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"math/big"
	"testing"
	"time"

	"github.com/clustercfg/clustercfg/pki"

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
	ca, err := pki.NewCA(pki.CAOptions{Algorithm: pki.ECDSAP256, Now: now.Add(-730 * Day), Valid: 4380 * Day})
	require.NoError(tb, err)
	return Pair{ca.Certificate(), ca.Key()}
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
		key = NewCA(tb, template.NotBefore).Key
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

// CertPEM returns the certificate in PEM.
func (p Pair) CertPEM() string { return string(pki.EncodeCertificates(p.Cert)) }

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
