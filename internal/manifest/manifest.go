// Package manifest finds Kubernetes objects, and the documents that ConfigMaps
// hold, in a stream of manifests.
package manifest

import (
	"fmt"
	"iter"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// Objects yields each document of the stream, and in place of a List its items.
func Objects(stream *yamltree.Stream) iter.Seq[yamltree.Place] {
	return func(yield func(yamltree.Place) bool) {
		for _, doc := range stream.Documents() {
			if !isList(doc.Node()) {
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

// isList reports whether doc is what "kubectl get" prints for several objects.
func isList(doc *yamltree.Node) bool {
	return strings.HasSuffix(doc.Get("kind").Text(), "List") && doc.Get("items").Kind() == yamltree.KindSequence
}

// ConfigMapEntry returns the document under data.<key> of a ConfigMap. The
// manifest may hold other objects too. Exactly one ConfigMap must have the key.
func ConfigMapEntry(manifest *source.Text, key string) (*source.Text, error) {
	stream, err := yamltree.Parse(manifest, yamltree.Options{Manifest: true})
	if err != nil {
		return nil, err
	}
	var maps, found []yamltree.Place
	var keys, owners []string
	for m := range Objects(stream) {
		if m.Node().Get("kind").Text() != "ConfigMap" {
			continue
		}
		maps = append(maps, m)
		at := m.Key("data", key)
		if err := at.Unique(); err != nil {
			return nil, err
		}
		if at.Node() != nil {
			found = append(found, at)
			owners = append(owners, phrase.Quote(m.Node().Get("metadata", "name").Text()))
		}
		for k := range m.Node().Get("data").Fields() {
			keys = append(keys, phrase.Quote(k))
		}
	}
	switch {
	case len(maps) == 0:
		kind, hint := stream.Document(0).Key("kind"), ""
		if text := kind.Node().Text(); text != "" {
			hint = "its kind is " + phrase.Quote(text)
		} else if manifest.Blank() != nil {
			hint = "it is empty"
		}
		return nil, kind.Broken(input.WrongKind.Rule, errtypes.WrongKind, "the input holds no ConfigMap", hint)
	case len(keys) == 0:
		return nil, maps[0].Key("data").Broken(yamltree.RuleNotFound.Rule, errtypes.NotFound, "the ConfigMap has no data", "")
	case len(found) == 0:
		return nil, maps[0].Key("data").Broken(yamltree.RuleNotFound.Rule, errtypes.NotFound,
			fmt.Sprintf("there is no key %s", phrase.Quote(key)), "the keys are "+strings.Join(keys, ", "))
	case len(found) > 1:
		return nil, found[1].Broken(yamltree.RuleAmbiguous.Rule, errtypes.Ambiguous,
			"several ConfigMaps have this key: "+strings.Join(owners, ", "), "give a manifest with only one of them")
	}
	return found[0].Nested()
}
