package checker_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/source"
)

func TestDocumentsInOtherYAML(t *testing.T) {
	clustercfgtest.WantFiles(t, "testdata/embedded/*.yaml", func(text *source.Text) (errtypes.Report, error) {
		opts := checker.Options{Inputs: []checker.Input{{Name: text.Name(), Data: text.Bytes()}}}
		return check(t, nil, opts).Report, nil
	})
}

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func pack(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return encode(packed.String())
}

func secretWith(text string) string {
	return "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\ndata:\n  value: " + encode(text) + "\n"
}

func chartWith(plugin string) string {
	return "servers:\n- zones: [{zone: .}]\n  port: 53\n  plugins:\n  - name: health\n  - name: ready\n  - name: forward\n    parameters: . 10.0.0.2\n" + indent(plugin, 2)
}

// embeddings put a YAML document into another.
var embeddings = map[string]func(string) string{
	"a mapping":   func(text string) string { return "vars:\n  config:\n" + indent(text, 4) },
	"a list item": func(text string) string { return "all:\n- " + indent(text, 2)[2:] },
	"a block":     func(text string) string { return "- copy:\n    dest: /a\n    content: |\n" + indent(text, 6) },
	"in quotes":   func(text string) string { return fmt.Sprintf("config: %q\n", text) },
	"a Secret":    secretWith,
	"two deep": func(text string) string {
		return "userData: |\n" + indent("write_files:\n- path: /a\n  encoding: b64\n  content: "+encode(text)+"\n", 2)
	},
}

func TestAFixReachesTheOuterFile(t *testing.T) {
	for name, embed := range embeddings {
		fixed, result := fix(t, embed(mistyped), checker.Settings{})
		assert.Equal(t, embed(strings.Replace(mistyped, "certSans", "certSANs", 1)), fixed, name)
		assert.Empty(t, result.Findings, name)
	}
	for before, after := range map[string]string{
		"- name: cahce\n": "- name: cache\n",
		"  configBlock: |-\n    prefer_udp\n    force_tpc\n":   "  configBlock: |-\n    prefer_udp\n    force_tcp\n",
		"- name: cache\n  configBlock: 'serve_stael' # kept\n": "- name: cache\n  configBlock: 'serve_stale' # kept\n",
	} {
		fixed, _ := fix(t, "---\n"+chartWith(before), checker.Settings{})
		assert.Equal(t, "---\n"+chartWith(after), fixed)
	}
}

func TestASuppressionWorksInsideOtherYAML(t *testing.T) {
	text := strings.Replace(mistyped, "]\n", "] # clustercfg:ignore kubeadm/unknown-field\n", 1)
	for name, embed := range embeddings {
		result := check(t, files{"a.yaml": embed(text)}, checker.Options{})
		assert.Empty(t, result.Findings, name)
		assert.Len(t, result.Suppressed, 1, name)
	}
}

func TestBase64IsFoundWhereverItsWordsStart(t *testing.T) {
	for _, comment := range []string{"#\n", "##\n", "###\n"} {
		result := check(t, files{"s.yaml": secretWith(comment + mistyped)}, checker.Options{})
		assert.Equal(t, "s.yaml:5 kubeadm/unknown-field", summary(result.Findings))
	}
	packed := "write_files:\n- path: /a\n  encoding: gz+b64\n  content: " + pack(mistyped) + "\n"
	fixed, result := fix(t, packed, checker.Settings{})
	assert.Equal(t, packed, fixed)
	assert.Equal(t, "f:4 kubeadm/unknown-field", summary(result.Findings))
}

