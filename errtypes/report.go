package errtypes

import "github.com/clustercfg/clustercfg/internal/printable"

// A Report is the outcome of a check: what is wrong, and what could not be
// checked. Any other part of the input passed the check's rules.
type Report struct {
	Findings Findings `json:"findings"`
	Skipped  []Skip   `json:"skipped"`
}

// Add appends the findings and skips of other.
func (r *Report) Add(other Report) {
	r.Findings = append(r.Findings, other.Findings...)
	r.Skipped = append(r.Skipped, other.Skipped...)
}

// Err returns the findings of severity [Error] as one error, or nil if there are none.
func (r Report) Err() error { return r.Findings.Err() }

// A Skip is a part of the input that was not checked. Its texts are for people.
type Skip struct {
	Position
	// Reason is the kind of cause, for programs to branch on. It may be empty.
	Reason Reason `json:"reason,omitempty"`
	// What names the part, such as "etcd's flags".
	What string `json:"what"`
	// Why gives the cause, such as "the file names no Kubernetes version".
	Why string `json:"why"`
}

// String returns "position: what: why".
func (s Skip) String() string {
	text := printable.Text(s.What + ": " + s.Why)
	if at := s.Position.String(); at != "" {
		return at + ": " + text
	}
	return text
}
