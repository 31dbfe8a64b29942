package checker

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// A Result is the outcome of a check. Its findings are sorted by file and line.
type Result struct {
	errtypes.Report
	// Documents lists what was checked.
	Documents []Document
	// Suppressed holds the findings that a comment or a .clustercfg.yaml hides.
	Suppressed errtypes.Findings
	// Strict is set if the options, or the first input's .clustercfg.yaml, ask for it.
	Strict bool
	// OutputFormat is the "format" of that .clustercfg.yaml, or empty.
	OutputFormat string

	files     map[string]*file // by name
	documents []*document
}

// A Document is one thing that was checked.
type Document struct {
	Format Format
	// Position is where it starts.
	errtypes.Position
}

// Failed reports whether a finding is an error. A strict result also fails for
// a warning, and if there was nothing to check.
func (r *Result) Failed() bool {
	return r.Findings.Err() != nil || r.Strict && (len(r.Findings) > 0 || len(r.Documents) == 0)
}

// WriteSummary writes what was not checked and why, a line for each cause, and
// then a line on what was checked and found.
func (r *Result) WriteSummary(w io.Writer) error {
	if w == nil {
		return errNoWriter()
	}
	var out strings.Builder
	var causes []string
	byCause := map[string][]errtypes.Skip{}
	for _, s := range r.Skipped {
		if byCause[s.Why] == nil {
			causes = append(causes, s.Why)
		}
		byCause[s.Why] = append(byCause[s.Why], s)
	}
	for _, why := range causes {
		out.WriteString(printable("not checked: "+joinSkips(byCause[why]).String()) + "\n")
	}
	out.WriteString(r.tally() + "\n")
	_, err := io.WriteString(w, out.String())
	return err
}

// joinSkips makes one skip of several that have the same cause.
func joinSkips(skips []errtypes.Skip) errtypes.Skip {
	const most = 3
	var whats, files []string
	for _, s := range skips {
		if len(whats) <= most && !slices.Contains(whats, s.What) {
			whats = append(whats, s.What)
		}
		if s.File != "" {
			files = append(files, s.File)
		}
	}
	if len(whats) > most {
		whats[most] = "and more"
	}
	joined := skips[0]
	joined.What = strings.Join(whats, "; ")
	if others := len(slices.Compact(files)) - 1; others > 0 && joined.File != "" {
		joined.Why += " (also in " + count(others, "other file") + ")"
	}
	return joined
}

func (r *Result) tally() string {
	severities := map[errtypes.Severity]int{}
	for _, f := range r.Findings {
		severities[f.Severity]++
	}
	found := count(severities[errtypes.Error], "error") + ", " + count(severities[errtypes.Warning], "warning")
	if len(r.Suppressed) > 0 {
		found += fmt.Sprintf(", %d suppressed", len(r.Suppressed))
	}
	switch {
	case len(r.Documents) == 0 && len(r.Findings) == 0:
		return "nothing was checked: the input holds no cluster config that clustercfg knows"
	case len(r.Documents) == 0:
		return "nothing was checked: " + found
	}
	documents := map[Format]int{}
	for _, d := range r.Documents {
		documents[d.Format]++
	}
	var checked []string
	for _, f := range formats() {
		if n := documents[f.name]; n > 0 {
			checked = append(checked, count(n, f.noun))
		}
	}
	return "checked " + phrase.List(checked, len(checked)) + ": " + found
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

func errNoWriter() error {
	return &errtypes.Finding{Reason: errtypes.Required, Message: "the writer is nil"}
}