func TestOtherValuesDrawNothing(t *testing.T) {
	result := check(t, files{
		"reference.yaml": "ref: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlane, name: a}\n",
		"selector.yaml":  "match: {apiVersion: kubeadm.k8s.io/v1beta4, kind: ClusterConfiguration}\n",
		"flags.yaml":     "kubeletExtraArgs: {node-labels: a=b}\nextraArgs: {cluster-cidr: 10.0.0.0/8}\n",
		"broken.yaml":    "extraArgs:\n  - a\n b: [\n",
		"inner.yaml":     "other.yaml: |\n  about: [kube-apiserver\n  tab:\tno: no\n",
		"applied.yaml":   "metadata:\n  annotations:\n    last: |\n" + indent(mistyped, 6),
		"database.yaml":  "cluster:\n  instances: 3\nextraArgs: {a: b}\n",
		"gateway.yaml":   "servers:\n- port: 80\n  plugins: [{name: cors, configBlock: a}]\n",
		"task.yaml":      "- copy: {dest: /etc/motd, content: 'kubeadm.k8s.io: [ is here'}\n",
		"packed.yaml":    "write_files: [{path: /a, content: " + pack(mistyped+strings.Repeat("#", 1<<20)) + "}]\n",
		"sops.yaml":      "kind: Secret\ndata: {a: 'ENC[AES256_GCM,data:x]'}\nsops: {}\n",
		"unittest.yaml":  "tests:\n- asserts: []\n  set:\n" + indent(chartWith("- name: other\n"), 4),
		"main.tf":        "# resource \"aws_security_group\" \"a\" {}\n",
	}, checker.Options{})
	assert.Empty(t, result.Documents)
	assert.Empty(t, result.Findings)
	assert.Empty(t, result.Skipped)
}

func TestATaskSaysWhatItsFileIs(t *testing.T) {
	const tasks = "- block:\n  - template: {src: a.j2, dest: /etc/rancher/rke2/config.yaml}\n" +
		"  - ansible.builtin.copy: {src: b, dest: /etc/rancher/k3s/config.yaml}\n  - copy: {src: c, dest: /etc/rancher/k3s/config.yaml, remote_src: true}\n"
	all := files{"role/tasks/main.yml": tasks, "role/templates/a.j2": "token: {{ t }}\nnode-nmae: a\n", "role/files/b": "debgu: true\n", "role/files/c": "debgu: true\n"}
	assert.Equal(t, "role/files/b:1 k3s/unknown-key; role/templates/a.j2:2 k3s/unknown-key", summary(check(t, all, checker.Options{}).Findings))
	assert.Empty(t, check(t, all, checker.Options{Inputs: []checker.Input{{Path: "role/tasks"}}}).Documents)
}

func TestAnOverrideIsCheckedInsideItsCorefile(t *testing.T) {
	const hosts = "hosts {\n  10.0.0.7 git.test\n  fallthrough\n}\n"
	for name, c := range map[string]struct {
		keys       []string
		k3s, other string
	}{
		"hosts":          {[]string{"a.override", hosts}, "c:6 corefile/duplicate-plugin", ""},
		"no fallthrough": {[]string{"a.override", "hosts {\n  10.0.0.7 git.test\n}\n"}, "c:6 corefile/duplicate-plugin", "c:6 corefile/missing-fallthrough"},
		"two keys":       {[]string{"a.override", hosts, "b.override", hosts}, "c:6 corefile/duplicate-plugin; c:11 corefile/duplicate-plugin", "c:11 corefile/duplicate-plugin"},
		"forward":        {[]string{"a.override", "forward . 10.0.0.2\n", "b.override", "log\n"}, "", ""},
		"a zone":         {[]string{"a.server", "git.test {\n" + hosts + "}\n"}, "", ""},
		"its own fault":  {[]string{"a.override", "rewrit name a b\n"}, "c:6 corefile/unknown-plugin", "c:6 corefile/unknown-plugin"},
	} {
		custom := files{"c": configMap("coredns-custom", c.keys...)}
		assert.Equal(t, c.k3s, summary(check(t, custom, checker.Options{Settings: checker.Settings{Distro: "k3s"}}).Findings), name)
		assert.Equal(t, c.other, summary(check(t, custom, checker.Options{}).Findings), name)
	}
}

