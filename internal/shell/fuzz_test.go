package shell_test

import (
	"testing"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/shell"
	"github.com/clustercfg/clustercfg/source"
)

// FuzzReaders gives each text to every reader. All that they find must map back into it.
func FuzzReaders(f *testing.F) {
	for _, seed := range []string{
		"A='a b'\nsudo -u a B=1 k \"$A\" \\\n`x \\`y\\`` ${A} | sh -c 'k a'\n",
		"if a; then cat >f <<-E\n\ta: $b\n\tE\nelse { echo 'a: c'; } >>f; fi; sed -i s/c/d/ f\n",
		"[Service]\nEnvironment=\"A=--a b\"\nExecStart=-k $A \\\n#c\n ${A}%H\nB=\"a\n\"\n",
		"RUN a \\\n b\nCOPY <<E /f\na\nE\ndefine A\n$(b)\nendef\na:\n\t@b $$c \\\n$d",
		"a {\n b = <<-E\n  c\n  E\n path = \"f\"\n inline = [\"a\\\"${b}\", 'c']\n}\n/* */",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		src, err := source.New("f", []byte(text))
		if err != nil {
			return
		}
		mapsBack := func(inner *source.Text, start, end int) {
			if inner.Position(start).Line < 1 || inner.Position(end).Line < 1 {
				t.Errorf("offsets %d and %d have no position", start, end)
			}
			for _, fix := range inner.FixSplice("remove", errtypes.Splice{Start: start, End: end}) {
				if _, err := fix.Apply([]byte(text)); err != nil {
					t.Error(err)
				}
			}
		}
		visit := func(c shell.Command) {
			var rows []shell.Row
			for _, w := range c.Words {
				rows = append(rows, shell.Row{Key: "- ", Value: &w, Words: []shell.Word{w}})
			}
			if sheet, err := shell.Sheet(src, rows); err == nil {
				mapsBack(sheet, sheet.Offset(len(rows), 1), len(sheet.Content()))
				mapsBack(sheet, len(`- "`), len(`- "a`))
			}
		}
		blocks, _ := shell.Read(src, visit)
		blocks = append(blocks, shell.ReadUnit(src).Run(visit)...)
		for _, v := range shell.ReadVariables(src).Variables {
			if words := v.Value.Fields(); words != nil {
				visit(shell.Command{Words: words})
			}
		}
		for _, name := range []string{"Dockerfile", "Makefile", "Vagrantfile", "a.tf"} {
			more, _ := shell.Blocks(name, src)
			blocks = append(blocks, more...)
		}
		for _, b := range blocks {
			mapsBack(b.Text, 0, len(b.Text.Content()))
		}
	})
}
