package errtypes

import (
	"encoding/json"
	"fmt"
	"slices"
)

type findingJSON struct {
	Severity string `json:"severity"`
	Reason   Reason `json:"reason"`
	Rule     Rule   `json:"rule,omitempty"`
	Field    string `json:"field"`
	Position
	End     *Position  `json:"end,omitempty"`
	Related []Position `json:"related,omitempty"`
	Message string     `json:"message"`
	Hint    string     `json:"hint"`
	Fixes   []Fix      `json:"fixes,omitempty"`
}

// MarshalJSON writes an object with the keys severity, reason, field, line,
// column, message and hint, and with rule, file, end, related and fixes when
// they are set. The cause and any private fix are left out.
func (f Finding) MarshalJSON() ([]byte, error) {
	j := findingJSON{
		Severity: f.Severity.String(), Reason: f.Reason, Rule: f.Rule, Field: f.Field,
		Position: f.Position, Related: f.Related, Message: f.Message, Hint: f.Hint,
		Fixes: slices.DeleteFunc(slices.Clone(f.Fixes), func(fix Fix) bool { return fix.Private }),
	}
	if f.End != (Position{}) {
		j.End = &f.End
	}
	return json.Marshal(j)
}

// UnmarshalJSON reads what [Finding.MarshalJSON] writes. A finding with no
// severity is an error.
func (f *Finding) UnmarshalJSON(data []byte) error {
	var j *findingJSON
	if err := json.Unmarshal(data, &j); err != nil || j == nil {
		return err
	}
	read := Finding{
		Reason: j.Reason, Rule: j.Rule, Field: j.Field,
		Position: j.Position, Related: j.Related, Message: j.Message, Hint: j.Hint, Fixes: j.Fixes,
	}
	switch j.Severity {
	case Error.String(), "":
	case Warning.String():
		read.Severity = Warning
	default:
		return &Finding{Reason: InvalidValue, Field: "severity", Message: fmt.Sprintf("%.40q is neither error nor warning", j.Severity)}
	}
	if j.End != nil {
		read.End = *j.End
	}
	*f = read
	return nil
}
