// Package k3scfg reads, edits and checks the config.yaml of k3s and RKE2.
//
// A node reads config.yaml, and then the drop-ins in config.yaml.d in the order
// of their names. Each key is a flag, and holds one value or a list. A later key
// replaces an earlier one, unless its name ends in "+", which appends.
//
// An edit changes only the bytes of its target, in one file. An edit that fails,
// or is repeated, changes nothing. If another file of the node would undo it, it
// is refused with [errtypes.Conflict]. [File.Edit], [EditIn] and [EditFile] also
// refuse a result that has a new error.
//
// The rules follow the two programs' source, and each names its file there. Neither
// program was run to test them. Flags on a node's command line or in its environment
// are not seen.
package k3scfg

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/pathutil"
	"github.com/clustercfg/clustercfg/source"
)

// A File is one config file, together with any other files of the same node that
// [ReadFile] or [Merge] added. Getters and checks see all of them. Edits and
// [File.Bytes] concern only the one file. A File is not safe for concurrent use.
type File struct {
	streams []*yamltree.Stream // in the order in which the node reads them
	own     int                // the one that edits change
	conditions
}

// conditions are those of the edit or the check that is under way.
type conditions struct {
	opts     EditOptions
	gated    bool // the result will be checked
	inferred bool // opts has the program, as far as anything tells it
}

// Format prints the file's name, and none of its content, which holds tokens.
func (f File) Format(s fmt.State, _ rune) { _, _ = fmt.Fprintf(s, "k3scfg.File(%q)", f.text().Name()) }

// Parse reads one config file, and copies data. An empty file is valid.
func Parse(data []byte) (*File, error) { return gate.Parse(data, Load) }

// Read is like [Parse], for the bytes of r.
func Read(r io.Reader) (*File, error) { return gate.Read(r, Load) }

// Load is like [Parse], for text that has a name or lies inside other text.
func Load(src *source.Text) (*File, error) {
	stream, err := parse(src)
	if err != nil {
		return nil, err
	}
	return &File{streams: []*yamltree.Stream{stream}}, nil
}

// ReadFile reads the config.yaml or the drop-in at path, together with the other
// files of its node. A leading "~" is expanded. As on a node, config.yaml may be
// missing if there are drop-ins.
func ReadFile(path string) (*File, error) {
	path, err := pathutil.Expand(path)
	if err != nil {
		return nil, err
	}
	src, err := source.ReadFile(context.Background(), path)
	if errors.Is(err, fs.ErrNotExist) {
		if paths, _ := nodePaths(path); len(paths) > 1 && paths[0] == path { // Otherwise err says enough.
			src, err = source.Missing(path), nil
		}
	}
	if err != nil {
		return nil, err
	}
	return readNode(src, path)
}

// Merge combines files into the config of one node, which reads them in the order
// given. Its edits change the first of them. Nil files are left out.
func Merge(files ...*File) *File {
	var node File
	for _, f := range files {
		if len(node.streams) == 0 && f != nil {
			node.own = f.own
		}
		node.streams = append(node.streams, f.all()...)
	}
	return &node
}

// Bytes returns the file, without the others of its node.
func (f *File) Bytes() []byte {
	if len(f.all()) == 0 {
		return nil
	}
	return f.streams[f.own].Bytes()
}

// Changed reports whether [File.Bytes] differs from what was read.
func (f *File) Changed() bool { return len(f.all()) > 0 && f.streams[f.own].Changed() }

// text returns the own file's text. That of the zero File is empty.
func (f *File) text() *source.Text {
	if len(f.all()) == 0 {
		return source.Missing("")
	}
	return f.streams[f.own].Source()
}

func (f *File) all() []*yamltree.Stream {
	if f == nil {
		return nil
	}
	return f.streams
}

func parse(src *source.Text) (*yamltree.Stream, error) {
	stream, err := yamltree.Parse(src, yamltree.Options{})
	if err != nil {
		return nil, err
	}
	root := stream.Document(0)
	switch n := root.Node(); {
	case n.Kind() != yamltree.KindMapping && n.Kind() != yamltree.KindNull:
		return nil, root.Breaks(input.WrongKind, "this is not a config.yaml of k3s or RKE2", "write each flag as a key, such as \"node-name: a\"")
	case n.Get("apiVersion") != nil && n.Get("kind") != nil:
		return nil, root.Key("kind").Breaks(input.WrongKind,
			"this is a Kubernetes object or a kubeconfig, not a config.yaml of k3s or RKE2", "give the node's config, such as /etc/rancher/k3s/config.yaml")
	}
	return stream, nil
}

// readNode reads own, which is at path, and the other files of its node.
func readNode(own *source.Text, path string) (*File, error) {
	paths, err := nodePaths(path)
	if err != nil {
		return nil, err
	}
	var f File
	for i, p := range paths {
		src := own
		if absolute(p) == absolute(path) {
			f.own = len(f.streams)
		} else if src, err = readOther(p); i == 0 && errors.Is(err, fs.ErrNotExist) {
			src = source.Missing(p)
		} else if err != nil {
			return nil, err
		}
		stream, err := parse(src)
		if err != nil {
			return nil, err
		}
		f.streams = append(f.streams, stream)
	}
	return &f, nil
}

func readOther(path string) (*source.Text, error) {
	data, err := source.ReadRegular(path)
	if err != nil {
		return nil, err
	}
	return source.New(path, data)
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// nodePaths returns the main file and the drop-ins of the node that reads path.
func nodePaths(path string) ([]string, error) {
	main := path
	if whole := absolute(path); isDropIn(whole) {
		main = filepath.Join(filepath.Dir(path), "..", strings.TrimSuffix(filepath.Base(filepath.Dir(whole)), ".d"))
	}
	entries, err := os.ReadDir(main + ".d")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var dropIns []string
	for _, e := range entries {
		if !e.IsDir() && isYAML(e.Name()) {
			dropIns = append(dropIns, filepath.Join(main+".d", e.Name()))
		}
	}
	if main != path { // It may be about to be created.
		dropIns = append(dropIns, filepath.Join(main+".d", filepath.Base(path)))
		slices.Sort(dropIns)
	}
	return append([]string{main}, slices.Compact(dropIns)...), nil
}

func isDropIn(path string) bool {
	main, ok := strings.CutSuffix(filepath.Dir(path), ".d")
	return ok && isYAML(main) && isYAML(path)
}

func isYAML(name string) bool {
	ext := strings.ToLower(filepath.Ext(name))
	return ext == ".yaml" || ext == ".yml"
}
