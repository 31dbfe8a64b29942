package k3scfg_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/k3scfg"
	"github.com/clustercfg/clustercfg/source"
)

// node reads files that are separated by "|". They are named 0, 1 and so on.
func node(t *testing.T, files string) *k3scfg.File {
	t.Helper()
	var all []*k3scfg.File
	for i, text := range strings.Split(files, "|") {
		src, err := source.New(fmt.Sprint(i), []byte(text))
		require.NoError(t, err)
		f, err := k3scfg.Load(src)
		require.NoError(t, err)
		all = append(all, f)
	}
	return k3scfg.Merge(all...)
}

func values(f *k3scfg.File, key string) (texts []string) {
	for _, s := range f.Values(key) {
		texts = append(texts, s.Value)
	}
	return texts
}

func TestValues(t *testing.T) {
	for files, want := range map[string]string{
		"":                                   "",
		"tls-san: a":                         "a",
		"tls-san: [a, 'b,c']":                "a b c",
		"tls-san: a\ntls-san: b":             "b",
		"tls-san+: a\ntls-san+: [b]":         "a b",
		"tls-san+: a\ntls-san: b":            "b",
		"tls-san: a|tls-san+: b|tls-san+: c": "a b c",
		"tls-san: a|tls-san: b|tls-san+: c":  "b c",
		"tls-san: a|tls-san:":                "",
		"x: &x [a]\ntls-san: *x":             "a",
		"tls-san: a\n---\ntls-san: b":        "a",
		`{"tls-san": ["a"]}`:                 "a",
	} {
		assert.Equal(t, want, strings.Join(values(node(t, files), "tls-san"), " "), files)
	}
	assert.Equal(t, []string{"b"}, values(node(t, "node-name: [a, b]"), "node-name"))
	assert.Equal(t, []string{"a=b,c"}, values(node(t, "kubelet-arg: a=b,c"), "kubelet-arg"))
}

func TestGetters(t *testing.T) {
	for files, want := range map[string]string{
		"":                 "[10.42.0.0/16] [10.43.0.0/16] cluster.local 30000-32767",
		"node-ip: fd01::2": "[fd00:42::/56] [fd00:43::/112] cluster.local 30000-32767",
		"cluster-cidr: 10.1.0.0/16|cluster-cidr+: fd01::/56\ncluster-domain: a.test\nservice-node-port-range: 100+5": "[10.1.0.0/16 fd01::/56] [10.43.0.0/16] a.test 100-105",
		"service-node-port-range: 1-2\nkube-apiserver-arg: [--service-node-port-range=3-4]":                          "[10.42.0.0/16] [10.43.0.0/16] cluster.local 3-4",
	} {
		assert.Equal(t, want, settings(node(t, files)), files)
	}
	_, err := node(t, "cluster-cidr: 10.1.0.0").PodSubnets()
	require.ErrorIs(t, err, errtypes.InvalidValue)
}

func settings(f *k3scfg.File) string {
	pods, _ := f.PodSubnets()
	services, _ := f.ServiceSubnets()
	domain, _ := f.DNSDomain()
	ports, _ := f.NodePorts()
	return fmt.Sprintf("%v %v %v %v", pods.Value, services.Value, domain.Value, ports.Value)
}

var ten = netip.MustParsePrefix("10.9.0.0/16")

// An edit has its target key, and tells whether a node has what it asks for.
type edit struct {
	key   string
	apply func(*k3scfg.File) error
	holds func(*k3scfg.File) bool
}

func hasSAN(f *k3scfg.File) bool {
	return slices.ContainsFunc(values(f, "tls-san"), func(s string) bool { return strings.EqualFold(s, "b") })
}

func shows(text string) func(*k3scfg.File) bool {
	return func(f *k3scfg.File) bool { return strings.Contains(settings(f), text) }
}

var edits = map[string]edit{
	"add":    {"tls-san", func(f *k3scfg.File) error { return f.AddSANs("B", "b") }, hasSAN},
	"remove": {"tls-san", func(f *k3scfg.File) error { return f.RemoveSANs("b") }, func(f *k3scfg.File) bool { return !hasSAN(f) }},
	"arg": {"kubelet-arg", func(f *k3scfg.File) error { return f.SetArg(k3scfg.Kubelet, "v", "2") }, func(f *k3scfg.File) bool {
		args := f.Arg(k3scfg.Kubelet, "v")
		return len(args) == 1 && args[0].Value == "2"
	}},
	"unarg": {"kubelet-arg", func(f *k3scfg.File) error { return f.RemoveArg(k3scfg.Kubelet, "v") }, func(f *k3scfg.File) bool {
		return f.Arg(k3scfg.Kubelet, "v") == nil
	}},
	"pods":     {"cluster-cidr", func(f *k3scfg.File) error { return f.SetPodSubnets(ten) }, shows("[10.9.0.0/16] [")},
	"services": {"service-cidr", func(f *k3scfg.File) error { return f.SetServiceSubnets(ten) }, shows("] [10.9.0.0/16]")},
	"domain":   {"cluster-domain", func(f *k3scfg.File) error { return f.SetDNSDomain("a.test") }, shows(" a.test ")},
	"ports": {"service-node-port-range", func(f *k3scfg.File) error {
		return f.SetNodePorts(cluster.PortRange{First: 1, Last: 2})
	}, shows("1-2")},
}

