// Package source turns a file into text, and offsets in it into positions.
package source

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
)

// stride is the distance between remembered positions. Terraform writes a whole
// plan on one line, so counting from the start of the line would be quadratic.
const stride = 256

// A File is decoded text.
type File struct {
	Text  []byte
	marks []place
}

type place struct{ line, column int }

// Decode reads UTF-8, or UTF-16 with a byte order mark. It refuses input that
// is too large or blank.
func Decode(data []byte) (*File, error) {
	if err := limits.CheckSize("the input", len(data)); err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, &errtypes.Finding{Reason: errtypes.Syntax, Message: "the input is not text", Cause: err}
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, &errtypes.Finding{Reason: errtypes.Empty, Message: "the input is empty"}
	}
	f := &File{Text: text, marks: []place{{1, 1}}}
	for end := stride; end <= len(text); end += stride {
		f.marks = append(f.marks, f.marks[len(f.marks)-1].after(text[end-stride:end]))
	}
	if i := bytes.IndexByte(text, 0); i >= 0 {
		return nil, &errtypes.Finding{Reason: errtypes.Syntax, Position: f.Position(i), Message: "the input holds a NUL byte", Hint: "save it as UTF-8"}
	}
	return f, nil
}

func (p place) after(text []byte) place {
	for _, b := range text {
		if b == '\n' {
			p = place{p.line + 1, 1}
		} else if utf8.RuneStart(b) {
			p.column++
		}
	}
	return p
}

// Position returns the line and column of an offset in the text.
func (f *File) Position(offset int) errtypes.Position {
	mark := offset / stride
	p := f.marks[mark].after(f.Text[mark*stride : offset])
	return errtypes.Position{Line: p.line, Column: p.column}
}
