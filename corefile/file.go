package corefile

import (
	"context"
	"io"

	"github.com/clustercfg/clustercfg/corefile/internal/rules"
	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/internal/atomicfile"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/source"
)

// A File is a Corefile, byte for byte. Get one from [Parse] or by rendering.
// Reading it from several goroutines is safe as long as none edits it.
type File struct {
	doc    *syntax.Doc
	parsed *syntax.Source // the text before any edit
}

// Parse reads a Corefile. It accepts what CoreDNS's parser accepts, which is
// far more than CoreDNS starts on: see [File.Check]. Imports and references to
// variables stay as they are written.
func Parse(data []byte) (*File, error) {
	src, err := source.New("", data)
	if err != nil {
		return nil, err
	}
	return parseSource(src)
}

// Read is like [Parse], for the content of r. If r is an open file, findings
// name it.
func Read(r io.Reader) (*File, error) {
	src, err := source.Read(r)
	if err != nil {
		return nil, err
	}
	return parseSource(src)
}

// EditFile edits the Corefile at path, in which a leading "~" is expanded. It
// locks the file, reads it, calls edit, and saves the result atomically unless
// edit fails or changes nothing. While another writer holds the lock it waits,
// until ctx ends. No lock file is made, so "import *" finds nothing new.
func EditFile(ctx context.Context, path string, edit func(*File) error) error {
	return atomicfile.EditAs(ctx, path, Read, edit)
}

func parseSource(origin *source.Source) (*File, error) {
	text := string(origin.Text())
	if origin.Size() > len(text) {
		text = source.BOM + text
	}
	return parseText(origin, text)
}

// parseText reads text, which findings place in origin.
func parseText(origin *source.Source, text string) (*File, error) {
	if len(text) > limits.MaxBytes {
		return nil, limits.TooLarge("the Corefile", origin.At(0, 0))
	}
	src := &syntax.Source{Text: text, Origin: origin}
	doc, err := syntax.Parse(src)
	if err != nil {
		if cause := rules.WrongKind(src); cause != nil {
			return nil, cause
		}
		return nil, err
	}
	return &File{doc: doc, parsed: src}, nil
}

// document lets the zero File stand for an empty one.
func (f *File) document() *syntax.Doc {
	if f.doc == nil {
		return &syntax.Doc{Source: &syntax.Source{Origin: new(source.Source)}}
	}
	return f.doc
}

func (f *File) text() string { return f.document().Source.Text }

// Bytes returns the file. Without an edit, that is what was parsed. A file that
// was UTF-16 is UTF-8 once it has changed.
func (f *File) Bytes() []byte {
	if f.isUTF16() {
		return f.parsed.Origin.Bytes()
	}
	return []byte(f.text())
}

func (f *File) isUTF16() bool { return f.parsed != nil && f.parsed.Origin.UTF16() && !f.Changed() }

// Changed reports whether [File.Bytes] differs from what was parsed.
func (f *File) Changed() bool {
	if f.parsed == nil {
		return f.text() != ""
	}
	return f.text() != f.parsed.Text
}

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
	return f.Formatted()
}

// Formatted returns the file as [Format] would. It does not change f.
func (f *File) Formatted() ([]byte, error) {
	src := f.document().Source
	if fault := rules.WrongKind(src); fault != nil {
		return nil, fault
	}
	text, err := syntax.Format(src)
	if err != nil {
		return nil, err
	}
	return []byte(text), nil
}
