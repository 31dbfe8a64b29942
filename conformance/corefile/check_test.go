package corefile_test

import (
	"errors"
	"flag"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
)

var (
	mutantCount = flag.Int("mutants", 240, "the number of mutated Corefiles")
	mutantSeed  = flag.Uint64("mutant-seed", 1, "the seed of the mutations")
)

var versions = []string{"1.15.0", "1.8.4"}

// An outcome is what CoreDNS did with a file, beside what Check said.
type outcome struct {
	findings errtypes.Findings
	// fails says that CoreDNS did not start, or exited on finding a loop.
	fails bool
	// serves says that it answered from its upstream. It is asked only if it
	// started although Check found an error.
	serves bool
	log    string
}

func (o outcome) agrees() bool { return (o.findings.Err() != nil) == o.fails }

func (n *node) try(t *testing.T, version, text string) outcome {
	t.Helper()
	o := outcome{findings: check(text, corefile.CheckOptions{
		CoreDNSVersion: version,
		Expand:         corefile.ExpandOptions{FS: fstest.MapFS{}},
	})}
	p, started := n.start(t, version, text)
	defer p.Stop()
	if started && errors.Is(o.findings.Err(), corefile.ReasonForwardLoop) {
		for deadline := time.Now().Add(5 * time.Second); !p.Exited() && time.Now().Before(deadline); {
			time.Sleep(20 * time.Millisecond)
		}
	}
	if o.fails = !started || p.Exited(); !o.agrees() && !o.fails {
		got, _ := lookup("127.0.0.1:53", "www.test")
		o.serves = got != ""
	}
	lines := strings.Split(strings.TrimSpace(p.Log()), "\n")
	o.log = lines[len(lines)-1]
	return o
}

// TestVerdicts holds the unit tests' table against the real thing, without exception.
func TestVerdicts(t *testing.T) {
	n := newNode(t)
	for _, version := range versions {
		for _, text := range verdictFiles(t) {
			t.Run(version, func(t *testing.T) {
				o := n.try(t, version, text)
				assert.True(t, o.agrees(), "%s\nCheck: %v", squeeze(text), o.findings)
			})
		}
	}
}

func TestMutants(t *testing.T) {
	n := newNode(t)
	all := mutants(*mutantSeed, *mutantCount)
	for _, version := range versions {
		for _, text := range seeds {
			o := n.try(t, version, text)
			require.False(t, o.fails, o.log)
			require.Empty(t, o.findings)
		}
		agreed, failed := 0, 0
		for _, m := range all {
			o := n.try(t, version, m.text)
			if o.fails {
				failed++
			}
			if o.agrees() {
				agreed++
				continue
			}
			t.Logf("miss on %s: %s\n\tCheck: %v\n\tCoreDNS: %s", version, m.change(), o.findings, o.log)
			assert.False(t, o.serves, "an error on a file that serves: %s", m.change())
		}
		t.Logf("CoreDNS %s fails on %d of %d mutants, and Check agrees on %d", version, failed, len(all), agreed)
		assert.GreaterOrEqual(t, float64(agreed)/float64(len(all)), 0.98)
		assert.InDelta(t, 0.5, float64(failed)/float64(len(all)), 0.3, "a constant verdict must not pass")
	}
}
