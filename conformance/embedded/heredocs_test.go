package embedded_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/shell"
	"github.com/clustercfg/clustercfg/source"
)

func seedsUpTo(n int) []uint64 {
	seeds := make([]uint64, n)
	for i := range seeds {
		seeds[i] = uint64(i)
	}
	return seeds
}

func pick(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

// A scriptWriter makes a script that writes an outline in several heredocs, some of them
// under the conditions $A and $B.
type scriptWriter struct {
	templateWriter
	file string
}

func (w *scriptWriter) script(outline []string) string {
	for first := true; len(outline) > 0; first = false {
		// A heredoc ends before a line without a margin, and the first has all that must be there.
		n := min(1+w.IntN(6), len(outline))
		for n < len(outline) && (outline[n][0] == ' ' || outline[n][0] == '!') {
			n++
		}
		part := outline[:n]
		outline = outline[n:]
		write := func() { w.heredoc(part, !first) }
		statement := func(text string) { w.lines = append(w.lines, text) }
		switch shape, variable := w.IntN(7), pick(w.Rand, "$A", "$B"); {
		case shape < 3 && (!first || shape == 0):
			statement(`if [ "` + variable + `" = 1 ]; then`)
			if write(); shape == 0 {
				statement("else")
				write()
			}
			statement("fi")
		case shape == 3:
			statement("case " + variable + " in\n1)")
			write()
			statement(";;\n*)")
			write()
			statement(";;\nesac")
		default:
			write()
		}
	}
	return strings.Join(w.lines, "\n") + "\n"
}

func (w *scriptWriter) heredoc(outline []string, appends bool) {
	start := pick(w.Rand, "cat >%[1]s %[2]s", "cat %[2]s >'%[1]s'", "cat %[2]s | tee %[1]s >/dev/null", "sh -c 'cat > %[1]s' %[2]s")
	if appends {
		start = strings.NewReplacer(">%", ">>%", ">'", ">>'", "tee", "tee -a", "> %", ">> %").Replace(start)
	}
	operator := pick(w.Rand, "<<", "<<-")
	w.value = pick(w.Rand, "${%s}", "$(printenv %s)", "${%s:-other}", "`printenv %s`")
	w.lines = append(w.lines, fmt.Sprintf(start, w.file, operator+"EOF"))
	first := len(w.lines)
	w.entries(outline)
	w.lines = append(w.lines, "EOF")
	for i := first; operator == "<<-" && i < len(w.lines); i++ {
		w.lines[i] = "\t" + w.lines[i]
	}
}

// render runs a script with bash, and returns the file that it writes under each set of conditions.
func (w *scriptWriter) render(t *testing.T, script string) (all []rendering) {
	dir := t.TempDir()
	require.NoError(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(w.file)), 0o700))
	for i := range 4 {
		cmd := lab.Command(t, "bash", "-e", "-c", script+"cat "+w.file)
		cmd.Dir, cmd.Env = dir, append(cmd.Env, fmt.Sprint("A=", i&1), fmt.Sprint("B=", i>>1))
		for name, value := range w.values {
			cmd.Env = append(cmd.Env, fmt.Sprint(name, "=", value))
		}
		all = append(all, checkRendering(t, w.file, lab.Run(t, cmd)))
	}
	return all
}

func TestAnErrorInAHeredocIsOneInEveryRenderingOfItsLine(t *testing.T) {
	var reported, refuted, certain, found int
	for _, seed := range lab.Sample(seedsUpTo(900), 90) {
		o := outlines[seed%uint64(len(outlines))]
		w := &scriptWriter{templateWriter{Rand: rand.New(rand.NewPCG(seed, 0)), values: map[string]any{}}, o.file}
		script := w.script(strings.Split(o.text, "\n"))
		all := w.render(t, script)
		without := func(f lineFault) int {
			return slices.IndexFunc(all, func(r rendering) bool {
				return !r.malformed && !r.faults[f] && (f.line == 0 || strings.Contains(r.text, lineMark(f.line)))
			})
		}
		inScript := checkRendering(t, "setup.sh", script).faults
		for f := range inScript {
			if reported++; without(f) >= 0 {
				refuted++
				t.Errorf("seed %d: %v in\n%s\nis not in\n%s", seed, f, script, all[without(f)].text)
			}
		}
		seen := map[lineFault]bool{}
		for _, r := range all {
			for f := range r.faults {
				if f.line > 0 && !r.malformed && !seen[f] && without(f) < 0 {
					if seen[f], certain = true, certain+1; inScript[f] {
						found++
					}
				}
			}
		}
	}
	t.Logf("%d errors, of which %d are refuted; %d found of the %d that every rendering of their line has", reported, refuted, found, certain)
	assert.Greater(t, 3*found, certain, "to report nothing is no way to pass")
}

