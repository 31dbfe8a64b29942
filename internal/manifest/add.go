package manifest

import (
	"bytes"
	"errors"
	"regexp"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// ConfigMapEntryOrNew is [ConfigMapEntry] for a key that may be missing. The
// source is then empty, and an edit of it adds the key to the ConfigMap with
// the given name, or else to the only ConfigMap.
func ConfigMapEntryOrNew(manifest *source.Text, key, name string) (*source.Text, error) {
	entry, missing := ConfigMapEntry(manifest, key)
	if !errors.Is(missing, errtypes.NotFound) {
		return entry, missing
	}
	if !isConfigMapKey(key) {
		return nil, &errtypes.Finding{
			Reason: errtypes.InvalidValue, Message: phrase.Quote(key) + " cannot be a key of a ConfigMap",
			Hint: "use at most 253 letters, digits, '-', '_' and '.'",
		}
	}
	data, err := dataOf(manifest, name)
	if err != nil {
		return nil, err
	}
	at := data.Position()
	return manifest.Nest(nil, source.Holder{
		At: func(int, int) errtypes.Position { return at },
		Replace: func(text []byte) ([]byte, error) {
			if len(text) == 0 {
				return manifest.Content(), nil
			}
			return setEntry(withLiteralBlock(manifest, name, key), name, key, string(text))
		},
	})
}

func setEntry(manifest *source.Text, name, key, value string) ([]byte, error) {
	data, err := dataOf(manifest, name)
	if err != nil {
		return nil, err
	}
	err = data.Key(key).Set(yamltree.String(value))
	return data.Stream().Source().Content(), err
}

// withLiteralBlock adds the key as a literal block, a style that the next edit
// keeps. In JSON or flow style, it returns the manifest as it is.
func withLiteralBlock(manifest *source.Text, name, key string) *source.Text {
	const mark = "to-be-replaced"
	text, err := setEntry(manifest, name, key, mark)
	line := regexp.MustCompile(`(?m)^( *)(\S+: )["']?` + mark + `["']?(\r?)$`)
	if err != nil || bytes.Contains(manifest.Content(), []byte(mark)) || !line.Match(text) {
		return manifest
	}
	block := manifest.With(line.ReplaceAll(text, []byte("$1$2|$3\n$1  "+mark+"$3")))
	if _, err := dataOf(block, name); err != nil {
		return manifest
	}
	return block
}

// dataOf returns the data of the ConfigMap with the name, or of the only one.
func dataOf(manifest *source.Text, name string) (yamltree.Place, error) {
	stream, err := yamltree.Parse(manifest, yamltree.Options{Manifest: true})
	if err != nil {
		return yamltree.Place{}, err
	}
	var all, named []yamltree.Place
	for m := range Objects(stream) {
		if m.Node().Get("kind").Text() != "ConfigMap" {
			continue
		}
		if all = append(all, m); m.Node().Get("metadata", "name").Text() == name {
			named = append(named, m)
		}
	}
	if len(named) > 0 {
		all = named
	}
	if len(all) > 1 {
		return yamltree.Place{}, all[1].Finding(errtypes.Ambiguous, "the key is missing, and several ConfigMaps could get it", "give a manifest with only "+name)
	}
	return all[0].Key("data"), nil
}

func isConfigMapKey(key string) bool {
	const allowed = "-._0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return len(key) <= 253 && strings.Trim(key, allowed) == "" && key != "" && key != "." && !strings.HasPrefix(key, "..")
}
