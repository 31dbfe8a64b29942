package errtypes_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
)

func TestClassOf(t *testing.T) {
	rejected := &errtypes.Finding{Reason: errtypes.Syntax}
	transient := errtypes.Mark(io.EOF, errtypes.Transient)
	fatal := errtypes.Mark(io.EOF, errtypes.Fatal)
	for name, tc := range map[string]struct {
		err  error
		want errtypes.Class
	}{
		"nil":                    {nil, errtypes.Unknown},
		"unmarked":               {io.EOF, errtypes.Unknown},
		"finding":                {rejected, errtypes.Rejected},
		"bare reason":            {fmt.Errorf("x: %w", errtypes.NotFound), errtypes.Rejected},
		"wrapped":                {fmt.Errorf("x: %w", transient), errtypes.Transient},
		"raised":                 {errtypes.Mark(rejected, errtypes.Fatal), errtypes.Fatal},
		"lowered":                {errtypes.Mark(fatal, errtypes.Rejected), errtypes.Rejected},
		"cleared":                {errtypes.Mark(fatal, errtypes.Unknown), errtypes.Unknown},
		"finding over its cause": {&errtypes.Finding{Cause: transient}, errtypes.Rejected},
		"all rejected":           {errors.Join(rejected, rejected), errtypes.Rejected},
		"rejected and unknown":   {errors.Join(rejected, io.EOF), errtypes.Unknown},
		"unknown and transient":  {errors.Join(io.EOF, transient), errtypes.Transient},
		"nested fatal":           {errors.Join(rejected, errors.Join(transient, fatal)), errtypes.Fatal},
		"mark over a join":       {errtypes.Mark(errors.Join(fatal), errtypes.Transient), errtypes.Transient},
	} {
		assert.Equal(t, tc.want, errtypes.ClassOf(tc.err), name)
	}
	assert.NoError(t, errtypes.Mark(nil, errtypes.Fatal))
}

func TestFindingsThroughWrapsAndJoins(t *testing.T) {
	findings := errtypes.Findings{
		{Reason: errtypes.Required, Field: "a", Cause: io.EOF},
		{Reason: errtypes.UnknownField, Severity: errtypes.Warning},
		{Reason: errtypes.WrongType, Field: "b"},
	}
	err := errtypes.Mark(fmt.Errorf("load: %w", errors.Join(io.ErrClosedPipe, findings.Err())), errtypes.Fatal)

	require.ErrorIs(t, err, errtypes.Required)
	require.ErrorIs(t, err, errtypes.WrongType)
	require.ErrorIs(t, err, io.EOF)
	require.NotErrorIs(t, err, errtypes.UnknownField)
	var first *errtypes.Finding
	require.ErrorAs(t, err, &first)
	assert.Equal(t, "a", first.Field)
	assert.Equal(t, errtypes.Findings{findings[0], findings[2]}, errtypes.FindingsOf(err))

	require.NoError(t, findings[1:2].Err())
	require.NoError(t, errtypes.Findings(nil).Err())
}

func TestFindingText(t *testing.T) {
	for want, f := range map[string]errtypes.Finding{
		"Syntax":               {Reason: errtypes.Syntax},
		"bad":                  {Message: "bad", Cause: errors.New("token s3cret")},
		"3: bad":               {Message: "bad", Position: errtypes.Position{Line: 3}},
		"f: a.b: bad":          {Message: "bad", Field: "a.b", Position: errtypes.Position{File: "f"}},
		"f:3:7: bad (mend it)": {Message: "bad", Hint: "mend it", Position: errtypes.Position{File: "f", Line: 3, Column: 7}},
	} {
		assert.Equal(t, want, f.Error())
	}
}

func TestFindingJSON(t *testing.T) {
	got, err := json.Marshal(errtypes.Findings{{
		Severity: errtypes.Warning, Reason: errtypes.Required, Field: "a",
		Position: errtypes.Position{Line: 2, Column: 3}, Message: "m", Cause: errors.New("s3cret"),
	}})
	require.NoError(t, err)
	assert.JSONEq(t, `[{"severity":"warning","reason":"Required","field":"a","line":2,"column":3,"message":"m","hint":""}]`, string(got))
}

func TestSort(t *testing.T) {
	at := func(file string, line int) errtypes.Finding {
		return errtypes.Finding{Position: errtypes.Position{File: file, Line: line}}
	}
	findings := errtypes.Findings{at("b", 9), at("b", 2), at("a", 30)}
	findings.Sort()
	assert.Equal(t, errtypes.Findings{at("a", 30), at("b", 2), at("b", 9)}, findings)
}
