package kubeadmcfg

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// Other tools hold kubeadm's documents inside their own objects, without a header.
func TestDocumentsInsideAnotherObject(t *testing.T) {
	stream, err := yamltree.ParseBytes("", []byte(`spec:
  init:
    nodeRegistration: {criSocket: "unix:///cri.sock"}
  cluster:
    kubernetesVersion: v1.34.3
    apiServer:
      certSans: [a]
      extraArgs: {cloud-provider: external, anonymous-auth: "false"}
`), yamltree.Options{})
	require.NoError(t, err)
	spec := stream.Document(0).Key("spec")
	c := checker{target: 34}
	c.documents([]document{
		{Place: spec.Key("init"), kind: InitConfiguration, apiVersion: v1beta3},
		{Place: spec.Key("cluster"), kind: ClusterConfiguration, apiVersion: v1beta3},
	})
	var got []string
	for _, f := range errtypes.FindingsOf(c.Findings.Err()) {
		got = append(got, fmt.Sprint(f.Line, " ", f.Rule, " ", f.Field))
	}
	assert.ElementsMatch(t, []string{
		"7 kubeadm/unknown-field spec.cluster.apiServer.certSans",
		"8 components/removed-flag spec.cluster.apiServer.extraArgs.cloud-provider",
		"8 kubeadm/failing-probe spec.cluster.apiServer.extraArgs.anonymous-auth",
	}, got)
}
