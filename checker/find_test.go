package checker_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/errtypes"
)

func TestDocumentsAreFoundByContent(t *testing.T) {
	ca := issue(t, nil, "kubernetes", 900)
	list := "apiVersion: v1\nkind: List\nitems:\n-\n" + indent(service, 2) + "-\n" + indent(configMap("kubeadm-config", "ClusterConfiguration", cluster), 2)
	quoted, err := json.Marshal(sound)
	require.NoError(t, err)
	for text, want := range map[string]string{
		cluster + "---\n" + kubelet:                            "f:1 kubeadm",
		service + "---\n" + cluster + "---\n" + service:        "f:5 kubeadm",
		"%YAML 1.1\n---\n" + kubelet:                           "f:3 component-config",
		kubeconfigFor("https://a.test", ""):                    "f:1 kubeconfig",
		"# DNS\n" + sound:                                      "f:1 corefile",
		ca.pem:                                                 "f:1 certificate",
		pod("r.test/kube-scheduler:v1.32.3", "kube-scheduler"): "f:1 component-pod",
		list: "f:15 kubeadm",
		configMap("a", "x", kubelet, "y", "hello\n", "z", sound):                   "f:6 component-config; f:11 corefile",
		configMap("addon", "all.yaml", configMap("dns", "Corefile", sound)):        "f:11 corefile",
		`{"kind": "ConfigMap", "data": {"Corefile": ` + string(quoted) + `}}`:      "f:1 corefile",
		`{"SecurityGroups": [{"GroupId": "sg-1", "IpPermissions": []}]}`:           "f:1 security-groups",
		"table inet t {\n chain c {\n  type filter hook input priority 0\n }\n}\n": "f:1 firewall",
	} {
		result := check(t, files{"f": text}, checker.Options{})
		assert.Equal(t, want, documents(result), text)
		assert.NoError(t, result.Findings.Err(), text)
	}
}

func TestOtherPeoplesFilesDrawNothing(t *testing.T) {
	result := check(t, files{
		"README.md":             "Use this:\n\n---\n" + mistyped + "---\n",
		"INSTALL":               "Write this file:\nand run it\n" + mistyped,
		"setup":                 "#!/bin/sh\ncat <<EOF\n" + mistyped + "EOF\n",
		"web.yaml":              service + "---\n" + deployment("nginx", "args: [coredns, kube-proxy]", ""),
		"broken.yaml":           service + "  - kube-apiserver: [\n",
		"skaffold.yaml":         "apiVersion: skaffold/v4\nkind: Config\nclusters: []\n",
		"envoy.yaml":            "clusters:\n- name: a\n  connect_timeout: 1s\n",
		"eks.yaml":              "apiVersion: other.example/v1\nkind: ClusterConfiguration\n",
		".github/ci.yml":        "jobs:\n  a:\n    steps:\n    - run: |\n" + indent(mistyped, 8),
		"values.yaml":           "Corefile: |\n  forwrd . x\n",
		"Caddyfile":             "example.test:80 {\n  # fallthrough\n  log\n}\n",
		"named.conf":            "zone \"10.in-addr.arpa\" {\n  forward only;\n};\n",
		"app.yaml":              configMap("app", "http.server", "listen 80;\n", "a.override", "x: y\n"),
		"main.tf.json":          `{"resource": {"aws_security_group": {}}}`,
		"dump.sql":              "BEGIN;\nCOMMIT;\n",
		"zones.xml":             "<zone name=\"a\"></zone>",
		"expired.crt":           issue(t, nil, "a test", -5).pem,
		"image.png":             "\x89PNG\x00" + mistyped,
		"secret.yaml":           "apiVersion: v1\nkind: Config\nclusters: ENC[AES256_GCM,data:x]\nsops: {}\n",
		"plugins.yaml":          pod("r.test/scheduler-plugins/kube-scheduler:v0.31.8", "/bin/kube-scheduler", "--own-flag"),
		"kubeadm.yaml.j2":       mistyped,
		"inline.yaml":           cluster + "clusterName: {{ name }}\n",
		"chart/templates/a.yml": configMap("dns", "Corefile", "{{- range .Values.servers }}\nforwrd\n{{- end }}\n"),
	}, checker.Options{})
	assert.Empty(t, result.Findings)
	assert.Empty(t, result.Documents)
	assert.Len(t, result.Skipped, 3, "the templates")
	assert.False(t, result.Failed())
}

func TestPlaceholdersAreNotChecked(t *testing.T) {
	result := check(t, files{
		"kubeadm.yaml": cluster + "controlPlaneEndpoint: ${LB}:6443\napiServer:\n  certSANs: [\"{{ ds.meta_data.public_ipv4 }}\"]\nnetworking:\n  podSubnet: ${PODS}\n  dnsDomain: ${DOMAIN}\n",
		"admin.conf":   kubeconfigFor("https://a.test", ""),
		"Corefile":     sound,
		"b/k.yaml":     cluster + "apiServer:\n  certSANs:\n  - ${NAME}\n",
		"b/admin.conf": kubeconfigFor("https://a.test", ""),
		"b/other.conf": kubeconfigFor("https://${HOST}:6443", ""),
		"b/Corefile":   strings.Replace(sound, "cluster.local", "${DOMAIN}", 1),
	}, checker.Options{})
	assert.Empty(t, result.Findings)
	assert.Contains(t, fmt.Sprint(result.Skipped), "placeholder")
}

