package corefile_test

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
)

// A law is an edit, with what it may touch and what must hold after it.
type law struct {
	edit edit
	// target is the plugin that may change, or "" for the blocks of stub.test.
	target string
	// holds, if it is not nil, judges the uses of the target after the edit.
	holds func(uses []corefile.Directive) bool
}

func someUse(test func(corefile.Directive) bool) func([]corefile.Directive) bool {
	return func(uses []corefile.Directive) bool { return slices.ContainsFunc(uses, test) }
}

func hasArgs(args ...string) func([]corefile.Directive) bool {
	return someUse(func(d corefile.Directive) bool { return slices.Equal(d.Args, args) })
}

func laws(value string) []law {
	return []law{
		{edit: setStub("stub.test", "10.0.0.2", "10.0.0.3")},
		{edit: setStub("stub.test", value)},
		{edit: removeStub("stub.test")},
		{setUpstreams("", "corp.test", "10.0.0.2"), "forward", someUse(func(d corefile.Directive) bool { return slices.Contains(d.Args, "10.0.0.2") })},
		{setUpstreams("", value, value), "forward", nil},
		{addHost("10.0.0.7", "a.test", "b.test"), "hosts", someUse(func(d corefile.Directive) bool { return len(d.Options) > 0 })},
		{addHost("10.0.0.8", value), "hosts", nil},
		{setHost("10.0.0.9", "a.test"), "hosts", nil},
		{removeHost("a.test"), "hosts", nil},
		{setPlugin("", "nsid", value, "x"), "nsid", hasArgs(value, "x")},
		{setPlugin("", "cache"), "cache", hasArgs()},
		{addPlugin(corefile.Directive{Name: "shiny", Args: []string{value}, Options: []corefile.Directive{{Name: value}}}), "shiny", hasArgs(value)},
		{removePlugin("cache"), "cache", nil},
		{setOption("forward", "tls_servername", value), "forward", someUse(func(d corefile.Directive) bool { return hasArgs(value)(d.Find("tls_servername")) })},
		{removeOption("forward", "force_tcp"), "forward", nil},
	}
}

// split returns the uses of the law's target, and an outline of everything else.
func (l law) split(f *corefile.File) (uses []corefile.Directive, rest string) {
	blocks := f.Blocks()
	for i := range blocks {
		b := &blocks[i]
		uses = append(uses, b.Find(l.target)...)
		b.Directives = slices.DeleteFunc(b.Directives, func(d corefile.Directive) bool { return l.target != "" && d.Name == l.target })
		b.Keys = slices.DeleteFunc(b.Keys, func(key string) bool { return l.target == "" && strings.Contains(strings.ToLower(key), "stub.test") })
	}
	return uses, outline(slices.DeleteFunc(blocks, func(b corefile.Block) bool { return len(b.Keys) == 0 }))
}

// requireLaws applies an edit, and reports whether it changed the file.
func requireLaws(t *testing.T, f *corefile.File, l law) bool {
	t.Helper()
	before := string(f.Bytes())
	_, restBefore := l.split(f)
	errorsBefore := errorsOf(f)
	clustercfgtest.Laws(t, f.Bytes(), corefile.Parse, l.edit)
	if err := l.edit(f); err != nil {
		require.Equal(t, errtypes.Rejected, errtypes.ClassOf(err), "%v", err)
		require.Equal(t, before, string(f.Bytes()), "a failed edit changes nothing")
		if finding := errtypes.FindingsOf(err)[0]; finding.Reason == errtypes.Ambiguous {
			require.Greater(t, len(finding.Related), 1, "the candidates are listed")
		}
		return false
	}
	after := string(f.Bytes())
	for rule, n := range errorsOf(f) {
		require.LessOrEqual(t, n, errorsBefore[rule], "the edit brings in %s:\n%s\n%s", rule, before, after)
	}
	uses, restAfter := l.split(parse(t, after))
	require.Equal(t, restBefore, restAfter, "only the target changes:\n%s\n%s", before, after)
	if l.holds != nil && after != before {
		require.True(t, l.holds(uses), "the target changes as asked:\n%s", after)
	}
	require.NoError(t, l.edit(parse(t, after)), "the edit can be repeated:\n%s\n%s", before, after)
	return after != before
}

// errorsOf counts the errors of each rule.
func errorsOf(f *corefile.File) map[errtypes.Rule]int {
	counts := map[errtypes.Rule]int{}
	for _, finding := range errtypes.FindingsOf(f.Check(corefile.CheckOptions{UnknownBuild: true}).Err()) {
		counts[finding.Rule]++
	}
	return counts
}

