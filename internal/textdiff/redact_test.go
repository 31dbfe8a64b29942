package textdiff

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

// In these texts, what stands between « and » must be hidden, and nothing else.
var marked = map[string]string{
	"kubeconfig user":     "user:\n  token: «a» # «mine»\n  password: '«b '' c»'\n  client-key-data: \"«d\\\"e»\"\n  username: me\n",
	"public fields":       "client-key: /k.pem\ntokenFile: /t\nclient-certificate-data: LS0t\ntaints: [{key: a, value: b}]\ntoken: ''\n",
	"flow":                "users: [{name: é, user: {token: «a»}}, {user: {password: «b», username: c}}]\n",
	"JSON":                `{"user":{"token":"«a»","as":"b"},"password":"«c»"}`,
	"escaped key":         `{"\u0074oken": "«a»"}`,
	"explicit key":        "? token\n: «a»\n",
	"value on next line":  "token:\n  # «note»\n  «a»\nnext: 1\n",
	"multi-line plain":    "token: «a»\n  «b c»\nnext: 1\n",
	"multi-line quoted":   "token: \"«a\\»\n  «b»\"\nnext: 1\n",
	"literal":             "token: |- # «note»\n  «a»\n\n  «# b»\nnext: 1\n",
	"folded":              "client-key-data: >\n  «a»\n  «b»\nnext: 1",
	"anchor and tag":      "token: &t !!str «a»\nx: *t\n",
	"alias":               "x: &t «a»\ny: b\ntoken: *t\n",
	"alias across a ---":  "x: «&t a»\n---\ntoken: «*t»\n",
	"other line ends":     "a: \"x\u2028y\"\rb: c\rtoken: «d»\n",
	"later document":      "a: b\n---\n---\ntoken: «c»\n",
	"exec env":            "exec:\n  env:\n  - name: PROFILE\n    value: «a»\n  - {value: «b», name: X}\n  command: aws\n",
	"merged env":          "x: &e {value: «a»}\nenv: [{<<: *e, name: X}]\n",
	"exec args":           "args:\n- get-token\n- --region\n- eu\n- --oidc-client-secret=«a b»\n- --password\n- «c»\n- API_KEY=«d»\n- --key\n- «e»\n",
	"command line":        "args: [-c, 'login --token «a» --user me PASSWORD=«b» now']\n",
	"auth provider":       "config:\n  client-id: me\n  client-secret: «a»\n  id-token: «b»\n  refresh-token: «c»\n  access-token: «d»\n",
	"proxy":               "proxy-url: http://me:«p@ss»@proxy:3128\nserver: https://worker.abcdefghijklmnop.example:6443\n",
	"kubeadm init":        "bootstrapTokens:\n- token: «a»\n  ttl: 1h\ncertificateKey: «b»\n",
	"kubeadm join":        "discovery:\n  bootstrapToken:\n    apiServerEndpoint: a:1\n    token: «b»\n  tlsBootstrapToken: «c»\n",
	"kubeadm extra args":  "extraArgs:\n- {name: oidc-client-secret, value: «a»}\n- {name: token-auth-file, value: /t}\n",
	"Secret":              "kind: Secret\ndata:\n  config: «a»\nmetadata: {name: b}\n",
	"commented out":       "user:\n  # token: «a»\n  # password: «>»\n  #   «b»\n  # as: c\n  username: d # old password: «e»\n",
	"token in a comment":  "a: b # was «abcdef.0123456789abcdef» or «eyJhbGciOiJS.eyJpc3MiOiJr.c2ln»\n",
	"PEM":                 "pem: |\n  -----BEGIN EC PRIVATE KEY-----\n  «MHcC»\n  -----END EC PRIVATE KEY-----\n",
	"broken YAML":         "a: [\ntoken:\n  «a»\nb: c\n",
	"in a ConfigMap":      "data:\n  kubeconfig: |\n    user:\n      token: >\n        «a»\n      as: b\n",
	"in an escaped value": "data:\n  kubeconfig: \"as: b\\ntoken: «a»\\n\"\n  other: \"as: b\\n\"\n",
	"in KYAML": `{data: {kubeconfig: "\
  user:\n\
  \  token: >\n\
  \    «a»\n\
  \  as: b\n\
  "}}`,
	"escaped line break": `a: "as: b\u000atoken: «c»\n"`,
	"duplicate key":      "token: «a»\ntoken: «b»\n",
	"proxies": "a: {proxy-url: 'http://me:«ab/c d#»@p:1'}\nb: {proxy-url: 'me:«a»@p'}\nc: {proxy-url: «a»@p:1}\nd: {proxy-url: 'socks5://«a/b»@p'}\n" +
		"e: {proxy-url: 'http://:«a»@p'}\nargs: [--proxy=«a»@p]\nname: admin@lab\n",
	"comments beside":      "# far\nuser:\n  # «was a»\n  token: «b»  # «old: c»\n  # «or d»\n  as: e # f\n  x: {password: «g»} # «h»\n",
	"odd first characters": "- password: «!a»\n- password: «&b»\n- password: «!c d»\n- password: #«e»\n- password: «{f}»\n- password: [«g»]\n- password: «!!h»\n",
	"odd, and not YAML":    "a:\n  password: «@b»\n  token: «*c»\n  # «d»\n",
	"user and password":    "args: [-u, 'me:«a b»', '--user=me:«c»', -u, me, -p, «d», 'curl -u me:«e» x']\n",
	"key for its path": "- client-key: «MHcCAQEE»\n- client-key: «LS0tLS1CRUdJTiBFQyBQUklWQVRFIEtFWS0tLS0t/k1IY0MK»\n- tokenFile: «a»\n" +
		"- client-key: |\n    «-----BEGIN EC PRIVATE KEY-----»\n    «MHcC»\n",
	"key for a certificate": "client-certificate-data: «LS0tLS1CRUdJTiBFQyBQUklWQVRFIEtFWS0tLS0tCk1IY0MK»\n",
	"broken Secret":         "kind: Secret\ndata:\n  «a: b»\nx: [\n",
	"host names":            "certSANs: [k8sapi.internalservices, k8sapi.internalservices.example.com]\n",
	"null":                  "env: null\ntoken: ~\n",
	"Corefile": ".:53 {\n  tsig {\n    secret «name. a»\n    secrets /file\n  }\n  etcd {\n    credentials «me \"b»\n«c\"»\n  }\n" +
		"  route53 z:1 { aws_access_key «d e»\n  }\n  # secret «f»\n  forward . 10.0.0.1\n}\n",
	"Corefile in a ConfigMap": "data:\n  Corefile: |\n    . {\n      azure {\n        secret «a»\n      }\n    }\n",
}

