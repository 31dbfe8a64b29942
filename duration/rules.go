package duration

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// Rules holds the rule for each key of one object, such as the data of a
// ConfigMap or a block of Helm values.
type Rules map[string]Rule

// Parse returns a duration for every key of rs, or else no durations and an
// error that holds a finding for each refused value. It ignores keys that have
// no rule. parent is the path of the object, such as "data", and may be empty.
func (rs Rules) Parse(parent string, values map[string]string) (map[string]time.Duration, error) {
	parsed, findings := rs.parse(parent, values)
	if err := findings.Err(); err != nil {
		return nil, err
	}
	return parsed, nil
}

var ruleUnknownKey = rules.Add(errtypes.RuleInfo{
	Rule: "duration/unknown-key", Reason: errtypes.UnknownField,
	Summary: "An object of durations has a key that no rule describes.",
	Bad:     errtypes.Example{"example.go": `duration.Rules{"timeout": {Optional: true}}.Check("data", map[string]string{"timeuot": "30s"})`},
	Good:    errtypes.Example{"example.go": `duration.Rules{"timeout": {Optional: true}}.Check("data", map[string]string{"timeout": "30s"})`},
})

// Check reports the errors that [Rules.Parse] would, and then a warning for each
// key that has no rule. Each group is in the order of its keys.
func (rs Rules) Check(parent string, values map[string]string) errtypes.Findings {
	var c collect.Collector
	_, findings := rs.parse(parent, values)
	c.Add(findings...)
	known := slices.Sorted(maps.Keys(rs))
	listing := "the known keys are " + strings.Join(known, ", ")
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if _, ok := rs[key]; ok {
			continue
		}
		hint := listing
		if meant := phrase.Closest(key, known); meant != "" {
			hint = "did you mean " + meant + "?"
		}
		c.Warn(ruleUnknownKey, &errtypes.Finding{Field: phrase.Field(parent, key), Message: "unknown key", Hint: hint})
	}
	return c.Report().Findings
}

func (rs Rules) parse(parent string, values map[string]string) (map[string]time.Duration, errtypes.Findings) {
	parsed := make(map[string]time.Duration, len(rs))
	var findings errtypes.Findings
	for _, key := range slices.Sorted(maps.Keys(rs)) {
		d, err := rs[key].Parse(phrase.Field(parent, key), values[key])
		parsed[key] = d
		findings = append(findings, errtypes.FindingsOf(err)...)
	}
	return parsed, findings
}