var editCases = []struct {
	edit, before, after string
	err                 error
}{
	{edit: "add", before: "", after: "tls-san:\n- b\n"},
	{edit: "add", before: "# top\r\ntls-san:\r\n  - \"a\" # why\r\n", after: "# top\r\ntls-san:\r\n  - \"a\" # why\r\n  - \"b\"\r\n"},
	{edit: "add", before: "tls-san: a # why\n", after: "tls-san: # why\n- a\n- b\n"},
	{edit: "add", before: "tls-san: [a]\ntls-san+: [c]\n", after: "tls-san: [a]\ntls-san+: [c, b]\n"},
	{edit: "add", before: "tls-san: a,B\n", after: "tls-san: a,B\n"},
	{edit: "add", before: "tls-san: [a]\n|tls-san+: c", after: "tls-san: [a, b]\n"},
	{edit: "add", before: "tls-san: [a]\n|tls-san: c", err: errtypes.Conflict},
	{edit: "add", before: "tls-san: [a]\ntls-san: [c]\n", err: errtypes.DuplicateKey},
	{edit: "add", before: "tls-san: &x [a]\nnode-label: *x\n", err: errtypes.SharedAnchor},
	{edit: "remove", before: "tls-san: ['a,b', B, c]\n", after: "tls-san: ['a', c]\n"},
	{edit: "remove", before: "tls-san: b\n", after: "tls-san: []\n"},
	{edit: "remove", before: "tls-san: [b]\n|tls-san+: b", err: errtypes.Conflict},
	{edit: "arg", before: "kubelet-arg: [--v=1, a=b, v=3]\n", after: "kubelet-arg: [--v=2, a=b]\n"},
	{edit: "arg", before: "kubelet-arg: v+=2\n", after: "kubelet-arg: v=2\n"},
	{edit: "arg", before: "kubelet-arg: [a=b]\n|kubelet-arg+: v=1", err: errtypes.Conflict},
	{edit: "unarg", before: "kubelet-arg: [v=1, a=b, v]\n", after: "kubelet-arg: [a=b]\n"},
	{edit: "pods", before: "cluster-cidr: [10.1.0.0/16]\ncluster-cidr+: fd01::/56\n", after: "cluster-cidr: [10.9.0.0/16]\n"},
	{edit: "services", before: "service-cidr+: \"10.1.0.0/16\" # why\n", after: "service-cidr: \"10.9.0.0/16\" # why\n"},
	{edit: "domain", before: `{"token": "x"}`, after: `{"token": "x", "cluster-domain": "a.test"}`},
	{edit: "ports", before: "token: x\n", after: "token: x\nservice-node-port-range: 1-2\n"},
	{edit: "ports", before: "kube-apiserver-arg: [service-node-port-range=3-4]\n", err: errtypes.Conflict},
}

func TestEdits(t *testing.T) {
	for _, c := range editCases {
		f := node(t, c.before)
		assert.ErrorIs(t, edits[c.edit].apply(f), c.err, c.before)
		if c.err != nil {
			c.after, _, _ = strings.Cut(c.before, "|")
		}
		assert.Equal(t, c.after, string(f.Bytes()))
	}
}

func TestBadArguments(t *testing.T) {
	f := node(t, "")
	for i, err := range []error{
		f.AddSANs("a", "https://b"), f.SetArg("api", "v", "1"), f.SetArg(k3scfg.Etcd, "--v", "1"), f.SetArg(k3scfg.Etcd, "a=b", "1"),
		f.SetPodSubnets(), f.SetPodSubnets(netip.Prefix{}), f.SetPodSubnets(ten, ten), f.SetServiceSubnets(netip.MustParsePrefix("10.9.0.1/16")),
		f.SetDNSDomain(""), f.SetNodePorts(cluster.PortRange{}),
	} {
		assert.Equal(t, errtypes.Rejected, errtypes.ClassOf(err), i)
	}
	assert.False(t, f.Changed())
	for _, text := range []string{"- a", "words", "apiVersion: v1\nkind: Config"} {
		_, err := k3scfg.Parse([]byte(text))
		require.ErrorIs(t, err, errtypes.WrongKind)
	}
}

