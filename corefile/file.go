package corefile

import (
	"bytes"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/clustercfg/clustercfg/corefile/internal/rules"
	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
)

// A File is a Corefile, byte for byte. Get one from [Parse] or by rendering.
// Reading it from several goroutines is safe as long as none edits it.
type File struct {
	doc    *syntax.Doc
	parsed string // the text before any edit
	utf16  []byte // the input, if it was not that text
}

// Parse reads a Corefile. It accepts what CoreDNS's parser accepts, which is
// far more than CoreDNS starts on: see [File.Check]. Imports and references to
// variables stay as they are written.
func Parse(data []byte) (*File, error) {
	if err := limits.CheckSize("the Corefile", len(data)); err != nil {
		return nil, err
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, &errtypes.Finding{Reason: errtypes.Syntax, Message: "the Corefile is not text", Hint: "save it as UTF-8", Cause: err}
	}
	if bytes.HasPrefix(data, []byte(syntax.BOM)) {
		decoded = data
	}
	f, err := parseText(string(decoded))
	if err == nil && !bytes.Equal(decoded, data) {
		f.utf16 = bytes.Clone(data)
	}
	return f, err
}

func parseText(text string) (*File, error) {
	if err := limits.CheckSize("the Corefile", len(text)); err != nil {
		return nil, err
	}
	src := &syntax.Source{Text: text}
	doc, err := syntax.Parse(src)
	if err != nil {
		if cause := rules.WrongKind(src); cause != nil {
			return nil, cause
		}
		return nil, err
	}
	return &File{doc: doc, parsed: text}, nil
}

// document lets the zero File stand for an empty one.
func (f *File) document() *syntax.Doc {
	if f.doc == nil {
		return &syntax.Doc{Source: &syntax.Source{}}
	}
	return f.doc
}

func (f *File) text() string { return f.document().Source.Text }

// Bytes returns the file. Without an edit, that is what was parsed. A file that
// was UTF-16 is UTF-8 once it has changed.
func (f *File) Bytes() []byte {
	if f.isUTF16() {
		return bytes.Clone(f.utf16)
	}
	return []byte(f.text())
}

func (f *File) isUTF16() bool { return f.utf16 != nil && !f.Changed() }

// Changed reports whether [File.Bytes] differs from what was parsed.
func (f *File) Changed() bool { return f.text() != f.parsed }

// Format returns a Corefile with four spaces for each level, one space between
// words, no more than one blank line in a row, and a final line ending, in UTF-8.
// It keeps comments, quotes, CRLF and a byte order mark. It moves no word to
// another line, so CoreDNS reads the result as it read the input. Formatting
// twice changes nothing.
func Format(data []byte) ([]byte, error) {
	f, err := Parse(data)
	if err != nil {
		return nil, err
	}
	if fault := rules.WrongKind(f.doc.Source); fault != nil {
		return nil, fault
	}
	text, err := syntax.Format(f.doc.Source)
	if err != nil {
		return nil, err
	}
	return []byte(text), nil
}
