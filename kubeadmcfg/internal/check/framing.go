package check

import (
	"bytes"
	"unicode/utf8"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/source"
)

var ruleFraming = finding.Rules.Add(errtypes.RuleInfo{
	Rule: "kubeadm/document-framing", Reason: errtypes.Syntax,
	Summary: "kubeadm does not split the file into documents as a YAML parser does.",
	Detail:  "kubeadm cuts the file at each line that starts with \"---\", and wants a kind in every piece, even one that holds only comments.",
	Bad:     finding.Example("# The lab cluster.\n---\n" + finding.Cluster + finding.Version),
	Good:    finding.Example("# The lab cluster.\n" + finding.Cluster + finding.Version),
})

// framingFaults reports where kubeadm would cut the file into other documents
// than a YAML parser does. kubeadm cuts at each line that starts with "---"
// before it parses anything, and wants a kind in every piece.
func framingFaults(f *document.Config) errtypes.Findings {
	data := f.Bytes()
	s := splitter{source: f.Stream.Source()}
	if !utf8.Valid(data) {
		s.report(1, errtypes.Unsupported, "the file is UTF-16, so kubeadm reads at most its first document", "save it as UTF-8; any edit with clustercfg does that too")
		return s.findings
	}
	if bytes.Contains(data, []byte("\r---")) {
		s.report(1, errtypes.Syntax, `lines end in a carriage return alone, so kubeadm does not see "---"`, "end them with a line feed")
		return s.findings
	}
	for number := 1; len(data) > 0; number++ {
		end := bytes.IndexAny(data, "\r\n")
		if end < 0 {
			end = len(data)
		}
		s.line(number, data[:end])
		data = bytes.TrimPrefix(bytes.TrimPrefix(data[end:], []byte("\r")), []byte("\n"))
	}
	s.endPiece()
	if docs := f.Documents(); len(s.findings) == 0 && s.pieces != len(docs) {
		s.report(1, errtypes.Syntax, "kubeadm and a YAML parser disagree on where this file's documents start",
			`put "---" between documents, and remove those that are null`)
	}
	return s.findings
}

// A splitter cuts lines into pieces as kubeadm does.
type splitter struct {
	source   *source.Text
	start    int    // the first line of the open piece, or 0 if there is none
	text     []byte // of the open piece
	filled   bool   // the open piece has more than comments
	pieces   int
	findings errtypes.Findings
}

func (s *splitter) line(number int, line []byte) {
	rest, separator := bytes.CutPrefix(line, []byte("---"))
	if separator && !blank(rest) {
		s.report(number, errtypes.Syntax, `kubeadm allows only a comment after "---"`, "move the rest to the next line")
	}
	if separator && s.start > 0 {
		s.endPiece()
		s.filled = !blank(rest)
		return
	}
	if s.start == 0 {
		s.start = number
	}
	s.text = append(append(s.text, line...), '\n')
	if number == 1 { // To kubeadm, a separator after a byte-order mark is none.
		rest = bytes.TrimPrefix(bytes.TrimPrefix(rest, []byte("\uFEFF")), []byte("---"))
	}
	directive := bytes.HasPrefix(line, []byte("%")) || bytes.HasPrefix(line, []byte("..."))
	s.filled = s.filled || !blank(rest) && !directive
}

func (s *splitter) endPiece() {
	switch {
	case s.filled:
		s.pieces++
		if document.MistakenForJSON(s.text) {
			s.report(s.start, errtypes.Syntax, `kubeadm reads a document that starts with "{" as JSON, and this one is not`,
				`put a comment line above the "{", so that kubeadm reads it as YAML`)
		}
	case s.start > 0:
		s.report(s.start, errtypes.Empty, "kubeadm refuses a document of only comments or blank lines",
			`remove them, or the "---" beside them`)
	}
	s.start, s.text, s.filled = 0, s.text[:0], false
}

func (s *splitter) report(line int, reason errtypes.Reason, message, hint string) {
	s.findings = append(s.findings, errtypes.Finding{
		Reason: reason, Rule: ruleFraming.Rule, Position: s.source.At(line, 1), Message: message, Hint: hint,
	})
}

// blank reports whether a line holds at most a comment.
func blank(line []byte) bool {
	line = bytes.TrimSpace(line)
	return len(line) == 0 || line[0] == '#'
}
