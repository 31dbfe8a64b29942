// Package source holds the text that every format reads, and the stores that it lives in.
//
// A [Text] knows its name, its encoding, its lines, and the text that holds it, such as
// the ConfigMap around a Corefile. Positions and edits map outward through it, so a
// finding is made with its final file and line. Give one to a format's Load.
//
// A [Store] is a place where a document is read and saved: a [File], a key of a
// manifest, or one of your own. Give one to a format's EditIn, which returns a [Change]
// whose diff is safe to log.
package source

import (
	"bytes"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/redact"
)

// BOM is the byte-order mark in UTF-8.
const BOM = "\uFEFF"

// A Text is named text. It never changes, and is safe for concurrent use. The
// zero Text is empty and has no name.
type Text struct {
	name   string
	path   string
	key    string
	text   []byte
	bom    string // BOM, if the stored bytes start with it
	utf16  []byte // the stored bytes, if they are not UTF-8
	outer  *Text
	holder Holder

	index lineIndex

	screenMutex sync.Mutex
	screen      *redact.Screen
}

// New decodes data, which it copies. That is UTF-8, or UTF-16 with a byte-order
// mark. The name may be empty.
func New(name string, data []byte) (*Text, error) {
	return newText(name, data, limits.MaxBytes)
}

// NewStream is like [New], but takes 256 MiB and not 64. It is for a text of many
// documents, each of which goes to its reader as a [Text.Slice].
func NewStream(name string, data []byte) (*Text, error) {
	return newText(name, data, limits.MaxStreamBytes)
}

func newText(name string, data []byte, limit int) (*Text, error) {
	s := &Text{name: name}
	if err := s.decode(data, limit); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Text) decode(data []byte, limit int) error {
	if len(data) > limit {
		return limits.Exceeded("the input", limit, s.At(0, 0))
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return &errtypes.Finding{
			Reason: errtypes.Syntax, Rule: input.NotText.Rule, Position: s.At(0, 0),
			Message: "the input is not text", Hint: "save it as UTF-8", Cause: err,
		}
	}
	s.text = text
	if bytes.HasPrefix(data, []byte(BOM)) {
		s.bom = BOM
	} else if !bytes.Equal(text, data) {
		s.utf16 = bytes.Clone(data)
	}
	return nil
}

// Name returns what findings call the outermost file.
func (s *Text) Name() string { return s.name }

// Path returns the regular file that s was read from. It is empty for a pipe,
// for bytes from memory, and for a source inside another.
func (s *Text) Path() string { return s.path }

// Key returns the key under which a ConfigMap or a Secret holds s, or "".
func (s *Text) Key() string { return s.key }

// WithKey returns the same text, as the value of that key.
func (s *Text) WithKey(key string) *Text {
	same := s.clone()
	same.key = key
	return same
}

// WithPath returns the same text, as the content of the file at path. Relative paths in
// it then start at that file's folder.
func (s *Text) WithPath(path string) *Text {
	same := s.clone()
	same.path = path
	return same
}

func (s *Text) clone() *Text {
	return &Text{name: s.name, path: s.path, key: s.key, text: s.text, bom: s.bom, utf16: s.utf16, outer: s.outer, holder: s.holder}
}

// Content returns the text in UTF-8, without a byte-order mark. All offsets are
// into it. The caller must not change it.
func (s *Text) Content() []byte { return s.text }

// Size returns the length in UTF-8, with any byte-order mark.
func (s *Text) Size() int { return len(s.bom) + len(s.text) }

// UTF16 reports whether the stored bytes are UTF-16.
func (s *Text) UTF16() bool { return s.utf16 != nil }

// Bytes returns a copy of the bytes as they are stored.
func (s *Text) Bytes() []byte {
	if s.utf16 != nil {
		return bytes.Clone(s.utf16)
	}
	return bytes.Join([][]byte{[]byte(s.bom), s.text}, nil)
}

// With returns the source after an edit, and keeps text. A UTF-8 byte-order
// mark stays, and UTF-16 becomes UTF-8.
func (s *Text) With(text []byte) *Text {
	edited := s.clone()
	edited.text, edited.utf16 = text, nil
	edited.holder.Splice = nil // It knows only the offsets of the old text.
	return edited
}

// Blank returns the refusal of a source that holds only white space, or nil.
func (s *Text) Blank() error {
	if len(bytes.TrimSpace(s.text)) > 0 {
		return nil
	}
	return &errtypes.Finding{Reason: errtypes.Empty, Rule: input.Empty.Rule, Position: s.At(0, 0), Message: "the input is empty"}
}

// Binary returns the refusal of a source that holds a NUL byte, or nil.
func (s *Text) Binary() error {
	i := bytes.IndexByte(s.text, 0)
	if i < 0 {
		return nil
	}
	return &errtypes.Finding{
		Reason: errtypes.Syntax, Rule: input.NotText.Rule, Position: s.Position(i),
		Message: "the input holds a NUL byte", Hint: "save it as UTF-8",
	}
}
