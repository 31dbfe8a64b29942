package manifest

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// A section is a field that holds the entries of a ConfigMap or a Secret.
type section struct {
	kind, field string
	encoded     bool // in base64
}

// sections has the one that wins first, as a Secret's stringData does over its data.
var sections = []section{{"ConfigMap", "data", false}, {"ConfigMap", "binaryData", true}, {"Secret", "stringData", false}, {"Secret", "data", true}}

// An entry is a key of a ConfigMap or a Secret.
type entry struct {
	section
	object yamltree.Place
	key    string
}

// Entry returns the document under a key of a ConfigMap or a Secret. The manifest may
// hold other objects too. Exactly one must have the key.
func Entry(manifest *source.Text, key string) (*source.Text, error) {
	return find(manifest, key, false)
}

// EntryOrNew is [Entry] for a key that may be missing. The text is then empty, and an
// edit of it adds the key.
func EntryOrNew(manifest *source.Text, key string) (*source.Text, error) {
	return find(manifest, key, true)
}

func find(manifest *source.Text, key string, create bool) (*source.Text, error) {
	stream, err := yamltree.Parse(manifest, yamltree.Options{Manifest: true, Literals: true})
	if err != nil {
		return nil, err
	}
	var objects []yamltree.Place
	var found []entry
	for object := range Objects(stream) {
		kind := object.Node().Get("kind").Text()
		if kind != "ConfigMap" && kind != "Secret" {
			continue
		}
		objects = append(objects, object)
		for _, s := range sections {
			if e := (entry{s, object, key}); s.kind == kind && object.Node().Get(s.field, key) != nil {
				found = append(found, e)
				break
			} else if err := e.place().Unique(); err != nil {
				return nil, err
			}
		}
	}
	switch {
	case len(objects) == 0:
		return nil, wrongKind(stream)
	case len(found) == 0 && create:
		return newEntry(objects, key)
	case len(found) == 0:
		return nil, noKey(objects, key)
	case len(found) > 1:
		var owners []string
		for _, e := range found {
			owners = append(owners, phrase.Quote(nameOf(e.object)))
		}
		return nil, found[1].place().Breaks(yamltree.RuleAmbiguous,
			"several objects have this key: "+phrase.List(owners, mostListed), "give a manifest with only one of them")
	}
	return found[0].text()
}

const mostListed = 20

func nameOf(object yamltree.Place) string { return object.Node().Get("metadata", "name").Text() }

func wrongKind(stream *yamltree.Stream) error {
	kind, hint := stream.Document(0).Key("kind"), ""
	if text := kind.Node().Text(); text != "" {
		hint = "its kind is " + phrase.Quote(text)
	} else if stream.Source().Blank() != nil {
		hint = "it is empty"
	}
	return kind.Breaks(input.WrongKind, "the input holds no ConfigMap or Secret", hint)
}

func noKey(objects []yamltree.Place, key string) error {
	var keys []string
	for _, object := range objects {
		for _, s := range sections {
			for other := range object.Node().Get(s.field).Fields() {
				if s.kind == object.Node().Get("kind").Text() {
					keys = append(keys, object.Key(s.field, other).QuotedKey())
				}
			}
		}
	}
	data := objects[0].Key("data")
	if len(keys) == 0 {
		return data.Breaks(yamltree.RuleNotFound, "the "+objects[0].Node().Get("kind").Text()+" has no data", "")
	}
	return data.Breaks(yamltree.RuleNotFound, "there is no key "+phrase.Quote(key), "the keys are "+phrase.List(keys, mostListed))
}

// newEntry returns the empty text of a key that none of the objects has.
func newEntry(objects []yamltree.Place, key string) (*source.Text, error) {
	const allowed = "-._0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	if len(key) > 253 || strings.Trim(key, allowed) != "" || key == "" || key == "." || strings.HasPrefix(key, "..") {
		return nil, &errtypes.Finding{
			Reason: errtypes.InvalidValue, Message: phrase.Quote(key) + " cannot be a key of a ConfigMap or a Secret",
			Hint: "use at most 253 letters, digits, '-', '_' and '.'",
		}
	}
	// The CoreDNS of k3s and AKS imports such keys from this ConfigMap.
	if strings.HasSuffix(key, ".server") || strings.HasSuffix(key, ".override") {
		custom := slices.DeleteFunc(slices.Clone(objects), func(object yamltree.Place) bool { return nameOf(object) != "coredns-custom" })
		if len(custom) > 0 {
			objects = custom
		}
	}
	if len(objects) > 1 {
		return nil, objects[1].Breaks(yamltree.RuleAmbiguous, "the key is missing, and several objects could get it", "give a manifest with only one ConfigMap or Secret")
	}
	object := objects[0].Node()
	e := entry{section{kind: object.Get("kind").Text(), field: "data"}, objects[0], key}
	if e.kind == "Secret" && object.Get("stringData") != nil && object.Get("data").Len() == 0 {
		e.field = "stringData"
	}
	e.encoded = e.kind == "Secret" && e.field == "data"
	return e.text()
}

func (e entry) place() yamltree.Place { return e.object.Key(e.field, e.key) }

// text returns the document that the entry holds.
func (e entry) text() (*source.Text, error) {
	at := e.place()
	if err := cmp.Or(at.Unique(), at.Expect(yamltree.KindString)); err != nil {
		return nil, err
	}
	nested := at.Nested
	if e.encoded {
		nested = func() (*source.Text, error) { return Decoded(at) }
	}
	text, err := nested()
	if err != nil {
		return nil, err
	}
	return text.WithKey(e.key), nil
}

// Decoded returns what the base64 at a place stands for. All its positions are that place.
func Decoded(at yamltree.Place) (*source.Text, error) {
	old, err := base64.StdEncoding.DecodeString(at.Node().Text())
	if err != nil {
		return nil, at.Breaks(yamltree.RuleWrongType, "must be base64", "encode it, or in a Secret move it to stringData")
	}
	return at.Stream().Source().Nest(old, at.Holder(old, base64.StdEncoding.EncodeToString))
}