func TestWordsAreThoseOfBash(t *testing.T) {
	const variables = "ONE=--a=1 TWO='--b  2 ' PAD=\" $ONE\"\n"
	parts := []string{"--x", "=", "a,b", " ", " ", " \\\n  ", "\\\n", `""`, `'a $ONE "b"'`, `"a 'b' \" \$ \x"`, `\ `, `\"`, "$ONE.", "${TWO}", `"$TWO"`, "$PAD\\\n.", "é"}
	script := variables
	for seed := range uint64(2000) {
		r := rand.New(rand.NewPCG(seed, 0))
		script += `printf '<%s>' `
		for range 1 + r.IntN(8) {
			script += pick(r, parts...)
		}
		script += " END; echo\n"
	}
	src, err := source.New("words.sh", []byte(script))
	require.NoError(t, err)
	var got []string
	_, err = shell.Read(src, func(c shell.Command) {
		if c.Program() == "printf" {
			line := ""
			for _, w := range c.Words[2:] {
				line += "<" + w.Text() + ">"
			}
			got = append(got, line)
		}
	})
	require.NoError(t, err)
	output := lab.Run(t, lab.Command(t, "bash", lab.WriteFile(t, t.TempDir(), "words.sh", script)))
	assert.Equal(t, strings.Split(strings.TrimSpace(output), "\n"), got)
}

// The config does not exist, so kubeadm ends once it has judged its flags.
func TestKubeadmJudgesItsFlagsAlike(t *testing.T) {
	verdicts := 0
	for _, release := range lab.Sample(lab.Releases(), 2) {
		kubeadm := "kubeadm-" + release
		for _, command := range []string{"init", "join"} {
			flags := []string{"--none-such"}
			for _, line := range strings.Split(lab.Run(t, lab.Command(t, kubeadm, command, "--help")), "\n") {
				if words := append(strings.Fields(line), ""); strings.HasPrefix(line, "      --") && words[0] != "--config" && words[0] != "--rootfs" {
					flags = append(flags, words[0]+map[string]string{
						"string": "=" + filepath.Join(t.TempDir(), "a"), "strings": "=", "int32": "=1", "uint": "=1", "duration": "=1h", "pattern=N,...": "=a=1", "moduleSpec": "=a=1",
					}[words[1]])
				}
			}
			for _, flag := range flags {
				args := []string{command, "--config", filepath.Join(t.TempDir(), "missing.yaml"), flag}
				result := lab.Try(t, lab.Command(t, kubeadm, args...))
				require.False(t, result.OK())
				var want, got []errtypes.Rule
				switch {
				case strings.Contains(result.Stderr, "can not mix"):
					want = append(want, "kubeadm/flag-beside-config")
				case strings.Contains(result.Stderr, "unknown flag"):
					want = append(want, "kubeadm/unknown-flag")
				case !strings.Contains(result.Stderr, "missing.yaml"):
					continue // It stopped at the value.
				}
				ours, err := checker.Check(context.Background(), fstest.MapFS{"a.sh": {Data: []byte("kubeadm " + strings.Join(args, " "))}}, checker.Options{})
				require.NoError(t, err)
				for _, f := range ours.Findings {
					got = append(got, f.Rule)
				}
				verdicts++
				assert.Equal(t, want, got, "%s %s %s: %s", kubeadm, command, flag, result.Stderr)
			}
		}
	}
	t.Logf("%d verdicts", verdicts)
	assert.Greater(t, verdicts, 60)
}
