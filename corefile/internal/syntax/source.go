package syntax

import (
	"cmp"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/faults"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/source"
)

// BOM is the byte order mark, which CoreDNS skips at the start of a file.
const BOM = source.BOM

// A Part says how much of a Corefile a text is.
type Part uint8

// The parts.
const (
	Whole   Part = iota
	Servers      // server blocks that another file imports
	Inside       // lines that another file imports into a server block
)

// A Source is the text of one file, as CoreDNS reads it.
type Source struct {
	// Name is the path of an imported file. The main file has none.
	Name string
	// Text includes any byte order mark.
	Text string
	Part Part
	// Origin makes the positions and the fixes.
	Origin *source.Text
}

// NewSource returns the text of origin.
func NewSource(origin *source.Text) *Source {
	text := string(origin.Content())
	if origin.Size() > len(text) {
		text = BOM + text
	}
	return &Source{Text: text, Origin: origin}
}

// With returns a copy of s that has another text.
func (s *Source) With(text string) *Source {
	edited := *s
	edited.Text = text
	return &edited
}

// At returns the position of a line and column of the text. At(0, 0) stands
// for the whole file.
func (s *Source) At(line, column int) errtypes.Position { return s.Origin.At(line, column) }

// Current returns the origin with the text that s has now.
func (s *Source) Current() *source.Text {
	if text := s.Text[s.markSize():]; text != string(s.Origin.Content()) {
		return s.Origin.With([]byte(text))
	}
	return s.Origin
}

// markSize returns the length of the origin's byte order mark.
func (s *Source) markSize() int { return s.Origin.Size() - len(s.Origin.Content()) }

// Fixer returns a function that turns a splice of s into a fix of the outermost file.
func (s *Source) Fixer() func(message string, edit errtypes.Splice) []errtypes.Fix {
	current := s.Current()
	return func(message string, edit errtypes.Splice) []errtypes.Fix {
		edit.Start, edit.End = edit.Start-s.markSize(), edit.End-s.markSize()
		return current.FixSplice(message, edit)
	}
}

// UTF16Fault describes a file in UTF-16.
func UTF16Fault(s *Source) *errtypes.Finding {
	return collect.Fault(ruleUTF16, s.At(1, 1), "the file is UTF-16, which CoreDNS cannot read", "save it as UTF-8, or format it")
}

// Apply returns text with the splices made. It sorts them.
func Apply(text string, splices []errtypes.Splice) string {
	slices.SortStableFunc(splices, func(a, b errtypes.Splice) int { return cmp.Compare(a.Start, b.Start) })
	var out strings.Builder
	out.Grow(len(text) + 256)
	offset := 0
	for _, s := range splices {
		out.WriteString(text[offset:max(offset, s.Start)])
		out.WriteString(s.Text)
		offset = max(offset, s.End)
	}
	out.WriteString(text[offset:])
	return out.String()
}

var ruleUTF16 = faults.Rules.Add(errtypes.RuleInfo{
	Rule: "corefile/utf-16", Reason: errtypes.Unsupported,
	Summary: "The file is UTF-16, which CoreDNS cannot read.",
	Bad:     faults.Example("\xff\xfe" + strings.Join(strings.Split(".:53 {\n    whoami\n}\n", ""), "\x00") + "\x00"),
	Good:    faults.Example(".:53 {\n    whoami\n}\n"),
})
