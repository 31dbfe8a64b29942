package corefile

import (
	"slices"

	"github.com/clustercfg/clustercfg/corefile/internal/rules"
	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/source"
)

// A check proves its fixes by further checks: as many as fit in maxProofBytes, within
// these bounds. Checking the file after those fixes brings up the next ones.
const (
	maxProofBytes        = 1 << 20
	minProofs, maxProofs = 4, 64
)

// A fault is what the notes of one mistake have in common, however often it was made.
type fault struct {
	rule           errtypes.Rule
	field, message string
}

// addFixes turns the repairs that hold up into fixes. Those of one fault are proved
// together, so that the cost does not grow with how often a file has it.
func (c *evaluation) addFixes(notes []*rules.Note) {
	queue, before := byFault(notes), c.state(c.main)
	for proofs := min(max(maxProofBytes/c.size, minProofs), maxProofs); proofs > 0 && len(queue) > 0; proofs-- {
		same := queue[0]
		if queue = queue[1:]; !c.prove(same, before) && len(same) > 1 {
			queue = append(queue, same[:len(same)/2], same[len(same)/2:])
		}
	}
}

// byFault groups notes by their fault and file. A word that is imported twice counts once.
func byFault(notes []*rules.Note) (groups [][]*rules.Note) {
	type kind struct {
		fault
		file string
	}
	index, seen := map[kind]int{}, map[[2]int]bool{}
	for _, n := range notes {
		k := kind{fault{n.Rule, n.Field, n.Message}, n.At.Source.Name}
		if _, ok := index[k]; !ok {
			index[k], groups = len(groups), append(groups, nil)
		}
		if i := index[k]; !seen[[2]int{i, n.At.Start()}] {
			seen[[2]int{i, n.At.Start()}], groups[i] = true, append(groups[i], n)
		}
	}
	return groups
}

// prove gives notes of one fault their fixes, if those remove them all and bring in no harm.
func (c *evaluation) prove(notes []*rules.Note, before gate.State) bool {
	first := notes[0]
	if first.Outdated && !addMigrations(notes, c.opts.Version.OrNewest()) {
		return false
	}
	var splices []errtypes.Splice
	fixes := map[*rules.Repair][]errtypes.Fix{} // The notes of one block share its migration.
	for _, n := range notes {
		if _, ok := fixes[n.Repair]; !ok {
			fixes[n.Repair], splices = nil, append(splices, n.Repair.Splice)
		}
	}
	src, kind := first.At.Source, fault{first.Rule, first.Field, first.Message}
	after := c.state(src.With(syntax.Apply(src.Text, splices)))
	if kind.count(before)-kind.count(after) < len(notes) || slices.ContainsFunc(gate.BroughtIn(before, after), isHarm) {
		return false
	}
	fix := src.Fixer()
	for repair := range fixes {
		fixes[repair] = fix(repair.Message, repair.Splice)
	}
	for _, n := range notes {
		n.Fixes = fixes[n.Repair]
	}
	return true
}

func (k fault) count(in gate.State) (n int) {
	for _, f := range in.Findings {
		if k == (fault{f.Rule, f.Field, f.Message}) {
			n++
		}
	}
	return n
}

// state checks the Corefile with src in place of one of its files. The main file is
// taken out of any text around it, where all its words may have one position.
func (c *evaluation) state(src *syntax.Source) gate.State {
	trial := *c
	trial.opts.AddFixes = nil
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

// isHarm reports whether a fix or a migration must not bring in f.
func isHarm(f errtypes.Finding) bool {
	return f.Severity == errtypes.Error || f.Rule == rules.RuleUnreachable.Rule
}
