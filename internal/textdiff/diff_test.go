package textdiff

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func TestUnified(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("a: 1\ntoken: s3cret\n")
	require.NoError(t, err)
	for name, tc := range map[string]struct{ before, after, want string }{
		"new file":         {"", "a\n", "@@ -0,0 +1 @@\n+a\n"},
		"emptied":          {"a\nb\n", "", "@@ -1,2 +0,0 @@\n-a\n-b\n"},
		"no final newline": {"a", "a\n", "@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\n"},
		"two hunks": {
			"a\n1\n2\n3\n4\n5\n6\n7\nb\n", "1\n2\n3\n4\n5\n6\n7\nc\n",
			"@@ -1,4 +1,3 @@\n-a\n 1\n 2\n 3\n@@ -6,4 +5,4 @@\n 5\n 6\n 7\n-b\n+c\n",
		},
		"changed secret": {"token: a\n", "token: b\n", "@@ -1 +1 @@\n-token: REDACTED\n+token: REDACTED\n"},
		"UTF-16":         {utf16, "a: 2\ntoken: s3cret\n", "@@ -1,2 +1,2 @@\n-a: 1\n+a: 2\n token: REDACTED\n"},
		"secret on one side": {
			"note:\n  s3cret\n", "token:\n  s3cret\n", "@@ -1,2 +1,2 @@\n-note:\n+token:\n   REDACTED\n",
		},
	} {
		assert.Equal(t, "--- f\n+++ f\n"+tc.want, Unified("f", []byte(tc.before), []byte(tc.after)), name)
	}
	assert.Empty(t, Unified("f", []byte("a\n"), []byte("a\n")))
}

func TestManyEditsShowOnlyTheirOwnLines(t *testing.T) {
	var before, moved, thinned strings.Builder
	for i := range 1000 {
		const entry = "- name: c%d\n  cluster:\n    server: https://%s\n"
		fmt.Fprintf(&before, entry, i, "old")
		fmt.Fprintf(&moved, entry, i, "new")
		if i%2 == 0 {
			fmt.Fprintf(&thinned, entry, i, "old")
		}
	}
	for after, want := range map[string][2]int{moved.String(): {1000, 1000}, thinned.String(): {1500, 0}} {
		_, hunks, _ := strings.Cut(Unified("f", []byte(before.String()), []byte(after)), "@@")
		assert.Equal(t, want, [2]int{strings.Count(hunks, "\n-"), strings.Count(hunks, "\n+")})
	}
}

func TestDiffApplies(t *testing.T) {
	common, rare := rapid.SampledFrom([]string{"a\n", "b\n", "c\n", "\n", "d\r\n"}), rapid.StringMatching(`[e-z]\n`)
	text := rapid.Map(rapid.SliceOfN(rapid.OneOf(common, rare), 0, 300),
		func(lines []string) string { return strings.Join(lines, "") })
	rapid.Check(t, func(t *rapid.T) {
		before, after := text.Draw(t, "before"), text.Draw(t, "after")
		require.Equal(t, after, patch(t, before, Unified("f", []byte(before), []byte(after))))
	})
}

// patch applies a diff, trusting the line numbers in its hunk headers.
func patch(t *rapid.T, before, diff string) string {
	old, next := splitLines(before), 0
	var out []string
	for i, line := range splitLines(diff) {
		switch {
		case i < 2:
		case line[0] == '@':
			var from, to int
			_, err := fmt.Sscanf(line, "@@ -%d", &from)
			require.NoError(t, err)
			_, err = fmt.Sscanf(strings.Fields(line)[2], "+%d", &to)
			require.NoError(t, err)
			out, next = append(out, old[next:max(0, from-1)]...), max(0, from-1)
			require.Len(t, out, max(0, to-1))
		case line[0] == '+':
			out = append(out, line[1:])
		default:
			require.Equal(t, old[next], line[1:])
			if next++; line[0] == ' ' {
				out = append(out, line[1:])
			}
		}
	}
	return strings.Join(append(out, old[next:]...), "")
}

func BenchmarkUnified(b *testing.B) {
	user := "- name: me\n  user:\n    client-certificate-data: " + strings.Repeat("LS0t", 300) + "\n    token: s3cret\n"
	for _, users := range []int{100, 1000, 10000} {
		before := []byte("users:\n" + strings.Repeat(user, users))
		after := append([]byte("kind: Config\n"), before...)
		b.Run(fmt.Sprint(users), func(b *testing.B) {
			b.SetBytes(int64(len(before)))
			for range b.N {
				Unified("f", before, after)
			}
		})
	}
}
