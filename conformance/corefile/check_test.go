package corefile_test

import (
	"errors"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
)

var (
	mutantCount = flag.Int("mutants", 600, "the number of mutated Corefiles")
	mutantSeed  = flag.Uint64("mutant-seed", 1, "the seed of the mutations")
)

var versions = []string{"1.15.0", "1.8.4"}

// An outcome is what CoreDNS did with a file, beside what Check said.
type outcome struct {
	findings errtypes.Findings
	skipped  []errtypes.Skip
	// fails says that CoreDNS did not start, or exited on finding a loop.
	fails bool
	log   string
}

func (o outcome) agrees() bool { return (o.findings.Err() != nil) == o.fails }

func (n *node) try(t *testing.T, version, text string) outcome {
	t.Helper()
	report := evaluate(text, corefile.CheckOptions{
		CoreDNSVersion: version,
		Expand:         corefile.ExpandOptions{FS: fstest.MapFS{"etc/resolv.conf": {Data: []byte(resolvConf)}}},
	})
	o := outcome{findings: report.Findings, skipped: report.Skipped}
	p, serves := n.start(t, version, text)
	defer p.Stop()
	o.fails = !serves
	lines := strings.Split(strings.TrimSpace(p.Log()), "\n")
	o.log = lines[len(lines)-1]
	return o
}

// TestVerdicts holds the unit tests' table against the real thing, without exception.
func TestVerdicts(t *testing.T) {
	n := newNode(t)
	for _, version := range versions {
		for _, text := range lab.Sample(verdictFiles(t), 70) {
			t.Run(version, func(t *testing.T) {
				o := n.try(t, version, text)
				assert.True(t, o.agrees(), "%s\nCheck: %v", squeeze(text), o.findings)
			})
		}
	}
}

func TestMutants(t *testing.T) {
	n := newNode(t)
	for version, from := range map[string][]string{"1.15.0": slices.Concat(seeds, newSeeds), "1.8.4": seeds} {
		for _, text := range from {
			o := n.try(t, version, text)
			require.False(t, o.fails, o.log)
			require.Empty(t, o.findings)
		}
		all := lab.Sample(mutants(from, *mutantSeed, *mutantCount), 100)
		agreed, failed, declared := 0, 0, 0
		for _, m := range all {
			o := n.try(t, version, m.text)
			if o.fails {
				failed++
			}
			if o.agrees() {
				agreed++
				continue
			}
			if len(o.findings) > 0 || slices.ContainsFunc(o.skipped, m.isOnChangedLine) {
				declared++
			}
			t.Logf("miss on %s: %s\n\tCheck: %v\n\tCoreDNS: %s", version, m.change(), o.findings, o.log)
			// Without the loop plugin, CoreDNS keeps running while its queries loop.
			assert.True(t, o.fails || errors.Is(o.findings.Err(), corefile.ReasonForwardLoop), "a false error: %s", m.change())
		}
		t.Logf("CoreDNS %s fails on %d of %d mutants, and Check agrees on %d; of the rest, %d have a warning, or a changed line that was not checked",
			version, failed, len(all), agreed, declared)
		assert.GreaterOrEqual(t, float64(agreed+declared)/float64(len(all)), 0.98)
		assert.GreaterOrEqual(t, float64(agreed)/float64(len(all)), 0.93)
		assert.InDelta(t, 0.55, float64(failed)/float64(len(all)), 0.3, "a constant verdict must not pass")
	}
}

// TestSeedsUseEveryPlugin keeps the mutants in step with the plugins of CoreDNS.
func TestSeedsUseEveryPlugin(t *testing.T) {
	cannotRun := []string{"azure", "clouddns", "route53", "geoip"} // These need a cloud, or MaxMind's database.
	used := strings.Fields(strings.Join(slices.Concat(seeds, newSeeds, cannotRun), " "))
	plugins := strings.Fields(lab.Run(t, lab.Command(t, "coredns-1.15.0", "-plugins")))
	require.Greater(t, len(plugins), 50)
	assert.Subset(t, used, plugins)
}

// TestReservedNames asks CoreDNS about each name that Check refuses for a variable of template.
func TestReservedNames(t *testing.T) {
	n := newNode(t)
	_, list, _ := strings.Cut(readFile(t, "../../corefile/internal/rules/server.go"), "const reservedNames = ")
	list, _, _ = strings.Cut(list, "\n\n")
	names := strings.Fields(strings.NewReplacer(`"`, " ", "+", " ").Replace(list))
	require.Greater(t, len(names), 50)
	for _, name := range lab.Sample(names, 10) {
		o := n.try(t, "1.15.0", ". {\ntemplate IN A {\nvar "+name+" 1\n}\n}\n")
		assert.True(t, o.fails && o.agrees(), name)
	}
}

func severities(findings errtypes.Findings) (all []errtypes.Severity) {
	for _, f := range findings {
		all = append(all, f.Severity)
	}
	return all
}

// TestLateFailures shows that the tests see CoreDNS fail after it has started.
func TestLateFailures(t *testing.T) {
	n := newNode(t)
	assert.True(t, n.try(t, "1.8.4", ". {\nauto test {\ndirectory .\nreload 0\n}\n}\n").fails, "a goroutine panics")
	assert.True(t, n.try(t, "1.15.0", "a.test {\nloop\nwhoami\n}\n. {\nloop\nforward . 127.0.0.1\n}\n").fails, "the second block loops")
	assert.False(t, n.try(t, "1.15.0", ". {\nbind ::1\nloop\nwhoami\n}\n").fails, "the probe reaches no upstream")
}

// TestResolvConf runs CoreDNS with each kind of file as the upstream of forward.
func TestResolvConf(t *testing.T) {
	n := newNode(t)
	for _, version := range versions {
		for conf, fails := range map[string]bool{resolvConf: false, "nameserver 127.0.0.1\n": true, "nameserver 127.0.0.53\n": true, "search a.test\n": true} {
			file := lab.WriteFile(t, t.TempDir(), "resolv.conf", conf)
			text := ".:53 {\nloop\nforward . " + file + "\n}\n"
			assert.Equal(t, fails, n.try(t, version, text).fails, "%s: %s", version, conf)
			findings := check(text, corefile.CheckOptions{CoreDNSVersion: version, Expand: corefile.ExpandOptions{FS: os.DirFS("/")}})
			if strings.Contains(conf, "127.0.0.1") || !strings.Contains(conf, "nameserver") {
				assert.Error(t, findings.Err(), "%s: %s", version, conf)
			} else { // Only on the machine can one see whether another program has the address.
				assert.Equal(t, []errtypes.Severity{errtypes.Warning}, severities(findings), "%s: %s", version, conf)
			}
		}
	}
}
