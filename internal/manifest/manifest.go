// Package configmap reads and replaces a document that a ConfigMap manifest
// holds as a string, and leaves the rest of the manifest as it is.
package configmap

import (
	"fmt"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// An Entry is one key of a ConfigMap's data.
type Entry struct {
	stream *yamltree.Stream
	place  yamltree.Place
}

// Open finds data.<key> in a manifest, which may hold other objects too, as
// further documents or in a List. Exactly one ConfigMap must have the key.
func Open(manifest []byte, key string) (*Entry, error) {
	stream, err := yamltree.Parse(manifest, yamltree.Options{})
	if err != nil {
		return nil, err
	}
	maps := configMaps(stream)
	if len(maps) == 0 {
		return nil, stream.Document(0).Key("kind").Finding(errtypes.WrongKind, "the input holds no ConfigMap", "")
	}
	var found []yamltree.Place
	var keys, owners []string
	for _, m := range maps {
		at := m.Key("data", key)
		if err := at.Unique(); err != nil {
			return nil, err
		}
		if at.Node() != nil {
			found = append(found, at)
			owners = append(owners, fmt.Sprintf("%q", m.Node().Get("metadata", "name").Text()))
		}
		for k := range m.Node().Get("data").Fields() {
			keys = append(keys, fmt.Sprintf("%q", k))
		}
	}
	switch {
	case len(keys) == 0:
		return nil, maps[0].Key("data").Finding(errtypes.NotFound, "the ConfigMap has no data", "")
	case len(found) == 0:
		return nil, maps[0].Key("data").Finding(errtypes.NotFound,
			fmt.Sprintf("there is no key %q", key), "the keys are "+strings.Join(keys, ", "))
	case len(found) > 1:
		return nil, found[1].Finding(errtypes.Ambiguous,
			"several ConfigMaps have this key: "+strings.Join(owners, ", "), "give a manifest with only one of them")
	}
	if err := found[0].Expect(yamltree.KindString); err != nil {
		return nil, err
	}
	return &Entry{stream, found[0]}, nil
}

func configMaps(stream *yamltree.Stream) []yamltree.Place {
	var maps []yamltree.Place
	for _, doc := range stream.Documents() {
		switch doc.Node().Get("kind").Text() {
		case "ConfigMap":
			maps = append(maps, doc)
		case "List":
			for _, item := range doc.Key("items").Items() {
				if item.Node().Get("kind").Text() == "ConfigMap" {
					maps = append(maps, item)
				}
			}
		}
	}
	return maps
}

// Data returns the document.
func (e *Entry) Data() []byte { return []byte(e.place.Node().Text()) }

// Replace puts data in the document's place and returns the whole manifest.
// Lines of the document that did not change keep their bytes.
func (e *Entry) Replace(data []byte) ([]byte, error) {
	if string(data) != e.place.Node().Text() {
		if err := e.place.Set(yamltree.String(string(data))); err != nil {
			return nil, err
		}
	}
	return e.stream.Bytes(), nil
}

// Locate returns findings about the document with their positions moved into
// the manifest. Positions that name a file are left alone.
func (e *Entry) Locate(findings errtypes.Findings) errtypes.Findings {
	move := func(pos *errtypes.Position) {
		if pos.File == "" {
			*pos = e.place.InnerPosition(*pos)
		}
	}
	located := findings.InFile("") // a deep copy
	for i := range located {
		move(&located[i].Position)
		for j := range located[i].Related {
			move(&located[i].Related[j])
		}
	}
	return located
}
