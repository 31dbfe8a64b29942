package kubeadmcfg

import (
	"cmp"
	"fmt"
	"io"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
	"github.com/clustercfg/clustercfg/source"
)

// A File is a parsed kubeadm configuration. It is not safe for concurrent use.
// The zero File holds nothing, and its methods fail with [errtypes.Empty].
type File struct{ config document.Config }

func (f *File) docs() *document.Config {
	if f == nil {
		return nil
	}
	return &f.config
}

// Facts returns what the configuration says of its cluster, with kubeadm's defaults.
// A setting that is not valid, or holds a placeholder, is left unknown.
func (f *File) Facts() cluster.Facts {
	if f.docs().Unparsed() != nil {
		return cluster.Facts{}
	}
	return f.config.Setup().Facts()
}

// Parse reads a kubeadm configuration in YAML or JSON, and keeps no reference
// to data. It refuses what is malformed, empty, cut short or another kind of
// file altogether. For all other faults, see [File.Check].
//
// The objects of Cluster API and the config of kind have their own packages,
// clusterapi and kind.
func Parse(data []byte) (*File, error) { return gate.Parse(data, Load) }

// Read is like [Parse], for the content of r. If r is an open file, findings
// name it.
func Read(r io.Reader) (*File, error) { return gate.Read(r, Load) }

// Load is like [Parse], for text that has a name or lies inside other text.
func Load(src *source.Text) (*File, error) {
	config, err := document.Load(cmp.Or(src, &source.Text{}), false)
	if err != nil {
		return nil, err
	}
	return &File{config}, nil
}

// ReadFile is like [Parse], for the file at path, in which a leading "~" is expanded.
func ReadFile(path string) (*File, error) { return gate.ReadFile(path, Load) }

// Bytes returns the file with its edits. Without any, it returns what was parsed.
func (f *File) Bytes() []byte {
	return f.docs().Bytes()
}

// Changed reports whether Bytes differs from what was parsed.
func (f *File) Changed() bool {
	return f.docs().Changed()
}

// Kinds returns the kind of each document, in order.
func (f *File) Kinds() []Kind {
	return f.docs().Kinds()
}

// AddDocuments appends an empty document of each kind that the file lacks. One
// of kubeadm's own kinds gets the API version of its neighbours, or else v1beta4.
//
// A file that is only for joining cannot take the cluster's, the kubelet's or
// kube-proxy's document: that fails with [ReasonIgnoredDocument].
func (f *File) AddDocuments(kinds ...Kind) error {
	return f.docs().AddDocuments(kinds...)
}

// Extract returns a new file with only the documents of the given kinds, as they
// stand and in their order. A kind that the file lacks is an error.
func (f *File) Extract(kinds ...Kind) (*File, error) {
	data, err := f.docs().Extract(kinds...)
	if err != nil {
		return nil, err
	}
	return Parse(data)
}

// FoldDuplicates repairs a file in which a mapping has a key twice, as when sed
// has added a second "apiServer:". It joins the values under the first use of
// the key: mappings key by key, and lists item by item. Where the two disagree,
// it fails with [errtypes.Conflict] and names both lines.
func (f *File) FoldDuplicates() error {
	return f.docs().Edit(func() error {
		for _, d := range f.docs().Documents() {
			if err := d.FoldDuplicates(); err != nil {
				return err
			}
		}
		return nil
	})
}

// Format prints the kinds of the file's documents, and nothing that they hold,
// whatever the verb.
func (f File) Format(s fmt.State, _ rune) {
	fmt.Fprintf(s, "kubeadmcfg.File(%s)", spec.ListKinds(f.Kinds(), ", "))
}

// ErrNoDocument is the cause of an [errtypes.NotFound] error about a document that
// [File.AddDocuments] could add.
var ErrNoDocument = document.ErrAddable
