package checker_test

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/conformance/internal/lab"
)

// The paths of a .clustercfg.yaml are patterns as in a .gitignore.
func TestExcludePassesOverWhatGitWould(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	lab.Run(t, lab.Command(t, "git", "init", "--quiet", dir))
	for _, folder := range []string{".", "a", "b", "a/a", "a/b", "b/a", "a/b/a"} {
		require.NoError(t, os.MkdirAll(filepath.Join(dir, folder), 0o700))
		for _, name := range []string{"x", "ax", "a.y"} {
			lab.WriteFile(t, filepath.Join(dir, folder), name, ".:53 {\n forward . 127.0.0.2\n}\n")
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	patterns := func() (text string) {
		for range random.IntN(4) {
			text += pick("", "", "!") + pick("", "", "/")
			for range random.IntN(3) {
				text += pick("a", "b", "*", "**", "[!a]") + "/"
			}
			text += pick("a", "b", "x", "*", "**", "*.y", "?x", "[a-b]*") + pick("", "", "/", " ") + pick("\n", "\r\n")
		}
		return text
	}
	for range 200 {
		top := patterns()
		list, err := json.Marshal(strings.Split(top+"last", "\n"))
		require.NoError(t, err)
		lab.WriteFile(t, dir, ".clustercfg.yaml", "exclude: "+string(list))
		want := strings.Fields(lab.Run(t, lab.Command(t, "git", "-C", dir, "ls-files", "--others", "--exclude-from", lab.WriteFile(t, outside, "patterns", top), "--", ":!.clustercfg.yaml")))

		result, err := checker.Check(t.Context(), os.DirFS(dir), checker.Options{})
		require.NoError(t, err)
		var got []string
		for _, d := range result.Documents {
			got = append(got, d.File)
		}
		assert.ElementsMatch(t, want, got, "%q", top)
	}
}
