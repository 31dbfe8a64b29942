package clusterapi

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/source"
)

// A File is a parsed manifest with objects of Cluster API. It may hold other objects
// too. It is not safe for concurrent use. The zero File holds nothing.
type File struct {
	stream  *yamltree.Stream
	editing document.Editing
}

// Parse reads a manifest in YAML or JSON, and keeps no reference to data. It refuses
// one that is malformed, or has no object that [Recognize] accepts. For all other
// faults, see [File.Check].
func Parse(data []byte) (*File, error) { return gate.Parse(data, Load) }

// Read is like [Parse], for the content of r.
func Read(r io.Reader) (*File, error) { return gate.Read(r, Load) }

// ReadFile is like [Parse], for the file at path, in which a leading "~" is expanded.
func ReadFile(path string) (*File, error) { return gate.ReadFile(path, Load) }

// Load is like [Parse], for text that has a name or lies inside other text.
func Load(text *source.Text) (*File, error) {
	text = cmp.Or(text, &source.Text{})
	if err := text.Blank(); err != nil {
		return nil, err
	}
	stream, err := yamltree.Parse(text, yamltree.Options{Manifest: true})
	if err != nil {
		return nil, err
	}
	f := &File{stream: stream}
	if len(f.objects()) == 0 {
		return nil, stream.Document(0).Key("kind").Breaks(input.WrongKind,
			"the file has no KubeadmControlPlane, KubeadmConfig or ClusterClass, and no template for one", "")
	}
	return f, nil
}

// Bytes returns the file with its edits. Without any, it returns what was parsed.
func (f *File) Bytes() []byte {
	if f.unparsed() != nil {
		return nil
	}
	return f.stream.Bytes()
}

// Changed reports whether Bytes differs from what was parsed.
func (f *File) Changed() bool { return f.unparsed() == nil && f.stream.Changed() }

// Format prints the kinds of the objects and none of their text, which may hold credentials.
func (f File) Format(w fmt.State, _ rune) { fmt.Fprintf(w, "clusterapi.File%v", f.Kinds()) }

// Kinds returns the kind of each object that [Recognize] accepts, in order.
func (f *File) Kinds() []string {
	var kinds []string
	for _, o := range f.objects() {
		kinds = append(kinds, o.kind)
	}
	return kinds
}

// Release returns the Kubernetes release that the file's control planes, Machines,
// sets of machines and Clusters name. It is zero if they name none, or differ.
func (f *File) Release() cluster.Release {
	var agreed cluster.Release
	for _, o := range f.allObjects() {
		if own := o.release(); own != 0 && agreed != 0 && own != agreed {
			return 0
		} else if own != 0 {
			agreed = own
		}
	}
	return agreed
}

func (f *File) unparsed() error {
	if f == nil || f.stream == nil {
		return input.Empty.Finding("there is no manifest", "get a File from Parse or Read")
	}
	return nil
}

// EditOptions are the options of [File.Edit] and [EditIn].
type EditOptions struct {
	// Force keeps an edit that brings in an error.
	Force bool
	// Strict refuses an edit that brings in any finding, even a warning.
	Strict bool
	// DryRun judges the edit, and keeps nothing.
	DryRun bool
	// Create passes input that is empty or missing on to the edit, as a File without
	// objects. No method adds one.
	Create bool
	// Check holds the options with which the file is checked before and after.
	Check CheckOptions
}

func (o EditOptions) gate() gate.Format[File, *File] {
	return gate.Format[File, *File]{
		Options: gate.Options{Force: o.Force, Strict: o.Strict, DryRun: o.DryRun, Create: o.Create},
		Load: func(text *source.Text) (*File, error) {
			if o.Create && gate.Empty(text) {
				stream, err := yamltree.Parse(text, yamltree.Options{Manifest: true})
				return &File{stream: stream}, err
			}
			return Load(text)
		},
		Check: func(f *File) errtypes.Report { return f.Check(o.Check) },
		Text:  func(f *File) *source.Text { return f.stream.Source() },
		Mark: func(f *File) func() (*File, error) {
			earlier, editing := f.stream.Mark(), f.editing
			return func() (*File, error) {
				stream, err := earlier()
				return &File{stream, editing}, err
			}
		},
		During: func(f *File) (func(), error) { return f.editing.Begin(o.Force, o.Check.Kubernetes) },
	}
}

// Edit calls edit, and keeps all of its changes or none. It returns the findings that
// the edit brought in, and refuses the edit if one is an error.
func (f *File) Edit(opts EditOptions, edit func(*File) error) (errtypes.Findings, error) {
	if err := f.unparsed(); err != nil {
		return nil, err
	}
	return opts.gate().Edit(f, edit)
}

// EditIn is [File.Edit] for the manifest in a store. It saves the result, unless the
// edit fails, is refused or changes nothing.
func EditIn(ctx context.Context, store source.Store, opts EditOptions, edit func(*File) error) (source.Change, error) {
	return opts.gate().In(ctx, store, edit)
}

// EditFile is [EditIn] for [source.File], with no options.
func EditFile(ctx context.Context, path string, edit func(*File) error) error {
	return EditOptions{}.gate().File(ctx, path, edit)
}
