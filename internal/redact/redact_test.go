package redact_test

import (
	"encoding/base64"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/internal/redact"
)

const (
	kubeconfig = "apiVersion: v1\nkind: Config\nusers:\n- name: me\n  user:\n    token: s3cret\n"
	keyLine    = "MHcCAQEEIB3kXq9vZr1TuY7mLp0Wc5NdHs8JfA2gQe6RxK4oViUboAoGCCqGSM49"
)

var (
	hexKey  = strings.Repeat("0123456789abcdef", 4)
	encoded = base64.StdEncoding.EncodeToString([]byte(kubeconfig))

	markedPart = regexp.MustCompile(`«[^»]*»`)
	unmark     = strings.NewReplacer("«", "", "»", "").Replace
)

// In these texts, what stands between « and » must be hidden, and nothing else.
var anywhere = []string{
	"",
	"«abcdef.0123456789abcdef»",
	"was «abcdef.qwrtzpsdfghjklxc».",
	"«" + hexKey + "»",
	"«eyJhbGciOiJS.eyJpc3MiOiJr.c2ln»",
	"K10" + hexKey + "::«server:pw»",
	"«" + keyLine + "»",
	"«" + encoded + "»",
	"-----BEGIN EC PRIVATE KEY-----«MHcC»-----END EC PRIVATE KEY----- after",
	"kubeadm join a:6443 --token «abc» --certificate-key=«01» --discovery-token-ca-cert-hash sha256:" + hexKey,
	"password=«hunter2»",
	`db_password = «"a b"» # HCL`,
	"http://me:«ab/c@d»@proxy:3128",
	"http://:«pw»@proxy",
	"https://«tok»@git.example.com/a",
	"me:«ab/c»@proxy:3128",
	":«pw»@proxy",
	"https://a.test/x?«t=1»",
	"curl -u me:«pw» --user=me:«pw» -ume:«pw» -u me a.test:80",
	"-H 'Authorization: Basic «bWU6cHc=»'",
	"credentials «me pw»",

	// Ordinary names.
	"secretGenerator", "tokencleaner", "secrets-encryption", "secretsmanager.eu-west-1.amazonaws.com", "token.example",
	"k8sapi.internalservices.example.com:6443",
	"k8sapi.internalservices",
	"master.k8sclusterprod01:6443",
	"https://master.k8sclusterprod01",
	"0123456789ABCDEF0123456789ABCDEF.gr7.eu-west-1.eks.amazonaws.com",
	"vault-secret:8200",
	"kubernetes-admin@kubernetes",
	"system:node:cp1@kubernetes",
	"default/api-lab:6443/me@example.com",
	"arn:aws:iam::123456789012:user/me@example.com",
	"registry.test:5000/pause@sha256:" + hexKey,
	"IPv6DualStack=true,SELinuxMountReadWriteOncePod=false",
	"InPlacePodVerticalScalingExclusiveCPUsV2",
	"/Users/Me/Library/Kubernetes/Cluster01/pki/apiserver.key",
	"--token-auth-file=/etc/tokens.csv",
}

func assertHides(t *testing.T, hide func(string) string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		assert.Equal(t, markedPart.ReplaceAllString(text, redact.Hidden), hide(unmark(text)))
	}
}

func TestValue(t *testing.T) {
	assertHides(t, redact.Value, anywhere...)
	assertHides(t, redact.Value, "token:«abc»", "password: «1234»", "as: me\ntoken: «a\nb»", "value: 1",
		"tokn «abc»", "10.0.0.1 token «abc»", "pasword:«abc»", "«Zq7madeupXy42pw»", "MyK8sCluster01", "IPv4AndIPv6Together")
}

func TestAddress(t *testing.T) {
	assertHides(t, redact.Address,
		"«tok»@proxy:3128", "http://me:«a b»@proxy", "a.test?«t=1»", "[fd00::1]:6443", "https://a.test/k8s", "@",
		"http://me:«huntertwoproxy:3128»", "https://fd00::1:6443", "a.test:https", "https://a.test:6443/k8s/clusters")
}

func TestRandomBootstrapTokensAreHidden(t *testing.T) {
	const alphabet, tries = "abcdefghijklmnopqrstuvwxyz0123456789", 20000
	random, shown := rand.New(rand.NewPCG(1, 2)), 0
	for range tries {
		token := make([]byte, 23)
		for i := range token {
			token[i] = alphabet[random.IntN(len(alphabet))]
		}
		token[6] = '.'
		if redact.Value(string(token)) != redact.Hidden {
			shown++
		}
	}
	assert.Less(t, shown, tries/500)
}

func TestIsContent(t *testing.T) {
	for _, content := range []string{
		kubeconfig, strings.Join(strings.Fields(kubeconfig), " "), `{"kind":"Config","users":[]}`, ". { forward . 10.0.0.1 }",
		encoded, encoded[:40] + "\n" + encoded[40:], encoded[:40] + " " + encoded[40:], keyLine + keyLine,
		base64.URLEncoding.EncodeToString([]byte(kubeconfig + "# ???>>>é")),
	} {
		assert.True(t, redact.IsContent(content), content)
	}
	for _, path := range []string{
		"", "config", "config\n", "/a/b:/c/d", `C:\Users\me\.kube\config`, "notes: old.yaml", "{{ .Path }}",
		"/home/someone/projects/infrastructure/clusters/production/kubeconfig", "/tmp/TestLoad123456789/001/kubeconfig",
	} {
		assert.False(t, redact.IsContent(path), path)
	}
}

func FuzzRedact(f *testing.F) {
	for _, text := range anywhere {
		f.Add(unmark(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !strings.Contains(text, "s3cret") {
			require.NotContains(t, redact.Value("password: s3cret"+text), "s3cret")
			require.NotContains(t, redact.Address("me:s3cret"+strings.ReplaceAll(text, "://", "")+"@host"), "s3cret")
		}
		redact.IsContent(text)
	})
}

func TestAValueThatLostItsSpace(t *testing.T) {
	assertHides(t, redact.Value, "secret«marmalade»", "--oidc-client-secret«Hunter22!x»", "aws_access_key«AKIA0123 more»", "token«abcdef.0123456789abcdef»")
	assert.NotContains(t, screened(". {\n azure {\n  secretmarmalade\n }\n}\n"), "marmalade")
}
