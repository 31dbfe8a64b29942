package kind_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg/kind"
	"github.com/clustercfg/clustercfg/source"
)

func TestCheck(t *testing.T) {
	clustercfgtest.WantFiles(t, "testdata/*.yaml", func(text *source.Text) (errtypes.Report, error) {
		f, err := kind.Load(text)
		if err != nil {
			return errtypes.Report{}, err
		}
		return f.Check(kind.CheckOptions{}), nil
	})
}

const header = "kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\n"

func parse(t testing.TB, text string) *kind.File {
	f, err := kind.Parse([]byte(header + text))
	require.NoError(t, err)
	return f
}

func TestFixes(t *testing.T) {
	const node = "nodes:\n- image: kindest/node:v1.34.3\n"
	const patch = "kubeadmConfigPatches:\n- |\n  kind: ClusterConfiguration\n  apiServer:\n"
	for before, after := range map[string]string{
		node + patch + "    extraArgs:\n      cloud-provider: external\n      v: '2' # loud\n": node + patch + "    extraArgs:\n      v: '2' # loud\n",
		node + patch + "    extraArgs: {cloud-provider: external}\n":                           node + patch + "    extraArgs: {}\n",
		node + "featureGates: {CSIMigration: true, ImageVolume: true}\n":                       node + "featureGates: {ImageVolume: true}\n",
	} {
		findings := parse(t, before).Check(kind.CheckOptions{}).Findings
		require.Len(t, findings, 1, before)
		require.Len(t, findings[0].Fixes, 1, before)
		fixed, err := findings[0].Fixes[0].Apply([]byte(header + before))
		require.NoError(t, err)
		assert.Equal(t, header+after, string(fixed))
	}

	// The worker's release still has the flag.
	mixed := parse(t, node+"- {role: worker, image: 'kindest/node:v1.32.3'}\n"+patch+"    extraArgs: {cloud-provider: external}\n")
	assert.Empty(t, mixed.Check(kind.CheckOptions{}).Findings[0].Fixes)
}

func TestFacts(t *testing.T) {
	facts := parse(t, `networking: {podSubnet: 10.32.0.0/16}
kubeadmConfigPatches:
- |
  kind: ClusterConfiguration
  networking: {dnsDomain: lab.internal}
`).Facts()
	assert.Equal(t, "[10.32.0.0/16] [10.96.0.0/16] lab.internal", fmt.Sprint(facts.Pods.Value, facts.Services.Value, " ", facts.Domain.Value))
	assert.Equal(t, []int{3, 1, 7}, []int{facts.Pods.Position.Line, facts.Services.Position.Line, facts.Domain.Position.Line})
	assert.True(t, facts.Services.Default)
}

// Every finding has a line of the config itself.
func FuzzCheck(f *testing.F) {
	paths, err := filepath.Glob("testdata/*.yaml")
	require.NoError(f, err)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		config, err := kind.Parse(data)
		if err != nil {
			return
		}
		config.Facts()
		for _, finding := range config.Check(kind.CheckOptions{}).Findings {
			require.Positive(t, finding.Line, finding)
		}
	})
}

func BenchmarkCheck(b *testing.B) {
	for _, patches := range []int{1, 100, 1000} {
		text := "nodes: [{}, {role: worker}]\nkubeadmConfigPatches:\n"
		for i := range patches {
			text += fmt.Sprintf("- '{kind: ClusterConfiguration, apiServer: {certSANs: [a%d.test]}}'\n", i)
		}
		f := parse(b, text)
		b.Run(strconv.Itoa(patches), func(b *testing.B) {
			for range b.N {
				f.Check(kind.CheckOptions{})
			}
		})
	}
}
