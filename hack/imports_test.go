// Package hack_test checks the shape of the repository.
package hack_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/clustercfg/clustercfg"

// linked returns the packages, outside the standard library, that importing
// pkg links into a program.
func linked(t *testing.T, pkg string) []string {
	t.Helper()
	out, err := exec.Command("go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", module+"/"+pkg).Output()
	require.NoError(t, err)
	return strings.Fields(string(out))
}

func TestSmallPackagesLinkNoYAMLOrCLICode(t *testing.T) {
	const heavy = `yaml|cobra|pflag|udiff|/internal/cli`
	require.Regexp(t, heavy, linked(t, "internal/textdiff"), "the pattern matches nothing")
	for _, pkg := range []string{"duration", "awsnames", "pathutil", "errtypes"} {
		for _, dependency := range linked(t, pkg) {
			assert.NotRegexp(t, heavy, dependency, pkg)
			assert.True(t, strings.HasPrefix(dependency, module), "%s links %s", pkg, dependency)
		}
	}
}
