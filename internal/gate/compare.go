package gate

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/source"
)

// A State is a file's findings, with the text that their positions are in. Text may
// be nil.
type State struct {
	Findings errtypes.Findings
	Text     *source.Text
}

// A trait is what two findings must share to be one, seen before and after an edit.
type trait struct {
	rule                 errtypes.Rule
	file                 string
	field, message, text string
}

// BroughtIn returns the findings of after that have no counterpart in before. An edit
// moves lines and shifts indexes, and may reword a message that names a line or a
// release. So findings are paired in rounds, from the closest likeness to the loosest.
// A warning that has become an error is new.
func BroughtIn(before, after State) errtypes.Findings {
	old, fresh := before.traits(), after.traits()
	for _, loosen := range []func(*trait){
		func(*trait) {},
		func(t *trait) { t.field = "" },
		func(t *trait) { t.message = "" },
		func(t *trait) { t.text = "" },
		func(t *trait) { t.field, t.text = "", "" },
	} {
		for _, severities := range [][2]errtypes.Severity{
			{errtypes.Error, errtypes.Error}, {errtypes.Warning, errtypes.Warning}, {errtypes.Error, errtypes.Warning},
		} {
			pair(old, fresh, severities, loosen)
		}
	}
	var findings errtypes.Findings
	for i, c := range fresh {
		if !c.paired {
			findings = append(findings, after.Findings[i])
		}
	}
	return findings
}

type candidate struct {
	trait
	severity errtypes.Severity
	paired   bool
}

// pair marks the old and fresh findings, of the two severities, whose loosened traits
// are equal.
func pair(old, fresh []candidate, severities [2]errtypes.Severity, loosen func(*trait)) {
	waiting := map[trait][]*candidate{}
	for i, c := range old {
		if !c.paired && c.severity == severities[0] {
			loosen(&c.trait)
			waiting[c.trait] = append(waiting[c.trait], &old[i])
		}
	}
	for i, c := range fresh {
		loosen(&c.trait)
		if same := waiting[c.trait]; len(same) > 0 && !c.paired && c.severity == severities[1] {
			same[0].paired, fresh[i].paired, waiting[c.trait] = true, true, same[1:]
		}
	}
}

func (s State) traits() []candidate {
	candidates := make([]candidate, len(s.Findings))
	for i, f := range s.Findings {
		candidates[i] = candidate{trait: trait{f.Rule, f.File, withoutIndexes(f.Field), f.Message, s.faultyText(f)}, severity: f.Severity}
	}
	return candidates
}

// faultyText returns the start of the text that f is about, as far as its line goes.
// Where the text is not at hand, the message stands in for it.
func (s State) faultyText(f errtypes.Finding) string {
	const most = 200
	if s.Text == nil || f.Line == 0 || f.File != s.Text.Name() {
		return f.Message
	}
	start := s.Text.Offset(f.Line, f.Column)
	text := s.Text.Content()[start:]
	if f.End.Line == f.Line && f.End.Column > f.Column {
		text = text[:s.Text.Offset(f.End.Line, f.End.Column)-start]
	}
	text = text[:min(len(text), most)]
	if end := slices.Index(text, '\n'); end >= 0 {
		text = text[:end]
	}
	return string(text)
}

// withoutIndexes turns "certSANs[2]" into "certSANs[]".
func withoutIndexes(field string) string {
	parts := strings.SplitAfter(field, "[")
	for i := 1; i < len(parts); i++ {
		parts[i] = strings.TrimLeft(parts[i], "0123456789")
	}
	return strings.Join(parts, "")
}
