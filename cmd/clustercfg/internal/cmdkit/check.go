package cmdkit

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/errtypes"
)

// A CheckFunc reports on a document. A rejection that it returns, such as a
// syntax error, is reported as one more finding.
type CheckFunc func(data []byte) (errtypes.Findings, error)

// A Checker holds the flags of a command that checks one document.
type Checker struct {
	Input
	JSON bool // --json
}

// NewChecker gives cmd the flags -f, --key and --json.
func NewChecker(cmd *cobra.Command) *Checker {
	c := &Checker{}
	c.addFlags(cmd)
	AddJSONFlag(cmd, &c.JSON)
	return c
}

// AddJSONFlag gives cmd the flag --json, for a check that calls [Report] itself.
func AddJSONFlag(cmd *cobra.Command, asJSON *bool) {
	cmd.Flags().BoolVar(asJSON, "json", false, "print the findings as a JSON array")
}

// Run reads the document, checks it and reports the findings.
func (c *Checker) Run(cmd *cobra.Command, check CheckFunc) error {
	findings, err := c.Findings(cmd, check)
	if err != nil {
		return err
	}
	return Report(cmd, findings, c.JSON)
}

// Findings reads the document and checks it, without printing anything. The
// findings are sorted and name the file. The error is never a rejection.
func (in *Input) Findings(cmd *cobra.Command, check CheckFunc) (errtypes.Findings, error) {
	findings, err := in.check(cmd, check)
	if errtypes.ClassOf(err) == errtypes.Rejected {
		findings, err = slices.Concat(findings, rejections(err)), nil
	}
	findings = findings.InFile(Name(in.Path))
	findings.Sort()
	return findings, err
}

func (in *Input) check(cmd *cobra.Command, check CheckFunc) (errtypes.Findings, error) {
	if err := in.validate(); err != nil {
		return nil, err
	}
	file, err := ReadFile(cmd, in.Path)
	if err != nil {
		return nil, err
	}
	doc, err := in.open(file)
	if err != nil {
		return nil, err
	}
	findings, err := check(doc.data)
	return doc.locate(findings), relocate(err, doc.locate)
}
