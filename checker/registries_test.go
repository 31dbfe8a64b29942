package checker_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clustercfg/clustercfg/checker"
)

func TestWhatIsARegistriesFile(t *testing.T) {
	const mirror = "mirrors:\n  docker.io:\n    endpoint: [https://mirror.test]\n"
	for _, tt := range []struct {
		name, text string
		is         bool
	}{
		{"etc/rancher/rke2/registries.yaml", "other: 1\n", true},
		{"registries.yml", "configs:\n  a.test:\n    auth: {username: a}\n", true},
		{"registries.yaml", "mirrors:\n  docker.io:\n    endpoints: []\n", true},
		{"hub.yaml", mirror, true},
		{"values.yaml", mirror + "replicas: 1\n", false},
		{"registries.yaml", "registries:\n- name: hub\n", false},
		{"compose.yaml", "configs:\n  a:\n    tls: {}\n", false},
	} {
		got := documents(check(t, files{tt.name: tt.text}, checker.Options{}))
		assert.Equal(t, tt.is, got == tt.name+":1 registries", "%s: %s", tt.name, got)
	}
}