func TestZeroValues(t *testing.T) {
	for _, f := range []*k3scfg.File{nil, {}, k3scfg.Merge(nil)} {
		for _, e := range edits {
			require.Error(t, e.apply(f))
		}
		assert.Empty(t, f.Bytes())
		assert.False(t, f.Changed() || f.IsServer())
		assert.Empty(t, f.Check(k3scfg.CheckOptions{Peers: []*k3scfg.File{nil}}).Findings)
		assert.Equal(t, settings(node(t, "")), settings(f))
	}
	_, err := k3scfg.Read(nil)
	require.Error(t, err)
	require.Error(t, k3scfg.EditFile(context.Background(), "", nil))
}

func TestFilesOfANode(t *testing.T) {
	main := filepath.Join(t.TempDir(), "config.yaml")
	_, err := k3scfg.ReadFile(main)
	require.ErrorIs(t, err, os.ErrNotExist)

	require.NoError(t, os.MkdirAll(main+".d/folder.yaml", 0o700))
	for name, text := range map[string]string{"2.YML": "tls-san+: c\n", "10.yaml": "tls-san+: b\n", "3.bak": "tls-san: x\n", "4.yaml": "debug: true\n"} {
		require.NoError(t, os.WriteFile(filepath.Join(main+".d", name), []byte(text), 0o600))
	}
	f, err := k3scfg.ReadFile(main)
	require.NoError(t, err)
	assert.Equal(t, []string{"b", "c"}, values(f, "tls-san"))

	_, err = k3scfg.ReadFile(main + ".d/missing.yaml")
	require.ErrorIs(t, err, os.ErrNotExist)

	require.NoError(t, os.WriteFile(main, []byte("tls-san: a\n"), 0o600))
	require.NoError(t, k3scfg.EditFile(context.Background(), main+".d/4.yaml", func(f *k3scfg.File) error { return f.AddSANs("a", "d") }))
	f, err = k3scfg.ReadFile(main + ".d/4.yaml")
	require.NoError(t, err)
	assert.Equal(t, "debug: true\ntls-san+:\n- d\n", string(f.Bytes()))
	assert.Equal(t, []string{"a", "b", "c", "d"}, values(f, "tls-san"))
}

func summary(t *testing.T, findings errtypes.Findings) string {
	t.Helper()
	rules := slices.Concat(k3scfg.CheckRules(), components.CheckRules(), yamltree.Rules())
	var lines []string
	for _, f := range findings {
		assert.True(t, slices.ContainsFunc(rules, func(info errtypes.RuleInfo) bool { return info.Rule == f.Rule }), f)
		assert.NotContains(t, f.String(), "hunter")
		lines = append(lines, fmt.Sprintf("%s:%d %s %s", f.File, f.Line, f.Severity, strings.TrimPrefix(string(f.Rule), "k3s/")))
	}
	return strings.Join(lines, "; ")
}

