package redact_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/clustercfg/clustercfg/internal/redact"
)

func screened(text string) string {
	lines := strings.SplitAfter(text, "\n")
	screen := redact.NewScreen(lines)
	var out strings.Builder
	for i, line := range lines {
		out.WriteString(redact.Apply(line, screen.Hidden(i, nil)))
	}
	return out.String()
}

// In these texts, what stands between « and » must be hidden, and nothing else.
var files = map[string]string{
	"owners": "a.test { # clustercfg/owner: example.com/zones\n  hosts { # clustercfg added this plugin for the entries that have owners\n  } # «clustercfg/owner: me pw»\n}\n",
	"kubeconfig": `apiVersion: v1
kind: Config
current-context: admin@lab # «mine»
clusters:
- name: lab
  cluster:
    server: "https://10.0.0.5:6443"
    proxy-url: http://«me:pw@proxy:3128»
    certificate-authority: /etc/ca.crt
    insecure-skip-tls-verify: true
users:
- name: me
  user:
    token: «a»
    password: '«b '' c»'
    username: «me»
    client-key: /k.pem
    tokenFile: «hunter»
    exec:
      command: aws
      args:
      - --region=eu
      - --password
      - «c»
      - API_KEY=«d»
      env:
      - name: PROFILE
        value: «e»
`,
	"kubeadm": `---
kubernetesVersion: v1.34.3
networking: {podSubnet: "10.0.0.0/16,fd00::/48"}
apiServer:
  certSANs: [api.test, 10.0.0.1]
  extraArgs:
  - name: authorization-mode
    value: Node,RBAC
  - {name: oidc-client-secret, value: «1234»}
  - name: feature-gates
    value: A=true,B=false
bootstrapTokens:
- token: «a»
  ttl: 24h0m0s
maxPods: -1
`,
	"k3s":                 "tls-san:\n- a.test\ntls-san+: a.test, b.test\nkubelet-arg:\n- max-pods=250\n- \"x=«y»\"\ndatastore-endpoint: mysql://«me:pw@tcp(db)/k»\n",
	"unknown keys":        "encryptionKey: «a»\nauth:\n  auth: «b»\npin: «1234»\npassword:\n  value: «c»\nliterals:\n- db=«d»\n- «YWJj=»\nhook: https://a.test/«T0/B1»\n",
	"slips":               "«token:a»\n«token b»\ntokn: «123»\nname: a    «token: c»\ntoken: #«d»\nuser:\n  «hunter»\n",
	"JSON":                `{"user":{"token":"«a»","as":"b"},"hosts":["a.test"],"args":["--v=2","«c»"],"x":"«d»"}`,
	"indented JSON":       "{\n  \"FromPort\": 443,\n  \"certSANs\": [\n    \"a.test\",\n    \"b.test\"\n  ],\n  \"args\": [\n    \"«a»\"\n  ]\n}\n",
	"literal":             "token: |- # «note»\n  «name: a»\n\n  # «b»\nnext: 1\n",
	"anchor":              "x: «&t a»\ntoken: «*t»\n",
	"Secret":              "kind: Secret\ndata:\n  name: «a»\n  config: |\n    «name: b»\nmetadata: {name: b}\n",
	"in a ConfigMap":      "data:\n  kubeconfig: |\n    user:\n      token: >\n        «a»\n      as: b\n  other: \"«as: b\\ntoken: c»\"\n",
	"token under a name":  "name: «abcdef.0123456789abcdef»\n«Zq7madeupXy42pw»: 1\n",
	"slipped into a name": "env: [{name: A=«hunter»}]\nkeys:\n- name: «vNkFrpPiCvsfkgOfbXXCJQ==»\n",
	"suppression":         "a: 1 # clustercfg:ignore kubeadm/unknown-field\n",
	"Corefile": `corp.test:53 {
    fowrard . 10.0.0.1 /etc/resolv.conf
    kubernetes cluster.local in-addr.arpa {
        pods insecure
    }
    hosts {
        10.0.0.7 a.test
    }
    etcd a.test {
        credentails «root pw»
    }
    tsig {
        secrt «k. 1234»
    }
    custom «word» 30s
}
`,
	"TOML":     "version = 2\ndisabled_plugins = [\"cri\"]\n[plugins.\"io.containerd.grpc.v1.cri\".registry.configs.\"a.test:5000\".auth]\n  auth = \"«a»\"\n  SystemdCgroup = true\n",
	"firewall": "-A INPUT -p tcp --dport 6443 -j ACCEPT\ntcp dport 22 accept\n",
	"script":   "k3s server --disable traefik --token «1234» K3S_TOKEN=«a» --node-ip=10.0.0.1\n",
}

func TestScreen(t *testing.T) {
	for name, text := range files {
		for _, text := range []string{text, strings.ReplaceAll(text, "\n", "\r\n")} {
			assert.Equal(t, markedPart.ReplaceAllString(text, redact.Redacted), screened(unmark(text)), name)
		}
	}
}

// A password with no telling shape stays hidden, whatever one character is dropped
// from its line, added to it or changed in it.
func TestNoSlipShowsAPassword(t *testing.T) {
	const password = "hunterhorse"
	for _, text := range []string{
		"users:\n- name: me\n  user:\n    as: b\n    token: @\n    as: c\n",
		"name: a\ncolour: \"@\"\nname: b\n",
		"certSANs:\n- a\nanything: @\n",
		"users: [{name: a, user: {as: b, password: @, as: c}}]\n",
		`{"name":"a","anything":"@","kind":"b"}`,
		"env:\n- name: DB\n  value: @\n",
		"args:\n- --v=2\n- --anything=@\n",
		". {\n  etcd {\n    path /a\n    credentials root @\n  }\n}\n",
	} {
		at := strings.IndexByte(text, '@')
		text = strings.Replace(text, "@", password, 1)
		start, end := max(strings.LastIndexByte(text[:at], '\n'), 0), at+strings.IndexByte(text[at:]+"\n", '\n')
		for i := start; i <= min(end, len(text)-1); i++ {
			if i >= at && i < at+len(password) {
				continue
			}
			for _, slip := range strings.Split(`|a|-|_| |:|;|,|=|#|"|'|{|}|[|]|&|*|!|.|/`, "|") {
				for _, slipped := range []string{text[:i] + slip + text[i:], text[:i] + slip + text[i+1:]} {
					assert.NotContains(t, screened(slipped), password)
				}
			}
		}
	}
}

func FuzzScreenKeepsLines(f *testing.F) {
	for _, text := range files {
		f.Add(unmark(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		require.Equal(t, strings.Count(text, "\n"), strings.Count(screened(text), "\n"))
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
			require.NotContains(t, screened(string(text)), canary)
			doc, layout = map[string]string{"config": string(text)}, layout>>1
		}
	})
}