func FuzzEdit(f *testing.F) {
	for _, tt := range editTests {
		before, _ := sides(tt.text)
		f.Add(before, "c.test", []byte{0, 3, 5, 8, 10, 12, 13, 11, 7, 2})
	}
	f.Fuzz(func(t *testing.T, text, value string, picks []byte) {
		file, err := corefile.Parse([]byte(text))
		if err != nil {
			t.Skip()
		}
		all := laws(value)
		for _, pick := range picks[:min(len(picks), 10)] {
			requireLaws(t, file, all[int(pick)%len(all)])
		}
	})
}

// TestEditsOnOddLayouts draws files from an alphabet of words, which reaches the
// parser's corners sooner than the fuzzer does.
func TestEditsOnOddLayouts(t *testing.T) {
	alphabet := []string{
		"\n", "\n", "\r\n", ". {\n", ". { ", "{ ", "} ", "\n}\n", "\n}", "# c\n", "a#b ", "a, ", `"" `, "stub.test ", "(s) {\n", "import s\n",
		"cache ", "cache {\n", "forward . ::2 ", "forward . ::2 {\n", "force_tcp ", "hosts {\n", "10.0.0.7 a.test ", "fallthrough\n", "nsid \"x\ny\" ",
	}
	r := rand.New(rand.NewPCG(3, 4))
	all, changes := laws("c.test"), 0
	for range 5000 {
		text := alphabet[3]
		for range r.IntN(12) {
			text += alphabet[r.IntN(len(alphabet))]
		}
		if f, err := corefile.Parse([]byte(text + "\n}")); err == nil && requireLaws(t, f, all[r.IntN(len(all))]) {
			changes++
		}
	}
	require.Greater(t, changes, 500)
}

// messyCorefile lays out one file at random. Each line of a plugin that no law
// touches is returned too, with its comment and line ending.
func messyCorefile(r *rand.Rand) (text string, kept []string) {
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	eol := pick("\n", "\r\n")
	text = pick("", "\uFEFF")
	for i, line := range strings.Split(".:53 {;errors;log . \"{a} #b\";cache 30;health {;lameduck 5s;};forward . 10.0.0.1 {;force_tcp;};loop;};other.test {;whoami;}", ";") {
		if r.IntN(4) == 0 {
			kept = append(kept, fmt.Sprintf("%s# comment %d {%s", pick("", "\t", "  "), i, eol))
			text += pick("", eol) + kept[len(kept)-1]
			if line == "force_tcp" || line == "}" {
				kept = kept[:len(kept)-1] // it may lie inside a target
			}
		}
		words := strings.Replace(line, " ", pick(" ", "\t", "   "), 1)
		line = pick("", " ", "\t", "    ") + words + pick("", " ", " # }", "#x") + eol
		if text += line; !strings.Contains(line, "cache") && !strings.Contains(line, "for") && !strings.HasPrefix(words, "}") {
			kept = append(kept, line)
		}
	}
	return strings.TrimSuffix(text, pick("", eol)), kept
}

func TestEditsKeepTheOtherBytes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	changes := 0
	for range 150 {
		text, kept := messyCorefile(r)
		f := parse(t, text)
		all := laws([]string{"c.test", "10.0.0.9", `a "b" #c`, "}"}[r.IntN(4)])
		for range 8 {
			if requireLaws(t, f, all[r.IntN(len(all))]) {
				changes++
			}
		}
		rest := string(f.Bytes())
		require.Equal(t, rest != text, f.Changed())
		require.Equal(t, strings.HasPrefix(text, "\uFEFF"), strings.HasPrefix(rest, "\uFEFF"))
		if strings.Contains(text, "\r") {
			require.Equal(t, strings.Count(rest, "\n"), strings.Count(rest, "\r\n"), "%q", rest)
		}
		for _, line := range kept {
			var found bool
			_, rest, found = strings.Cut(rest, line)
			require.True(t, found, "%q is lost from\n%s", line, f.Bytes())
		}
	}
	require.Greater(t, changes, 500)
}

