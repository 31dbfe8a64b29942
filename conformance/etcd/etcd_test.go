// Package etcd compares the verdicts on etcd's command lines with those of the real programs.
package etcd

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/factfile"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

func TestMain(m *testing.M) { lab.Main(m) }

// member is a sound command line. The words in capitals become free ports.
const member = "--name=a --listen-client-urls=http://127.0.0.1:CLIENT --advertise-client-urls=http://127.0.0.1:CLIENT " +
	"--listen-peer-urls=http://127.0.0.1:PEER --initial-advertise-peer-urls=http://127.0.0.1:PEER --initial-cluster=a=http://127.0.0.1:PEER"

// changed returns member with more words. "!flag" takes a flag out.
func changed(change string) []string {
	words := strings.Fields(member)
	for _, word := range strings.Fields(change) {
		if flag, ok := strings.CutPrefix(word, "!"); ok {
			words = slices.DeleteFunc(words, func(w string) bool { return strings.HasPrefix(w, "--"+flag+"=") })
		} else {
			words = append(words, word)
		}
	}
	return words
}

// values holds, for each type of flag, a sound value and one that people write by mistake.
var values = map[string][2]string{
	"bool": {"false", "yes"}, "int": {"10000", "8GB"}, "uint": {"10000", "-1"}, "duration": {"10s", "10"}, "ignored": {"1", "any"},
}

// changes returns those of testdata, and for each flag of any version that has a plain type,
// both values and a slip in the name.
func changes(t *testing.T) (written, generated []string) {
	t.Helper()
	text, err := os.ReadFile("testdata/changes.txt")
	require.NoError(t, err)
	random, seen := rand.New(rand.NewPCG(1, 1)), map[string]bool{"help": true, "version": true}
	for _, facts := range lab.Facts("etcd") {
		for _, name := range facts.Names(cluster.Etcd, factfile.Flag) {
			f, _ := facts.Lookup(cluster.Etcd, factfile.Flag, name)
			if pair, ok := values[f.Class]; ok && !seen[name] {
				cut := random.IntN(len(name))
				generated = append(generated, "--"+name+"="+pair[0], "--"+name+" "+pair[random.IntN(2)], "--"+name[:cut]+"x"+name[cut+1:]+"="+pair[0])
			}
			seen[name] = true
		}
	}
	return strings.Split(strings.TrimSpace(string(text)), "\n")[1:], generated
}

// started matches what etcd logs once it has judged its flags and bound its ports. A member
// that joins a cluster then looks for the others, which are not there.
var started = regexp.MustCompile(`now serving peer/client/metrics|cannot fetch cluster info from peer urls`)

// refusal returns why the real etcd does not start, or "".
func refusal(t *testing.T, version string, words []string) string {
	t.Helper()
	cmd := lab.Command(t, "etcd-"+version, words...)
	cmd.Dir = t.TempDir()
	process := lab.Start(t, cmd)
	defer process.Stop()
	quiet := slices.ContainsFunc(words, func(w string) bool { return strings.HasPrefix(w, "--log-") })
	process.Await(t, "etcd's start", func() bool {
		if quiet { // It may not log its start.
			wal, _ := os.ReadDir(cmd.Dir + "/a.etcd/member/wal")
			return len(wal) > 0
		}
		return started.MatchString(process.Log())
	})
	if exited, log := process.Exited(), process.Log(); exited && !started.MatchString(log) {
		return "exit: " + log[max(0, len(log)-900):]
	}
	return ""
}

func predict(t *testing.T, version string, words []string) error {
	t.Helper()
	list, err := json.Marshal(words)
	require.NoError(t, err)
	stream, err := yamltree.ParseBytes("", list, yamltree.Options{})
	require.NoError(t, err)
	program := components.Program{Component: components.Etcd, Release: components.ReleaseWithEtcd(version)}
	findings := program.Args(components.Holder{Form: components.Words, Complete: true}, components.Place(stream.Document(0))).Check().Findings
	return slices.DeleteFunc(findings, func(f errtypes.Finding) bool { return f.Severity != errtypes.Error }).Err()
}

func TestCommandLines(t *testing.T) {
	written, generated := changes(t)
	var cases, refused, misses int
	for _, facts := range lab.Facts("etcd")[1:] {
		version := strings.TrimPrefix(facts.Detail[:strings.LastIndex(facts.Detail, ".")], "etcd ")
		for _, change := range slices.Concat(lab.Sample(written, 50), lab.Sample(generated, 50)) {
			t.Run(version, func(t *testing.T) {
				port := func() string { return strconv.Itoa(lab.FreePort(t)) }
				line := strings.NewReplacer("CLIENT", port(), "PEER", port(), "OTHER", port()).Replace(strings.Join(changed(change), " "))
				ours, theirs := predict(t, version, strings.Fields(line)), refusal(t, version, strings.Fields(line))
				if cases++; theirs == "" {
					assert.NoError(t, ours, "false error: %s", change)
				} else if refused++; ours == nil {
					misses++
					t.Logf("miss: %s %s: %s", version, change, theirs)
				}
			})
		}
	}
	figure := fmt.Sprintf("%d command lines, of which etcd refused %d; %d misses", cases, refused, misses)
	t.Log(figure)
	assert.LessOrEqual(t, 100*misses, 3*cases, figure)
}
