package checker

import (
	"bytes"
	"path"
	"strings"

	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

func nameOf(object yamltree.Place) string { return object.Node().Get("metadata", "name").Text() }

// apiVersionOf also takes a mistyped key, so that the document's own check gets to report it.
func apiVersionOf(n *yamltree.Node) string {
	if value := n.Get("apiVersion"); value != nil {
		return value.Text()
	}
	for key, value := range n.Fields() {
		if len(key) >= len("apiVersion")-2 && phrase.Closest(key, []string{"apiVersion"}) != "" {
			return value.Text()
		}
	}
	return ""
}

// sameNamespace reports whether two objects may end up in one namespace.
func sameNamespace(a, b *document) bool {
	x, y := a.object.Node().Get("metadata", "namespace").Text(), b.object.Node().Get("metadata", "namespace").Text()
	return x == "" || y == "" || x == y
}

// podSpec returns the path of the pod in a workload, or nil for another object.
func podSpec(n *yamltree.Node) []string {
	switch n.Get("kind").Text() {
	case "Pod":
		return []string{"spec"}
	case "Deployment", "DaemonSet", "StatefulSet":
		return []string{"spec", "template", "spec"}
	}
	return nil
}

// splitImage returns the last part of an image's name, and its tag.
func splitImage(image string) (name, tag string) {
	image, _, _ = strings.Cut(image, "@")
	name, tag, _ = strings.Cut(path.Base(image), ":")
	return name, tag
}

// mayHaveTopKey reports whether a line of YAML, or a string of JSON, starts with a word.
func mayHaveTopKey(text []byte, start string) bool {
	for at := 0; ; at++ {
		i := bytes.Index(text[at:], []byte(start))
		if at += i; i < 0 || at == 0 || strings.IndexByte("\n\r\"", text[at-1]) >= 0 {
			return i >= 0
		}
	}
}
