package credentialtest

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A Cluster is what an API server accepts.
type Cluster struct {
	Now    time.Time
	Server string
	CA     Pair                           // of the server's certificate and its clients'
	Token  string                         // a static token
	JWT    func(expires time.Time) string // makes a service account's token
}

// A Case is a kubeconfig with one context.
type Case struct {
	Name string
	Path string
	// Want lists the severity and rule of each finding, without "kubeconfig/".
	Want string
}

// builder collects cases. The fields of a cluster or user are written in flow YAML.
type builder struct {
	Cluster
	tb    testing.TB
	dir   string
	files int
	cases []Case
	admin Pair // a sound client certificate
}

// Cases writes kubeconfigs for the cluster, and the files that they name.
func Cases(tb testing.TB, c Cluster) []Case {
	tb.Helper()
	b := &builder{Cluster: c, tb: tb, dir: tb.TempDir()}
	b.admin = b.client(-Day, 365*Day)
	b.authorities()
	b.certificates()
	b.keys()
	b.tokens()
	b.plugins()
	return b.cases
}

func (b *builder) add(name, cluster, user, want string) {
	path := filepath.Join(b.dir, b.file(fmt.Sprintf(`apiVersion: v1
kind: Config
current-context: lab
contexts:
- name: lab
  context: {cluster: lab, user: me}
clusters:
- name: lab
  cluster: {server: %q, %s}
users:
- name: me
  user: {%s}
`, b.Server, cluster, user)))
	b.cases = append(b.cases, Case{name, path, want})
}

// file writes a file beside the kubeconfigs, and returns its name.
func (b *builder) file(content string) string {
	b.files++
	name := fmt.Sprint("file-", b.files)
	require.NoError(b.tb, os.WriteFile(filepath.Join(b.dir, name), []byte(content), 0o600))
	return name
}

func (b *builder) user(name, fields, want string)    { b.add(name, caData(b.CA.CertPEM()), fields, want) }
func (b *builder) cluster(name, fields, want string) { b.add(name, fields, b.embedded(b.admin), want) }

func (b *builder) client(from, until time.Duration) Pair {
	return b.CA.Issue(b.tb, Client(b.Now.Add(from), b.Now.Add(until)), nil)
}

func caData(text string) string { return "certificate-authority-data: " + Base64(text) }

func pairData(cert, key string) string {
	return "client-certificate-data: " + Base64(cert) + ", client-key-data: " + Base64(key)
}

func (b *builder) embedded(p Pair) string { return pairData(p.CertPEM(), p.KeyPEM(b.tb)) }

func (b *builder) pairFiles(cert, key string) string {
	return "client-certificate: " + b.file(cert) + ", client-key: " + b.file(key)
}

func (b *builder) authorities() {
	ca := b.CA.CertPEM()
	dated := func(from, until time.Duration) string {
		return b.CA.Redated(b.tb, b.Now.Add(from), b.Now.Add(until)).CertPEM()
	}
	named := func(content string) string { return "certificate-authority: " + b.file(content) }
	expired, other := dated(-9*Day, -Day), NewCA(b.tb, b.Now).CertPEM()

	b.cluster("CA embedded", caData(ca), "")
	b.cluster("CA in a file", named(ca), "")
	b.cluster("CA by absolute path", fmt.Sprintf("certificate-authority: %q", filepath.Join(b.dir, b.file(ca))), "")
	b.cluster("CA with text around it and CRLF", caData(strings.ReplaceAll("subject=kubernetes\n"+ca+"the end", "\n", "\r\n")), "")
	b.cluster("CA after a key, a damaged and another CA", caData(b.admin.KeyPEM(b.tb)+block("CERTIFICATE", []byte("x"))+other+ca), "")
	b.cluster("CA before a block that is cut short", caData(ca+other[:99]), "")
	b.cluster("CA not verified", "insecure-skip-tls-verify: true", "")
	b.cluster("CA expires soon", caData(dated(-Day, 29*Day)), "warning expiring-certificate")
	b.cluster("CA beside an expired one", caData(expired+ca), "warning expired-certificate")
	b.cluster("CA expired", caData(expired), "error expired-certificate")
	b.cluster("CA expired, in a file", named(expired), "error expired-certificate")
	b.cluster("CA not yet valid", caData(dated(Day, 99*Day)), "error certificate-not-yet-valid")
	b.cluster("CA is not PEM", caData("hello\n"), "error invalid-pem")
	b.cluster("CA is DER", caData(string(b.CA.Cert.Raw)), "error invalid-pem")
	b.cluster("CA is a key", caData(b.admin.KeyPEM(b.tb)), "error invalid-pem")
	b.cluster("CA is damaged", caData(block("CERTIFICATE", b.CA.Cert.Raw[1:])), "error invalid-pem")
	b.cluster("CA on one line", caData(strings.ReplaceAll(ca, "\n", " ")), "error invalid-pem")
	b.cluster("CA with a byte-order mark", named("\ufeff"+ca), "error invalid-pem")
	b.cluster("CA cut short", caData(ca[:200]), "error input/truncated")
	b.cluster("CA encoded twice", caData(Base64(ca)), "error encoded-twice")
	b.cluster("CA file in base64", named(Base64(ca)), "error encoded-twice")
	b.cluster("CA in the field for its path", "certificate-authority: "+Base64(ca), "error invalid-path")
	b.cluster("CA file missing", "certificate-authority: absent", "warning missing-file")
	b.cluster("CA file empty", named(""), "warning invalid-pem")
	b.cluster("CA of another cluster", caData(other), "")
	b.cluster("extension twice", caData(ca)+", extensions: [{name: e, extension: {}}, {name: e, extension: {}}]", "error duplicate-name")
}