var checkCases = []struct {
	distro      k3scfg.Distro
	files, want string
}{
	{"", "write-kubeconfig-mode: 644\ndebug: 'true'\nselinux: yes\ntls-san:\ndisable: a,b\nnode-ip: 10.0.0.2,fd01::2", ""},
	{"", "tls-sans: [a]\ncluster_cidr: x", "0:1 warning unknown-key; 0:2 warning unknown-key"},
	{k3scfg.RKE2, "cluster-init: true", "0:1 warning unknown-key"},
	{k3scfg.K3s, "cni: none", "0:1 warning unknown-key"},
	{"", "debug:\nhttps-listen-port: 70000\netcd-s3-timeout: 5", "0:1 error bad-value; 0:2 error bad-value; 0:3 error bad-value"},
	{"", "debug: maybe|debug: true", ""},
	{"", "cluster-cidr: 10.1.0.0/16, fd01::/56", "0:1 error bad-value"},
	{"", "cluster-cidr: 10.1.0.0/16|cluster-cidr+: 10.2.0.0/16", "0:1 error bad-value"},
	{"", "server: admin:hunter2@10.0.0.1:6443", "0:1 error bad-value"},
	{"", "tls-san+: a:6443\ntls-san+: b", "0:1 warning bad-value"},
	{"", "write-kubeconfig-mode: 0644", "0:1 warning bad-value"},
	{"", "kubelet-arg:\n- max-pods: 5", "0:2 error yaml/wrong-type"},
	{"", "cluster-cidr: ${PODS}\nserver: '{{ url }}'", ""},
	{"", "node-label: [a=b]\nnode-label: [c=d]", "0:2 warning repeated-key"},
	{"", "debug: true\n---\ntoken: a\n---\n", "0:3 warning ignored-document"},
	{k3scfg.RKE2, "server: https://a:6443", "0:1 error join-port"},
	{k3scfg.RKE2, "server: https://a:9345\ncni: multus,canal", ""},
	{"", "server: https://a:6443\nprofile: cis", "0:1 warning join-port"},
	{"", "server: https://a:6443", ""},
	{k3scfg.RKE2, "prime: true\nwrite-kubeconfig-name: lab\nhelm-controller-arg: [threads=4]\nprofile: etcd", ""},
	{"", "profile: cis-1.23", "0:1 warning bad-value"},
	{"", "profile: hardened", "0:1 error bad-value"},
	{"", "profile: ${PROFILE}", ""},
	{k3scfg.K3s, "profile: hardened", "0:1 warning unknown-key"},
	{"", "node-label: [a=b, 'c=d,e', node.kubernetes.io/pool=a, 'f=${F}']\nnode-taint: [node-role.kubernetes.io/etcd:NoExecute, a=b:NoSchedule]", ""},
	{"", "node-label:\nnode-taint: ''", ""},
	{"", "node-label: a=b|node-label+:\n- node-role.kubernetes.io/gpu=true", "1:2 error components/restricted-node-label"},
	{"", "node-label: a=b c\nnode-taint: [a=b]", "0:1 error components/flag-value; 0:2 error components/flag-value"},
	{"", "cni: [canal, cilium]", "0:1 error bad-value"},
	{"", "disable-etcd: true\ncluster-reset-restore-path: /a", "0:1 warning missing-key; 0:2 warning missing-key"},
	{"", "cluster-cidr: 10.0.0.0/8", "0:1 warning subnet-overlap"},
	{"", "cluster-cidr: 10.1.0.0/16\nnode-ip: 10.1.0.2", "0:1 error subnet-overlap"},
	{"", "service-cidr: 10.9.0.0/16|cluster-dns: 10.43.0.10", "1:1 warning cluster-dns"},
}

func TestCheck(t *testing.T) {
	for _, c := range checkCases {
		assert.Equal(t, c.want, summary(t, node(t, c.files).Check(k3scfg.CheckOptions{Distro: c.distro}).Findings), c.files)
	}
	f := node(t, "kubelet-arg: max-pods=9|kubelet-arg+: [network-plugin=cni]\netcd-arg: a=b")
	report := f.Check(k3scfg.CheckOptions{Kubernetes: "v1.34.3+k3s1"})
	assert.Equal(t, "1:1 error components/removed-flag", summary(t, report.Findings))
	assert.Len(t, report.Skipped, 1)
	for version, want := range map[string]string{"1.29": "", "1.30": "0:1 error bad-value"} {
		assert.Equal(t, want, summary(t, node(t, "profile: cis-1.23").Check(k3scfg.CheckOptions{Kubernetes: version}).Findings), version)
	}
	require.Error(t, f.Check(k3scfg.CheckOptions{Distro: "k0s"}).Findings.Err())
	require.Error(t, f.Check(k3scfg.CheckOptions{Kubernetes: "new"}).Findings.Err())
}

func TestFixes(t *testing.T) {
	const text = "tls_san: [a] # why\n"
	fixed, err := node(t, text).Check(k3scfg.CheckOptions{}).Findings[0].Fixes[0].Apply([]byte(text))
	require.NoError(t, err)
	assert.Equal(t, "tls-san: [a] # why\n", string(fixed))
	for _, files := range []string{"data_dir: /a", "tls-san: a|tls_san: b"} {
		assert.Empty(t, node(t, files).Check(k3scfg.CheckOptions{}).Findings[0].Fixes, files)
	}
}

func TestServers(t *testing.T) {
	for _, c := range []struct{ first, second, want string }{
		{"cluster-cidr: 10.1.0.0/16,fd01::/56", "cluster-cidr: [10.1.0.0/16, 'fd01:0::/56']", ""},
		{"cluster-init: true", "cluster-dns: 10.43.0.10\ncluster-domain: cluster.local\nsecrets-encryption: no\ndisable: traefik", ""},
		{"cluster-cidr: 10.1.0.0/16", "server: https://a:6443\nwrite-kubeconfig-mode: '600'", ""},
		{"cluster-cidr: 10.1.0.0/16", "cluster-cidr: ${PODS}", ""},
		{"cluster-cidr: 10.1.0.0/16", "cluster-cidr: 10.2.0.0/16", "0:1 error servers-disagree"},
		{"agent-token: hunter2", "agent-token: hunter3", "0:1 error servers-disagree"},
		{"flannel-backend: none", "tls-san: a", "0:1 warning servers-disagree"},
		{"disable: [servicelb]", "cluster-init: true\ndisable: [traefik]", "0:2 error servers-disagree"},
		{"secrets-encryption: true", "cni: canal", ""},
	} {
		assert.Equal(t, c.want, summary(t, node(t, c.second).Check(k3scfg.CheckOptions{Peers: []*k3scfg.File{node(t, c.first)}}).Findings), c)
	}
}

