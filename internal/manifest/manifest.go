// Package manifest finds Kubernetes objects, and the documents that ConfigMaps and
// Secrets hold, in a stream of manifests.
package manifest

import (
	"iter"
	"strings"

	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// Objects yields each document of the stream, and in place of a List its items.
func Objects(stream *yamltree.Stream) iter.Seq[yamltree.Place] {
	return func(yield func(yamltree.Place) bool) {
		for _, doc := range stream.Documents() {
			if !IsList(doc.Node()) {
				if !yield(doc) {
					return
				}
				continue
			}
			for _, item := range doc.Key("items").Items() {
				if !yield(item) {
					return
				}
			}
		}
	}
}

// IsList reports whether doc is what "kubectl get" prints for several objects.
func IsList(doc *yamltree.Node) bool {
	return strings.HasSuffix(doc.Get("kind").Text(), "List") && doc.Get("items").Kind() == yamltree.KindSequence
}