func (b *builder) certificates() {
	cert, key := b.admin.CertPEM(), b.admin.KeyPEM(b.tb)
	expired, template := b.client(-9*Day, -Day), Client(b.Now.Add(-Day), b.Now.Add(99*Day))
	withUsage := func(usage ...x509.ExtKeyUsage) string {
		template := template
		template.ExtKeyUsage = usage
		return b.embedded(b.CA.Issue(b.tb, template, nil))
	}
	issuer := b.CA.Issue(b.tb, x509.Certificate{
		Subject: pkix.Name{CommonName: "team"}, IsCA: true, BasicConstraintsValid: true, NotBefore: template.NotBefore, NotAfter: template.NotAfter,
	}, nil)
	member := issuer.Issue(b.tb, template, nil)

	b.user("certificate in a file", b.pairFiles(cert, key), "")
	b.user("certificate and key in one file", b.pairFiles(key+cert, cert+key), "")
	b.user("certificate with its issuer", pairData(member.CertPEM()+issuer.CertPEM(), member.KeyPEM(b.tb)), "")
	b.user("certificate for any use", withUsage(), "")
	b.user("certificate expires soon", b.embedded(b.client(-Day, 29*Day)), "warning expiring-certificate")
	b.user("certificate expired, with a token", b.embedded(expired)+", token: "+b.Token, "warning expired-certificate")
	b.user("certificate expired, with a plugin", b.embedded(expired)+", "+b.exec("v1beta1"), "error expired-certificate")
	b.user("certificate expired", b.embedded(expired), "error expired-certificate")
	b.user("certificate expired, in a file", b.pairFiles(expired.CertPEM(), expired.KeyPEM(b.tb)), "error expired-certificate")
	b.user("certificate not yet valid", b.embedded(b.client(Day, 99*Day)), "error certificate-not-yet-valid")
	b.user("certificate for servers", withUsage(x509.ExtKeyUsageServerAuth), "error not-a-client-certificate")
	b.user("certificate after its issuer", pairData(issuer.CertPEM()+member.CertPEM(), member.KeyPEM(b.tb)), "error key-mismatch")
	b.user("certificate is not PEM", pairData("hello", key), "error invalid-pem")
	b.user("certificate file empty", b.pairFiles("", key), "error invalid-pem")
	b.user("certificate encoded twice", pairData(Base64(cert), key), "error encoded-twice")
	b.user("certificate and key swapped", pairData(key, cert), "error invalid-pem, error invalid-pem")
	b.user("certificate without a key", "client-certificate-data: "+Base64(cert), "error missing-field")
	b.user("certificate of another cluster", b.embedded(NewCA(b.tb, b.Now).Issue(b.tb, template, nil)), "")
}

