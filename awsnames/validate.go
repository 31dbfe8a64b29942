package awsnames

import (
	"fmt"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// Validate returns nil if AWS's documented rule for the kind allows name, and
// otherwise a finding that says why not.
func Validate(kind Kind, name string) error {
	s, err := lookUp(kind)
	if err != nil {
		return err
	}
	if f := s.documented.judge(name); f != nil {
		return f.finding(kind, name)
	}
	return nil
}

var rules collect.Rules

// CheckRules describes the checks that this package's findings name.
func CheckRules() []errtypes.RuleInfo { return rules.All() }

var (
	ruleCollision = rules.Add(errtypes.RuleInfo{
		Rule: "name/collision", Reason: ReasonCollision,
		Summary: "Two AWS resources of one kind would have the same name.",
		Bad:     errtypes.Example{"example.go": `awsnames.Check("iam-role", []string{"Nodes", "nodes"})`},
		Good:    errtypes.Example{"example.go": `awsnames.Check("iam-role", []string{"edge-nodes", "nodes"})`},
	})
	ruleInvalid = rules.Add(errtypes.RuleInfo{
		Rule: "name/invalid", Reason: errtypes.InvalidValue,
		Summary: "AWS refuses the name for this kind of resource.",
		Bad:     errtypes.Example{"example.go": `awsnames.Check("s3-bucket", []string{"My_Bucket"})`},
		Good:    errtypes.Example{"example.go": `awsnames.Check("s3-bucket", []string{"my-bucket"})`},
	})
	ruleNotPortable = rules.Add(errtypes.RuleInfo{
		Rule: "name/not-portable", Reason: ReasonNotPortable,
		Summary: "AWS documents the name as valid, but one of its services or tools refuses it.",
		Bad:     errtypes.Example{"example.go": `awsnames.Check("target-group", []string{"web--blue"})`},
		Good:    errtypes.Example{"example.go": `awsnames.Check("target-group", []string{"web-blue"})`},
	})
)

// Check reports on names that are meant for different resources of one kind.
// Findings are in the order of the names, with fields such as "names[2]".
//
// An invalid name is an error. So is a name that equals an earlier one or, for
// kinds that ignore case, differs from it only in case ([ReasonCollision]). A
// difference only in case is a warning where AWS does not say whether case
// matters, or its services disagree. A valid name that another AWS document or
// a tool refuses is also a warning ([ReasonNotPortable]).
func Check(kind Kind, names []string) errtypes.Findings {
	s, err := lookUp(kind)
	if err != nil {
		return errtypes.FindingsOf(err)
	}
	var c collect.Collector
	exact, folded := firstUses{}, firstUses{}
	for i, name := range names {
		report := func(f *errtypes.Finding) {
			f.Field = fmt.Sprintf("names[%d]", i)
			c.Add(*f)
		}
		if f := s.check(kind, name); f != nil {
			report(f)
		}
		stored := name
		if s.trimsSpaces {
			stored = strings.TrimRight(name, " ")
		}
		if first := exact.note(stored, i); first != i {
			report(collision(name, "is the same as", first))
		} else if first := folded.note(strings.ToLower(stored), i); first != i && s.caseRule != caseMatters {
			f := collision(name, "differs only in case from", first)
			if s.caseRule == caseUnknown {
				f.Severity = errtypes.Warning
			}
			report(f)
		}
	}
	return c.Report().Findings
}

func (s *spec) check(kind Kind, name string) *errtypes.Finding {
	if f := s.documented.judge(name); f != nil {
		return f.finding(kind, name)
	}
	if f := s.strictest.judge(name); f != nil {
		finding := f.finding(kind, name)
		finding.Severity, finding.Reason, finding.Rule = errtypes.Warning, ruleNotPortable.Reason, ruleNotPortable.Rule
		finding.Hint = "AWS documents it as valid, but some of its tools refuse it"
		return finding
	}
	return nil
}

// firstUses maps a name to the index at which it first appears.
type firstUses map[string]int

func (u firstUses) note(name string, i int) (first int) {
	if first, ok := u[name]; ok {
		return first
	}
	u[name] = i
	return i
}

func collision(name, relation string, first int) *errtypes.Finding {
	return ruleCollision.Finding(fmt.Sprintf("%s %s names[%d]", phrase.Quote(name), relation, first), "rename one, or generate both with AlwaysHash")
}
