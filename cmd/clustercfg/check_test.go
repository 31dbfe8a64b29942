package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/components/pods"
	"github.com/clustercfg/clustercfg/containerdcfg"
	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/k3scfg"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/kubeadmcfg/clusterapi"
	"github.com/clustercfg/clustercfg/kubeadmcfg/kind"
	"github.com/clustercfg/clustercfg/kubeconfig"
	"github.com/clustercfg/clustercfg/pki"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/hostfw"
	"github.com/clustercfg/clustercfg/sgrules/sgjson"
	"github.com/clustercfg/clustercfg/source"
)

func saved(t *testing.T, example errtypes.Example) string {
	dir, fsys := t.TempDir(), fstest.MapFS{}
	for name, text := range example {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	require.NoError(t, os.CopyFS(dir, fsys))
	return dir
}

// A rule that only an edit or a named input can break has a command line in its examples.
func TestRuleExamplesThatAreCommands(t *testing.T) {
	run := func(example errtypes.Example) (output string, code int) {
		stdout, stderr, code := clustercfg(saved(t, example), strings.Fields(strings.TrimPrefix(example["command"], "clustercfg "))...)
		return stdout + stderr, code
	}
	for _, rule := range checker.Rules() {
		if rule.Bad["command"] == "" {
			continue
		}
		output, _ := run(rule.Bad)
		assert.Contains(t, output, "["+string(rule.Rule)+"]")
		output, code := run(rule.Good)
		assert.Zero(t, code, "%s: %s", rule.Rule, output)
		assert.NotContains(t, output, "["+string(rule.Rule)+"]")
	}
}

// A way is how a file of one format is checked: by its own command, by a flag of check if
// there is one, and by the library.
type way struct {
	command, flag string
	library       func(*source.Text) (errtypes.Report, error)
}

func library[F interface{ Check(O) errtypes.Report }, O any](load func(*source.Text) (F, error), opts O) func(*source.Text) (errtypes.Report, error) {
	return func(text *source.Text) (errtypes.Report, error) {
		f, err := load(text)
		if err != nil {
			return errtypes.Report{}, err
		}
		return f.Check(opts), nil
	}
}

var ways = map[checker.Format]way{
	checker.Kubeadm:      {"kubeadm check -f", "--kubeadm", library(kubeadmcfg.Load, kubeadmcfg.CheckOptions{})},
	checker.ClusterAPI:   {"kubeadm check -f", "--kubeadm", library(clusterapi.Load, clusterapi.CheckOptions{})},
	checker.KindCluster:  {"kubeadm check -f", "--kubeadm", library(kind.Load, kind.CheckOptions{})},
	checker.K3s:          {"k3s check -f", "", library(k3scfg.Load, k3scfg.CheckOptions{})},
	checker.Kubeconfig:   {"kubeconfig check -f", "--kubeconfig", library(kubeconfig.Load, kubeconfig.CheckOptions{ReadFile: source.ReadRegular})},
	checker.Corefile:     {"corefile check -f", "--corefile", library(corefile.Load, corefile.CheckOptions{UnknownBuild: true})},
	checker.Containerd:   {"containerd check -f", "", library(containerdcfg.Load, containerdcfg.CheckOptions{})},
	checker.Certificate:  {"", "--cert", library(pki.Load, pki.CheckOptions{})},
	checker.ComponentPod: {"", "", library(pods.Load, pods.CheckOptions{})},
	checker.SecurityGroups: {"", "--sg", func(text *source.Text) (report errtypes.Report, _ error) {
		groups, err := sgjson.Load(text)
		for _, g := range groups {
			report.Findings = append(report.Findings, g.Check(sgrules.CheckOptions{})...)
		}
		return report, err
	}},
	checker.Firewall: {"", "--firewall", func(text *source.Text) (errtypes.Report, error) {
		_, err := hostfw.Load(text)
		return errtypes.Report{}, err
	}},
}

func verdict(findings errtypes.Findings) []string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, fmt.Sprintf("%s [%s]", f, f.Rule))
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// verdictOf runs a command in this process.
func verdictOf(t *testing.T, command string, more ...string) []string {
	var out bytes.Buffer
	cmd := root()
	cmd.SetArgs(slices.Concat(strings.Fields(command), more, []string{"--json"}))
	cmd.SetOut(&out)
	cmd.SetErr(io.Discard)
	err := cmd.ExecuteContext(context.Background())
	var findings errtypes.Findings
	require.NoError(t, json.Unmarshal(out.Bytes(), &findings), "%s %s: %v", command, more, err)
	assert.Equal(t, findings.Err() != nil, err != nil, "%s %s", command, more)
	return verdict(findings)
}

