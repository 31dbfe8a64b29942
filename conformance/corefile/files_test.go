package corefile_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"math/big"
	"testing"
	"time"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/require"
)

const zoneFile = `$TTL 60
@ IN SOA ns admin 1 7200 3600 1209600 60
@ IN NS ns
ns IN A 127.0.0.1
www IN A 127.0.0.9
`

// workingFiles returns what the tests' Corefiles expect in CoreDNS's working
// directory: a zone, a key that signs it, and a certificate.
func workingFiles(t *testing.T) map[string]string {
	t.Helper()
	zoneKey := &dns.DNSKEY{
		Hdr:   dns.RR_Header{Name: "test.", Rrtype: dns.TypeDNSKEY, Class: dns.ClassINET},
		Flags: dns.ZONE | dns.SEP, Protocol: 3, Algorithm: dns.ECDSAP256SHA256,
	}
	private, err := zoneKey.Generate(256)
	require.NoError(t, err)

	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	subject := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour)}
	cert, err := x509.CreateCertificate(rand.Reader, subject, subject, key.Public(), key)
	require.NoError(t, err)
	keyBytes, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)

	return map[string]string{
		"db.test":       zoneFile,
		"Ktest.key":     zoneKey.String() + "\n",
		"Ktest.private": zoneKey.PrivateKeyString(private),
		"cert.pem":      string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})),
		"key.pem":       string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyBytes})),
	}
}
