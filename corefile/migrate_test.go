package corefile_test

import (
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/source"
)

// migrationRows returns the old and the new side of each row.
func migrationRows(t testing.TB) [][2]string {
	var all [][2]string
	for _, line := range strings.Split(readFile(t, "testdata/migrations.txt"), "\n") {
		if before, after, ok := strings.Cut(strings.TrimPrefix(line, "~ "), " => "); ok {
			all = append(all, [2]string{before, after})
		}
	}
	return all
}

// inBlock lays out the inside of a server block.
func inBlock(t testing.TB, body, eol string) string {
	text, err := corefile.Format([]byte(lines(".:53 { ; " + body + " ; }")))
	require.NoError(t, err)
	return strings.ReplaceAll(string(text), "\n", eol)
}

func TestMigrate(t *testing.T) {
	all := migrationRows(t)
	require.Greater(t, len(all), 20)
	for _, row := range all {
		for _, eol := range []string{"\n", "\r\n"} {
			old := inBlock(t, row[0], eol)
			f := parse(t, old)
			warnings, err := f.Migrate("1.15.0")
			fixed := fixAll(t, old, func(text string) errtypes.Findings { return check(text, corefile.CheckOptions{}) })
			if reason, refused := strings.CutPrefix(row[1], "! "); refused {
				assert.ErrorIs(t, err, errtypes.Reason(reason), old)
				assert.False(t, f.Changed(), old)
				assert.True(t, fixed == old || strings.Contains(old, "federation"), "no fix does what Migrate refuses:\n%s", fixed)
				continue
			}
			require.NoError(t, err, old)
			want := inBlock(t, row[1], eol)
			assert.Equal(t, want, string(f.Bytes()))
			require.NoError(t, f.Check(corefile.CheckOptions{CoreDNSVersion: "1.15.0"}).Findings.Err(), want)
			if len(warnings) > 0 {
				want = old // A fix never drops an option that did something.
			}
			assert.Equal(t, want, fixed)
		}
	}
}

func TestMigrateToOlderReleases(t *testing.T) {
	old := inBlock(t, "kubernetes c.test { ; upstream ; resyncperiod 1m ; transfer to * ; } ; proxy . ::2", "\n")
	for version, want := range map[string]string{
		"1.4.0": "kubernetes c.test { ; upstream ; resyncperiod 1m ; transfer to * ; } ; proxy . ::2",
		"1.5.0": "kubernetes c.test { ; resyncperiod 1m ; transfer to * ; } ; forward . ::2",
		"1.7.1": "kubernetes c.test { ; transfer to * ; } ; forward . ::2",
		"1.8.0": "kubernetes c.test ; transfer c.test { ; to * ; } ; forward . ::2",
	} {
		f := parse(t, old)
		_, err := f.Migrate(version)
		require.NoError(t, err, version)
		assert.Equal(t, inBlock(t, want, "\n"), string(f.Bytes()), version)
	}
}

func TestMigrateRefusals(t *testing.T) {
	for _, tt := range []struct {
		body, version string
		reason        errtypes.Reason
		position      string
	}{
		{"proxy a.test ::2 ; proxy . ::3", "1.9.3", errtypes.Unsupported, "2:5"},
		{"whoami ; multisocket", "1.11.4", errtypes.UnsupportedVersion, "3:5"},
		// Positions are those of the file as it was given, although earlier steps remove lines.
		{"kubernetes c.test { ; upstream ; } ; proxy . ::2 { ; policy least_conn ; }", "1.15.0", errtypes.Unsupported, "6:16"},
		{"kubernetes c.test { ; upstream ; } ; federation", "1.15.0", errtypes.UnsupportedVersion, "5:5"},
		{"whoami", "", errtypes.Required, ""},
	} {
		f := parse(t, inBlock(t, tt.body, "\n"))
		_, err := f.Migrate(tt.version)
		requireFinding(t, err, tt.reason, tt.position)
		assert.False(t, f.Changed())
	}
	_, err := (*corefile.File)(nil).Migrate("1.15.0")
	require.Error(t, err)
}

func TestMigrationFixesAnImportedFile(t *testing.T) {
	for main, imported := range map[string][2]string{
		". {\n import part\n}\n": {"proxy . ::2\nlog\n", "forward . ::2\nlog\n"},
		"import part\n":          {"a.test {\n proxy . ::2\n}\n", "a.test {\n forward . ::2\n}\n"},
	} {
		assert.Equal(t, imported[1], fixAll(t, imported[0], func(text string) errtypes.Findings {
			return check(main, corefile.CheckOptions{Expand: corefile.ExpandOptions{FS: fstest.MapFS{"part": {Data: []byte(text)}}}})
		}))
	}
}