// testInputs returns each file of every rule's examples and of every testdata folder, by itself.
func testInputs(t *testing.T) (inputs []errtypes.Example) {
	seen := map[string]bool{}
	add := func(name, text string) {
		if !seen[text] && !strings.Contains(text, "clustercfg:ignore") { // The library alone suppresses nothing.
			seen[text], inputs = true, append(inputs, errtypes.Example{name: text})
		}
	}
	for _, rule := range checker.Rules() {
		for _, example := range []errtypes.Example{rule.Bad, rule.Good} {
			for _, name := range slices.Sorted(maps.Keys(example)) {
				add(name, example[name])
			}
		}
	}
	require.NoError(t, filepath.WalkDir(filepath.Join("..", ".."), func(path string, e fs.DirEntry, err error) error {
		if err != nil || !e.Type().IsRegular() || !strings.Contains(path, "testdata") {
			return err
		}
		text, err := os.ReadFile(path)
		if filepath.Ext(path) != ".txtar" {
			add(e.Name(), string(text))
			return err
		}
		for _, f := range txtar.Parse(text).Files {
			add(filepath.Base(f.Name), string(f.Data))
		}
		return err
	}))
	return inputs
}

func TestEveryWayOfCheckingAFileAgrees(t *testing.T) {
	compared := map[checker.Format]int{}
	for _, input := range testInputs(t) {
		name := slices.Collect(maps.Keys(input))[0]
		found, err := checker.Check(context.Background(), fstest.MapFS{name: {Data: []byte(input[name])}}, checker.Options{Inputs: []checker.Input{{Path: name}}})
		require.NoError(t, err)
		if len(found.Documents) == 0 {
			continue
		}
		d := found.Documents[0]
		way, ok := ways[d.Format]
		if !ok || d.Status == checker.Unread && found.Err() == nil || slices.ContainsFunc(found.Documents, func(o checker.Document) bool { return o.Format != d.Format }) {
			continue // No one command is for a template, or for a mix of formats.
		}
		compared[d.Format]++
		path := filepath.Join(saved(t, input), name)
		want := verdictOf(t, "check", path)
		if way.command != "" {
			assert.Equal(t, want, verdictOf(t, way.command, path), "%s:\n%s", way.command, input[name])
		}
		if flag := way.flag; flag != "" { // Groups that are named must also have roles.
			got := slices.DeleteFunc(verdictOf(t, "check "+flag, path), func(line string) bool { return strings.HasSuffix(line, "[clustercfg/bad-roles]") })
			assert.ElementsMatch(t, want, got, "%s:\n%s", flag, input[name])
		}
		if !regexp.MustCompile(`kind"?: "?(ConfigMap|List|HelmRelease|HelmChart)|^(k3s_server|cluster_config):|/etc/demo-node/|\{% |\[\$\{|server: <`).MatchString(input[name]) { // A format's reader takes no container or template.
			text, err := source.ReadFile(context.Background(), path)
			require.NoError(t, err)
			if slices.ContainsFunc(found.Skipped, func(s errtypes.Skip) bool { return strings.HasPrefix(s.What, "that node-cache reads") }) { // check says what it has assumed, and the library must be told.
				way.library = library(corefile.Load, corefile.CheckOptions{UnknownBuild: true, NodeCache: true})
			}
			report, err := way.library(text)
			assert.Equal(t, want, verdict(append(report.Findings, errtypes.FindingsOf(err)...)), "the library:\n%s", input[name])
		}
	}
	t.Log(compared)
	for format := range ways {
		assert.GreaterOrEqual(t, compared[format], 2, format)
	}
}
