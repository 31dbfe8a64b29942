package corefile

import (
	"cmp"
	"context"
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
	dir     string         // where relative imports start by default
	suffix  string         // of the key that was given to ReadKey
}

// Parse reads a Corefile, and reports only errors of syntax. To learn whether
// CoreDNS would start with the file, call [File.Check].
//
// Imports and references to environment variables are not expanded, so the braces
// must balance without them. Apart from that and the package's limits, Parse
// accepts the files that CoreDNS's parser accepts.
func Parse(data []byte) (*File, error) {
	src, err := source.New("", data)
	if err != nil {
		return nil, err
	}
	return parseSource(syntax.NewSource(src))
}

// Read is like [Parse], for the content of r. If r is an open file, the positions
// of findings carry its name.
func Read(r io.Reader) (*File, error) {
	src, err := source.Read(r)
	if err != nil {
		return nil, err
	}
	return parseSource(syntax.NewSource(src))
}

// Load is like [Parse], for text that has a name or lies inside other text.
func Load(src *source.Text) (*File, error) {
	return parseSource(syntax.NewSource(cmp.Or(src, &source.Text{})))
}

// ReadKey is like [Read], for the value of a key in a ConfigMap of CoreDNS. The
// key says what the text is:
//
//   - NAME.override holds plugins, which the main Corefile imports into a server block;
//   - NAME.server holds server blocks, which the main Corefile imports;
//   - any other key is a whole Corefile.
//
// The first two are the keys of the coredns-custom ConfigMap of k3s and AKS.
// Unless [ExpandOptions.Dir] is set, their relative imports start at
// /etc/coredns/custom, and those of a whole Corefile at /etc/coredns.
//
// The suffix is recognised in any case. A check warns unless it is in lower case,
// because k3s and AKS do not import the key otherwise.
func ReadKey(key string, r io.Reader) (*File, error) {
	origin, err := source.Read(r)
	if err != nil {
		return nil, err
	}
	src, dir := syntax.NewSource(origin), "etc/coredns/custom"
	switch strings.ToLower(path.Ext(key)) {
	case ".override":
		src.Part = syntax.Inside
	case ".server":
		src.Part = syntax.Servers
	default:
		dir = "etc/coredns"
	}
	f, err := parseSource(src)
	if err != nil {
		return nil, err
	}
	f.dir, f.suffix = dir, path.Ext(key)
	return f, nil
}

// EditFile edits the Corefile at path, in which a leading "~" is expanded. It
// locks the file, reads it, calls edit, and saves the result atomically unless
// edit fails or changes nothing. If another writer holds the lock, EditFile waits
// for it until ctx ends. It creates no lock file, which a pattern such as
// "import *" could match.
func EditFile(ctx context.Context, path string, edit func(*File) error) error {
	return gate.Format[File, *File]{Load: Load}.File(ctx, path, edit)
}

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
	if f == nil || f.current == nil {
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
	return f.text() != f.parsed.Text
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
	return f.Formatted()
}

// Formatted returns the file as [Format] would. It does not change f.
func (f *File) Formatted() ([]byte, error) {
	src := f.source()
	if fault := rules.WrongKind(src); fault != nil {
		return nil, fault
	}
	text, err := syntax.Format(src)
	if err != nil {
		return nil, err
	}
	return []byte(text), nil
}
