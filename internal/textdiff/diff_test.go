package textdiff

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestUnified(t *testing.T) {
	for name, tc := range map[string]struct{ before, after, want string }{
		"new file":         {"", "1\n", "@@ -0,0 +1 @@\n+1\n"},
		"emptied":          {"1\n2\n", "", "@@ -1,2 +0,0 @@\n-1\n-2\n"},
		"no final newline": {"1", "1\n", "@@ -1 +1 @@\n-1\n\\ No newline at end of file\n+1\n"},
		"two hunks": {
			"0\n1\n2\n3\n4\n5\n6\n7\n8\n", "1\n2\n3\n4\n5\n6\n7\n9\n",
			"@@ -1,4 +1,3 @@\n-0\n 1\n 2\n 3\n@@ -6,4 +5,4 @@\n 5\n 6\n 7\n-8\n+9\n",
		},
		"changed secret": {"token: a\n", "token: b\n", "@@ -1 +1 @@\n-token: REDACTED\n+token: REDACTED\n"},
		"secret on one side": {
			"hosts:\n- s3cret\n", "tokens:\n- s3cret\n", "@@ -1,2 +1,2 @@\n-hosts:\n+tokens:\n - REDACTED\n",
		},
	} {
		assert.Equal(t, "--- f\n+++ f\n"+tc.want, Unified("f", []byte(tc.before), []byte(tc.after)), name)
	}
	assert.Empty(t, Unified("f", []byte("a\n"), []byte("a\n")))
}

func TestTypedValuesShow(t *testing.T) {
	for _, tc := range []struct{ before, after, typed, want string }{
		{"colour: red\n", "colour: blue\n", "blue", "-colour: red\n+colour: blue\n"},
		{"colour: red\n", "colour: blue\n", "green", "-colour: REDACTED\n+colour: REDACTED\n"},
		{"{a: red, b: pw}\n", "{a: blue, b: pw}\n", "blue", "-{a: red, b: REDACTED}\n+{a: blue, b: REDACTED}\n"},
		{"[{a: red}, {a: pw}]\n", "[{a: blue}, {a: pw}]\n", "blue", "-[{a: REDACTED}, {a: REDACTED}]\n+[{a: blue}, {a: REDACTED}]\n"},
		{"dbPass: red\n", "dbPass: blue\n", "blue", "-dbPass: REDACTED\n+dbPass: REDACTED\n"},
		{"a: 1\n", "a: x\x1b[31m\n", "x\x1b[31m", "-a: 1\n+a: x\\x1b[31m\n"},
	} {
		assert.Equal(t, "--- f\n+++ f\n@@ -1 +1 @@\n"+tc.want, Unified("f", []byte(tc.before), []byte(tc.after), tc.typed))
	}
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
	common, rare := rapid.SampledFrom([]string{"1\n", "2\n", "3\n", "\n", "4\r\n"}), rapid.StringMatching(`[12][0-9]\n`)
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
