package checker

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/jsonlist"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/printable"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/source"
)

// A Result is the outcome of a check. Its findings are sorted by file and line.
type Result struct {
	errtypes.Report
	// Documents lists each config that was found.
	Documents []Document
	// Suppressed holds the findings that a comment or a .clustercfg.yaml hides.
	Suppressed errtypes.Findings
	// Networks holds the verdicts on the traffic of each cluster that has security groups
	// or host firewalls, and a known distribution. Their findings are among the result's.
	Networks []sgrules.Report
	// Strict is set if the options, or the .clustercfg.yaml of an input, ask for it.
	Strict bool
	// OutputFormat is the "format" of the first input's .clustercfg.yaml, or empty.
	OutputFormat string

	texts  map[string]*source.Text // by the name of their file
	grades map[string][]grade      // likewise
	rules  []Rule
	found  []*document
}

// A Document is one config that was found.
type Document struct {
	// Format is empty if the document was not read, and its format is not known.
	Format Format
	// Position is where it starts.
	errtypes.Position
	Status Status
	// Why gives the cause of any status but Checked.
	Why string
}

// A Status says how much of a document was checked.
type Status string

// The statuses.
const (
	Checked Status = "checked"
	Partly  Status = "partly" // some of it is among the result's skips
	Unread  Status = "unread" // none of it was checked
)

func (r *run) result() *Result {
	result := &Result{Strict: r.opts.Strict || r.strict, Networks: r.networks, texts: map[string]*source.Text{}, grades: map[string][]grade{}, rules: r.opts.Rules, found: r.documents}
	for _, f := range r.files {
		result.texts[f.name] = f.src
		if c := f.folder.config; c != nil && c.grades != nil {
			result.grades[f.name] = c.grades
		}
	}
	if r.first != nil {
		result.OutputFormat = r.first.format
	}
	for _, d := range r.documents {
		r.merge(reportOf(d.err))
		if d.unread != nil {
			r.out.Skips(*d.unread)
		}
		if !d.isContext() {
			result.Documents = append(result.Documents, d.summary())
		}
	}
	r.merge(errtypes.Report{Findings: r.out.Report().Findings})
	for _, name := range slices.Sorted(maps.Keys(r.byFile)) {
		report := r.byFile[name].Report()
		result.Findings = append(result.Findings, report.Findings...)
		r.out.Skips(report.Skipped...)
	}
	result.Skipped = r.out.Report().Skipped
	result.Findings, result.Suppressed = r.suppress(result.Findings)
	result.Findings.Sort()
	return result
}

func (d *document) summary() Document {
	s := Document{Position: d.position, Status: Checked}
	if d.format != nil {
		s.Format = d.format.name
	}
	switch {
	case d.err != nil:
		s.Status, s.Why = Unread, errtypes.FindingsOf(d.err)[0].Message
	case d.unread != nil:
		s.Status, s.Why = Unread, d.unread.What+": "+d.unread.Why
	case d.partly != "":
		s.Status, s.Why = Partly, d.partly
	case d.open:
		s.Status, s.Why = Partly, "something else adds to it, so nothing counts as missing"
	}
	return s
}

// Failed reports whether a finding is an error. A strict result also fails for a
// warning, for a config that was found and not read, and if there was nothing to check.
func (r *Result) Failed() bool {
	hasError := slices.ContainsFunc(r.Findings, func(f errtypes.Finding) bool { return f.Severity == errtypes.Error })
	return hasError || r.Strict && (len(r.Findings) > 0 || len(r.Documents) == 0 || r.unread() > 0)
}

// unread counts the documents that were not read, and that no finding reports.
func (r *Result) unread() int {
	return len(where(r.found, func(d *document) bool { return d.unread != nil }))
}

// WriteList writes a line for each document: its status, "file:line", its format and
// why it was not fully checked, with tabs between them.
func (r *Result) WriteList(w io.Writer) error {
	if w == nil {
		return errNoWriter()
	}
	out := bufio.NewWriter(w)
	for _, d := range r.Documents {
		at := errtypes.Position{File: d.File, Line: d.Line}
		fmt.Fprintf(out, "%s\t%s\t%s\t%s\n", d.Status, at, cmp.Or(d.Format, "unknown"), printable.Text(d.Why))
	}
	return out.Flush()
}

// WriteJSON writes the findings as a JSON array.
func (r *Result) WriteJSON(w io.Writer) error {
	if w == nil {
		return errNoWriter()
	}
	return jsonlist.Write(w, errtypes.Findings{}, len(r.Findings), func(i int) errtypes.Finding { return r.Findings[i] })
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
		out.WriteString("not checked: " + joinSkips(byCause[why]).String() + "\n")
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
	if n := r.unread(); n > 0 {
		found += fmt.Sprintf(", %d not read", n)
	}
	documents := map[Format]int{}
	for _, d := range r.Documents {
		if d.Status != Unread {
			documents[d.Format]++
		}
	}
	var checked []string
	for _, f := range formats() {
		if n := documents[f.name]; n > 0 {
			checked = append(checked, count(n, f.noun))
		}
	}
	switch {
	case len(r.Documents)+len(r.Findings) == 0:
		return "nothing was checked: the input holds no cluster config that clustercfg knows"
	case checked == nil:
		return "nothing was checked: " + found
	}
	return "checked " + phrase.List(checked, len(checked)) + ": " + found
}

func count(n int, noun string) string {
	if stem, ok := strings.CutSuffix(noun, "cy"); ok && n != 1 {
		noun = stem + "cies"
	} else if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

func errNoWriter() error {
	return &errtypes.Finding{Reason: errtypes.Required, Message: "the writer is nil"}
}
