package document

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// MistakenForJSON reports a piece that kubeadm takes for JSON, and that is not.
func MistakenForJSON(piece []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(piece), []byte("{")) && !json.Valid(piece)
}

// reframeLast makes kubeadm read a last document that was added in braces. It
// must not start on the separator's line, and needs a comment unless it is JSON.
func reframeLast(data []byte) []byte {
	end := bytes.LastIndex(data, []byte("\n---"))
	if end < 0 {
		return data
	}
	newline := "\n"
	if bytes.HasSuffix(data[:end], []byte("\r")) {
		newline = "\r\n"
	}
	last := string(data[end+1:])
	if rest, ok := strings.CutPrefix(last, "--- {"); ok {
		last = "---" + newline + "{" + rest
	}
	if separator, doc, _ := strings.Cut(last, newline); MistakenForJSON([]byte(doc)) {
		last = separator + newline + "# Without a comment here, kubeadm expects JSON." + newline + doc
	}
	return append(data[:end+1:end+1], last...)
}

// AddDocuments appends an empty document of each kind that the file lacks.
func (f *Config) AddDocuments(kinds ...spec.Kind) error {
	if err := f.Unparsed(); err != nil {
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
func (f *Config) addDocument(kind spec.Kind) error {
	if !spec.Known(kind) {
		return UnknownKind(kind)
	}
	if f.Has(kind) {
		return nil
	}
	if err := f.HiddenKinds(); err != nil {
		return err
	}
	if key := f.Stream.Source().Key(); len(f.Documents()) > 0 && slices.Contains(singleDocumentKeys, key) {
		missing := finding.New(errtypes.Unsupported, fmt.Sprintf("a %s cannot be added, because the entry %s of a ConfigMap holds one document", kind, key), "")
		missing.Position = f.Stream.Source().At(0, 0)
		return missing
	}
	if f.ignores(kind) {
		return Ignored(kind)
	}
	for _, d := range f.Documents() {
		if fault := d.HeaderFault(); fault != nil && fault.Reason == errtypes.UnsupportedVersion {
			return fault // No kubeadm would read both that document and the new one.
		}
	}
	docs, versions := f.Documents(), spec.APIVersions(kind)
	apiVersion := versions[0]
	if i := slices.IndexFunc(docs, func(d Document) bool { return slices.Contains(versions, d.APIVersion) }); i >= 0 {
		apiVersion = docs[i].APIVersion
	}
	stream, err := parseStream(f.Stream.Source())
	if err != nil {
		return err
	}
	index := max(0, len(stream.Documents())-1) // A final "---" has opened a document already.
	if len(docs) > 0 {
		index = max(index, docs[len(docs)-1].Number+1)
	}
	err = stream.Document(index).Set(yamltree.Mapping(
		yamltree.Field{Key: "apiVersion", Value: yamltree.String(apiVersion)},
		yamltree.Field{Key: "kind", Value: yamltree.String(string(kind))},
	))
	if err != nil {
		return err
	}
	f.Stream, err = parseStream(stream.Source().With(reframeLast(stream.Source().Content())))
	f.grown = true
	return err
}

// Extract returns a new file with only the documents of the given kinds, as they
// stand and in their order.
func (f *Config) Extract(kinds ...spec.Kind) ([]byte, error) {
	if len(kinds) == 0 {
		return nil, finding.New(errtypes.Required, "no kind was given", "")
	}
	keep := map[int]bool{}
	for _, kind := range kinds {
		d, err := f.Find(kind)
		if err != nil {
			return nil, WithoutCreateHint(err)
		}
		keep[d.Number] = true
	}
	stream, err := parseStream(f.Stream.Source())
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

// singleDocumentKeys are the entries of the ConfigMaps kubeadm-config, kubelet-config
// and kube-proxy.
var singleDocumentKeys = []string{"ClusterConfiguration", "kubelet", "config.conf"}
