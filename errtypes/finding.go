package errtypes

import (
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/internal/printable"
)

// Severity says whether a finding stops the input from working.
type Severity uint8

const (
	// Error means that the input will not work. It is the zero value.
	Error Severity = iota
	// Warning means that the input works, but probably not as meant.
	Warning
)

// String returns "error" or "warning".
func (s Severity) String() string {
	if s == Warning {
		return "warning"
	}
	return "error"
}

// A Position is a place in a file. Lines and columns count from 1, columns in
// characters. A part that is not known is zero.
type Position struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// String returns "file:line:column", without the parts that are not known. Here
// and in the text of a finding or a skip, a control character is written as an escape.
func (p Position) String() string {
	parts := make([]string, 0, 3)
	if p.File != "" {
		parts = append(parts, printable.Text(p.File))
	}
	if p.Line > 0 {
		parts = append(parts, strconv.Itoa(p.Line))
		if p.Column > 0 {
			parts = append(parts, strconv.Itoa(p.Column))
		}
	}
	return strings.Join(parts, ":")
}

// A Finding is one thing that is wrong with an input. A *Finding is an error
// of class [Rejected].
type Finding struct {
	Severity Severity
	// Reason is the kind of fault, for programs to branch on.
	Reason Reason
	// Rule names the check that found the fault. It is empty when an edit or an
	// argument is refused for a cause that no check reports.
	Rule Rule
	// Field is the path of the value, such as "apiServer.certSANs[2]".
	Field string
	Position
	// End is the position just after the faulty text, or zero if it is not known.
	End Position
	// Related holds the other places involved, such as the first use of a
	// duplicated key.
	Related []Position
	// Message says what is wrong.
	Message string
	// Hint says how to fix it.
	Hint string
	// Fixes holds alternative edits, any one of which removes the finding. A check
	// offers a fix only when the fix cannot be wrong.
	Fixes []Fix
	// Cause is the underlying error, if any. It is never printed, because
	// other libraries' errors may quote credentials.
	Cause error
}

// Error returns "position: field: message (hint)".
func (f *Finding) Error() string { return f.format("") }

// String returns the finding as a compiler would print it:
// "position: severity: field: message (hint)".
func (f Finding) String() string { return f.format(f.Severity.String()) }

func (f *Finding) format(severity string) string {
	message := f.Message
	if message == "" {
		message = string(f.Reason)
	}
	var b strings.Builder
	for _, part := range []string{f.Position.String(), severity, f.Field} {
		if part != "" {
			b.WriteString(part + ": ")
		}
	}
	b.WriteString(message)
	if f.Hint != "" {
		b.WriteString(" (" + f.Hint + ")")
	}
	return printable.Text(b.String())
}

// GoString is like String, so that %#v prints neither the cause nor the fixes.
func (f Finding) GoString() string { return "errtypes.Finding(" + strconv.Quote(f.String()) + ")" }

// Is reports whether target is the finding's [Reason].
func (f *Finding) Is(target error) bool {
	reason, ok := target.(Reason)
	return ok && reason == f.Reason
}

// Unwrap returns the cause.
func (f *Finding) Unwrap() error { return f.Cause }
