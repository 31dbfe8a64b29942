package cmdkit

import (
	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/source"
)

// A CheckFunc reports on a document. A rejection that it returns, such as a
// syntax error, is reported as one more finding.
type CheckFunc func(doc *source.Text) (errtypes.Report, error)

// A Checker holds the flags of a command that checks documents one by one.
type Checker struct {
	Paths []string // -f
	Key   string   // --key
	*Output
}

// NewChecker gives cmd the flags -f, --key, --json and --strict.
func NewChecker(cmd *cobra.Command) *Checker {
	c := &Checker{Output: NewOutput(cmd)}
	cmd.Flags().StringArrayVarP(&c.Paths, "file", "f", nil, "read `FILE`, or standard input if it is -; may be repeated")
	addKeyFlag(cmd, &c.Key)
	return c
}

// Run reads each document, checks it and prints the findings of all.
func (c *Checker) Run(cmd *cobra.Command, check CheckFunc) error {
	if len(c.Paths) == 0 {
		return noInput()
	}
	var all errtypes.Report
	for _, path := range c.Paths {
		report, err := c.check(cmd, path, check)
		if errtypes.ClassOf(err) == errtypes.Rejected {
			report.Findings = append(report.Findings, rejections(err)...)
		} else if err != nil {
			return err
		}
		report.Findings.Sort()
		all.Add(report)
	}
	return c.Print(cmd, all)
}

func (c *Checker) check(cmd *cobra.Command, path string, check CheckFunc) (errtypes.Report, error) {
	if path == "" {
		return errtypes.Report{}, noInput()
	}
	file, err := Open(cmd, path)
	if err != nil {
		return errtypes.Report{}, err
	}
	doc, err := document(file, c.Key)
	if err != nil {
		return errtypes.Report{}, err
	}
	return check(doc)
}
