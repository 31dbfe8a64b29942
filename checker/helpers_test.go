package checker_test

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/errtypes"
)

type files = map[string]string

func fsOf(files files) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

var now = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// check also holds every finding to the rule table.
func check(t *testing.T, files files, opts checker.Options) *checker.Result {
	t.Helper()
	opts.Now = now
	result, err := checker.Check(context.Background(), fsOf(files), opts)
	require.NoError(t, err)
	rules := checker.Rules()
	for _, f := range result.Findings {
		assert.True(t, slices.ContainsFunc(rules, func(info errtypes.RuleInfo) bool { return info.Rule == f.Rule }), "no rule: %v", f)
		assert.NotEmpty(t, f.File, f)
	}
	return result
}

// summary gives each finding as "file:line rule".
func summary(findings errtypes.Findings) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, fmt.Sprintf("%s:%d %s", f.File, f.Line, f.Rule))
	}
	return strings.Join(lines, "; ")
}

func documents(result *checker.Result) string {
	var lines []string
	for _, d := range result.Documents {
		lines = append(lines, fmt.Sprintf("%s:%d %s", d.File, d.Line, d.Format))
	}
	return strings.Join(lines, "; ")
}

// statuses counts a document that is partly checked as checked.
func statuses(result *checker.Result) string {
	var words []string
	for _, d := range result.Documents {
		words = append(words, strings.Replace(string(d.Status), "partly", "checked", 1))
	}
	return strings.Join(words, " ")
}

const (
	cluster  = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nkubernetesVersion: v1.32.3\n"
	mistyped = cluster + "apiServer:\n  certSans: [api.test]\n"
	kubelet  = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"
	sound    = ".:53 {\n    kubernetes cluster.local\n    forward . 10.0.0.2\n}\n"
	service  = "apiVersion: v1\nkind: Service\nmetadata:\n  name: web\n"
)

func kubeconfigFor(server, more string) string {
	return "apiVersion: v1\nkind: Config\ncurrent-context: a\nclusters:\n- name: a\n  cluster:\n    server: " + server + more +
		"\ncontexts:\n- name: a\n  context: {cluster: a, user: a}\nusers:\n- name: a\n  user: {token: s3cret}\n"
}

func indent(text string, by int) string {
	margin := strings.Repeat(" ", by)
	return margin + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+margin) + "\n"
}

// configMap has four lines before its first key.
func configMap(name string, keysAndValues ...string) string {
	text := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\ndata:\n"
	for pair := range slices.Chunk(keysAndValues, 2) {
		text += "  " + pair[0] + ": |\n" + indent(pair[1], 4)
	}
	return text
}

func deployment(image, container string) string {
	return "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: dns}\nspec:\n  template:\n    spec:\n" +
		"      volumes: [{name: config, configMap: {name: dns}}]\n      containers:\n      - name: coredns\n        image: " + image + "\n" +
		indent(container, 8)
}

const mountsConfig = "volumeMounts: [{name: config, mountPath: /etc/coredns}]"

// pod has no name, so it counts as a patch, and only the given arguments are judged.
func pod(image string, command ...string) string {
	return "apiVersion: v1\nkind: Pod\nmetadata: {}\nspec:\n  containers:\n  - image: " + image + "\n    command:\n    - " + strings.Join(command, "\n    - ") + "\n"
}

type authority struct {
	cert *x509.Certificate
	key  ed25519.PrivateKey
	pem  string
}

// issue makes a certificate that is valid for days from now. Without a parent it is a CA.
func issue(t *testing.T, parent *authority, name string, days int, sans ...string) *authority {
	public, key, err := ed25519.GenerateKey(rand.Reader)
	require.NoError(t, err)
	a := &authority{key: key, cert: &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: name}, DNSNames: sans, IsCA: parent == nil, BasicConstraintsValid: true,
		NotBefore: now.AddDate(-1, 0, 0), NotAfter: now.AddDate(0, 0, days),
	}}
	if parent == nil {
		parent = a
	}
	der, err := x509.CreateCertificate(rand.Reader, a.cert, parent.cert, public, parent.key)
	require.NoError(t, err)
	a.pem = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
	return a
}