func (b *builder) keys() {
	cert, key, template := b.admin.CertPEM(), b.admin.KeyPEM(b.tb), Client(b.Now.Add(-Day), b.Now.Add(99*Day))
	rsaKey, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(b.tb, err)
	_, edKey, err := ed25519.GenerateKey(rand.Reader)
	require.NoError(b.tb, err)
	sec1, err := x509.MarshalECPrivateKey(b.admin.Key.(*ecdsa.PrivateKey))
	require.NoError(b.tb, err)
	locked, err := x509.EncryptPEMBlock(rand.Reader, "EC PRIVATE KEY", sec1, []byte("passphrase"), x509.PEMCipherAES128) //nolint:staticcheck // People have such keys.
	require.NoError(b.tb, err)
	pkcs1 := block("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(rsaKey))

	b.user("key is RSA", pairData(b.CA.Issue(b.tb, template, rsaKey).CertPEM(), pkcs1), "")
	b.user("key is Ed25519", b.embedded(b.CA.Issue(b.tb, template, edKey)), "")
	b.user("key after its parameters", pairData(cert, block("EC PARAMETERS", []byte{6})+block("EC PRIVATE KEY", sec1)), "")
	b.user("key under the wrong label", pairData(cert, block("RSA PRIVATE KEY", sec1)), "")
	b.user("key is broken, and not used", "client-key-data: "+Base64("hello")+", token: "+b.Token, "")
	b.user("key of another certificate", pairData(cert, b.CA.KeyPEM(b.tb)), "error key-mismatch")
	b.user("key of another certificate, in a file, with a token", b.pairFiles(cert, b.CA.KeyPEM(b.tb))+", token: "+b.Token, "error key-mismatch")
	b.user("key of another algorithm", pairData(cert, pkcs1), "error key-mismatch")
	b.user("key is not PEM", pairData(cert, "hello"), "error invalid-pem")
	b.user("key has a passphrase", pairData(cert, string(pem.EncodeToMemory(locked))), "error invalid-pem")
	b.user("key encoded twice", pairData(cert, Base64(key)), "error encoded-twice")
	b.user("key in the field for its path", fmt.Sprintf("client-certificate: %s, client-key: %q", b.file(cert), key), "error invalid-path")
	b.user("key file missing", "client-certificate: "+b.file(cert)+", client-key: absent", "warning missing-file")
}

func (b *builder) tokens() {
	fresh, stale := b.JWT(b.Now.Add(Day)), b.JWT(b.Now.Add(-Day))
	b.user("token", "token: "+b.Token, "")
	b.user("token in a file, with a line break", "tokenFile: "+b.file(b.Token+"\n"), "")
	b.user("token is a JWT", "token: "+fresh, "")
	b.user("token expired, with a new one in a file", "token: "+stale+", tokenFile: "+b.file(fresh), "")
	b.user("token expired", "token: "+stale, "warning expired-token")
	b.user("token expired, in a file", "tokenFile: "+b.file(stale), "warning expired-token")
	b.user("token in base64", "token: "+Base64(fresh), "warning encoded-twice")
	b.user("token starts with Bearer", "token: Bearer "+b.Token, "warning invalid-token")
	b.user("token ends in a line break", fmt.Sprintf("token: %q", b.Token+"\n"), "error invalid-token")
	b.user("token redacted", "token: REDACTED", "error redacted-value")
	b.user("token file missing", "tokenFile: absent", "warning missing-file")
	b.user("token file empty", "tokenFile: "+b.file("\n"), "warning invalid-token")
	b.user("token unknown to the server", "token: unknown", "")
}

// exec returns a plugin that prints the token.
func (b *builder) exec(version string) string {
	version = "client.authentication.k8s.io/" + version
	return fmt.Sprintf("exec: {apiVersion: %s, command: echo, args: [%q]}", version,
		fmt.Sprintf(`{"apiVersion": %q, "kind": "ExecCredential", "status": {"token": %q}}`, version, b.Token))
}

func (b *builder) plugins() {
	oidc := func(config string) string {
		return "auth-provider: {name: oidc, config: {client-id: me, " + config + "}}"
	}
	b.user("exec plugin", b.exec("v1beta1"), "")
	b.user("exec plugin of v1alpha1", b.exec("v1alpha1"), "error unsupported-version")
	for _, name := range []string{"gcp", "azure", "openstack"} {
		b.user("auth provider "+name, "auth-provider: {name: "+name+"}", "error removed-auth-provider")
	}
	b.user("auth provider unknown", "auth-provider: {name: ldap}", "error invalid-auth-provider")
	b.user("oidc", oidc(fmt.Sprintf("idp-issuer-url: %q, id-token: %s", b.Server, b.JWT(b.Now.Add(Day)))), "")
	b.user("oidc expired", oidc(fmt.Sprintf("idp-issuer-url: %q, id-token: %s", b.Server, b.JWT(b.Now.Add(-Day)))), "warning expired-token")
	b.user("oidc without an issuer", oidc("id-token: "+b.JWT(b.Now.Add(Day))), "error missing-field")
}
