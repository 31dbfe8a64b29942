package cluster_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
)

func TestParseRelease(t *testing.T) {
	for version, want := range map[string]cluster.Release{
		"1.34": 34, "v1.34.3": 34, "v1.9.0-rc.1": 9, "v1.31.4+k3s1": 31, "v1.30.2_vmware.1": 30,
		"stable-1.34": 34, "ci/latest-1.33": 33, "": 0,
	} {
		got, err := cluster.ParseRelease(version)
		assert.NoError(t, err, version)
		assert.Equal(t, want, got, version)
	}
	for _, version := range []string{"stable", "2.0", "1.034", "1.34.x", "${VERSION}"} {
		_, err := cluster.ParseRelease(version)
		assert.ErrorIs(t, err, errtypes.InvalidValue, version)
		assert.Zero(t, cluster.ReleaseOf(version), version)
	}
}

func TestLifetime(t *testing.T) {
	for release, want := range map[cluster.Release]bool{0: true, 29: false, 30: true, 32: true, 33: false} {
		assert.Equal(t, want, cluster.Lifetime{Added: 30, Removed: 33}.Has(release), release)
		assert.True(t, cluster.Lifetime{}.Has(release), release)
	}
}
