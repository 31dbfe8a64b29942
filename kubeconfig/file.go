package kubeconfig

import (
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/source"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// A File is one kubeconfig.
type File struct{ Config }

// Parse reads a kubeconfig in YAML or JSON, and copies data. It refuses other
// kinds of document, and values of a type that client-go could not load.
//
// Empty data is an empty kubeconfig, which can be added to or merged into; an
// edit that needs an entry then fails with reason [errtypes.Empty]. Duplicate
// keys and names are left for [Config.Check] and the edits to report.
func Parse(data []byte) (*File, error) { return ParseFile("", data) }

// ParseFile is like [Parse], for data that was read from path or will be saved
// there. Findings name that path, and relative paths in the kubeconfig start
// from its directory.
func ParseFile(path string, data []byte) (*File, error) {
	src, err := source.New(path, data)
	if err != nil {
		return nil, err
	}
	return parseFile(src, path)
}

// Read is like [Parse], for the content of r. If r is an open file, it is like
// [ParseFile].
func Read(r io.Reader) (*File, error) {
	src, err := source.Read(r)
	if err != nil {
		return nil, err
	}
	return parseFile(src, src.Path())
}

func parseFile(src *source.Source, path string) (*File, error) {
	s, err := parseDocument(src, path)
	if err != nil {
		return nil, err
	}
	return s.asFile(), nil
}

// Bytes returns the file with its edits. Without any, it is what was parsed.
// UTF-16 input comes back as UTF-8 once it has changed.
func (f *File) Bytes() []byte { return f.files[0].stream.Bytes() }

// Changed reports whether Bytes differs from what was parsed.
func (f *File) Changed() bool { return f.files[0].stream.Changed() }

// Path returns the path of the file, or "" if it came from [Parse] or a pipe.
func (f *File) Path() string { return f.files[0].path }

// A document is the text of one file.
type document struct {
	stream  *yamltree.Stream
	path    string
	missing bool // there is no file at path

	// duplicateNames holds for ever: no edit is made while it has any, and none
	// makes any.
	duplicateNames errtypes.Findings
}

func parseDocument(src *source.Source, path string) (*document, error) {
	stream, err := yamltree.Parse(src, yamltree.Options{})
	if err != nil {
		return nil, err
	}
	s := &document{stream: stream, path: path}
	if err := s.recognise(); err != nil {
		return nil, err
	}
	if err := s.checkTypes().Err(); err != nil {
		return nil, err
	}
	s.duplicateNames = s.findDuplicateNames()
	return s, nil
}

func (s *document) asFile() *File { return &File{Config{files: []*document{s}}} }

// root returns the first document. client-go reads no other.
func (s *document) root() yamltree.Place { return s.stream.Document(0) }

// dir returns the absolute directory that the file's relative paths start from.
// For a file with no path that is the working directory, as in client-go.
func (s *document) dir() (string, error) { return filepath.Abs(filepath.Dir(s.path)) }

// start gives an empty file the fields that say what it is.
func (s *document) start() error {
	if s.root().Node().Len() > 0 {
		return nil
	}
	return s.root().Set(yamltree.Mapping(
		yamltree.Field{Key: "apiVersion", Value: yamltree.String("v1")},
		yamltree.Field{Key: "kind", Value: yamltree.String("Config")},
	))
}

func (s *document) emptiness() error {
	if s.missing {
		f := s.root().Finding(errtypes.NotFound, "the kubeconfig does not exist", "")
		f.Cause = fs.ErrNotExist
		return f
	}
	for _, doc := range s.stream.Documents() {
		if doc.Node().Len() > 0 {
			return s.root().Finding(errtypes.Empty, "the first document of the kubeconfig is empty, and kubectl reads no other",
				fmt.Sprintf("leave only one --- above line %d", doc.Position().Line))
		}
	}
	return s.root().Finding(errtypes.Empty, "the kubeconfig is empty", "did the command that was to write it fail?")
}

// ignoredDocuments reports each document after the first that holds anything.
func (s *document) ignoredDocuments() errtypes.Findings {
	var findings errtypes.Findings
	for i, doc := range s.stream.Documents() {
		if i > 0 && doc.Node().Kind() != yamltree.KindNull {
			findings = append(findings, *doc.Finding(ReasonIgnoredDocument, "kubectl reads only the first document of a file", "put each in a file of its own, and merge those"))
		}
	}
	return findings
}

func (s *document) findDuplicateNames() errtypes.Findings {
	var findings errtypes.Findings
	for _, sec := range sections {
		seen := map[string]item{}
		for it := range s.items(sec) {
			first, repeated := seen[it.name()]
			if !repeated {
				seen[it.name()] = it
				continue
			}
			before := first.place().Key("name").Position()
			f := it.place().Key("name").Finding(errtypes.Duplicate, "", "kubectl refuses the whole file; rename or remove one")
			f.Message = fmt.Sprintf("%s %q is defined on line %d and again on line %d", sec.noun, it.name(), before.Line, f.Line)
			f.Related = []errtypes.Position{before}
			findings = append(findings, *f)
		}
	}
	return findings
}
