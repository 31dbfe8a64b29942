package yamltree

import (
	"bytes"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
)

const utf8BOM = "\uFEFF"

// Options describe the program that will read the stream.
type Options struct {
	// Strict is for a reader that refuses a key which overrides one from a
	// "<<". An edit that would need such a key is then an error.
	Strict bool
	// Name is the file that positions name. It may be empty.
	Name string
}

// A Stream is a YAML or JSON file of any number of documents. It is not safe
// for concurrent use.
type Stream struct {
	tree
	opts   Options
	text   buffer
	places gazetteer
	draft  *Node // the root as the Edit under way wants it

	parsed buffer // the text before any edit
	edited bool   // text is no longer the same memory as parsed
	bom    []byte
	utf16  []byte // the input, if it was not UTF-8
}

// Parse reads data, which it copies. It accepts duplicate keys, so that they
// can be reported and repaired, but no edit goes through one.
func Parse(data []byte, opts Options) (*Stream, error) {
	s, err := newStream(data, opts)
	return s, errtypes.FindingsOf(err).InFile(opts.Name).Err()
}

func newStream(data []byte, opts Options) (*Stream, error) {
	if err := limits.CheckSize("the input", len(data)); err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, &errtypes.Finding{Reason: errtypes.Syntax, Message: "the input is not text", Cause: err}
	}
	t, err := parse(text, 0)
	if err != nil {
		return nil, err
	}
	s := &Stream{tree: t, opts: opts, text: text, parsed: text, places: gazetteer{src: text, file: opts.Name}}
	if bytes.HasPrefix(data, []byte(utf8BOM)) {
		s.bom = []byte(utf8BOM)
	} else if !bytes.Equal(text, data) {
		s.utf16 = bytes.Clone(data)
	}
	return s, nil
}

// Bytes returns the file. UTF-16 input comes back as UTF-8 once it has changed.
func (s *Stream) Bytes() []byte {
	if s.utf16 != nil && !s.Changed() {
		return bytes.Clone(s.utf16)
	}
	return slices.Concat(s.bom, s.text)
}

// Changed reports whether Bytes differs from what was parsed.
func (s *Stream) Changed() bool { return s.edited && !bytes.Equal(s.text, s.parsed) }

// Documents returns the root of each document. An empty document, such as the
// one after a final "---", is null. A file with only comments has none.
func (s *Stream) Documents() []Place {
	docs := make([]Place, s.current().Len())
	for i := range docs {
		docs[i] = s.Document(i)
	}
	return docs
}

// Document returns the root of the document with index i. Setting the one after
// the last, or anything in it, adds that document.
func (s *Stream) Document(i int) Place { return Place{stream: s, index: i} }

func (s *Stream) current() *Node {
	if s.draft != nil {
		return s.draft
	}
	return s.root
}
