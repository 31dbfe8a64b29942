package corefile

import (
	"slices"

	"github.com/clustercfg/clustercfg/corefile/internal/rules"
	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/source"
)

// maxProofBytes bounds the text that is checked again to prove fixes. Checking a file
// after the first fixes brings up the next ones.
const maxProofBytes = 1 << 20

// addFixes turns the repairs that hold up into fixes.
func (c *evaluation) addFixes(result rules.Result) {
	if len(result.Repairable) == 0 {
		return
	}
	before, size := c.state(c.main), 0
	for _, n := range result.Repairable {
		i := slices.IndexFunc(result.Findings, n.Is)
		if i < 0 || result.Findings[i].Fixes != nil || size > maxProofBytes {
			continue
		}
		src, message := n.At.Source, "migrate the server block to the current syntax"
		var fixed *syntax.Source
		if n.Outdated {
			fixed = migrationOf(n, c.opts.Version.OrNewest())
		} else {
			fixed, message = src.With(syntax.Apply(src.Text, n.Repair.Splices)), n.Repair.Message
		}
		if size += c.size; fixed != nil && proves(n, before, c.state(fixed)) {
			result.Findings[i].Fixes = src.Fix(message, fixed)
		}
	}
}

// state checks the Corefile with src in place of one of its files. The main file is
// taken out of any text around it, where all its words may have one position.
func (c *evaluation) state(src *syntax.Source) gate.State {
	trial := *c
	if src.Name == "" {
		trial.main = src
	} else {
		trial.around.Replaced = src
	}
	text := new(source.Text).With(trial.main.Current().Content())
	part := trial.main.Part
	trial.main = syntax.NewSource(text)
	trial.main.Part = part
	return gate.State{Findings: trial.run().Findings, Text: text}
}

// proves reports whether a fix has removed the finding, and brought in no harm.
func proves(n *rules.Note, before, after gate.State) bool {
	isFixed := func(f errtypes.Finding) bool { return f.Rule == n.Rule && f.Message == n.Message }
	return !slices.ContainsFunc(gate.BroughtIn(before, after), isHarm) && count(after.Findings, isFixed) < count(before.Findings, isFixed)
}

// isHarm reports whether a fix or a migration must not bring in f.
func isHarm(f errtypes.Finding) bool {
	return f.Severity == errtypes.Error || f.Rule == rules.RuleUnreachable.Rule
}

func count(findings errtypes.Findings, match func(errtypes.Finding) bool) (n int) {
	for _, f := range findings {
		if match(f) {
			n++
		}
	}
	return n
}
