package yamlcmd

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamlpath"
	"github.com/clustercfg/clustercfg/yamledit"
)

// inStringMap reports whether path names an entry of a mapping in which Kubernetes
// takes only strings, such as a label. It refuses a path that would create a
// mapping there, which is what a new key with dots does without its brackets.
func inStringMap(doc *yamledit.Document, path string) (bool, error) {
	steps, err := yamlpath.Parse(path)
	kind, noKind := doc.Get("kind")
	if err != nil || noKind != nil {
		return false, err
	}
	var keys []string // those after the last list item
	for _, step := range steps {
		if keys = append(keys, step.Key); step.Kind != yamlpath.Key {
			keys = nil
		}
	}
	start := stringMapEnd(kind.String(), keys)
	if start == 0 || start == len(keys) {
		return false, nil
	}
	if start == len(keys)-1 {
		return true, nil
	}
	if _, err := doc.Get(path); err == nil {
		return false, nil
	}
	return false, &errtypes.Finding{
		Reason:  errtypes.WrongType,
		Message: "Kubernetes takes only strings in " + keys[start-1] + ", but the path would create a mapping there",
		Hint:    "write a key with dots in brackets, as in [" + phrase.Quote(strings.Join(keys[start:], ".")) + "]; to create the mapping, add --yaml",
	}
}

// stringMapEnd returns how many of keys lead to a mapping of strings, or 0.
func stringMapEnd(kind string, keys []string) int {
	// In some custom resources, nodeSelector is a selector with these fields.
	selector := []string{"matchLabels", "matchExpressions", "nodeSelectorTerms"}
	for i, key := range keys {
		switch {
		case key == "openAPIV3Schema": // Below it, keys only describe fields.
			return 0
		case i == 0 && (kind == "ConfigMap" || kind == "Secret") && slices.Contains([]string{"data", "stringData", "binaryData"}, key),
			i > 0 && keys[i-1] == "metadata" && (key == "labels" || key == "annotations"),
			key == "matchLabels",
			key == "nodeSelector" && i+1 < len(keys) && !slices.Contains(selector, keys[i+1]):
			return i + 1
		}
	}
	return 0
}
