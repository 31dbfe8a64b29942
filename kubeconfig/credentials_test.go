package kubeconfig_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/credentialtest"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

const day = credentialtest.Day

var (
	now    = time.Date(2030, 6, 15, 12, 0, 0, 0, time.UTC)
	onDisk = kubeconfig.CheckOptions{Now: now, ReadFile: os.ReadFile}
)

func jwt(expires time.Time) string {
	return "eyJhbGciOiJFUzI1NiJ9." + base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"exp":%d}`, expires.Unix())) + "." + secret
}

// credentialCases returns each case's kubeconfig and expected findings, by name.
func credentialCases(t testing.TB) (files map[string]*kubeconfig.File, wants map[string]string) {
	files, wants = map[string]*kubeconfig.File{}, map[string]string{}
	cluster := credentialtest.Cluster{Now: now, Server: "https://lab.test", CA: credentialtest.NewCA(t, now), Token: secret, JWT: jwt}
	for _, c := range credentialtest.Cases(t, cluster) {
		f, err := kubeconfig.ReadFile(c.Path)
		require.NoError(t, err, c.Name)
		files[c.Name], wants[c.Name] = f, c.Want
	}
	return files, wants
}

// assertWellFormed holds each finding to having a listed rule, and showing no credential.
func assertWellFormed(t testing.TB, findings errtypes.Findings) {
	t.Helper()
	rules := slices.Concat(kubeconfig.CheckRules(), input.Rules(), yamltree.Rules())
	for _, f := range findings {
		assert.True(t, slices.ContainsFunc(rules, func(info errtypes.RuleInfo) bool { return info.Rule == f.Rule }), "rule %q of %s", f.Rule, f)
		assert.NotRegexp(t, secret+`|[A-Za-z0-9+]{40}`, f.Message+f.Hint+f.Field)
	}
}

func verdict(findings errtypes.Findings) string {
	var parts []string
	for _, f := range findings {
		parts = append(parts, f.Severity.String()+" "+strings.TrimPrefix(string(f.Rule), "kubeconfig/"))
	}
	return strings.Join(parts, ", ")
}

func TestCredentials(t *testing.T) {
	files, wants := credentialCases(t)
	for name, f := range files {
		findings := f.Check(onDisk).Findings
		assert.Equal(t, wants[name], verdict(findings), name)
		assertWellFormed(t, findings)
		for _, finding := range findings {
			assert.Equal(t, f.Path(), finding.File, name)
		}
		inContext := onDisk
		inContext.Context = "lab"
		assert.Equal(t, findings, f.Check(inContext).Findings, name)
	}
	for name, message := range map[string]string{
		"certificate expired":       `client-certificate-data: the certificate ("admin") expired on 2030-06-14 at 12:00 UTC`,
		"CA not yet valid":          `the CA ("kubernetes") is not valid until 2030-06-16 at 12:00 UTC`,
		"CA beside an expired one":  "one of the 2 CAs",
		"CA is a key":               "the CA holds a private key, not a certificate",
		"CA is DER":                 "the CA is DER",
		"CA with a byte-order mark": "byte-order mark",
		"key has a passphrase":      "passphrase",
		"auth provider gcp":         "gke-gcloud-auth-plugin",
		"auth provider azure":       "kubelogin",
		"auth provider openstack":   "client-keystone-auth",
	} {
		assert.Contains(t, files[name].Check(onDisk).Findings[0].String(), message)
	}
}

func TestWhatIsNotCheckedIsListed(t *testing.T) {
	files, _ := credentialCases(t)
	skipped := func(f *kubeconfig.File, opts kubeconfig.CheckOptions) (whats []string) {
		report := f.Check(opts)
		assert.Empty(t, report.Findings)
		for _, skip := range report.Skipped {
			whats = append(whats, skip.What)
		}
		return whats
	}
	const named = "the files that the kubeconfig names"
	refuse := func(string) ([]byte, error) { return nil, errors.ErrUnsupported }
	assert.Empty(t, skipped(files["CA in a file"], onDisk))
	assert.Equal(t, []string{named}, skipped(files["CA expired, in a file"], kubeconfig.CheckOptions{Now: now}))
	assert.Equal(t, []string{named}, skipped(files["token expired, with a new one in a file"], kubeconfig.CheckOptions{Now: now, ReadFile: refuse}))
	assert.Equal(t, []string{"the credentials of exec plugins"}, skipped(files["exec plugin"], onDisk))
	inPod := parse(t, replaced(twoClusters, "token: s3cret", "tokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token"))
	absent := func(string) ([]byte, error) { return nil, os.ErrNotExist }
	assert.Equal(t, []string{named}, skipped(inPod, kubeconfig.CheckOptions{Now: now, ReadFile: absent}))
}

func TestCredentialsAreNotJudgedWithoutTLS(t *testing.T) {
	files, _ := credentialCases(t)
	for _, name := range []string{"CA expired", "certificate expired", "auth provider gcp"} {
		require.NoError(t, files[name].SetServer(kubeconfig.Current(), "http://lab.test"))
		assert.Equal(t, "warning plain-http", verdict(files[name].Check(onDisk).Findings), name)
	}
}

func TestCheckOneContext(t *testing.T) {
	f := parse(t, replaced(twoClusters, "https://Dev", "Dev"))
	for context, want := range map[string]string{"admin@prod": "", "admin@dev": "error invalid-address", "absent": "error missing-entry"} {
		assert.Equal(t, want, verdict(f.Check(kubeconfig.CheckOptions{Context: context}).Findings))
	}
}

func TestAuthorities(t *testing.T) {
	files, _ := credentialCases(t)
	for name, want := range map[string]int{"CA embedded": 1, "CA in a file": 1, "CA beside an expired one": 2, "CA not verified": 0} {
		certs, err := files[name].Authorities("lab", onDisk)
		require.NoError(t, err)
		assert.Len(t, certs, want, name)
	}
	for name, want := range map[string]error{"CA file missing": os.ErrNotExist, "CA is not PEM": errtypes.InvalidValue} {
		_, err := files[name].Authorities("lab", onDisk)
		assert.ErrorIs(t, err, want, name)
	}
	_, err := files["CA in a file"].Authorities("lab", kubeconfig.CheckOptions{})
	assert.ErrorIs(t, err, errors.ErrUnsupported)
}

func TestSummaries(t *testing.T) {
	files, _ := credentialCases(t)
	for name, want := range map[string]kubeconfig.Summary{
		"certificate expired, in a file": {Credential: kubeconfig.CredentialCertificate, Expires: now.Add(-day)},
		"token is a JWT":                 {Credential: kubeconfig.CredentialToken, Expires: now.Add(day)},
		"token":                          {Credential: kubeconfig.CredentialToken},
		"oidc expired":                   {Credential: kubeconfig.CredentialAuthProvider, Expires: now.Add(-day)},
		"exec plugin":                    {Credential: kubeconfig.CredentialExec},
	} {
		want.ContextEntry = kubeconfig.ContextEntry{Name: "lab", Cluster: "lab", User: "me"}
		want.Current, want.Server, want.CAExpires = true, "https://lab.test", now.Add(3650*day)
		assert.Equal(t, []kubeconfig.Summary{want}, files[name].Summaries(kubeconfig.SummaryOptions{ReadFile: os.ReadFile}), name)
	}
	leaky := parse(t, replaced(twoClusters, "https://Dev", "https://me:s3cret@Dev", "/k8s", "/k8s?t=s3cret", "token:", "password:"))
	assert.NotContains(t, fmt.Sprint(leaky.Summaries(kubeconfig.SummaryOptions{})), secret)
}

func TestPruneExpired(t *testing.T) {
	files, wants := credentialCases(t)
	for name, f := range files {
		removed, err := f.Prune(kubeconfig.PruneOptions{ExpiredAt: now, ReadFile: os.ReadFile})
		require.NoError(t, err, name)
		want := kubeconfig.Names{}
		if wants[name] == "error expired-certificate" {
			want = kubeconfig.Names{Contexts: []string{"lab"}, Clusters: []string{"lab"}, Users: []string{"me"}}
			assert.Empty(t, f.CurrentContext())
		}
		assert.Equal(t, want, removed, name)
	}
}

// Two kubeadm clusters use the same names. Pruning the expired one must not cost
// the other its credentials.
func TestPruneKeepsWhatAnExpiredFileShadows(t *testing.T) {
	files, _ := credentialCases(t)
	dir, sound := t.TempDir(), string(files["CA embedded"].Bytes())
	l, err := kubeconfig.ReadList([]string{
		write(t, filepath.Join(dir, "old"), string(files["certificate expired"].Bytes())), write(t, filepath.Join(dir, "new"), sound),
	})
	require.NoError(t, err)
	for _, want := range []int{1, 0} {
		removed, err := l.Prune(kubeconfig.PruneOptions{ExpiredAt: now})
		require.NoError(t, err)
		assert.Len(t, removed.Users, want)
		assert.Empty(t, l.Check(onDisk).Findings)
	}
	assert.Len(t, l.Files()[1].Users(), 1)
}

func FuzzCredentials(f *testing.F) {
	ca := credentialtest.NewCA(f, now)
	f.Add(ca.CertPEM(), ca.KeyPEM(f), jwt(now))
	f.Add(credentialtest.Base64(ca.CertPEM()), "-----BEG", "a.b.c")
	f.Fuzz(func(t *testing.T, cert, key, token string) {
		file := parse(t, replaced(twoClusters, "/k8s\n", "/k8s\n    certificate-authority: cert\n",
			"token: s3cret", "tokenFile: token\n    client-certificate: cert\n    client-key: key"))
		readFile := func(path string) ([]byte, error) {
			return []byte(map[string]string{"cert": cert, "key": key, "token": token}[path]), nil
		}
		for _, finding := range file.Check(kubeconfig.CheckOptions{Now: now, ReadFile: readFile}).Findings {
			require.NotEmpty(t, finding.Rule)
		}
		require.Len(t, file.Summaries(kubeconfig.SummaryOptions{ReadFile: readFile}), 2)
	})
}
