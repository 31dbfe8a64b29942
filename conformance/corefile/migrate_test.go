package corefile_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/coredns/corefile-migration/migration"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/corefile"
)

// addedDefaults matches what corefile-migration adds of its own accord.
var addedDefaults = regexp.MustCompile(`^(ready|loop|errors|cache 30|lameduck 5s|max_concurrent 1000)$`)

// meaning lists the plugins of a file with their options, other than added
// defaults. A block that only forwards a zone counts as a forward line for that
// zone, which is how corefile-migration writes one.
func meaning(t *testing.T, text string) []string {
	t.Helper()
	f, err := corefile.Parse([]byte(text))
	require.NoError(t, err, text)
	var describe func(directives []corefile.Directive) []string
	describe = func(directives []corefile.Directive) (lines []string) {
		for _, d := range directives {
			if line := strings.Join(append([]string{d.Name}, d.Args...), " "); !addedDefaults.MatchString(line) {
				lines = append(lines, fmt.Sprint(line, describe(d.Options)))
			}
		}
		return lines
	}
	var all []string
	for i, b := range f.Blocks() {
		for _, line := range describe(b.Directives) {
			if i > 0 {
				line = strings.Replace(line, "forward .", "forward "+b.Keys[0], 1)
			}
			all = append(all, line)
		}
	}
	slices.Sort(all)
	return all
}

// TestMigrations starts CoreDNS on each old file and on its migration, and
// compares that with what corefile-migration makes.
func TestMigrations(t *testing.T) {
	n := newNode(t)
	migrated, same := 0, 0
	for line := range strings.Lines(readFile(t, testdata, "migrations.txt")) {
		body, result, ok := strings.Cut(line, " => ")
		if !ok || strings.HasPrefix(result, "!") {
			continue
		}
		body, differs := strings.CutPrefix(body, "~ ")
		old := strings.ReplaceAll(".:53 { ; bind 127.0.0.1 ; "+body+" ; }\n", " ; ", "\n")
		f, err := corefile.Parse([]byte(old))
		require.NoError(t, err)
		_, err = f.Migrate("1.15.0")
		require.NoError(t, err, old)
		ours := string(f.Bytes())

		// A second endpoint is only ignored.
		assert.Equal(t, !strings.Contains(old, "endpoint"), n.try(t, "1.15.0", old).fails, old)
		o := n.try(t, "1.15.0", ours)
		assert.False(t, o.fails, "%s\n%s", ours, o.log)

		theirs, err := migration.Migrate("1.3.0", "1.14.2", old, true)
		require.NoError(t, err, old)
		if migrated++; differs {
			assert.NotEqual(t, meaning(t, theirs), meaning(t, ours))
			assert.True(t, n.try(t, "1.15.0", theirs).fails || strings.Contains(body, "force_tcp") || strings.Contains(body, "max_fails 0"), theirs)
		} else if assert.Equal(t, meaning(t, theirs), meaning(t, ours), old) {
			same++
		}
		if strings.Contains(body, "corp.test") {
			for _, text := range []string{ours, strings.ReplaceAll(theirs, "corp.test {\n", "corp.test {\nbind 127.0.0.1\n")} {
				n.requireAnswers(t, text, "127.0.0.1:53", map[string]string{"www.corp.test": second4Answer, "www.test": upstream4Answer})
			}
		}
	}
	t.Logf("%d migrated files start, and %d mean what corefile-migration's output means", migrated, same)
	require.Greater(t, same, 8)
}
