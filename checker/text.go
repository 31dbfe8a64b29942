package checker

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/printable"
	"github.com/clustercfg/clustercfg/source"
)

// TextOptions are the options of [Result.WriteText].
type TextOptions struct {
	// Excerpts adds the line of the file under each finding, without the values that may be credentials.
	Excerpts bool
	// Color adds the escape codes of a terminal.
	Color bool
}

// The escape codes for a terminal.
const (
	bold   = "1"
	faint  = "2"
	red    = "1;31"
	yellow = "1;33"
)

// WriteText writes each finding as "file:line:column: severity: field: message
// (hint) [rule]". The places of further findings that say the same follow on one
// line. A control character from a file or its name is written as an
// escape, so that it cannot start a line or steer the terminal.
func (r *Result) WriteText(w io.Writer, opts TextOptions) error {
	if w == nil {
		return errNoWriter()
	}
	paint := func(code, text string) string {
		if !opts.Color {
			return text
		}
		return "\x1b[" + code + "m" + text + "\x1b[0m"
	}
	out := bufio.NewWriter(w)
	var shown excerpts
	for _, same := range repeats(r.Findings) {
		f := same[0]
		color := red
		if f.Severity == errtypes.Warning {
			color = yellow
		}
		if at := f.Position.String(); at != "" {
			// GitHub Actions takes a line that starts with "::" for a command.
			if strings.HasPrefix(strings.TrimSpace(at), "::") {
				at = "./" + at
			}
			fmt.Fprint(out, paint(bold, at+":"), " ")
		}
		fmt.Fprint(out, paint(color, f.Severity.String()+":"), " ", describe(f))
		if f.Rule != "" {
			fmt.Fprint(out, " ", paint(faint, "["+string(f.Rule)+"]"))
		}
		fmt.Fprintln(out)

		if src := r.texts[f.File]; opts.Excerpts && src != nil && f.Line > 0 {
			if src != shown.src {
				shown = excerpts{src: src}
			}
			shown.write(out, f, color, paint)
		}
		if len(same) > 1 {
			fmt.Fprintln(out, paint(faint, "      also at"), places(same[1:]))
		}
	}
	return out.Flush()
}

// places lists where the findings are, or where the first of many are.
func places(findings errtypes.Findings) string {
	const most = 10
	var named []string
	for _, f := range findings[:min(most, len(findings))] {
		named = append(named, f.Position.String())
	}
	if len(findings) > most {
		named = append(named, "and "+count(len(findings)-most, "more place"))
	}
	return strings.Join(named, ", ")
}

// repeats groups the findings that differ only in their place.
func repeats(findings errtypes.Findings) (groups []errtypes.Findings) {
	type wording struct {
		rule          errtypes.Rule
		severity      errtypes.Severity
		message, hint string
	}
	index := map[wording]int{}
	for _, f := range findings {
		key := wording{f.Rule, f.Severity, f.Message, f.Hint}
		// Aliases can give several fields one place, and only the field then tells them apart.
		if i, ok := index[key]; ok && f.Line > 0 && f.Position != groups[i][len(groups[i])-1].Position {
			groups[i] = append(groups[i], f)
		} else {
			index[key], groups = len(groups), append(groups, errtypes.Findings{f})
		}
	}
	return groups
}

// describe returns "field: message (hint)".
func describe(f errtypes.Finding) string {
	f.Position = errtypes.Position{}
	return f.Error()
}

// excerpts quotes the lines of one file. It keeps the line that it quoted last,
// because compact JSON has all its findings on one.
type excerpts struct {
	src *source.Text

	number int
	line   []rune
	exact  int // Past a hidden credential, the columns are no longer those of the file.
}

func (e *excerpts) write(out io.Writer, f errtypes.Finding, color string, paint func(code, text string) string) {
	text, marks := e.around(f)
	if text == "" {
		return
	}
	fmt.Fprintln(out, paint(faint, fmt.Sprintf("%5d |", f.Line)), text)
	if marks != "" {
		fmt.Fprintln(out, paint(faint, fmt.Sprintf("%*s |", max(5, len(strconv.Itoa(f.Line))), "")), paint(color, marks))
	}
}

// around returns the part of a finding's line around it, and the marks to put
// under that.
func (e *excerpts) around(f errtypes.Finding) (text, marks string) {
	const before, width = 60, 140
	if f.Line != e.number {
		whole := e.src.Excerpt(f.Line)
		intact, _, _ := strings.Cut(whole, "REDACTED")
		e.number, e.line, e.exact = f.Line, []rune(whole), len([]rune(intact))
	}
	line, column := e.line, f.Column-1
	if column > e.exact {
		column = -1
	}
	start, end := 0, len(line)
	if end > width {
		start = max(column-before, 0)
		end = min(start+width, end)
	}
	show := func(from, to int) string {
		return printable.Text(strings.ReplaceAll(string(line[from:to]), "\t", "    "))
	}
	lead := ""
	if start > 0 {
		lead = "..."
	}
	if text = lead + show(start, end); end < len(line) {
		text += "..."
	}
	if column < 0 {
		return text, ""
	}
	length := 1
	if f.End.Line == f.Line && f.End.Column > f.Column {
		length = max(len([]rune(show(column, min(f.End.Column-1, end)))), 1)
	}
	return text, strings.Repeat(" ", len([]rune(lead+show(start, column)))) + strings.Repeat("^", length)
}
