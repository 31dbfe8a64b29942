package corefile

import (
	"cmp"
	"io"
	"path"
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/rules"
	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/source"
)

// A File holds the exact text of a Corefile, comments and white space included.
// Get one from [Parse], [Read] or one of the Render functions. Several goroutines
// may use a File at once, as long as none of them edits it.
type File struct {
	// A File keeps only text, and each method parses it again. The tree takes
	// many times the memory of the text, and an edit would otherwise hold several.
	current *syntax.Source
	parsed  *syntax.Source // the text before any edit
	// recoded says that a file in UTF-16 has been formatted, which makes it UTF-8.
	recoded bool
	// editing is the Edit that is under way, and will judge the result, or nil.
	editing *session
}

// Parse reads a Corefile, and reports only errors of syntax. To learn whether
// CoreDNS would start with the file, call [File.Check].
//
// Imports and references to environment variables are not expanded, so the braces
// must balance without them. Apart from that and the package's limits, Parse
// accepts the files that CoreDNS's parser accepts.
func Parse(data []byte) (*File, error) { return gate.Parse(data, Load) }

// Read is like [Parse], for the content of r. If r is an open file, the positions
// of findings carry its name.
func Read(r io.Reader) (*File, error) { return gate.Read(r, Load) }

// ReadFile is like [Load], for the file at path.
func ReadFile(path string) (*File, error) { return gate.ReadFile(path, Load) }

// Load is like [Parse], for text that has a name or lies inside other text. Its key
// in a ConfigMap, or else its name, says what the text is:
//
//   - NAME.override holds plugins, which the main Corefile imports into a server block;
//   - NAME.server holds server blocks, which the main Corefile imports;
//   - anything else is a whole Corefile.
//
// The first two are the keys of the coredns-custom ConfigMap of k3s and AKS. The
// suffix is recognised in any case, but a check warns unless it is in lower case.
func Load(text *source.Text) (*File, error) {
	src := syntax.NewSource(cmp.Or(text, &source.Text{}))
	switch strings.ToLower(suffixOf(src.Origin)) {
	case ".override":
		src.Part = syntax.Inside
	case ".server":
		src.Part = syntax.Servers
	}
	return parseSource(src)
}

func suffixOf(text *source.Text) string { return path.Ext(cmp.Or(text.Key(), text.Name())) }

func parseSource(src *syntax.Source) (*File, error) {
	if _, err := syntax.Parse(src); err != nil {
		if cause := rules.WrongKind(src); cause != nil {
			return nil, cause
		}
		return nil, err
	}
	return &File{current: src, parsed: src}, nil
}

// source lets a nil or zero File stand for an empty one.
func (f *File) source() *syntax.Source {
	if f.endDraft(); f == nil || f.current == nil {
		return &syntax.Source{Origin: new(source.Text)}
	}
	return f.current
}

func (f *File) document() *syntax.Doc {
	doc, _ := syntax.Parse(f.source()) // It was parsed before it became the file's text.
	return doc
}

func (f *File) text() string { return f.source().Text }

// Bytes returns the text of the file. Until an edit changes it, these are exactly
// the bytes that were parsed. A file that was UTF-16 is UTF-8 after an edit.
func (f *File) Bytes() []byte {
	if f.isUTF16() {
		return f.parsed.Origin.Bytes()
	}
	return []byte(f.text())
}

func (f *File) isUTF16() bool {
	return f != nil && f.parsed != nil && f.parsed.Origin.UTF16() && !f.Changed()
}

// Changed reports whether [File.Bytes] differs from what was parsed.
func (f *File) Changed() bool {
	if f == nil || f.parsed == nil {
		return f.text() != ""
	}
	return f.recoded || f.text() != f.parsed.Text
}

// Format returns a Corefile with four spaces for each level, one space between
// words, no more than one blank line in a row, and a final line ending, in UTF-8.
// It keeps comments, quotes, CRLF and a byte order mark. It never joins or splits
// lines, so CoreDNS reads the result as it read the input. Formatting the result
// again changes nothing.
func Format(data []byte) ([]byte, error) {
	f, err := Parse(data)
	if err != nil {
		return nil, err
	}
	if err := f.Format(); err != nil {
		return nil, err
	}
	return f.Bytes(), nil
}

// Format lays the file out as the function [Format] does.
func (f *File) Format() error {
	if f == nil {
		return nilFileFault()
	}
	src := f.source()
	if fault := rules.WrongKind(src); fault != nil {
		return fault
	}
	text, err := syntax.Format(src)
	if err != nil {
		return err
	}
	f.current, f.recoded = src.With(text), src.Origin.UTF16()
	return nil
}
