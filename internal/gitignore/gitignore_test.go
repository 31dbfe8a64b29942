package gitignore

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCovers(t *testing.T) {
	for _, tc := range []struct{ patterns, ignored, kept string }{
		{"*.o", "a.o x/a.o a.o/x", "a.ok"},
		{"/a", "a a/b", "x/a"},
		{"a/", "a/b x/a/b", "a"},
		{"a/*.o", "a/b.o", "a/b/c.o x/a/b.o"},
		{"**/a/b", "a/b x/y/a/b", "a/x/b"},
		{"a/**", "a/b a/b/c", "a"},
		{"a/**/b", "a/b a/x/y/b", "b"},
		{"*\n!*.go\n!*/", "a x/a", "a.go x/a.go"},
		{"a/\n!a/b", "a/b", "b"},
		{"[!a]x  \r", "bx", "ax"},
		{"#a\n\\#b\n\\!c\n[", "#b !c", "#a ["},
	} {
		list := Parse(strings.Split(tc.patterns, "\n"))
		for _, name := range strings.Fields(tc.ignored) {
			assert.True(t, list.Covers(name), "%q, %s", tc.patterns, name)
		}
		for _, name := range strings.Fields(tc.kept) {
			assert.False(t, list.Covers(name), "%q, %s", tc.patterns, name)
		}
	}
}
