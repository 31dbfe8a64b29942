package factfile

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/cluster"
)

func TestParse(t *testing.T) {
	r, err := Parse("release 1.30 programs v1.30.3\r\n[kubelet kube-proxy]\r\nflag version version[=true]\r\ngate A ga on locked until=1.31\r\n")
	require.NoError(t, err)
	f, _ := r.Lookup(cluster.KubeProxy, Flag, "version")
	assert.Equal(t, "version[=true]", f.Class)
	f, _ = r.Lookup(cluster.Kubelet, Gate, "A")
	assert.Equal(t, Fact{Kind: Gate, Name: "A", Class: GA, On: true, Locked: true, Until: 31}, f)
	_, ok := r.Lookup(cluster.Scheduler, Gate, "A")
	assert.False(t, ok)

	for _, bad := range []string{"flag v int", "[kubelet]\nflag v", "[kubelet]\nfield a b", "[kubelet]\ngate A ga maybe", "[kubelet]\nflag"} {
		_, err := Parse(bad)
		assert.Error(t, err, bad)
	}
}
