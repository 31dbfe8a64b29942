// Package kind_test compares kubeadmcfg/kind with the real kind, followed by the real
// kubeadm. kind talks to testdata/docker, so no container is started.
package kind_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/kubeadmcfg/kind"
)

func TestMain(m *testing.M) { lab.Main(m) }

// A release is the version of a node's image, and that of the kubeadm that judges its file.
type release struct{ node, kubeadm string }

// No kubeadm of 1.36 can be installed, so that of 1.34 reads the v1beta4 that kind writes for it.
var releases = []release{{"v1.29.4", "v1.29.4"}, {"v1.32.3", "v1.32.3"}, {"v1.34.3", "v1.34.3"}, {"v1.36.1", "v1.34.3"}, {"v1.36.1", "v1.34.3"}}

// refusal returns why kind or kubeadm refuses a config, or "".
func refusal(t *testing.T, config []byte, r release) string {
	dir := t.TempDir()
	standIn, err := filepath.Abs("testdata")
	require.NoError(t, err)
	cmd := lab.Command(t, "kind", "create", "cluster", "--retain", "--config", lab.WriteFile(t, dir, "kind.yaml", string(config)))
	cmd.Env = append(cmd.Env, "PATH="+standIn+":/usr/bin:/bin", "KIND_EXPERIMENTAL_PROVIDER=docker", "KUBECONFIG="+filepath.Join(dir, "kubeconfig"),
		"NODES="+dir, "NODE_VERSION="+r.node)
	result := lab.Try(t, cmd)
	if _, err := os.Stat(filepath.Join(dir, "reached-kubeadm")); err != nil {
		_, message, _ := strings.Cut(result.Stderr, "ERROR")
		return "kind" + message
	}
	paths, err := filepath.Glob(filepath.Join(dir, "*.conf"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		// "kubeadm join" reads only the JoinConfiguration, and "kubeadm init" all the others.
		joins := !strings.HasSuffix(path, "control-plane.conf")
		docs := slices.DeleteFunc(strings.Split(string(data), "---\n"), func(doc string) bool { return strings.Contains(doc, "kind: JoinConfiguration") != joins })
		file := lab.WriteFile(t, dir, "kubeadm.yaml", strings.ReplaceAll(strings.Join(docs, "---\n"), r.node, r.kubeadm))
		if result := lab.Try(t, lab.Command(t, "kubeadm-"+r.kubeadm[1:5], "config", "validate", "--config", file)); !result.OK() {
			return "kubeadm: " + result.Stderr
		}
	}
	return ""
}

func TestVerdictsOfKindAndKubeadm(t *testing.T) {
	total := 150
	if lab.Full() {
		total = 600
	}
	var refused, missed, falseErrors atomic.Int32
	r := rand.New(rand.NewPCG(1, 1))
	t.Run("config", func(t *testing.T) {
		for i := range total {
			release := releases[i%len(releases)]
			config := randomConfig(t, r, release.node)
			t.Run(strconv.Itoa(i), func(t *testing.T) {
				t.Parallel()
				f, err := kind.Parse(config)
				require.NoError(t, err)
				theirs, ours := refusal(t, config, release), f.Check(kind.CheckOptions{}).Err()
				if theirs != "" {
					refused.Add(1)
				}
				if theirs != "" && ours == nil {
					missed.Add(1)
					t.Logf("missed: %.400s\n%s", theirs, config)
				} else if theirs == "" && ours != nil {
					falseErrors.Add(1)
					t.Errorf("false error: %v\n%s", ours, config)
				}
			})
		}
	})
	summary := fmt.Sprintf("%d configs, %d refused, %d missed, %d false errors", total, refused.Load(), missed.Load(), falseErrors.Load())
	t.Log(summary)
	assert.InDelta(t, total/2, refused.Load(), float64(total)/4, summary)
	assert.LessOrEqual(t, int(missed.Load()), total*2/100, summary)
}
