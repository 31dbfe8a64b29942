package yamledit

import (
	"fmt"
	"io"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// A File is YAML or JSON text of any number of documents. Make one with [Parse],
// [Read], [ReadFile] or [Load]. It is not safe for concurrent use.
type File struct {
	stream *yamltree.Stream

	// A Document stays the same one when others are removed, so each has a number of its own.
	ids    []int // rising; a file with no document has one for its first
	nextID int

	objects  *objectIndex        // nil until it is needed, and after an edit that may have outdated it
	contents map[string]Document // the objects with no name, by fingerprint; nil after any edit of one
	run      run
}

// Parse reads YAML or JSON, and keeps no reference to data. Empty input is a
// file with no documents.
func Parse(data []byte) (*File, error) { return gate.Parse(data, Load) }

// Read is like [Parse], for the content of r. If r is an open file, errors name it.
func Read(r io.Reader) (*File, error) { return gate.Read(r, Load) }

// ReadFile is like [Parse], for the file at path, which may start with ~.
func ReadFile(path string) (*File, error) { return gate.ReadFile(path, Load) }

// Load is like [Parse], for text that has a name or lies inside other text.
func Load(text *source.Text) (*File, error) {
	stream, err := yamltree.Parse(text, yamltree.Options{Manifest: true, Literals: true, Lazy: true})
	if err != nil {
		return nil, err
	}
	f := &File{stream: stream}
	f.numberDocuments()
	return f, nil
}

// numberDocuments gives an id to each document that has none.
func (f *File) numberDocuments() {
	for ; len(f.ids) < max(f.stream.Len(), 1); f.nextID++ {
		f.ids = append(f.ids, f.nextID)
	}
}

// Bytes returns the file with its edits. Without any, it returns what was parsed.
// UTF-16 becomes UTF-8 once it is edited.
func (f *File) Bytes() []byte {
	if f.parsed() != nil {
		return nil
	}
	return f.stream.Bytes()
}

// Changed reports whether Bytes differs from what was parsed.
func (f *File) Changed() bool { return f.parsed() == nil && f.stream.Changed() }

// Format prints the name of the file under every verb. Its text may hold credentials.
func (f File) Format(w fmt.State, _ rune) {
	name := ""
	if f.stream != nil {
		name = f.stream.Source().Name()
	}
	fmt.Fprintf(w, "yamledit.File(%q)", name)
}

func (f *File) parsed() error {
	if f == nil || f.stream == nil {
		return &errtypes.Finding{Reason: errtypes.Required, Message: "the File is not initialised", Hint: "make it with Parse or Read"}
	}
	return nil
}
