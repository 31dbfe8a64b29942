package kubeadmcfg

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/pathutil"
	"github.com/clustercfg/clustercfg/source"
)

// A File is a parsed kubeadm configuration. It is not safe for concurrent use.
// The zero File holds nothing, and its methods fail with [errtypes.Empty].
type File struct{ config Config }

func (f *File) docs() *Config {
	if f == nil {
		return nil
	}
	return &f.config
}

func (f *File) within() (*File, error) {
	inner, err := f.docs().within()
	if err != nil || inner == f.docs() {
		return f, err
	}
	return &File{*inner}, nil
}

// Facts returns what the configuration says of its cluster, with kubeadm's defaults.
// A setting that is not valid, or holds a placeholder, is left unknown.
func (f *File) Facts() cluster.Facts { return f.docs().facts() }

// A Config is the documents of one file.
type Config struct {
	stream *yamltree.Stream
	grown  bool // a document was added, for which stream was parsed anew
	object *capiObject
}

// Parse reads a kubeadm configuration in YAML or JSON, and keeps no reference
// to data. It refuses what is malformed, empty, cut short or another kind of
// file altogether. For all other faults, see [File.Check].
//
// It also reads manifests with Cluster API's KubeadmControlPlane or KubeadmConfig,
// or their templates. These can be checked and upgraded, and their SANs, arguments,
// gates and version can be edited. The Cluster config of the tool kind can only be
// checked.
func Parse(data []byte) (*File, error) {
	src, err := source.New("", data)
	if err != nil {
		return nil, err
	}
	return Load(src)
}

// Read is like [Parse], for the content of r. If r is an open file, findings
// name it.
func Read(r io.Reader) (*File, error) {
	src, err := source.Read(r)
	if err != nil {
		return nil, err
	}
	return Load(src)
}

// Load is like [Parse], for text that has a name or lies inside other text.
func Load(src *source.Text) (*File, error) {
	stream, err := parseStream(cmp.Or(src, &source.Text{}))
	if err != nil {
		return nil, err
	}
	f := &File{Config{stream: stream}}
	if err := f.docs().recognise(); err != nil {
		return nil, err
	}
	return f, nil
}

// ReadFile is like [Parse], for the file at path, in which a leading "~" is expanded.
func ReadFile(path string) (*File, error) {
	path, err := pathutil.Expand(path)
	if err != nil {
		return nil, err
	}
	text, err := source.ReadFile(context.Background(), path)
	if err != nil {
		return nil, err
	}
	return Load(text)
}

func parseStream(src *source.Text) (*yamltree.Stream, error) {
	stream, err := yamltree.Parse(src, yamltree.Options{Strict: true})
	if (err != nil || !holdsOwnDocuments(stream)) && bytes.Contains(src.Content(), []byte(clusterAPIGroup)) {
		// It is kubectl that reads the objects of Cluster API.
		if objects, err := yamltree.Parse(src, yamltree.Options{Manifest: true}); err == nil && capiObjects(objects) != nil {
			return objects, nil
		}
	}
	return stream, err
}

func holdsOwnDocuments(stream *yamltree.Stream) bool {
	return slices.ContainsFunc(documentsOf(stream), func(d document) bool { return d.kind.known() || strings.HasPrefix(d.apiVersion, kubeadmGroup) })
}

func (f *Config) recognise() error {
	docs := f.documents()
	if len(docs) == 0 {
		return placed(broken(input.Empty.Rule, errtypes.Empty, "the file holds no configuration",
			`"kubeadm config print init-defaults" prints one to start from`), f.stream.Document(0))
	}
	if f.objects() != nil || f.kindClusters() != nil {
		return nil
	}
	if err := f.truncation(docs[len(docs)-1]); err != nil {
		return err
	}
	if holdsOwnDocuments(f.stream) {
		return nil
	}
	message, hint := "the file is a "+docs[0].kind.shown()+", not a kubeadm configuration", ""
	switch docs[0].kind {
	case "":
		message = "the file has no kind, so it is not a kubeadm configuration"
	case "Config":
		message = "the file is a kubeconfig, not a kubeadm configuration"
	case "ConfigMap":
		hint = "take the document from its data; on the command line, add --key ClusterConfiguration"
	}
	return placed(broken(input.WrongKind.Rule, errtypes.WrongKind, message, hint), docs[0].Key("kind"))
}

// Bytes returns the file with its edits. Without any, it returns what was parsed.
func (f *File) Bytes() []byte {
	return f.docs().Bytes()
}

// Bytes returns the file with its edits.
func (f *Config) Bytes() []byte {
	if f == nil || f.stream == nil {
		return nil
	}
	return f.stream.Bytes()
}

// Changed reports whether Bytes differs from what was parsed.
func (f *File) Changed() bool {
	return f.docs().Changed()
}

