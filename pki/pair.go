package pki

import (
	"cmp"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"slices"

	"github.com/clustercfg/clustercfg/internal/gate"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/source"
)

// A Pair is a certificate with its private key. It never changes, and is safe for
// concurrent use.
type Pair struct {
	cert *x509.Certificate
	all  []*x509.Certificate  // those of its file, cert among them
	key  func() crypto.Signer // a function, so that no printer that uses reflection can reach it
}

func newPair(cert *x509.Certificate, all []*x509.Certificate, key crypto.Signer) *Pair {
	return &Pair{cert, all, func() crypto.Signer { return key }}
}

// ParsePair reads a certificate and its key in PEM. Of several certificates, it
// takes the first that the key belongs to. If there is none, the error has reason
// [errtypes.Conflict].
func ParsePair(certPEM, keyPEM []byte) (*Pair, error) {
	certText, certErr := source.New("", certPEM)
	keyText, keyErr := source.New("", keyPEM)
	if err := cmp.Or(certErr, keyErr); err != nil {
		return nil, err
	}
	return loadPair(certText, keyText)
}

// ReadPair is [ParsePair] for two files.
func ReadPair(certPath, keyPath string) (*Pair, error) {
	return gate.ReadFile(certPath, func(certText *source.Text) (*Pair, error) {
		return gate.ReadFile(keyPath, func(keyText *source.Text) (*Pair, error) { return loadPair(certText, keyText) })
	})
}

func loadPair(certText, keyText *source.Text) (*Pair, error) {
	f, err := Load(certText)
	if err != nil {
		return nil, err
	}
	if err := f.damaged.Err(); err != nil {
		return nil, err
	}
	key, err := ParseKey(keyText.Content())
	if err != nil {
		refusal := errtypes.FindingsOf(err)[0]
		refusal.Position = keyText.At(0, 0)
		return nil, &refusal
	}
	i := slices.IndexFunc(f.certs, func(cert *x509.Certificate) bool { return Matches(key, cert) })
	if i < 0 {
		return nil, &errtypes.Finding{
			Reason: errtypes.Conflict, Position: keyText.At(0, 0), Related: []errtypes.Position{f.first},
			Message: "the key does not belong to the certificate", Hint: "copy both from the same source",
		}
	}
	return newPair(f.certs[i], f.certs, key), nil
}

// Certificate returns the certificate, which the caller must not change.
func (p *Pair) Certificate() *x509.Certificate { return p.cert }

// CertificatePEM returns the certificate, with any others that its file held.
func (p *Pair) CertificatePEM() []byte { return EncodeCertificates(p.all...) }

// Key returns the private key.
func (p *Pair) Key() crypto.Signer {
	if p.key == nil {
		return nil
	}
	return p.key()
}

// KeyPEM returns the private key as kubeadm saves it.
func (p *Pair) KeyPEM() []byte {
	var b pem.Block
	var err error
	switch key := p.Key().(type) {
	case *rsa.PrivateKey:
		b.Type, b.Bytes = "RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(key)
	case *ecdsa.PrivateKey:
		b.Type = "EC PRIVATE KEY"
		b.Bytes, err = x509.MarshalECPrivateKey(key)
	default:
		b.Type = "PRIVATE KEY"
		b.Bytes, err = x509.MarshalPKCS8PrivateKey(key)
	}
	if err != nil {
		return nil
	}
	return pem.EncodeToMemory(&b)
}

// Equal reports whether both hold the same certificates, and so the same key.
func (p Pair) Equal(other Pair) bool {
	return p.cert.Equal(other.cert) && slices.EqualFunc(p.all, other.all, (*x509.Certificate).Equal)
}

// Format prints the certificate's subject and end, whatever the verb.
func (p Pair) Format(s fmt.State, _ rune) {
	if p.cert != nil {
		fmt.Fprintf(s, "certificate %q, valid until %s", p.cert.Subject, date(p.cert.NotAfter))
	}
}

// An Algorithm is a kind of key, by its name in kubeadm's encryptionAlgorithm.
type Algorithm string

// The algorithms.
const (
	RSA2048   Algorithm = "RSA-2048"
	RSA3072   Algorithm = "RSA-3072"
	RSA4096   Algorithm = "RSA-4096"
	ECDSAP256 Algorithm = "ECDSA-P256"
	ECDSAP384 Algorithm = "ECDSA-P384"
)

var (
	rsaBits = map[Algorithm]int{RSA2048: 2048, RSA3072: 3072, RSA4096: 4096}
	curves  = map[Algorithm]elliptic.Curve{ECDSAP256: elliptic.P256(), ECDSAP384: elliptic.P384()}
)

func (a Algorithm) newKey() (crypto.Signer, error) {
	if bits, ok := rsaBits[a]; ok {
		return rsa.GenerateKey(rand.Reader, bits)
	}
	if curve, ok := curves[a]; ok {
		return ecdsa.GenerateKey(curve, rand.Reader)
	}
	return nil, &errtypes.Finding{
		Reason: errtypes.InvalidValue, Field: "Algorithm", Message: "there is no algorithm " + phrase.Quote(string(a)),
		Hint: "use one of " + phrase.List([]Algorithm{RSA2048, RSA3072, RSA4096, ECDSAP256, ECDSAP384}, 5),
	}
}

// algorithmOf returns the algorithm of the certificate's key, or "" if it is none of ours.
func algorithmOf(cert *x509.Certificate) Algorithm {
	for a, bits := range rsaBits {
		if key, ok := cert.PublicKey.(*rsa.PublicKey); ok && key.N.BitLen() == bits {
			return a
		}
	}
	for a, curve := range curves {
		if key, ok := cert.PublicKey.(*ecdsa.PublicKey); ok && key.Curve == curve {
			return a
		}
	}
	return ""
}
