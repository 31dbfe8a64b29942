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