func TestLookalikesAreNamed(t *testing.T) {
	const groups = "locals {}\nresource \"aws_security_group\" \"nodes\" {\n}\n"
	for name, c := range map[string]struct{ text, advice string }{
		"groups.tf":  {groups, "terraform show -json"},
		"k3s.tf":     {"config = yamlencode({\n  tls-san = [var.name]\n})\n", "the files that it writes"},
		"talos.tf":   {"cluster = {\n  apiServer = {\n    extraArgs = {}\n  }\n}\n", "the files that it writes"},
		"a.py":       {"config = dict(\n  apiVersion='kubeadm.k8s.io/v1beta4',\n)\n", "the files that it writes"},
		"stack.yaml": {"Nodes:\n  Type: AWS::EC2::SecurityGroup\n", "describe-security-groups"},
		"kops.yaml":  {"---\napiVersion: kops.k8s.io/v1alpha2\nkind: Cluster\n", "/etc/kubernetes/manifests"},
		"rke.yml":    {"nodes: []\nservices:\n  etcd: {}\n  kube-api: {}\n", "rke writes"},
		"spray.yml":  {"---\nkube_kubeadm_apiserver_extra_args:\n  v: 2\n", "kubeadm-config.yaml"},
	} {
		result := check(t, files{name: c.text}, checker.Options{Inputs: []checker.Input{{Path: name}}})
		require.Len(t, result.Documents, 1, name)
		d := result.Documents[0]
		assert.Equal(t, checker.Unread, d.Status, name)
		assert.Equal(t, 2, d.Line, name)
		assert.Contains(t, d.Why, c.advice)
	}
	const plan = `{"format_version": "1.0", "terraform_version": "1.9.0", "values": {"root_module": {"resources": [{"address": "aws_security_group.nodes", "mode": "managed",
		"type": "aws_security_group", "name": "nodes", "values": {"id": "sg-1"}}]}}}`
	for beside, want := range map[string]string{
		plan: "groups.json:1 security-groups",
		strings.ReplaceAll(plan, "nodes", "others"):                      "groups.json:1 security-groups; main.tf:2 security-groups",
		`{"SecurityGroups": [{"GroupId": "sg-1", "IpPermissions": []}]}`: "groups.json:1 security-groups; main.tf:2 security-groups",
	} {
		assert.Equal(t, want, documents(check(t, files{"main.tf": groups, "groups.json": beside}, checker.Options{})), beside)
	}
}

func TestANodesPathsAreLookedUpOnlyOnTheNode(t *testing.T) {
	config := kubeconfigFor("https://a.test", "\n    certificate-authority: /etc/kubernetes/pki/ca.crt")
	for name, want := range map[string]int{"src/role/files/admin.conf": 0, "etc/kubernetes/admin.conf": 1, "root/.kube/config": 1} {
		assert.Len(t, check(t, files{name: config}, checker.Options{}).Findings, want, name)
	}
}

func FuzzDocumentsInOtherYAML(f *testing.F) {
	entries, err := os.ReadDir("testdata/embedded")
	require.NoError(f, err)
	for _, e := range entries {
		text, err := os.ReadFile("testdata/embedded/" + e.Name())
		require.NoError(f, err)
		f.Add(string(text))
	}
	for _, embed := range embeddings {
		f.Add(embed(mistyped))
	}
	f.Add(configMap("coredns-custom", "a.override", "hosts {\n}\n"))
	f.Fuzz(func(t *testing.T, text string) {
		for _, found := range check(t, files{"f.yaml": text}, checker.Options{}).Findings {
			require.LessOrEqual(t, found.Line, 1+len(text), found)
		}
		once, _ := fix(t, text, checker.Settings{})
		twice, _ := fix(t, once, checker.Settings{})
		require.Equal(t, once, twice)
	})
}
