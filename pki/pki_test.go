package pki_test

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"log/slog"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/pemsample"
	"github.com/clustercfg/clustercfg/pki"
	"github.com/clustercfg/clustercfg/source"
)

const day = 24 * time.Hour

func newCA(t *testing.T) *pki.CA {
	t.Helper()
	ca, err := pki.NewCA(pki.CAOptions{Algorithm: pki.ECDSAP256})
	require.NoError(t, err)
	return ca
}

func issue(t *testing.T, ca *pki.CA, req pki.Request) *pki.Pair {
	t.Helper()
	pair, err := ca.Issue(req)
	require.NoError(t, err)
	return pair
}

func TestIssuedCertificatesVerifyAndReadBack(t *testing.T) {
	for algorithm, label := range map[pki.Algorithm]string{"": "RSA PRIVATE KEY", pki.ECDSAP384: "EC PRIVATE KEY"} {
		ca, err := pki.NewCA(pki.CAOptions{Algorithm: algorithm})
		require.NoError(t, err)
		pair := issue(t, ca, pki.Serving("kube-apiserver", "B.test", "10.0.0.1", "*.a.test", "b.test", "::ffff:10.0.0.1", "fd00::1"))
		assert.Equal(t, []string{"*.a.test", "b.test", "10.0.0.1", "fd00::1"}, pki.SANs(pair.Certificate()))
		assert.Contains(t, string(pair.KeyPEM()), label)

		roots := x509.NewCertPool()
		require.True(t, roots.AppendCertsFromPEM(ca.CertificatePEM()))
		_, err = pair.Certificate().Verify(x509.VerifyOptions{Roots: roots, DNSName: "x.a.test"})
		assert.NoError(t, err)
		_, err = tls.X509KeyPair(pair.CertificatePEM(), pair.KeyPEM())
		assert.NoError(t, err)

		again, err := pki.ParseCA(ca.CertificatePEM(), ca.KeyPEM())
		require.NoError(t, err)
		assert.True(t, ca.Equal(*again))
		assert.False(t, ca.Pair.Equal(*pair))
	}
}

func TestARenewalCanKeepTheKey(t *testing.T) {
	ca, req := newCA(t), pki.Client("maria")
	req.KeyOf = issue(t, ca, req)
	assert.Equal(t, req.KeyOf.KeyPEM(), issue(t, ca, req).KeyPEM())
}

func TestRefusedRequests(t *testing.T) {
	ca := newCA(t)
	for want, req := range map[string]pki.Request{
		"ClientAuth: ": {Name: "a"},
		"Name: ":       pki.Client(""),
		"Groups[1]: ":  pki.Client("a", "b", "c\n"),
		"SANs: ":       pki.Serving("a"),
		"SANs[1]: ":    pki.Serving("a", "a.test", "a.test:6443"),
		"Valid: ":      {Name: "a", ClientAuth: true, Valid: -day},
		"Algorithm: ":  {Name: "a", ClientAuth: true, Algorithm: "RSA-512"},
		"expired on":   {Name: "a", ClientAuth: true, Now: time.Now().Add(4000 * day)},
	} {
		_, err := ca.Issue(req)
		assert.ErrorContains(t, err, want)
		assert.Equal(t, errtypes.Rejected, errtypes.ClassOf(err), want)
	}
}

func TestOutdated(t *testing.T) {
	ca, base := newCA(t), pki.Serving("api", "a.test", "10.0.0.1")
	cert := issue(t, ca, base).Certificate()
	reasons := func(ca *pki.CA, cert *x509.Certificate, req pki.Request) errtypes.Reason {
		causes, err := ca.Outdated(cert, req)
		require.NoError(t, err)
		var all errtypes.Reason
		for _, f := range causes {
			all += f.Reason
		}
		return all
	}
	for want, change := range map[errtypes.Reason]func(*pki.Request){
		"":                     func(r *pki.Request) { r.SANs = []string{"::ffff:10.0.0.1", "A.test"} },
		pki.ReasonExpired:      func(r *pki.Request) { r.Now = time.Now().Add(366 * day) },
		pki.ReasonExpiresSoon:  func(r *pki.Request) { r.Now = time.Now().Add(336 * day) },
		pki.ReasonNotYetValid:  func(r *pki.Request) { r.Now = time.Now().Add(-day) },
		pki.ReasonOtherSubject: func(r *pki.Request) { r.Groups = []string{"ops"} },
		pki.ReasonMissingUsage: func(r *pki.Request) { r.ClientAuth = true },
		pki.ReasonMissingSAN:   func(r *pki.Request) { r.SANs = []string{"a.test", "b.test", "10.0.0.1"} },
		pki.ReasonExtraSAN:     func(r *pki.Request) { r.SANs = []string{"a.test"} },
	} {
		req := base
		change(&req)
		assert.Equal(t, want, reasons(ca, cert, req))
	}
	assert.Equal(t, pki.ReasonOtherCA, reasons(newCA(t), cert, base))
	assert.Equal(t, errtypes.Required, reasons(ca, nil, base))

	for _, base.Valid = range []time.Duration{time.Minute, time.Hour, 20 * day} {
		assert.Empty(t, reasons(ca, issue(t, ca, base).Certificate(), base), "an operator would issue a short certificate for ever")
	}
}