// FuzzLaws holds every edit to the five laws of docs/architecture.md.
func FuzzLaws(f *testing.F) {
	for _, c := range editCases {
		main, dropIn, _ := strings.Cut(c.before, "|")
		f.Add(main, dropIn)
	}
	for _, c := range checkCases {
		f.Add(c.files, "")
	}
	f.Fuzz(keepsLaws)
}

func TestLawsOnRandomNodes(t *testing.T) {
	lines := []string{
		"# note", "", "token: x # why", "tls-san: b", "tls-san:", "tls-san: ''", "tls-san: [a, B]", "tls-san+: 'c,b'", "tls-san+:\n  - b # why\n  - 1",
		"kubelet-arg: v", "kubelet-arg+: [v=1, v=2]", "kubelet-arg:\n- --v=3\n- a=b", "kubelet-arg: {a: b}", "cluster-cidr: []", "cluster-cidr+: fd01::/56",
		"service-cidr: |\n  10.9.0.0/16", "cluster-domain: &d b\nnode-name: *d", "service-node-port-range: [1-2, 3]", "<<: {tls-san: [b], cluster-domain: c}", "---",
	}
	random := rand.New(rand.NewPCG(1, 2))
	file := func(most int) (text string) {
		for range random.IntN(most + 1) {
			text += lines[random.IntN(len(lines))] + "\n"
		}
		return text
	}
	for range 150 {
		main, dropIn := file(5), file(2)
		t.Run(main+"|"+dropIn, func(t *testing.T) { keepsLaws(t, main, dropIn) })
	}
}

func keepsLaws(t *testing.T, main, dropIn string) {
	other, _ := k3scfg.Parse([]byte(dropIn)) // Merge leaves out nil.
	for name, e := range edits {
		own, err := k3scfg.Parse([]byte(main))
		if err != nil {
			return
		}
		node := k3scfg.Merge(own, other)
		require.Equal(t, main, string(node.Bytes()))
		if err := e.apply(node); err != nil {
			require.Equal(t, errtypes.Rejected, errtypes.ClassOf(err))
			require.Equal(t, main, string(node.Bytes()), name)
			continue
		}
		edited := node.Bytes()
		require.Equal(t, string(edited) != main, node.Changed(), name)
		require.Equal(t, otherKeys(t, []byte(main), e.key), otherKeys(t, edited, e.key), name)
		if isPlain(main) && !strings.Contains(main, e.key) {
			require.True(t, keepsLines(main, string(edited)), "%s: %q", name, edited)
		}
		own, err = k3scfg.Parse(edited)
		require.NoError(t, err)
		node = k3scfg.Merge(own, other)
		require.True(t, e.holds(node), "%s: %q", name, edited)
		require.NoError(t, e.apply(node))
		require.False(t, node.Changed(), name)
		for _, found := range node.Check(k3scfg.CheckOptions{Peers: []*k3scfg.File{other}}).Findings {
			require.NotEmpty(t, found.Rule)
		}
	}
}

func otherKeys(t *testing.T, data []byte, target string) map[string]string {
	t.Helper()
	stream, err := yamltree.ParseBytes("", data, yamltree.Options{})
	require.NoError(t, err)
	keys := map[string]string{}
	for key, value := range stream.Document(0).Node().Fields() {
		if strings.TrimSuffix(key, "+") != target {
			keys[key] = value.Fingerprint()
		}
	}
	return keys
}

// isPlain reports a block mapping in UTF-8, to which a new key adds whole lines.
func isPlain(text string) bool {
	return strings.Contains(text, ": ") && !strings.ContainsAny(text, "{!&~\r\x00\ufffd") && !strings.Contains(strings.ToLower(text), "null")
}

func keepsLines(before, after string) bool {
	left := strings.Split(strings.TrimSuffix(before, "\n"), "\n")
	for _, line := range strings.Split(after, "\n") {
		if len(left) > 0 && line == left[0] {
			left = left[1:]
		}
	}
	return len(left) == 0
}
