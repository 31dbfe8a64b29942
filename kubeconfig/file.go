package kubeconfig

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/clustercfg/clustercfg/internal/gate"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/input"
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
func Parse(data []byte) (*File, error) { return gate.Parse(data, Load) }

// Read is like [Parse], for the content of r. If r is an open file, it is like
// [ReadFile].
func Read(r io.Reader) (*File, error) { return gate.Read(r, Load) }

// ReadFile reads and parses the kubeconfig at path, expanding a leading "~".
func ReadFile(path string) (*File, error) { return gate.ReadFile(path, Load) }

// Load is like [Parse], for text that has a name or lies inside other text. Relative
// paths start from the directory of [source.Text.Path], or else the working directory.
func Load(src *source.Text) (*File, error) {
	s, err := parseDocument(cmp.Or(src, &source.Text{}))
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

// FromDisk reports whether all of the kubeconfig comes from files on this machine.
// That is so for one from [ReadFile], and for what is extracted from it, until an
// entry of another kubeconfig, one that came as bytes, is merged in.
func (f *File) FromDisk() bool { return f.home().fromDisk }

// Equal reports whether both have the same bytes.
func (f *File) Equal(other *File) bool {
	return f == other || f != nil && other != nil && bytes.Equal(f.Bytes(), other.Bytes())
}

// A document is the text of one file.
type document struct {
	stream   *yamltree.Stream
	path     string // which relative paths start from; "" for bytes or a pipe
	missing  bool   // there is no file at path
	fromDisk bool
	open     bool // a placeholder stands for a list or a mapping

	// duplicateNames is computed once, because edits cannot change it: they refuse
	// a file that has duplicate names, and never add any.
	duplicateNames errtypes.Findings
}

func parseDocument(src *source.Text) (*document, error) {
	stream, err := yamltree.Parse(src, yamltree.Options{})
	if err != nil {
		return nil, err
	}
	s := &document{stream: stream, path: src.Path(), fromDisk: src.Path() != ""}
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

// mark returns a function that gives a separate document in the state that s has now.
func (s *document) mark() func() (*document, error) {
	state, stream := *s, s.stream.Mark()
	return func() (_ *document, err error) {
		earlier := state
		earlier.stream, err = stream()
		return &earlier, err
	}
}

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
		f := s.root().Breaks(input.Empty, "the kubeconfig does not exist", "")
		f.Reason, f.Cause = errtypes.NotFound, fs.ErrNotExist
		return f
	}
	for _, doc := range s.stream.Documents() {
		if doc.Node().Len() > 0 {
			return s.root().Breaks(input.Empty, "the first document is empty, and kubectl reads no other",
				fmt.Sprintf("leave only one --- above line %d", doc.Position().Line))
		}
	}
	return s.root().Breaks(input.Empty, "the kubeconfig is empty", "check that the command that wrote it succeeded")
}

var ruleIgnoredDocument = rules.Add(errtypes.RuleInfo{
	Rule: "kubeconfig/ignored-document", Reason: ReasonIgnoredDocument,
	Summary: "The file has more than one YAML document, and kubectl reads only the first.",
	Bad:     example("users:", "---\nusers:"),
	Good:    example(),
})

// ignoredDocuments reports each document after the first that holds anything.
func (s *document) ignoredDocuments() errtypes.Findings {
	var findings errtypes.Findings
	for i, doc := range s.stream.Documents() {
		if i > 0 && doc.Node().Kind() != yamltree.KindNull {
			findings = append(findings, *doc.Breaks(ruleIgnoredDocument, "kubectl reads only the first document of a file", "save each as a file, and merge those"))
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

var ruleDuplicateName = rules.Add(errtypes.RuleInfo{
	Rule: "kubeconfig/duplicate-name", Reason: errtypes.Duplicate,
	Summary: "Two clusters, contexts, users or extensions in one list have the same name.",
	Detail:  "kubectl refuses the whole file.",
	Bad:     example("users:\n", "users:\n- {name: me, user: {}}\n"),
	Good:    example(),
})

// duplicateNames reports each item of a list that has the name of an earlier one.
func duplicateNames(list yamltree.Place, noun string) errtypes.Findings {
	if list.Node().Len() < 2 {
		return nil
	}
	var findings errtypes.Findings
	seen := make(map[string]int, list.Node().Len())
	for i, node := range list.Node().Items() {
		if len(findings) == collect.Cap {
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
		f := list.Index(i).Key("name").Breaks(ruleDuplicateName, "", "kubectl refuses the whole file; rename or remove one")
		f.Message = fmt.Sprintf("%s %s is defined on line %d and again on line %d", noun, quoteName(name), before.Line, f.Line)
		f.Related = []errtypes.Position{before}
		findings = append(findings, *f)
	}
	return findings
}
