package corefile

import (
	"slices"

	"github.com/clustercfg/clustercfg/corefile/internal/faults"
	"github.com/clustercfg/clustercfg/corefile/internal/rules"
	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
)

// Each fix is proved by checking the file again. These bounds keep a file with
// many faults cheap; checking it after the first fixes brings up the next ones.
const (
	maxFixes      = 64
	maxProofBytes = 1 << 20
)

// addFixes turns the repairs that hold up into fixes.
func (c *evaluation) addFixes(notes []*rules.Note) {
	var before map[faultID]int
	tried, size := 0, 0
	for _, n := range notes {
		if n.Repair == nil && !n.Outdated {
			continue
		}
		if tried == maxFixes || size > maxProofBytes {
			return
		}
		if tried++; before == nil {
			before = countFaults(notes)
		}
		src, message := n.At.Source, "migrate the server block to the current syntax"
		var fixed *syntax.Source
		if n.Outdated {
			fixed = migrationOf(n, c.opts.Version.OrNewest())
		} else {
			fixed, message = src.With(syntax.Apply(src.Text, n.Repair.Splices)), n.Repair.Message
		}
		if size += c.size; fixed != nil && c.proves(n, fixed, before) {
			n.Fixes = src.Fix(message, fixed)
		}
	}
}

// proves reports whether the fixed source lacks the finding, and has no new
// error. A certain repair of an error may uncover other errors.
func (c *evaluation) proves(n *rules.Note, fixed *syntax.Source, before map[faultID]int) bool {
	trial := *c
	if fixed.Name == "" {
		trial.main = fixed
	} else {
		trial.around.Replaced = fixed
	}
	result, err := trial.run()
	if err != nil {
		return false
	}
	after := countFaults(result.Notes)
	if after[idOf(n)] >= before[idOf(n)] {
		return false
	}
	for id, count := range after {
		if count > before[id] && (id.severity == errtypes.Error || n.Outdated && id.rule == faults.Unreachable) {
			return !n.Outdated && n.Repair.Certain && n.Severity == errtypes.Error
		}
	}
	return true
}

// A faultID recognises a finding after an edit has moved it.
type faultID struct {
	rule        errtypes.Rule
	severity    errtypes.Severity
	field, word string
}

func idOf(n *rules.Note) faultID {
	id := faultID{rule: n.Rule, severity: n.Severity, field: n.Field}
	if n.At != nil {
		id.word = n.At.Text
	}
	return id
}

func countFaults(notes []*rules.Note) map[faultID]int {
	counts := map[faultID]int{}
	for _, n := range notes {
		counts[idOf(n)]++
	}
	return counts
}

// addedFindings returns the findings of after that pass the test and that before
// lacks. They have no positions, because nobody may ever see the edited text.
// If after has too many findings for all its errors to be known, the result is an
// error that says so.
func addedFindings(before, after *syntax.Source, opts rules.Options, test func(errtypes.Finding) bool) errtypes.Findings {
	result := checkAlone(after, opts, test)
	if result.GaveUp {
		return errtypes.Findings{{
			Reason: errtypes.TooLarge, Rule: input.TooLarge.Rule, Message: "the Corefile has too many findings for an edit to be checked",
			Hint: "run a check, and correct the errors that it reports first",
		}}
	}
	if len(result.Notes) == 0 {
		return nil
	}
	// A note keeps all words of its text in memory. So only counts are kept while
	// before is checked, and after is checked again if it has something new.
	surplus := countFaults(result.Notes)
	for _, n := range checkAlone(before, opts, test).Notes {
		if id := idOf(n); surplus[id] > 1 {
			surplus[id]--
		} else {
			delete(surplus, id)
		}
	}
	if len(surplus) == 0 {
		return nil
	}
	var added errtypes.Findings
	for _, n := range slices.Backward(checkAlone(after, opts, test).Notes) {
		if id := idOf(n); surplus[id] > 0 {
			surplus[id]--
			n.Position, n.End, n.Related = errtypes.Position{}, errtypes.Position{}, nil
			added = append(added, n.Finding())
		}
	}
	slices.Reverse(added)
	return added
}

// checkAlone checks a text without the files that it imports, and keeps the notes
// that pass the test.
func checkAlone(src *syntax.Source, opts rules.Options, test func(errtypes.Finding) bool) rules.Result {
	opts.NoSkips = true
	c := evaluation{main: src, opts: opts}
	result, err := c.run()
	for _, f := range errtypes.FindingsOf(err) {
		result.Notes = append(result.Notes, rules.NewNote(&f, nil))
	}
	result.Notes = slices.DeleteFunc(result.Notes, func(n *rules.Note) bool { return !test(n.Finding()) })
	return result
}
