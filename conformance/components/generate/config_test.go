package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/conformance/internal/lab"
)

func TestConfigFieldsAreThoseOfThePrograms(t *testing.T) {
	for _, version := range lab.Releases() {
		g := generator{root: "../../..", minor: cluster.ReleaseOf(version)}
		for _, config := range configTables {
			fields, err := g.programFields(config)
			require.NoError(t, err)
			table, err := os.ReadFile(g.tableFile(config))
			require.NoError(t, err)
			assert.Equal(t, string(table), withRelease(string(table), int(g.minor), programsOrigin, fields), "%s %s", config.name, version)
		}
	}
}

func TestConfigFieldsOfSource(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "example"), 0o755))
	lab.WriteFile(t, dir, "example/types.go", `package example
import meta "k8s.io/apimachinery/pkg/apis/meta/v1"
type Mode string
type Common struct{ Kind string "json:\"kind\"" }
type Config struct {
	Common  "json:\",inline\""
	Modes   map[string][]Mode "json:\"modes,omitempty\""
	Timeout *meta.Duration    "json:\"timeout\""
}`)
	fields, err := fieldsOfSource(dir, configType{pkg: "k8s.io/example", name: "Config"})
	require.NoError(t, err)
	assert.Equal(t, configFields{"kind": "string", "modes": "map", "modes[]": "list", "modes[][]": "string", "timeout": "duration-or-null"}, fields)
}