var (
	markedPart = regexp.MustCompile(`«[^»]*»`)
	unmark     = strings.NewReplacer("«", "", "»", "").Replace
)

func TestRedact(t *testing.T) {
	for name, text := range marked {
		for _, text := range []string{text, strings.ReplaceAll(text, "\n", "\r\n")} {
			assert.Equal(t, markedPart.ReplaceAllString(text, "REDACTED"), hide(unmark(text)), name)
		}
	}
}

func TestAliasesAreNotExpanded(t *testing.T) {
	text := "a: &a [s3cret]\n"
	for name := 'b'; name <= 'z'; name++ {
		text += string(name) + ": &" + string(name) + " [" + strings.Repeat("*"+string(name-1)+", ", 9) + "]\n"
	}
	assert.NotContains(t, hide(text+"token: *z\nenv: &self [*self, *z]\n"), "s3cret")
}

func FuzzRedactKeepsLines(f *testing.F) {
	for _, text := range marked {
		f.Add(unmark(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		require.Len(t, splitLines(hide(text)), len(splitLines(text)))
	})
}

// Whatever stands around a secret and in it, and however it is written or
// nested, it does not show.
func FuzzSecretIsHidden(f *testing.F) {
	for i, text := range []string{"", "a b", "a\n b\n", "'\"\\", "é\u2028#", "\ufeff\x00", ": {"} {
		f.Add(text, text, uint8(i))
	}
	const canary = "s3cret"
	f.Fuzz(func(t *testing.T, neighbour, filler string, layout uint8) {
		if strings.Contains(neighbour, canary) {
			t.Skip()
		}
		doc := map[string]string{"a": neighbour, "token": canary + filler + canary, "z": neighbour}
		for range 1 + layout>>2%2 {
			marshal := []func(any) ([]byte, error){yaml.Marshal, json.Marshal}[layout%2]
			text, err := marshal(doc)
			require.NoError(t, err)
			require.NotContains(t, hide(string(text)), canary)
			doc, layout = map[string]string{"config": string(text)}, layout>>1
		}
	})
}

func TestSafeLines(t *testing.T) {
	text := "\ufeffa: b\r\ntoken: >\r\n  s3cret\r\nc: MHcCAQEEIB3kXq9vZr1TuY7mLp0Wc5NdHs8JfA2g"
	assert.Equal(t, []string{"a: b", "token: >", "  REDACTED", "c: REDACTED"}, SafeLines([]byte(text)))
}
