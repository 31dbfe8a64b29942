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
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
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

func verdict(findings errtypes.Findings) []string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, fmt.Sprintf("%s [%s]", f, f.Rule))
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// findingsOf runs a command in this process.
func findingsOf(t *testing.T, command string, more ...string) (findings errtypes.Findings) {
	var out bytes.Buffer
	cmd := root()
	cmd.SetArgs(slices.Concat(strings.Fields(command), more, []string{"--json"}))
	cmd.SetOut(&out)
	cmd.SetErr(io.Discard)
	err := cmd.ExecuteContext(context.Background())
	require.NoError(t, json.Unmarshal(out.Bytes(), &findings), "%s %s: %v", command, more, err)
	assert.Equal(t, findings.Err() != nil, err != nil, "%s %s", command, more)
	return findings
}

// testInputs saves each file of every rule's examples and of every testdata folder by
// itself, and returns the paths.
func testInputs(t *testing.T) (paths []string) {
	dir, seen := t.TempDir(), map[string]bool{}
	add := func(name, text string) {
		if path := filepath.Join(dir, fmt.Sprint(len(paths)), name); !seen[text] && filepath.Base(name) != ".clustercfg.yaml" {
			require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
			require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
			seen[text], paths = true, append(paths, path)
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
	return paths
}

// told is what check works out from the things around a document, and the library must be told.
type told struct {
	kubernetes string
	open       bool
	noFiles    bool // the files that it names are on another machine
	dns        corefile.CheckOptions
	custom     bool // it is a key of coredns-custom
}

// plain is for a file by itself.
var plain = told{dns: corefile.CheckOptions{UnknownBuild: true}}

// surroundings returns all that check may work out for a document of a format.
func surroundings(format checker.Format) (all []told) {
	for _, open := range []bool{false, true} {
		all = append(all, told{open: open, noFiles: true, dns: plain.dns})
		if format != checker.Corefile {
			for _, release := range components.Releases() {
				all = append(all, told{kubernetes: release.Version, open: open})
			}
			continue
		}
		all = append(all, told{open: open, custom: true})
		for _, dns := range []corefile.CheckOptions{{}, {NodeCache: true}, {CustomBuild: true}, {CoreDNSVersion: "1.12.1"}, {OfficialBuild: true}} {
			for _, dns.ProbePorts = range [][]uint16{nil, {8080}, {8181}, {8080, 8181}} {
				all = append(all, told{open: open, dns: dns})
			}
		}
	}
	return all
}

// A way is how one format is checked: by its own command and by a flag of check, if it
// has them, and by the library.
type way struct {
	command, flag string
	library       func(*source.Text, told) (errtypes.Report, error)
}

func library[F interface{ Check(O) errtypes.Report }, O any](load func(*source.Text) (F, error), opts func(told) O) func(*source.Text, told) (errtypes.Report, error) {
	return func(text *source.Text, t told) (errtypes.Report, error) {
		f, err := load(text)
		if err != nil {
			return errtypes.Report{}, err
		}
		return f.Check(opts(t)), nil
	}
}

var componentConfig = way{library: func(text *source.Text, t told) (errtypes.Report, error) {
	return components.Program{Release: cluster.ReleaseOf(t.kubernetes)}.CheckConfigText(text, components.ConfigOptions{Partial: t.open})
}}

var ways = map[checker.Format]way{
	checker.Kubeadm: {"kubeadm check -f", "--kubeadm", library(kubeadmcfg.Load, func(t told) kubeadmcfg.CheckOptions {
		return kubeadmcfg.CheckOptions{Kubernetes: t.kubernetes, Open: t.open}
	})},
	checker.ClusterAPI: {"kubeadm check -f", "--kubeadm", library(clusterapi.Load, func(t told) clusterapi.CheckOptions {
		return clusterapi.CheckOptions{Kubernetes: t.kubernetes, Open: t.open}
	})},
	checker.KindCluster: {"kubeadm check -f", "--kubeadm", library(kind.Load, func(t told) kind.CheckOptions {
		return kind.CheckOptions{Kubernetes: t.kubernetes, Open: t.open}
	})},
	checker.K3s: {"k3s check -f", "", library(k3scfg.Load, func(t told) k3scfg.CheckOptions {
		return k3scfg.CheckOptions{Kubernetes: t.kubernetes, Open: t.open}
	})},
	checker.Registries: {"k3s check -f", "", func(text *source.Text, t told) (errtypes.Report, error) {
		return k3scfg.CheckRegistries(text, k3scfg.CheckOptions{Open: t.open})
	}},
	checker.Kubeconfig: {"kubeconfig check -f", "--kubeconfig", library(kubeconfig.Load, func(t told) kubeconfig.CheckOptions {
		if t.noFiles {
			return kubeconfig.CheckOptions{Open: t.open}
		}
		return kubeconfig.CheckOptions{Open: t.open, ReadFile: source.ReadRegular}
	})},
	checker.Corefile: {"corefile check -f", "--corefile", func(text *source.Text, t told) (errtypes.Report, error) {
		t.dns.Open = t.open
		report, err := library(corefile.Load, func(t told) corefile.CheckOptions { return t.dns })(text, t)
		if t.custom {
			report.Add(corefile.CheckCustom("", t.dns, text))
		}
		return report, err
	}},
	checker.Containerd: {"containerd check -f", "", library(containerdcfg.Load, func(t told) containerdcfg.CheckOptions {
		return containerdcfg.CheckOptions{Open: t.open}
	})},
	checker.Certificate: {"", "--cert", library(pki.Load, func(told) pki.CheckOptions { return pki.CheckOptions{} })},
	checker.ComponentPod: {"", "", library(pods.Load, func(t told) pods.CheckOptions {
		return pods.CheckOptions{Kubernetes: t.kubernetes, Open: t.open}
	})},
	checker.SecurityGroups: {"", "--sg", func(text *source.Text, _ told) (report errtypes.Report, _ error) {
		groups, err := sgjson.Load(text)
		for _, g := range groups {
			report.Findings = append(report.Findings, g.Check(sgrules.CheckOptions{})...)
		}
		return report, err
	}},
	checker.Firewall: {"", "--firewall", func(text *source.Text, _ told) (errtypes.Report, error) {
		_, err := hostfw.Load(text)
		return errtypes.Report{}, err
	}},
	checker.ComponentConfig: componentConfig, checker.SchedulerConfig: componentConfig, checker.CredentialProviderConfig: componentConfig,
	checker.AuditPolicy: componentConfig, checker.EncryptionConfig: componentConfig, checker.AdmissionConfig: componentConfig,
	checker.PodSecurityConfig: componentConfig, checker.AuthenticationConfig: componentConfig, checker.AuthorizationConfig: componentConfig,
}

// onlyInChecker are the formats that no other package reads from a text, and that have no
// command of their own. Their library is package checker.
var onlyInChecker = []checker.Format{checker.CommandLine, checker.Talos, checker.K0s, checker.Kamaji, checker.ClusterAPIK3s}

// A sample is a file with what package checker makes of it.
type sample struct {
	path string
	*checker.Result
	texts []heldText
}

// A heldText is a document as its container hands it to its format.
type heldText struct {
	*source.Text
	format checker.Format
}

func sampleOf(t *testing.T, path string) (s sample) {
	var mutex sync.Mutex
	opts := checker.Options{Inputs: []checker.Input{{Path: filepath.ToSlash(path[len(filepath.VolumeName(path))+1:]), Name: filepath.ToSlash(path)}}}
	for _, format := range slices.AppendSeq(slices.Clone(onlyInChecker), maps.Keys(ways)) {
		opts.Rules = append(opts.Rules, checker.Rule{RuleInfo: errtypes.RuleInfo{Rule: errtypes.Rule("test/" + format)}, Format: format, Check: func(text *source.Text) errtypes.Report {
			mutex.Lock()
			defer mutex.Unlock()
			s.texts = append(s.texts, heldText{text, format})
			return errtypes.Report{}
		}})
	}
	result, err := checker.Check(context.Background(), os.DirFS(filepath.VolumeName(path)+"/"), opts)
	require.NoError(t, err)
	s.path, s.Result = path, result
	return s
}

// formatAt returns the format of the innermost document that has a line. read is false
// if no document that was read has it, and the format is that of the last one before it.
func (s sample) formatAt(line int) (format checker.Format, read bool) {
	start := -1
	for _, text := range s.texts {
		first, last := text.Position(0).Line, text.Position(len(bytes.TrimSuffix(text.Content(), []byte("\n")))).Line
		if first <= max(line, 1) && line <= last && first >= start {
			format, start = text.format, first
		}
	}
	if start >= 0 {
		return format, true
	}
	for i, d := range s.Documents {
		if i == 0 || d.Line <= line {
			format, read = d.Format, d.Status != checker.Unread
		}
	}
	return format, read
}

// agreesWithCommand holds a command for some formats to the findings in their documents.
func (s sample) agreesWithCommand(t *testing.T, command string) {
	takes := func(format checker.Format) bool {
		return ways[format].command == command || "check "+ways[format].flag == command
	}
	// Groups that are named must also have roles.
	got := slices.DeleteFunc(findingsOf(t, command, s.path), func(f errtypes.Finding) bool { return f.Rule == "clustercfg/bad-roles" })
	want := slices.DeleteFunc(slices.Clone(s.Findings), func(f errtypes.Finding) bool {
		format, _ := s.formatAt(f.Line)
		return !takes(format)
	})
	if len(want) == 0 && !slices.ContainsFunc(s.Documents, func(d checker.Document) bool { return takes(d.Format) && d.Status != checker.Unread }) {
		assert.Error(t, got.Err(), "%s must not pass what check lists as not read", command)
	} else {
		assert.Equal(t, verdict(want), verdict(got), command)
	}
}

// agreesWithLibrary holds each format's package to the findings in its documents.
func (s sample) agreesWithLibrary(t *testing.T) {
	whole, err := source.ReadFile(context.Background(), s.path)
	require.NoError(t, err)
	// Only checker knows suppressions, and compares a Corefile with its pod's volumes.
	all := slices.DeleteFunc(slices.Concat(s.Findings, s.Suppressed), func(f errtypes.Finding) bool {
		return strings.HasPrefix(string(f.Rule), "clustercfg/") || f.Rule == "corefile/file-not-in-volume"
	})
	run := func(format checker.Format, text *source.Text, t told) []string {
		report, err := ways[format].library(text, t)
		return verdict(append(report.Findings, errtypes.FindingsOf(err)...))
	}
	first, texts := s.Documents[0], s.texts
	if ways[first.Format].library != nil {
		// A file that is the format's own needs no options, unless check says what it has assumed.
		got := run(first.Format, whole, plain)
		isOwn := len(s.Documents) == 1 && len(texts) == 1 && bytes.Equal(texts[0].Content(), whole.Content())
		if isOwn && first.Status == checker.Checked || slices.Equal(verdict(all), got) {
			assert.Equal(t, verdict(all), got, "the library")
			return
		}
	}
	// Otherwise there must be options with which it says the same of each text.
	want := verdict(slices.DeleteFunc(all, func(f errtypes.Finding) bool {
		format, read := s.formatAt(f.Line)
		return !read || ways[format].library == nil
	}))
	var got []string
	for _, text := range texts {
		if ways[text.format].library == nil {
			continue
		}
		isWanted := func(lines []string) bool {
			return !slices.ContainsFunc(lines, func(line string) bool { return !slices.Contains(want, line) })
		}
		best := run(text.format, text.Text, plain)
		for _, around := range surroundings(text.format) {
			if lines := run(text.format, text.Text, around); isWanted(lines) && (!isWanted(best) || len(lines) > len(best)) {
				best = lines
			}
		}
		got = append(got, best...)
	}
	assert.Equal(t, want, slices.Compact(slices.Sorted(slices.Values(got))), "the library")
}

func TestEveryWayOfCheckingAFileAgrees(t *testing.T) {
	compared := map[checker.Format]int{}
	for _, path := range testInputs(t) {
		s := sampleOf(t, path)
		if len(s.Documents) == 0 {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, _ := os.ReadFile(path)
			t.Logf("%s", text)
			assert.Equal(t, verdict(s.Findings), verdict(findingsOf(t, "check", path)), "check")
			commands := map[string]bool{}
			for _, d := range s.Documents {
				way, has := ways[d.Format]
				assert.True(t, has || d.Format == "" || slices.Contains(onlyInChecker, d.Format), "the test lacks the ways of %s", d.Format)
				commands[way.command], commands["check "+way.flag] = way.command != "", way.flag != ""
				compared[d.Format]++
			}
			for command, exists := range commands {
				if exists {
					s.agreesWithCommand(t, command)
				}
			}
			s.agreesWithLibrary(t)
		})
	}
	t.Log(compared)
	for format := range ways {
		assert.GreaterOrEqual(t, compared[format], 2, format)
	}
}
