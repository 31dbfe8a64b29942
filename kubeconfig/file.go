package kubeconfig

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/redact"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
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
	if err := redact.RefuseContent(path); err != nil {
		return nil, err
	}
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
	return Load(src)
}

// Load is like [Parse], for text that has a name or lies inside other text.
func Load(src *source.Text) (*File, error) {
	src = cmp.Or(src, &source.Text{})
	return parseFile(src, src.Path())
}

func parseFile(src *source.Text, path string) (*File, error) {
	s, err := parseDocument(src, path)
	if err != nil {
		return nil, err
	}
	return s.asFile(), nil
}

// Bytes returns the file with its edits. Without any, it is what was parsed.
// UTF-16 input comes back as UTF-8 once it has changed.
func (f *File) Bytes() []byte { return f.home().stream.Bytes() }

// Changed reports whether Bytes differs from what was parsed.
func (f *File) Changed() bool { return f.home().stream.Changed() }

// Path returns the path of the file, or "" if it came from [Parse] or a pipe.
func (f *File) Path() string { return f.home().path }

// A document is the text of one file.
type document struct {
	stream  *yamltree.Stream
	path    string
	base    string // the path that relative paths start from; "" for a pipe
	missing bool   // there is no file at path

	// duplicateNames is computed once, because edits cannot change it: they refuse
	// a file that has duplicate names, and never add any.
	duplicateNames errtypes.Findings
}

func parseDocument(src *source.Text, path string) (*document, error) {
	stream, err := yamltree.Parse(src, yamltree.Options{})
	if err != nil {
		return nil, err
	}
	s := &document{stream: stream, path: path, base: path}
	if err := s.recognise(); err != nil {
		return nil, err
	}
	if err := s.checkTypes(src.Content()).Err(); err != nil {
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
func (s *document) dir() (string, error) { return filepath.Abs(filepath.Dir(s.base)) }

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
		f := fault(s.root(), input.Empty.Rule, errtypes.NotFound, "the kubeconfig does not exist", "")
		f.Cause = fs.ErrNotExist
		return f
	}
	for _, doc := range s.stream.Documents() {
		if doc.Node().Len() > 0 {
			return fault(s.root(), input.Empty.Rule, errtypes.Empty, "the first document of the kubeconfig is empty, and kubectl reads no other",
				fmt.Sprintf("leave only one --- above line %d", doc.Position().Line))
		}
	}
	return fault(s.root(), input.Empty.Rule, errtypes.Empty, "the kubeconfig is empty", "check that the command that wrote it succeeded")
}

// ignoredDocuments reports each document after the first that holds anything.
func (s *document) ignoredDocuments() errtypes.Findings {
	var findings errtypes.Findings
	for i, doc := range s.stream.Documents() {
		if i > 0 && doc.Node().Kind() != yamltree.KindNull {
			findings = append(findings, *fault(doc, ruleIgnoredDocument, ReasonIgnoredDocument, "kubectl reads only the first document of a file", "put each in a file of its own, and merge those"))
		}
	}
	return findings
}

func (s *document) findDuplicateNames() errtypes.Findings {
	var findings errtypes.Findings
	for _, sec := range sections {
		findings = append(findings, duplicateNames(s.root().Key(sec.list), sec.noun)...)
	}
	return findings
}

// duplicateExtensions reports the extensions that have the name of another in
// their list. Edits leave extensions alone, so these do not stop one.
func (s *document) duplicateExtensions() errtypes.Findings {
	holders := []yamltree.Place{s.root(), s.root().Key("preferences")}
	for _, sec := range sections {
		for it := range s.items(sec) {
			if it.get(extensionsKey).Len() > 1 {
				holders = append(holders, it.at())
			}
		}
	}
	var findings errtypes.Findings
	for _, holder := range holders {
		findings = append(findings, duplicateNames(holder.Key(extensionsKey), extensionKey)...)
	}
	return findings
}

// duplicateNames reports each item of a list that has the name of an earlier one.
func duplicateNames(list yamltree.Place, noun string) errtypes.Findings {
	if list.Node().Len() < 2 {
		return nil
	}
	var findings errtypes.Findings
	seen := make(map[string]int, list.Node().Len())
	for i, node := range list.Node().Items() {
		if len(findings) == limits.MaxFindings {
			break
		}
		name := node.Get("name").Text()
		first, repeated := seen[name]
		if !repeated {
			// client-go lets an extension that has no value be replaced.
			if noun != extensionKey || node.Get(extensionKey).Kind() != yamltree.KindNull {
				seen[name] = i
			}
			continue
		}
		before := list.Index(first).Key("name").Position()
		f := fault(list.Index(i).Key("name"), ruleDuplicateName, errtypes.Duplicate, "", "kubectl refuses the whole file; rename or remove one")
		f.Message = fmt.Sprintf("%s %s is defined on line %d and again on line %d", noun, phrase.Quote(name), before.Line, f.Line)
		f.Related = []errtypes.Position{before}
		findings = append(findings, *f)
	}
	return findings
}
