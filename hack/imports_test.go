// Package hack_test checks the shape of the repository.
package hack_test

import (
	"os/exec"
	"regexp"
	"slices"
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
	const heavy = `yaml|cobra|pflag|udiff|/cmd/`
	require.Regexp(t, heavy, linked(t, "internal/textdiff"), "the pattern matches nothing")
	for pkg, want := range map[string][]string{
		"duration": nil, "objref": nil, "pathutil": nil, "errtypes": nil,
		// Names must not change with Go's version of Unicode, so it is pinned.
		"awsnames": {"golang.org/x/text/unicode/rangetable"},
	} {
		var foreign []string
		for _, dependency := range linked(t, pkg) {
			assert.NotRegexp(t, heavy, dependency, pkg)
			if !strings.HasPrefix(dependency, module) {
				foreign = append(foreign, dependency)
			}
		}
		assert.Equal(t, want, foreign, pkg)
	}
}

func TestEachPackageLinksAtMostFourOutsideModules(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", "{{if ne .Name \"main\"}}{{.ImportPath}}{{end}}", module+"/...").Output()
	require.NoError(t, err)
	for _, pkg := range strings.Fields(string(out)) {
		if regexp.MustCompile(`/(internal/|hack$|checker$|crosscheck$)`).MatchString(pkg) {
			continue
		}
		out, err := exec.Command("go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}{{end}}{{end}}", pkg).Output()
		require.NoError(t, err)
		modules := slices.Compact(slices.Sorted(slices.Values(strings.Fields(string(out)))))
		assert.LessOrEqual(t, len(modules), 4, "%s links %s", pkg, modules)
	}
}
