package k3scfg_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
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
	assert.Equal(t, []string{"10.0.0.2"}, values(node(t, "i: 10.0.0.2"), "node-ip"))
	assert.Len(t, node(t, "kubelet-arg+: [v=1]\nkubelet-arg+: [--v=2]|kubelet-arg+: v").Arg(k3scfg.Kubelet, "v"), 3)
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
	"append": {"kube-apiserver-arg", func(f *k3scfg.File) error {
		return f.AppendArg(k3scfg.APIServer, "enable-admission-plugins", "AlwaysPullImages")
	}, func(f *k3scfg.File) bool {
		return strings.Contains(fmt.Sprint(f.Arg(k3scfg.APIServer, "enable-admission-plugins")), "AlwaysPullImages")
	}},
	"unbind": {"kube-controller-arg", func(f *k3scfg.File) error { return f.RemoveArg(k3scfg.ControllerManager, "bind-address") }, func(f *k3scfg.File) bool {
		return f.Arg(k3scfg.ControllerManager, "bind-address") == nil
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
	{edit: "arg", before: "kubelet-arg: v+=2\n", after: "kubelet-arg: v+=2\n"},
	{edit: "arg", before: "kubelet-arg: [a=b]\n|kubelet-arg+: v=1", err: errtypes.Conflict},
	{edit: "unarg", before: "kubelet-arg: [v=1, a=b, v]\n", after: "kubelet-arg: [a=b]\n"},
	{edit: "unarg", before: "kubelet-arg: v=1\n", after: "kubelet-arg: []\n"},
	{edit: "unarg", before: "kubelet-arg: [-v=1, a=b]\n", after: "kubelet-arg: [a=b]\n"},
	{edit: "append", before: "", after: "kube-apiserver-arg:\n- enable-admission-plugins+=AlwaysPullImages\n"},
	{edit: "append", before: "kube-apiserver-arg: [v=2]\n|kube-apiserver-arg: [v=3]", err: errtypes.Conflict},
	{edit: "unbind", before: "kube-controller-arg: [bind_address=0.0.0.0, v=2]\n", after: "kube-controller-arg: [v=2]\n"},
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
		f.SetDNSDomain(""), f.SetArg(k3scfg.Kubelet, "max-pods", "many"), node(t, "kubelet-arg: v=2").RemoveArg(k3scfg.Kubelet, "--v"),
		f.SetNodePorts(cluster.PortRange{}),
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

func TestTheGate(t *testing.T) {
	setPods := func(subnet string) func(*k3scfg.File) error {
		return func(f *k3scfg.File) error {
			return errors.Join(f.AddSANs("a.test"), f.SetPodSubnets(netip.MustParsePrefix(subnet)))
		}
	}
	setArg := func(c k3scfg.Component, name, value string) func(*k3scfg.File) error {
		return func(f *k3scfg.File) error { return f.SetArg(c, name, value) }
	}
	plugins := setArg(k3scfg.APIServer, "enable-admission-plugins", "AlwaysPullImages")
	const old = "kubelet-arg: [v=loud, max-pods=9]\n|service-cidr: 10.9.0.0/16"
	for name, c := range map[string]struct {
		opts    k3scfg.EditOptions
		edit    func(*k3scfg.File) error
		brings  string
		refused bool
	}{
		"an old error blocks nothing":     {edit: setPods("10.8.0.0/16")},
		"an error with a drop-in":         {edit: setPods("10.9.0.0/16"), brings: "0:4 error cluster/subnet-overlap", refused: true},
		"forced":                          {opts: k3scfg.EditOptions{Force: true}, edit: setPods("10.9.0.0/16"), brings: "0:4 error cluster/subnet-overlap"},
		"a warning":                       {edit: setPods("10.8.0.0/24"), brings: "0:4 warning cluster/small-pod-range"},
		"strict":                          {opts: k3scfg.EditOptions{Strict: true}, edit: setPods("10.8.0.0/24"), brings: "0:4 warning cluster/small-pod-range", refused: true},
		"dry run":                         {opts: k3scfg.EditOptions{DryRun: true}, edit: setPods("10.8.0.0/16")},
		"a bad value beside an old":       {edit: setArg(k3scfg.Kubelet, "max-pods", "many"), refused: true},
		"only the new one is told":        {opts: k3scfg.EditOptions{Force: true}, edit: setArg(k3scfg.Kubelet, "max-pods", "many"), brings: "0:1 error components/flag-value"},
		"NodeRestriction would go":        {edit: plugins, brings: "0:3 error components/replaces-default", refused: true},
		"a switch is turned off as asked": {edit: setArg(k3scfg.APIServer, "allow-privileged", "false"), brings: "0:3 warning components/replaces-default"},
		"RKE2 keeps it":                   {opts: k3scfg.EditOptions{Check: k3scfg.CheckOptions{Distro: k3scfg.RKE2}}, edit: plugins},
		"no such release":                 {opts: k3scfg.EditOptions{Check: k3scfg.CheckOptions{Kubernetes: "new"}}, edit: setPods("10.8.0.0/16"), refused: true},
	} {
		f := node(t, old)
		findings, err := f.Edit(c.opts, c.edit)
		assert.Equal(t, c.brings, summary(t, findings), name)
		assert.Equal(t, c.refused, err != nil, "%s: %v", name, err)
		assert.Equal(t, !c.refused && !c.opts.DryRun, f.Changed(), name)
		assert.Equal(t, []string{"10.9.0.0/16"}, values(f, "service-cidr"), name)
	}
}

func TestANewDropIn(t *testing.T) {
	main := filepath.Join(t.TempDir(), "config.yaml")
	require.NoError(t, os.WriteFile(main, []byte("tls-san: [a]\n"), 0o600))
	require.NoError(t, os.Mkdir(main+".d", 0o700))
	store, add := source.File(main+".d/b.yaml"), func(f *k3scfg.File) error { return f.AddSANs("a", "b") }
	_, err := k3scfg.EditIn(context.Background(), store, k3scfg.EditOptions{}, add)
	require.ErrorIs(t, err, os.ErrNotExist)
	change, err := k3scfg.EditIn(context.Background(), store, k3scfg.EditOptions{Create: true}, add)
	require.NoError(t, err)
	assert.Equal(t, "tls-san+:\n- b\n", string(change.After.Bytes()))
}

func TestAFileDoesNotPrintItsTokens(t *testing.T) {
	f := node(t, "token: hunter2")
	var logged strings.Builder
	slog.New(slog.NewJSONHandler(&logged, nil)).Info("", "file", f)
	assert.NotContains(t, fmt.Sprintf("%v %+v %#v %s %s", f, *f, f, f, &logged), "hunter2")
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
