package cluster_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
)

// The verdicts are those of PortRange.Set in apimachinery's pkg/util/net.
func TestParsePortRange(t *testing.T) {
	for text, want := range map[string]string{
		"30000-32767": "30000-32767", "30000+2767": "30000-32767", "80": "80-80", "0-65535": "0-65535", "0-0": "0-0", "0": "0-0", "080+0": "80-80",
	} {
		got, err := cluster.ParsePortRange(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got.String())
	}
	for _, text := range []string{"", "9-1", "1-65536", "65535+1", "1:2", "-5", "+5", "1-2-3", "1-+2", "1+-0", "1 - 2", "a+b"} {
		_, err := cluster.ParsePortRange(text)
		assert.ErrorIs(t, err, errtypes.InvalidPort, text)
	}
}
