package k3scfg_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/k3scfg"
)

// FuzzLaws holds every edit to the contract in docs/editing.md.
func FuzzLaws(f *testing.F) {
	for _, c := range editCases {
		main, dropIn, _ := strings.Cut(c.before, "|")
		f.Add(main, dropIn)
	}
	for _, seed := range clustercfgtest.Seeds([]byte("token: x\ntls-san:\n  - a\nkubelet-arg:\n  - v=1\n")) {
		f.Add(string(seed), "")
	}
	f.Fuzz(keepsLaws)
}

// randomNodes yields the main file and a drop-in of many nodes.
func randomNodes(yield func(main, dropIn string) bool) {
	lines := []string{
		"# note", "", "token: x # why", "tls-san: b", "tls-san:", "tls-san: ''", "tls-san: [a, B]", "tls-san+: 'c,b'", "tls-san+:\n  - b # why\n  - 1",
		"kubelet-arg: v", "kubelet-arg+: [v=1, v=2]", "kubelet-arg:\n- --v=3\n- max_pods=9", "kubelet-arg: {a: b}", "cluster-cidr: []", "cluster-cidr+: fd01::/56",
		"service-cidr: |\n  10.9.0.0/16", "cluster-domain: &d b\nnode-name: *d", "service-node-port-range: [1-2, 3]", "<<: {tls-san: [b], cluster-domain: c}", "---",
		"tls_san: [d]", "tls-sans: {a: b}", "tlssan+: e", "data_dir: /a", "node-ip: 10.9.0.2", "cni: canal", "kube-controller-arg: [bind_address=0.0.0.0, v=1]",
		"kube-apiserver-arg: [enable-admission-plugins+=PodNodeSelector, v=4]", "kube-apiserver-arg+: disable-admission-plugins=AlwaysPullImages",
		"kubelet-arg+: [network-plugin=cni, alsologtostderr=true]",
	}
	random := rand.New(rand.NewPCG(1, 2))
	file := func(most int) (text string) {
		for range random.IntN(most + 1) {
			text += lines[random.IntN(len(lines))] + "\n"
		}
		return text
	}
	for range 300 {
		if !yield(file(5), file(2)) {
			return
		}
	}
}

func TestLawsOnRandomNodes(t *testing.T) {
	for main, dropIn := range randomNodes {
		t.Run(main+"|"+dropIn, func(t *testing.T) { keepsLaws(t, main, dropIn) })
	}
}

func parserWith(dropIn string) func([]byte) (*k3scfg.File, error) {
	other, _ := k3scfg.Parse([]byte(dropIn)) // Merge leaves out nil.
	return func(data []byte) (*k3scfg.File, error) {
		own, err := k3scfg.Parse(data)
		return k3scfg.Merge(own, other), err
	}
}

// keepsLaws also asserts that no edit with default options adds an error, or changes a
// key or a flag that it did not name.
func keepsLaws(t *testing.T, main, dropIn string) {
	parse := parserWith(dropIn)
	before, err := parse([]byte(main))
	if err != nil {
		return
	}
	for name, e := range edits {
		after, ok := clustercfgtest.Laws(t, []byte(main), parse, func(f *k3scfg.File) error {
			_, err := f.Edit(k3scfg.EditOptions{Create: true}, e.apply)
			require.True(t, err == nil || errtypes.ClassOf(err) == errtypes.Rejected, err)
			return err
		})
		if !ok {
			continue
		}
		edited := after.Bytes()
		require.True(t, e.holds(after), "%s: %q", name, edited)
		require.Equal(t, otherKeys(t, []byte(main), e.key), otherKeys(t, edited, e.key), name)
		require.Equal(t, otherFlags(before), otherFlags(after), name)
		require.Subset(t, brokenRules(before), brokenRules(after), "%s: %q", name, edited)
		if isPlain(main) && !strings.Contains(main, e.key) {
			require.True(t, keepsLines(main, string(edited)), "%s: %q", name, edited)
		}
	}
}

func TestFixesOnRandomNodes(t *testing.T) {
	var fixes int
	for main := range randomNodes {
		before, err := k3scfg.Parse([]byte(main))
		if err != nil {
			continue
		}
		for _, found := range before.Check(k3scfg.CheckOptions{}).Findings {
			for _, fix := range found.Fixes {
				fixes++
				fixed, err := fix.Apply([]byte(main))
				require.NoError(t, err)
				after, err := k3scfg.Parse(fixed)
				require.NoError(t, err)
				key, _, _ := strings.Cut(strings.NewReplacer("+", "", `["`, "", `"]`, "").Replace(found.Field), "[")
				require.Subset(t, brokenRules(before), brokenRules(after), "%q", fixed)
				require.Subset(t, values(after, "tls-san"), values(before, "tls-san"), "%q", fixed)
				require.Equal(t, otherKeys(t, []byte(main), key, "tls-san"), otherKeys(t, fixed, key, "tls-san"), "%q", fixed)
				require.Equal(t, otherFlags(before), otherFlags(after), "%q", fixed)
			}
		}
	}
	assert.Greater(t, fixes, 10)
}

func brokenRules(f *k3scfg.File) (rules []errtypes.Rule) {
	for _, found := range errtypes.FindingsOf(f.Check(k3scfg.CheckOptions{}).Err()) {
		rules = append(rules, found.Rule)
	}
	return rules
}

// otherFlags returns the values of flags that share a list with those that the edits name.
func otherFlags(f *k3scfg.File) (texts []string) {
	for _, s := range slices.Concat(f.Arg(k3scfg.Kubelet, "max-pods"), f.Arg(k3scfg.APIServer, "v"), f.Arg(k3scfg.ControllerManager, "v")) {
		texts = append(texts, s.Value)
	}
	return append(texts, fmt.Sprint(strings.Contains(fmt.Sprint(f.Arg(k3scfg.APIServer, "enable-admission-plugins")), "PodNodeSelector")))
}

func otherKeys(t *testing.T, data []byte, targets ...string) map[string]string {
	t.Helper()
	stream, err := yamltree.ParseBytes("", data, yamltree.Options{})
	require.NoError(t, err)
	keys := map[string]string{}
	for key, value := range stream.Document(0).Node().Fields() {
		if !slices.Contains(targets, strings.TrimSuffix(key, "+")) {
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

func BenchmarkEditAndCheck(b *testing.B) {
	for _, n := range []int{10, 1000, 10_000} {
		var sans, args, keys strings.Builder
		for i := range n {
			fmt.Fprintf(&sans, "- host%d.example.com\n", i)
			fmt.Fprintf(&args, "- node-labels=l%d=a\n", i)
			fmt.Fprintf(&keys, "kube-controller-arg+: [v=%d]\n", i%9)
		}
		data := []byte("tls-san:\n" + sans.String() + "kubelet-arg:\n" + args.String() + keys.String())
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for range b.N {
				f, err := k3scfg.Parse(data)
				require.NoError(b, err)
				_, err = f.Edit(k3scfg.EditOptions{}, func(f *k3scfg.File) error {
					return errors.Join(f.AddSANs("new.example.com"), f.SetArg(k3scfg.Kubelet, "v", "2"))
				})
				require.NoError(b, err)
			}
		})
	}
}
