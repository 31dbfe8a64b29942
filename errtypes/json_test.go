package errtypes_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
)

func TestAReportIsReadBackFromJSON(t *testing.T) {
	at := errtypes.Position{File: "f", Line: 1, Column: 2}
	want := errtypes.Report{
		Findings: errtypes.Findings{{Reason: errtypes.Empty}, {
			Severity: errtypes.Warning, Reason: errtypes.Syntax, Rule: "a/b", Field: "c[0]", Position: at,
			End: errtypes.Position{File: "f", Line: 1, Column: 5}, Related: []errtypes.Position{at}, Message: "m", Hint: "h",
			Fixes: []errtypes.Fix{{Message: "x", Splices: []errtypes.Splice{{Start: 1, End: 4, Text: "é\n"}}}},
		}},
		Skipped: []errtypes.Skip{{Position: at, What: "w", Why: "y"}},
	}
	data, err := json.Marshal(want)
	require.NoError(t, err)
	var got errtypes.Report
	require.NoError(t, json.Unmarshal(data, &got))
	assert.Equal(t, want, got)

	assert.ErrorIs(t, json.Unmarshal([]byte(`{"severity": "note"}`), new(errtypes.Finding)), errtypes.InvalidValue)
}

func TestAFixThatDoesNotFitIsRefused(t *testing.T) {
	fixed, err := errtypes.Fix{Splices: []errtypes.Splice{{Start: 0, End: 1, Text: "xy"}, {Start: 3, End: 3, Text: "!"}}}.Apply([]byte("abc"))
	require.NoError(t, err)
	assert.Equal(t, "xybc!", string(fixed))

	for _, splices := range [][]errtypes.Splice{{{Start: -1}}, {{Start: 2, End: 1}}, {{End: 4}}, {{End: 2}, {Start: 1, End: 3}}} {
		_, err := errtypes.Fix{Splices: splices}.Apply([]byte("abc"))
		assert.ErrorIs(t, err, errtypes.OutOfRange, splices)
	}
}
