package template

import (
	"strings"

	"github.com/clustercfg/clustercfg/internal/lazy"
)

// A condition says that a subject has a value, or has not. Conditions are compared as
// text and never evaluated. The zero condition is that of "else", and always holds.
type condition struct {
	subject, value string
	negated        bool
}

var (
	// These match a whole condition of one simple form, with its spaces made single.
	negation   = lazy.Regexp(`^(?:not |! ?)([\w.$@]+|\([^()]*\))$`)
	definition = lazy.Regexp(`^([\w.]+) is (not )?defined$`)
	comparison = lazy.Regexp(`^([\w.$@]+) ?([=!])= ?("[^"]*"|\d+)$`)
	goEquality = lazy.Regexp(`^(eq|ne) ([\w.$]+) ("[^"]*"|\d+)$`)
)

func parseCondition(code string) condition {
	code = strings.ReplaceAll(strings.Join(strings.Fields(code), " "), "'", `"`)
	if m := negation().FindStringSubmatch(code); m != nil {
		return parseCondition(strings.Trim(m[1], "()")).not()
	}
	if m := definition().FindStringSubmatch(code); m != nil {
		return condition{subject: m[1] + " is defined", negated: m[2] != ""}
	}
	if m := comparison().FindStringSubmatch(code); m != nil {
		return condition{m[1] + " ==", m[3], m[2] == "!"}
	}
	if m := goEquality().FindStringSubmatch(code); m != nil {
		return condition{m[2] + " ==", m[3], m[1] == "ne"}
	}
	return condition{subject: code}
}

func (c condition) not() condition {
	c.negated = !c.negated
	return c
}

// A scenario is a set of conditions that are assumed to hold. The zero scenario has none.
type scenario struct {
	values   map[string]string  // by subject
	excluded map[condition]bool // the negated conditions
}

// holds reports whether c holds, and whether that follows from the scenario.
func (s *scenario) holds(c condition) (holds, known bool) {
	if c.subject == "" {
		return !c.negated, true
	}
	if value, ok := s.values[c.subject]; ok {
		return (value == c.value) != c.negated, true
	}
	return c.negated, s.excluded[condition{c.subject, c.value, true}]
}

// assume adds c, and reports whether that is free of contradiction.
func (s *scenario) assume(c condition) bool {
	if holds, known := s.holds(c); known {
		return holds
	}
	if s.values == nil {
		s.values, s.excluded = map[string]string{}, map[condition]bool{}
	}
	if c.negated {
		s.excluded[c] = true
	} else {
		s.values[c.subject] = c.value
	}
	return true
}

// assumeAll adds all the conditions, or none if one contradicts the scenario.
func (s *scenario) assumeAll(conditions []condition) bool {
	for _, c := range conditions {
		if holds, known := s.holds(c); known && !holds {
			return false
		}
	}
	for _, c := range conditions {
		s.assume(c)
	}
	return true
}
