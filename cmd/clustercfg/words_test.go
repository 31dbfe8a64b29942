package main

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A command is named in quotes, in backquotes, or at the start of a line of an example.
var mention = regexp.MustCompile("(?m)(?:[\"`]|^ *|\\| )clustercfg ((?:kube|core|containerd|schema|check|sg|ref|name|dur|yaml|k3s|rules)[^\"`|#\n]*)")

// hack/apidiff.sh runs this on the docs of the last release too.
func TestEveryCommandAndFlagThatIsNamedExists(t *testing.T) {
	mentions := 0
	require.NoError(t, filepath.WalkDir(cmp.Or(os.Getenv("CLUSTERCFG_RELEASED_DOCS"), filepath.Join("..", "..")), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || strings.HasSuffix(path, "_test.go") || filepath.Ext(path) != ".go" && filepath.Ext(path) != ".md" {
			return err
		}
		text, err := os.ReadFile(path)
		for _, m := range mention.FindAllStringSubmatch(strings.ReplaceAll(string(text), " \\\n", " "), -1) {
			mentions++
			cmd, rest, err := root().Find(strings.Fields(strings.TrimRight(m[1], `\`)))
			if !assert.NoError(t, err, "%s: %s", path, m[0]) {
				continue
			}
			assert.False(t, cmd.HasSubCommands() && len(rest) > 0 && regexp.MustCompile(`^[a-z]`).MatchString(rest[0]), "%s: no such command: %s", path, m[0])
			for _, word := range rest {
				if word == "--" {
					break
				}
				if name, ok := strings.CutPrefix(word, "--"); ok && name != "help" {
					name, _, _ = strings.Cut(name, "=")
					assert.NotNil(t, cmd.Flags().Lookup(name), "%s: no flag %s in: %s", path, word, m[0])
				}
			}
		}
		return err
	}))
	assert.Greater(t, mentions, 50)
}
