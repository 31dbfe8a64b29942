// Package kind checks the config of kind, the tool that runs Kubernetes in containers.
//
// It checks kind's own keys, and then builds the kubeadm file that kind would write for
// each node: in the API version that the node's release gets, with the feature gates,
// the networking and every patch applied. That file gets every check of package
// kubeadmcfg, and each finding is at the patch or key that caused it.
//
// To edit a config, use package yamledit.
package kind

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

const (
	group      = "kind.x-k8s.io/"
	apiVersion = group + "v1alpha4"
)

// A File is a parsed config of kind. The zero File holds nothing.
type File struct {
	// clusters holds each document that is a config. kind itself reads only a file's first.
	clusters []yamltree.Place
}

// Recognize reports whether a document with that header is a config of kind.
func Recognize(apiVersion, kind string) bool {
	return kind == "Cluster" && strings.HasPrefix(apiVersion, group)
}

// Parse reads a config, and keeps no reference to data. It refuses one that is
// malformed, or is another kind of file. For all other faults, see [File.Check].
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
	stream, err := yamltree.Parse(text, yamltree.Options{})
	if err != nil {
		return nil, err
	}
	f := &File{}
	for _, doc := range stream.Documents() {
		if Recognize(doc.Node().Get("apiVersion").Text(), doc.Node().Get("kind").Text()) {
			f.clusters = append(f.clusters, doc)
		}
	}
	if f.clusters == nil {
		return nil, stream.Document(0).Key("kind").Breaks(input.WrongKind, "the file is not a config of kind", "that has kind: Cluster and apiVersion: "+apiVersion)
	}
	return f, nil
}

// Format prints none of the file's text, which may hold credentials.
func (File) Format(w fmt.State, _ rune) { fmt.Fprint(w, "kind.File") }
