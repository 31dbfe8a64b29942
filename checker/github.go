package checker

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/clustercfg/clustercfg/internal/printable"
)

// WriteGitHub writes each finding as a workflow command of GitHub Actions, which
// shows it on its line of a pull request. For that, the inputs' names must start
// at the top of the repository.
func (r *Result) WriteGitHub(w io.Writer) error {
	if w == nil {
		return errNoWriter()
	}
	message := strings.NewReplacer("%", "%25")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	out := bufio.NewWriter(w)
	for _, f := range r.Findings {
		var properties []string
		if f.File != "" {
			properties = append(properties, "file="+property.Replace(printable.Text(strings.TrimPrefix(f.File, "./"))))
		}
		number := func(name string, n int) {
			if n > 0 {
				properties = append(properties, fmt.Sprintf("%s=%d", name, n))
			}
		}
		number("line", f.Line)
		number("endLine", f.End.Line)
		if f.End.Line == 0 || f.End.Line == f.Line { // GitHub takes columns only within one line.
			number("col", f.Column)
			number("endColumn", f.End.Column)
		}
		properties = append(properties, "title="+property.Replace(string(ruleOf(f))))
		fmt.Fprintf(out, "::%s %s::%s\n", f.Severity, strings.Join(properties, ","), message.Replace(describe(f)))
	}
	return out.Flush()
}