func TestParseCA(t *testing.T) {
	ca, old := newCA(t), newCA(t)
	bundle := slices.Concat(old.CertificatePEM(), ca.CertificatePEM())
	saved := source.BOM + strings.ReplaceAll(string(bundle), "\n", "\r\n")
	rotated, err := pki.ParseCA([]byte(saved), ca.KeyPEM())
	require.NoError(t, err)
	assert.Equal(t, ca.Certificate().Raw, rotated.Certificate().Raw)
	assert.Equal(t, bundle, rotated.CertificatePEM())

	_, err = pki.ParseCA(ca.CertificatePEM(), old.KeyPEM())
	assert.ErrorIs(t, err, errtypes.Conflict)
	_, err = pki.ParseCA([]byte(pemsample.Client), []byte(pemsample.Key))
	assert.ErrorIs(t, err, errtypes.WrongKind)
	_, err = pki.ParseCA(ca.KeyPEM(), ca.CertificatePEM())
	assert.ErrorContains(t, err, "holds a private key, not a certificate")
	_, err = pki.ReadCA(string(ca.KeyPEM()), "ca.key")
	assert.NotContains(t, err.Error(), strings.Split(string(ca.KeyPEM()), "\n")[1])
}

func TestKeysNeverPrint(t *testing.T) {
	ca := newCA(t)
	der, err := x509.MarshalECPrivateKey(ca.Key().(*ecdsa.PrivateKey))
	require.NoError(t, err)
	secret := new(big.Int).SetBytes(der[7:39])
	var out bytes.Buffer
	for _, v := range []any{ca, *ca, ca.Pair, struct{ hidden pki.CA }{*ca}, struct{ hidden *pki.CA }{ca}, pki.Request{KeyOf: &ca.Pair}} {
		fmt.Fprintf(&out, "%v %+[1]v %#[1]v %[1]s %[1]d %[1]x", v)
		slog.New(slog.NewTextHandler(&out, nil)).Info("", "v", v)
		require.NoError(t, json.NewEncoder(&out).Encode(v))
	}
	assert.Contains(t, out.String(), `certificate "CN=kubernetes"`)
	for _, form := range []string{secret.String(), secret.Text(16), fmt.Sprint(secret.Bits()[0]), "PRIVATE KEY"} {
		assert.NotContains(t, out.String(), form)
	}
}

func TestFile(t *testing.T) {
	cut := pemsample.CA[:158]
	for text, want := range map[string]string{
		pemsample.Key + pemsample.Client + pemsample.CA: "",
		"subject=admin\n" + pemsample.Expired:           `f:2:1: error: the certificate ("admin") expired on 2021-01-01`,
		pemsample.Expiring:                              "warning: the certificate (\"admin\") expires on 2027-01-15",
		pemsample.Client + cut:                          "warning: the certificate has no END line",
		cut + pemsample.Client:                          "f:1:1: error: the certificate has no END line",
		pemsample.Key:                                   "f: error: the file holds a private key",
		strings.ReplaceAll(pemsample.CA, "\n", "\r"):    "end in CR alone",
		base64.StdEncoding.EncodeToString([]byte(cut)):  "encoded with base64",
	} {
		src, err := source.New("f", []byte(text))
		require.NoError(t, err)
		f, err := pki.Load(src)
		findings := errtypes.FindingsOf(err)
		if err == nil {
			findings = f.Check(pki.CheckOptions{Now: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)}).Findings
		}
		assert.Equal(t, want == "", len(findings) == 0)
		assert.Contains(t, fmt.Sprint(findings), want)
	}
}

// The reader trusts exactly what Go's own does.
func FuzzParseAuthorities(f *testing.F) {
	for _, seed := range []string{pemsample.CA, pemsample.Key + pemsample.CA[:99] + "\n" + pemsample.Client, " " + pemsample.CA, pemsample.CA[:99] + pemsample.CA} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		certs, err := pki.ParseAuthorities(data)
		require.Equal(t, x509.NewCertPool().AppendCertsFromPEM(data), err == nil)
		for _, cert := range certs {
			require.True(t, x509.NewCertPool().AppendCertsFromPEM(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert.Raw})))
		}
	})
}

func TestOnlyParseBundleRefusesOneDamagedCertificate(t *testing.T) {
	data := []byte(pemsample.CA + "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n")
	certs, err := pki.ParseAuthorities(data)
	require.NoError(t, err)
	assert.Len(t, certs, 1)
	_, err = pki.ParseBundle(data)
	require.ErrorIs(t, err, errtypes.InvalidValue)
	certs, err = pki.ParseBundle([]byte(pemsample.Key + pemsample.CA + pemsample.Client))
	require.NoError(t, err)
	assert.Len(t, certs, 2)
}