func TestManyEditsInOneGiveWhatTheyGiveOneByOne(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	force := corefile.EditOptions{Force: true}
	edits := []edit{setStub("b.test", "::2"), removeStub("b.test"), setBlock("b.test", "log"), setBlock("other.test", "log"), setPlugin("b.test", "log"), removeBlock("other.test")}
	for _, l := range laws("c.test") {
		edits = append(edits, l.edit)
	}
	words := func(f *corefile.File) []string {
		return slices.DeleteFunc(strings.Split(string(f.Bytes()), "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	}
	for range 120 {
		text, _ := messyCorefile(r)
		apart, together := parse(t, text), parse(t, text)
		_, err := together.Edit(force, func(f *corefile.File) error {
			for range 12 {
				next := edits[r.IntN(len(edits))]
				_, want := apart.Edit(force, next)
				require.Equal(t, fmt.Sprint(want != nil), fmt.Sprint(next(f) != nil))
			}
			return nil
		})
		require.NoError(t, err)
		require.Equal(t, words(apart), words(together))
	}
}

func TestManyEditsOfALongHostsPluginGiveWhatTheyGiveOneByOne(t *testing.T) {
	r := rand.New(rand.NewPCG(11, 12))
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	addr := func() string { return fmt.Sprint(pick("10.0.0.", "10.0.0.", "::ffff:10.0.0.", "fd00::"), r.IntN(12)) }
	name := func() string { return fmt.Sprint(pick("host", "HOST"), r.IntN(12), pick(".test", ".test.")) }
	force := corefile.EditOptions{Force: true}
	for range 150 {
		text := ". {\n  # " + strings.Repeat("long ", 250) + "\n  hosts {\n"
		for range 3 + r.IntN(12) {
			text += "    " + pick("", "", "", "# above\n    ", "\n    ") + addr() + " " + name() +
				pick("", "", " "+name(), " # beside", "#c "+name(), " # clustercfg/owner: me", "\n    ttl 60") + "\n"
		}
		text += pick("", "    # last\n") + pick("", "    fallthrough\n") + "  }\n}\n"
		text = strings.ReplaceAll(text, "\n", pick("\n", "\r\n"))
		apart, together := parse(t, text), parse(t, text)
		_, err := together.Edit(force, func(f *corefile.File) error {
			for range 1 + r.IntN(40) {
				ip, names := netip.MustParseAddr(addr()), []string{name(), name()}[:1+r.IntN(2)]
				next := map[string]edit{
					"add":    func(f *corefile.File) error { return f.AddHost("", ip, names...) },
					"set":    func(f *corefile.File) error { return f.SetHost("", ip, names...) },
					"remove": func(f *corefile.File) error { return f.RemoveHost("", names...) },
					"other":  func(f *corefile.File) error { return f.SetOption("", "hosts", "reload", "5s") },
				}[pick("add", "add", "set", "set", "set", "remove", "remove", "remove", "remove", "other")]
				_, want := apart.Edit(force, next)
				require.Equal(t, fmt.Sprint(want), fmt.Sprint(next(f)))
			}
			return nil
		})
		require.NoError(t, err)
		require.Equal(t, string(apart.Bytes()), string(together.Bytes()), text)
	}
}

// TestFixesDoNoHarm makes one slip in a sound file, and then applies every fix.
func TestFixesDoNoHarm(t *testing.T) {
	sound, err := os.ReadFile("testdata/cases/ok-cluster-full.Corefile")
	require.NoError(t, err)
	r, fixes := rand.New(rand.NewPCG(9, 10)), 0
	for range 600 {
		at := r.IntN(len(sound))
		text := string(sound[:at]) + []string{"", "s" + string(sound[at]), "\n"}[r.IntN(3)] + string(sound[at+1:])
		f, err := corefile.Parse([]byte(text))
		if err != nil {
			continue
		}
		for _, finding := range f.Check(corefile.CheckOptions{CoreDNSVersion: "1.15.0"}).Findings {
			for _, fix := range finding.Fixes {
				data, err := fix.Apply([]byte(text))
				require.NoError(t, err)
				for rule, n := range errorsOf(parse(t, string(data))) {
					require.LessOrEqual(t, n, errorsOf(f)[rule], "%s", data)
				}
				if finding.Reason == corefile.ReasonIgnored {
					continue // The fix removes words that have no effect.
				}
				require.True(t, finding.Severity == errtypes.Error || finding.Field == "cache", "only a cache's TTL may come into effect: %v", finding)
				before, after := strings.Fields(text), strings.Fields(string(data))
				require.Len(t, after, len(before))
				for i := range before {
					if before[i] != after[i] {
						require.Equal(t, before[i+1:], after[i+1:], "one word changes")
					}
				}
				fixes++
			}
		}
	}
	require.Greater(t, fixes, 80)
}
