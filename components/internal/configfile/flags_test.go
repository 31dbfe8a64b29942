package configfile

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components/internal/kubefacts"
	"github.com/clustercfg/clustercfg/internal/factfile"
)

func TestEachFlagOfTheConfigOverridesAField(t *testing.T) {
	flags := []string{"v", "vmodule", "log-flush-frequency"}
	for _, name := range kubefacts.Of(34).Names(cluster.Kubelet, factfile.Flag) {
		if fact, _ := kubefacts.Of(34).Lookup(cluster.Kubelet, factfile.Flag, name); fact.InConfig {
			flags = append(flags, name)
		}
	}
	require.Greater(t, len(flags), 50)
	for _, flag := range flags {
		_, exists := Kubelet.format().facts().types[flagField(flag)]
		assert.True(t, exists, flag)
	}
}