func TestOneMalformedDocumentHidesNoOther(t *testing.T) {
	const broken = "a: [\n"
	dns := configMap("dns", "Corefile", strings.Replace(sound, "forward", "forwrd", 1))
	for text, want := range map[string]string{
		service + broken + "---\n" + dns:               "f:14 corefile/unknown-plugin",
		dns + "  x: y: z\n---\n" + dns:                 "f:10 yaml/syntax; f:19 corefile/unknown-plugin",
		mistyped + "---\nkind: a: b\n":                 "f:5 kubeadm/unknown-field; f:7 yaml/syntax",
		cluster + "\tetcd: {}\n":                       "f:4 yaml/syntax",
		kubeconfigFor("a: b", ""):                      "f:7 yaml/syntax",
		configMap("c", "kubelet", kubelet+"a: b: c\n"): "f:8 yaml/syntax",
	} {
		assert.Equal(t, want, summary(check(t, files{"f": text}, checker.Options{}).Findings), text)
	}
}

func TestAFileAsItIsReallySaved(t *testing.T) {
	text := service + "---\n" + configMap("kubeadm-config", "ClusterConfiguration", mistyped)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	for _, saved := range []string{text, utf16, "\uFEFF" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"), text[:len(text)-1]} {
		findings := check(t, files{"f": saved}, checker.Options{}).Findings
		require.Len(t, findings, 1, "%q", saved)
		assert.Equal(t, "f:15:7", findings[0].Position.String())
	}
}

func TestAMarkIsFoundAtAnyOffset(t *testing.T) {
	for _, padding := range []int{0, 1, 2, 3, 32<<10 - 20, 100 << 10} {
		assert.Len(t, check(t, files{"f": "#" + strings.Repeat("x", padding) + "\n" + kubelet}, checker.Options{}).Documents, 1, padding)
	}
}

func TestWhatGitIgnoresIsPassedOver(t *testing.T) {
	tree := files{
		"repo/.git/x": cluster, "repo/.gitignore": "*.tmp\nbuild/\n/top\n", "repo/top": cluster, ".gitignore": "*",
		"repo/a/.gitignore": "!kept.tmp\n", "repo/a/kept.tmp": cluster, "repo/a/lost.tmp": cluster, "repo/a/top": cluster, "repo/a/build/x": cluster,
	}
	for path, want := range map[string]string{
		"repo":            "repo/a/kept.tmp:1 kubeadm; repo/a/top:1 kubeadm",
		"repo/a":          "repo/a/kept.tmp:1 kubeadm; repo/a/top:1 kubeadm",
		"repo/a/lost.tmp": "repo/a/lost.tmp:1 kubeadm",
	} {
		assert.Equal(t, want, documents(check(t, tree, checker.Options{Inputs: []checker.Input{{Path: path}}})))
	}
}

func TestLinksThatLoop(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "a.md"), []byte(cluster), 0o600))
	for link, target := range map[string]string{"self": "self", "up": ".", "gone": "nowhere", "config": "a.md"} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Skip(err)
		}
	}
	result, err := checker.Check(context.Background(), os.DirFS(dir), checker.Options{})
	require.NoError(t, err)
	assert.Equal(t, "config:1 kubeadm", documents(result))
	for _, name := range []string{"self: a link", "up: a link", "gone: a link"} {
		assert.Contains(t, fmt.Sprint(result.Skipped), name)
	}
}

// A guardedFS refuses to open what is called "private".
type guardedFS struct{ fstest.MapFS }

func (g guardedFS) Open(name string) (fs.File, error) {
	if strings.Contains(name, "private") {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrPermission}
	}
	return g.MapFS.Open(name)
}

func TestWhatCannotBeReadIsListed(t *testing.T) {
	fsys := guardedFS{fsOf(files{"private.conf": "", "private/a": "", "z": mistyped})}
	result, err := checker.Check(context.Background(), fsys, checker.Options{})
	require.NoError(t, err)
	assert.Equal(t, "z:5 kubeadm/unknown-field", summary(result.Findings))
	assert.Contains(t, fmt.Sprint(result.Skipped), "private: a folder: it cannot be read: permission denied private.conf: a file")

	_, err = checker.Check(context.Background(), fsys, checker.Options{Inputs: []checker.Input{{Path: "private.conf"}}})
	assert.ErrorIs(t, err, fs.ErrPermission, "it was named")
}

func TestWrongArgumentsAreErrors(t *testing.T) {
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	fsys, ctx := fsOf(files{"a": ""}), context.Background()
	errOf := func(_ *checker.Result, err error) error { return err }
	assert.ErrorIs(t, errOf(checker.Check(ended, fsys, checker.Options{})), context.Canceled)
	assert.ErrorIs(t, errOf(checker.Check(nil, fsys, checker.Options{})), errtypes.Required) //nolint:staticcheck // This is the test of it.
	assert.ErrorIs(t, errOf(checker.Check(ctx, nil, checker.Options{})), errtypes.Required)
	assert.ErrorIs(t, errOf(checker.Check(ctx, fsys, checker.Options{Inputs: []checker.Input{{Path: "b"}}})), fs.ErrNotExist)
	for _, s := range []checker.Settings{{Kubernetes: "latest"}, {CoreDNS: "x y"}, {Distro: "k9s"}, {CNI: "x"}, {Root: "a"}} {
		assert.Equal(t, errtypes.Rejected, errtypes.ClassOf(errOf(checker.Check(ctx, fsys, checker.Options{Settings: s}))), s)
	}
	var zero checker.Result
	var out strings.Builder
	assert.NoError(t, zero.WriteText(&out, checker.TextOptions{Excerpts: true}))
	assert.NoError(t, zero.WriteSARIF(&out))
	assert.Error(t, checker.Change{}.Save(ctx, ""))
}