// Changed reports whether Bytes differs from what was parsed.
func (f *Config) Changed() bool { return f.unparsed() == nil && (f.grown || f.stream.Changed()) }

// edit makes all the changes of change, or none.
func (f *Config) edit(change func() error) error {
	if err := f.unparsed(); err != nil {
		return err
	}
	return f.stream.Edit(change)
}

// unparsed returns the error for a nil or zero File.
func (f *Config) unparsed() error {
	if f == nil || f.stream == nil {
		return broken(input.Empty.Rule, errtypes.Empty, "there is no kubeadm configuration", "get a File from Parse or Read")
	}
	return nil
}

// Kinds returns the kind of each document, in order.
func (f *File) Kinds() []Kind {
	return f.docs().Kinds()
}

// Kinds returns the kind of each document, in order.
func (f *Config) Kinds() []Kind {
	var kinds []Kind
	for _, d := range f.documents() {
		kinds = append(kinds, d.kind)
	}
	return kinds
}

// AddDocuments appends an empty document of each kind that the file lacks. One
// of kubeadm's own kinds gets the API version of its neighbours, or else v1beta4.
//
// A file that is only for joining cannot take the cluster's, the kubelet's or
// kube-proxy's document: that fails with [ReasonIgnoredDocument].
func (f *File) AddDocuments(kinds ...Kind) error {
	return f.docs().AddDocuments(kinds...)
}

// AddDocuments appends an empty document of each kind that the file lacks.
func (f *Config) AddDocuments(kinds ...Kind) error {
	if err := f.unparsed(); err != nil {
		return err
	}
	draft := *f
	for _, kind := range kinds {
		if err := draft.addDocument(kind); err != nil {
			return err
		}
	}
	*f = draft
	return nil
}

// addDocument gives f a new stream, and leaves the old one as it is.
func (f *Config) addDocument(kind Kind) error {
	if !kind.known() {
		return unknownKind(kind)
	}
	if inner, err := f.within(); err != nil || inner.has(kind) {
		return err
	}
	if f.object != nil {
		return f.lacks(kind)
	}
	if err := cmp.Or(f.foreign(), f.hiddenKinds()); err != nil {
		return err
	}
	if f.ignores(kind) {
		return ignored(kind)
	}
	for _, d := range f.documents() {
		if fault := d.headerFault(); fault != nil && fault.Reason == errtypes.UnsupportedVersion {
			return fault // No kubeadm would read both that document and the new one.
		}
	}
	docs, versions := f.documents(), kind.apiVersions()
	apiVersion := versions[0]
	if i := slices.IndexFunc(docs, func(d document) bool { return slices.Contains(versions, d.apiVersion) }); i >= 0 {
		apiVersion = docs[i].apiVersion
	}
	stream, err := parseStream(f.stream.Source())
	if err != nil {
		return err
	}
	index := max(0, len(stream.Documents())-1) // A final "---" has opened a document already.
	if len(docs) > 0 {
		index = max(index, docs[len(docs)-1].index+1)
	}
	err = stream.Document(index).Set(yamltree.Mapping(
		yamltree.Field{Key: "apiVersion", Value: yamltree.String(apiVersion)},
		yamltree.Field{Key: "kind", Value: yamltree.String(string(kind))},
	))
	if err != nil {
		return err
	}
	f.stream, err = parseStream(stream.Source().With(reframeLast(stream.Source().Content())))
	f.grown = true
	return err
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

// Extract returns a new file with only the documents of the given kinds, as they
// stand and in their order.
func (f *Config) Extract(kinds ...Kind) ([]byte, error) {
	if len(kinds) == 0 {
		return nil, fault(errtypes.Required, "no kind was given", "")
	}
	keep := map[int]bool{}
	for _, kind := range kinds {
		d, err := f.find(kind)
		if err != nil {
			return nil, withoutCreateHint(err)
		}
		keep[d.index] = true
	}
	stream, err := parseStream(f.stream.Source())
	if err != nil {
		return nil, err
	}
	err = stream.Edit(func() error {
		for i, doc := range slices.Backward(stream.Documents()) {
			if keep[i] {
				continue
			}
			if err := doc.Delete(); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return stream.Bytes(), nil
}

// FoldDuplicates repairs a file in which a mapping has a key twice, as when sed
// has added a second "apiServer:". It joins the values under the first use of
// the key: mappings key by key, and lists item by item. Where the two disagree,
// it fails with [errtypes.Conflict] and names both lines.
func (f *File) FoldDuplicates() error {
	return f.docs().edit(func() error {
		for _, d := range f.docs().documents() {
			if err := d.FoldDuplicates(); err != nil {
				return err
			}
		}
		return nil
	})
}
