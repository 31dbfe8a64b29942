package pki

import (
	"cmp"
	"crypto"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"math"
	"math/big"
	"time"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/hostport"
)

const (
	year = 365 * day
	// backdating lets a machine whose clock is a little behind accept a new certificate.
	backdating = 5 * time.Minute
	keyUsage   = x509.KeyUsageDigitalSignature | x509.KeyUsageKeyEncipherment
)

// A CA is a certificate authority with its key.
type CA struct{ Pair }

// CAOptions adjust [NewCA]. The zero value gives a CA like kubeadm's ca.crt.
type CAOptions struct {
	Name      string        // the common name; by default "kubernetes"
	Valid     time.Duration // by default ten years
	Algorithm Algorithm     // by default RSA2048
	Now       time.Time     // when it is made; zero means now
}

// NewCA makes a key and a self-signed certificate.
func NewCA(opts CAOptions) (*CA, error) {
	name := cmp.Or(opts.Name, "kubernetes")
	template := &x509.Certificate{Subject: pkix.Name{CommonName: name}, IsCA: true, KeyUsage: keyUsage | x509.KeyUsageCertSign}
	if host, err := hostport.ParseHost(name, hostport.Options{}); err == nil && !host.Addr().IsValid() {
		template.DNSNames = []string{name}
	}
	key, err := cmp.Or(opts.Algorithm, RSA2048).newKey()
	if err != nil {
		return nil, err
	}
	pair, err := newPair(template, nil, key).sign(template, key, orNow(opts.Now), cmp.Or(opts.Valid, 10*year))
	if err != nil {
		return nil, err
	}
	return &CA{*pair}, nil
}

// ParseCA is [ParsePair] for a CA. A bundle, as during a rotation, is kept whole in
// [Pair.CertificatePEM].
func ParseCA(certPEM, keyPEM []byte) (*CA, error) {
	pair, err := ParsePair(certPEM, keyPEM)
	if err != nil {
		return nil, err
	}
	return asCA(pair, "")
}

// ReadCA is [ParseCA] for two files, such as ca.crt and ca.key.
func ReadCA(certPath, keyPath string) (*CA, error) {
	pair, err := ReadPair(certPath, keyPath)
	if err != nil {
		return nil, err
	}
	return asCA(pair, certPath)
}

func asCA(pair *Pair, path string) (*CA, error) {
	if usage := pair.cert.KeyUsage; !isCA(pair.cert) || usage != 0 && usage&x509.KeyUsageCertSign == 0 {
		return nil, notCA(errtypes.Position{File: path})
	}
	return &CA{*pair}, nil
}

// Equal is [Pair.Equal] for CAs.
func (ca CA) Equal(other CA) bool { return ca.Pair.Equal(other.Pair) }

// Issue signs a certificate. It refuses to if the CA is not valid at req.Now, since
// nothing would accept the result.
func (ca *CA) Issue(req Request) (*Pair, error) {
	template, err := ca.template(req)
	if err != nil {
		return nil, err
	}
	if f := CheckDates(ca.cert, req.Now); f != nil && f.Severity == errtypes.Error {
		return nil, f
	}
	var key crypto.Signer
	if req.KeyOf != nil {
		key = req.KeyOf.Key()
	}
	if key == nil {
		if key, err = cmp.Or(req.Algorithm, algorithmOf(ca.cert), RSA2048).newKey(); err != nil {
			return nil, err
		}
	}
	return ca.sign(template, key, orNow(req.Now), cmp.Or(req.Valid, year))
}

// sign completes template, and signs it for key.
func (p *Pair) sign(template *x509.Certificate, key crypto.Signer, now time.Time, valid time.Duration) (*Pair, error) {
	if valid < time.Second {
		return nil, &errtypes.Finding{Reason: errtypes.OutOfRange, Field: "Valid", Message: "a certificate must be valid for at least a second"}
	}
	serial, err := rand.Int(rand.Reader, big.NewInt(math.MaxInt64-1))
	if err != nil {
		return nil, fmt.Errorf("make a serial number: %w", err)
	}
	template.SerialNumber, template.BasicConstraintsValid = serial.Add(serial, big.NewInt(1)), true
	template.NotBefore, template.NotAfter = now.Add(-backdating), now.Add(valid)
	der, err := x509.CreateCertificate(rand.Reader, template, p.cert, key.Public(), p.Key())
	if err != nil {
		return nil, fmt.Errorf("sign the certificate: %w", err)
	}
	cert, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, fmt.Errorf("sign the certificate: %w", err)
	}
	return newPair(cert, []*x509.Certificate{cert}, key), nil
}
