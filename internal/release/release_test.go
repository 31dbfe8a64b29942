package release

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestParse(t *testing.T) {
	for version, want := range map[string]Minor{
		"1.34": 34, "v1.34.3": 34, "v1.9.0-rc.1": 9, "v1.31.4+k3s1": 31, "v1.30.2_vmware.1": 30,
		"": 0, "stable": 0, "2.0": 0, "1.034": 0, "1.34.x": 0, "${VERSION}": 0,
	} {
		assert.Equal(t, want, Parse(version), version)
	}
}

func TestLifetime(t *testing.T) {
	for minor, want := range map[Minor]bool{0: true, 29: false, 30: true, 32: true, 33: false} {
		assert.Equal(t, want, Lifetime{Added: 30, Removed: 33}.Has(minor), minor)
		assert.True(t, Lifetime{}.Has(minor), minor)
	}
}
