package clusterapi_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg/clusterapi"
	"github.com/clustercfg/clustercfg/source"
)

func TestCheck(t *testing.T) {
	clustercfgtest.WantFiles(t, "testdata/*.yaml", func(text *source.Text) (errtypes.Report, error) {
		f, err := clusterapi.Load(text)
		if err != nil {
			return errtypes.Report{}, err
		}
		return f.Check(clusterapi.CheckOptions{}), nil
	})
}

func TestFacts(t *testing.T) {
	f, err := clusterapi.ReadFile("testdata/sound.yaml")
	require.NoError(t, err)
	facts := f.Facts()
	assert.Equal(t, "1.32 [192.168.0.0/16] lab.internal", fmt.Sprint(facts.Kubernetes, facts.Pods.Value, " ", facts.Domain.Value))
	assert.Equal(t, "spec.clusterNetwork.pods.cidrBlocks", facts.Pods.Field)
	assert.Equal(t, 7, facts.Pods.Position.Line)
	assert.Equal(t, "spec.kubeadmConfigSpec.clusterConfiguration.apiServer.certSANs", facts.SANs.Field)
	assert.False(t, facts.Endpoint.Known(), "the infrastructure provider gives it")

	assert.False(t, parse(t, v1beta2("")).Facts().Services.Known(), "only the Cluster has the ranges")
	assert.Zero(t, parse(t, workers(workerArgs)).Facts())
}

func TestWorkersTakeTheReleaseOnWhichTheFileAgrees(t *testing.T) {
	text := workers("joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: container-runtime, value: remote}]}}")
	machines := func(version string) string {
		return "---\napiVersion: cluster.x-k8s.io/v1beta2\nkind: MachineDeployment\nspec: {template: {spec: {version: " + version + "}}}\n"
	}
	assert.Error(t, parse(t, text+machines("v1.29.4")).Check(clusterapi.CheckOptions{}).Err())
	assert.NoError(t, parse(t, text+machines("v1.29.4")+machines("v1.25.3")).Check(clusterapi.CheckOptions{}).Err())
}

func BenchmarkCheck(b *testing.B) {
	for _, objects := range []int{1, 100, 1000} {
		f := parse(b, strings.Repeat(v1beta2(apiServer("extraArgs: [{name: v, value: '2'}]"))+"---\n", objects))
		b.Run(strconv.Itoa(objects), func(b *testing.B) {
			for range b.N {
				f.Check(clusterapi.CheckOptions{})
			}
		})
	}
}

// withRemovedFlags returns a control plane whose API server has 400 flags, of which some are
// removed ones that a fix drops.
func withRemovedFlags(t testing.TB, faults int) *clusterapi.File {
	t.Helper()
	var text strings.Builder
	text.WriteString("apiVersion: controlplane.cluster.x-k8s.io/v1beta2\nkind: KubeadmControlPlane\nspec:\n  version: v1.34.3\n" +
		"  kubeadmConfigSpec:\n    clusterConfiguration:\n      apiServer:\n        extraArgs:\n")
	for i := range 400 {
		name := "v"
		if i < faults {
			name = "enable-swagger-ui"
		}
		fmt.Fprintf(&text, "        - name: %s\n          value: \"%d\"\n", name, i)
	}
	f, err := clusterapi.Parse([]byte(text.String()))
	require.NoError(t, err)
	return f
}

func TestEachOfManyFaultsHasItsOwnFix(t *testing.T) {
	f, fixes := withRemovedFlags(t, 400), 0
	for _, found := range f.Check(clusterapi.CheckOptions{}).Findings {
		for _, fix := range found.Fixes {
			fixed, err := fix.Apply(f.Bytes())
			require.NoError(t, err)
			item := fmt.Sprintf("        - name: enable-swagger-ui\n          value: \"%d\"\n", fixes)
			require.Equal(t, strings.Replace(string(f.Bytes()), item, "", 1), string(fixed))
			fixes++
		}
	}
	assert.Equal(t, 400, fixes)
}

func TestAFixIsMadeInTheFormOfTheObject(t *testing.T) {
	const mapping, list = "extraArgs:\n      v: '2'\n      ", "extraArgs:\n    - {name: v, value: '2'}\n    "
	for _, tt := range []struct{ api, version, before, after string }{
		{"v1beta1", "v1.30.3", mapping + "Profiling: 'true'", mapping + "profiling: 'true'"},
		{"v1beta1", "v1.34.3", mapping + "Profiling: 'true'", mapping + "profiling: 'true'"},
		{"v1beta2", "v1.30.3", list + "- {name: Profiling, value: 'true'}", list + "- {name: profiling, value: 'true'}"},
		{"v1beta1", "v1.30.3", mapping + "insecure-port: '0'\n      profiling: 'true'", mapping + "profiling: 'true'"},
		{"v1beta2", "v1.30.3", list + "- {name: insecure-port, value: '0'}\n    certSANs: [a]", list + "certSANs: [a]"},
	} {
		f := parse(t, controlPlane(tt.api, tt.version, apiServer(tt.before)))
		findings := f.Check(clusterapi.CheckOptions{}).Findings
		require.Len(t, findings, 1, tt.before)
		require.Len(t, findings[0].Fixes, 1, tt.before)
		fixed, err := findings[0].Fixes[0].Apply(f.Bytes())
		require.NoError(t, err)
		assert.Equal(t, controlPlane(tt.api, tt.version, apiServer(tt.after)), string(fixed))
	}
}

func BenchmarkFixes(b *testing.B) {
	for _, faults := range []int{0, 400} {
		f := withRemovedFlags(b, faults)
		b.Run(fmt.Sprint(faults), func(b *testing.B) {
			for range b.N {
				f.Check(clusterapi.CheckOptions{})
			}
		})
	}
}
