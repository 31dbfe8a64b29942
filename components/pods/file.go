package pods

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// A File is a manifest in YAML or JSON with one or more pods or workloads. It is not safe
// for concurrent use. The zero File is empty.
type File struct {
	stream *yamltree.Stream
	// editing holds the options of the edit that is under way.
	editing EditOptions
}

// Parse reads a manifest from data, which it copies.
func Parse(data []byte) (*File, error) { return gate.Parse(data, Load) }

// Read reads a manifest from r.
func Read(r io.Reader) (*File, error) { return gate.Read(r, Load) }

// ReadFile reads the manifest at path.
func ReadFile(path string) (*File, error) { return gate.ReadFile(path, Load) }

// Load reads a manifest from text that has a name, or is inside other text. It fails with
// [errtypes.WrongKind] if no document is a Pod, Deployment, DaemonSet or StatefulSet.
func Load(text *source.Text) (*File, error) {
	if text == nil {
		return nil, &errtypes.Finding{Reason: errtypes.Required, Message: "there is no text to read"}
	}
	if err := text.Blank(); err != nil {
		return nil, err
	}
	stream, err := yamltree.Parse(text, yamltree.Options{Manifest: true})
	if err != nil {
		return nil, err
	}
	f := &File{stream: stream}
	for _, doc := range stream.Documents() {
		if kind := doc.Key("kind").Node().Text(); kind != "Pod" && strings.EqualFold(strings.Trim(kind, " ."), "Pod") {
			return nil, doc.Key("kind").Breaks(input.WrongKind, "Kubernetes has no such kind", `write "kind: Pod"`)
		}
	}
	if len(f.pods()) == 0 {
		return nil, stream.Document(0).Key("kind").Breaks(input.WrongKind, "the file has no Pod, Deployment, DaemonSet or StatefulSet", "")
	}
	return f, nil
}

// yaml returns the file's stream, which is empty for the zero File.
func (f *File) yaml() *yamltree.Stream {
	if f.stream == nil {
		f.stream, _ = yamltree.ParseBytes("", nil, yamltree.Options{}) // No text is valid YAML.
	}
	return f.stream
}

// Bytes returns the manifest with all edits.
func (f *File) Bytes() []byte { return f.yaml().Bytes() }

// Changed reports whether Bytes differs from what was read.
func (f *File) Changed() bool { return f.yaml().Changed() }

// Format prints only the file's name, since a manifest may hold credentials.
func (f File) Format(s fmt.State, _ rune) { fmt.Fprintf(s, "pods.File(%q)", f.yaml().Source().Name()) }

func (f *File) pods() []pod {
	var all []pod
	for _, doc := range f.yaml().Documents() {
		if p, ok := podOf(doc); ok {
			all = append(all, p)
		}
	}
	return all
}

func (f *File) containers() []container {
	var all []container
	for _, p := range f.pods() {
		all = append(all, p.containers()...)
	}
	return all
}

// Components returns the Kubernetes components that the containers run, as [ComponentOf] tells them.
func (f *File) Components() []components.Component {
	var all []components.Component
	for _, c := range f.containers() {
		if c.component != "" {
			all = append(all, c.component)
		}
	}
	return all
}

// Release returns the release in the image's tag of the first component that has one, or 0.
func (f *File) Release() cluster.Release {
	for _, c := range f.containers() {
		if c.release() != 0 && c.component != "" && c.component != components.Etcd {
			return c.release()
		}
	}
	return 0
}

// Args returns the arguments in the command and args of the container with that name.
// The name may be empty if the file has only one container. Editing them edits the file.
// Inside [File.Edit], they follow its options, and must not be kept for later.
//
// Any program's arguments can be edited, but only those of a component are checked. It
// fails with [errtypes.Unsupported] if a script starts the program, or if the container
// has no words of its own, since new ones would replace those of its image.
func (f *File) Args(name string) (*components.Args, error) {
	all := f.containers()
	var names []string
	for _, c := range all {
		names = append(names, c.name())
	}
	at, hint := f.yaml().Document(0), "the containers are "+phrase.List(names, 10)
	switch all = slices.DeleteFunc(all, func(c container) bool { return name != "" && c.name() != name }); {
	case len(all) == 0:
		return nil, at.Breaks(yamltree.RuleNotFound, "there is no container "+phrase.Quote(name), hint)
	case len(all) > 1:
		return nil, at.Breaks(yamltree.RuleAmbiguous, "more than one container matches", hint)
	}
	c := all[0]
	release, err := cluster.ParseRelease(f.editing.Check.Kubernetes)
	switch {
	case err != nil:
		return nil, err
	case c.start == byScript:
		return nil, c.Finding(errtypes.Unsupported, "a script starts the program, so its arguments are not words of the container", "edit the script")
	case c.Key("command").Node() == nil && c.Key("args").Node() == nil:
		return nil, c.Finding(errtypes.Unsupported, "the container takes its arguments from its image", "write them under args first")
	}
	args := c.args(release, f.editing.Check.Open)
	args.Force = f.editing.Force
	return args, nil
}

// EditOptions are the options of [File.Edit] and [EditIn].
type EditOptions struct {
	Force  bool // keep an edit that brings in errors
	Strict bool // refuse an edit that brings in warnings too
	DryRun bool // judge the edit, and keep nothing
	// Create is there for all formats to be alike. No edit can make a manifest, so empty input fails anyway.
	Create bool
	// Check holds the options with which the result is checked.
	Check CheckOptions
}

func (o EditOptions) gate() gate.Format[File, *File] {
	return gate.Format[File, *File]{
		Options: gate.Options{Force: o.Force, Strict: o.Strict, DryRun: o.DryRun, Create: o.Create},
		Load:    Load,
		Check:   func(f *File) errtypes.Report { return f.Check(o.Check) },
		Text:    func(f *File) *source.Text { return f.yaml().Source() },
		During:  func(f *File) (func(), error) { return gate.Swap(&f.editing, o), nil },
		Mark: func(f *File) func() (*File, error) {
			earlier, editing := f.yaml().Mark(), f.editing
			return func() (*File, error) {
				stream, err := earlier()
				return &File{stream, editing}, err
			}
		},
	}
}

// Edit calls edit with f, and keeps all of its changes or none. It returns the findings
// that they brought in, and refuses them if one is an error. Errors that the file
// already had block nothing.
func (f *File) Edit(opts EditOptions, edit func(*File) error) (errtypes.Findings, error) {
	return opts.gate().Edit(f, edit)
}

// EditIn is [File.Edit] for the manifest in a store.
func EditIn(ctx context.Context, store source.Store, opts EditOptions, edit func(*File) error) (source.Change, error) {
	return opts.gate().In(ctx, store, edit)
}

// EditFile is [EditIn] for the file at path, with no options.
func EditFile(ctx context.Context, path string, edit func(*File) error) error {
	return EditOptions{}.gate().File(ctx, path, edit)
}
