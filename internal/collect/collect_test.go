package collect

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
)

var (
	rules       Rules
	ruleWritten = rules.Add(errtypes.RuleInfo{Rule: "test/written", Reason: errtypes.InvalidValue})
	ruleMissing = rules.Add(errtypes.RuleInfo{Rule: "test/missing", Reason: errtypes.Required, Whole: true})
)

func atLine(line int) *errtypes.Finding {
	return &errtypes.Finding{Position: errtypes.Position{Line: line}}
}

func TestFindingsAreSortedAndDistinct(t *testing.T) {
	var c Collector
	c.Warn(ruleWritten, atLine(2))
	c.Error(ruleMissing, atLine(1))
	c.Error(ruleMissing, nil)
	c.Merge(c.Report())
	assert.Equal(t, errtypes.Findings{
		{Rule: "test/missing", Reason: errtypes.Required, Position: errtypes.Position{Line: 1}},
		{Rule: "test/written", Reason: errtypes.InvalidValue, Position: errtypes.Position{Line: 2}, Severity: errtypes.Warning},
	}, c.Report().Findings)
	assert.Equal(t, []errtypes.RuleInfo{*ruleMissing, *ruleWritten}, rules.All())
}

func TestAnOpenDocumentLacksNothing(t *testing.T) {
	c := Collector{Open: true}
	c.Error(ruleMissing, atLine(1))
	c.Error(ruleWritten, atLine(2))
	require.Len(t, c.Report().Findings, 1)
	assert.Equal(t, ruleWritten.Rule, c.Report().Findings[0].Rule)
}

func TestAFloodOfWarningsHidesNoError(t *testing.T) {
	var c Collector
	for line := range Cap {
		c.Warn(ruleWritten, atLine(line))
	}
	assert.Empty(t, c.Report().Skipped, "nothing was left out yet")
	c.Warn(ruleWritten, atLine(Cap))
	c.Warn(ruleWritten, atLine(Cap+1))
	c.Error(ruleWritten, atLine(Cap+2))
	report := c.Report()
	assert.Len(t, report.Findings, Cap+1)
	assert.Error(t, report.Err())
	require.Len(t, report.Skipped, 1)
	assert.Equal(t, errtypes.TooLarge, report.Skipped[0].Reason)
}