func TestEditsOfAnOverride(t *testing.T) {
	for _, tt := range []struct {
		text string
		edit edit
		want string
	}{
		{"", setPlugin("", "log"), "log\n"},
		{"# none", setPlugin("", "log"), "# none\nlog\n"},
		{"  log\r\n", setPlugin(".", "cache", "5"), "  log\r\n  cache 5\r\n"},
		{"\uFEFFforward . ::2\n", setUpstreams("", "a.test", "::3"), "\uFEFFforward a.test ::3\nforward . ::2\n"},
		{"# all\nforward . ::2\n", setUpstreams("", "a.test", "::3"), "forward a.test ::3\n# all\nforward . ::2\n"},
		{"cache\n", removePlugin("cache"), ""},
	} {
		f, err := corefile.Load(read(t, "a.override", tt.text))
		require.NoError(t, err)
		require.NoError(t, tt.edit(f), tt.text)
		assert.Equal(t, tt.want, string(f.Bytes()))
	}
}

var commentPattern = regexp.MustCompile(`(?m) # [a-z]+$`)

// FuzzMigrateAndFix holds Migrate to the edit contract, and the fixes to ending
// without breaking a file that had no error.
func FuzzMigrateAndFix(f *testing.F) {
	for _, row := range migrationRows(f) {
		f.Add(inBlock(f, row[0], "\n"), false)
		f.Add(lines(row[0]), true)
	}
	f.Add(". {\n cahce 30s\n forward . ${UP} # c\n {\n force_tpc {{ x }}\n }\n}", false)
	f.Fuzz(func(t *testing.T, text string, inside bool) {
		key := map[bool]string{true: "a.override"}[inside]
		load := func(data []byte) (*corefile.File, error) {
			text, err := source.New(key, data)
			if err != nil {
				return nil, err
			}
			return corefile.Load(text)
		}
		if _, err := load([]byte(text)); err != nil || !utf8.ValidString(text) {
			t.Skip()
		}
		findingsOf := func(text string) errtypes.Findings {
			return evaluate(read(t, "f", text), key, corefile.CheckOptions{}).Findings
		}
		if fixed := fixAll(t, text, findingsOf); findingsOf(text).Err() == nil {
			require.NoError(t, findingsOf(fixed).Err())
		}
		file, done := clustercfgtest.Laws(t, []byte(text), load, func(file *corefile.File) error {
			_, err := file.Migrate("1.15.0")
			require.True(t, err == nil || errtypes.ClassOf(err) == errtypes.Rejected, err)
			return err
		})
		if !done {
			return
		}
		migrated := string(file.Bytes())
		if !strings.Contains(text, `"`) {
			for _, comment := range commentPattern.FindAllString(text, -1) {
				require.Contains(t, migrated, comment[1:])
			}
		}
		_, err := file.Migrate("1.15.0")
		require.NoError(t, err)
	})
}

func TestMigrateSeesWhatSnippetsBringIn(t *testing.T) {
	const transfer = "file db a.test { ; transfer to * ; }"
	for text, reason := range map[string]errtypes.Reason{
		"(s) { ; file db2 secret.a.test ; } ; . { ; import s ; " + transfer + " ; }":                        errtypes.Conflict,
		"(s) { ; " + transfer + " ; } ; . { ; import s ; file db2 secret.a.test ; }":                        errtypes.Conflict,
		"(s) { ; " + transfer + " ; } ; (t) { ; file db2 secret.a.test ; } ; . { ; import s ; import t ; }": errtypes.Conflict,
		". { ; import zones/* ; " + transfer + " ; }":                                                       errtypes.Conflict,
		"(s) { ; forward . ::2 ; } ; . { ; proxy a.test ::3 ; import s ; }":                                 errtypes.Unsupported,
		"(s) { ; file db2 b.test ; } ; . { ; import s ; " + transfer + " ; }":                               "",
	} {
		f := parse(t, lines(text))
		_, err := f.Migrate("1.15.0")
		if assert.Equal(t, reason == "", f.Changed(), text); reason != "" {
			assert.ErrorIs(t, err, reason, text)
		}
	}
}
