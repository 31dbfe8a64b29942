package yamlpath

import (
	"fmt"
	"strconv"

	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// mostListed bounds the candidates that an error lists.
const mostListed = 20

// Place returns the one place that the path names below root. Keys along the way
// may be missing, since Set creates them. A list item must exist, and be the
// only one that matches. A path with a wildcard is refused, as is one that goes
// through a duplicated key, or that splits an existing key at its dots.
func (p Path) Place(root yamltree.Place) (yamltree.Place, error) { return p.follow(root, false) }

// Existing is like Place, but a missing key is an error too. The error lists
// the keys that are there.
func (p Path) Existing(root yamltree.Place) (yamltree.Place, error) { return p.follow(root, true) }

func (p Path) follow(at yamltree.Place, mustExist bool) (yamltree.Place, error) {
	if mustExist && at.Node() == nil {
		return at, at.Breaks(yamltree.RuleNotFound, "the document is empty", "")
	}
	for i, step := range p {
		next, err := step.one(at)
		if err == nil {
			err = next.Unique()
		}
		if err != nil {
			return at, err
		}
		if next.Node() == nil {
			if key := p[i:].dottedKey(at.Node()); key != "" {
				// Not NotFound, which a caller may take to mean that the value is gone.
				return at, at.Breaks(yamltree.RuleAmbiguous, "there is no key "+phrase.Quote(step.Key),
					"write a key with dots in brackets, as in ["+phrase.Quote(key)+"]")
			} else if mustExist {
				return at, noKey(at, step.Key)
			}
		}
		at = next
	}
	return at, nil
}

// dottedKey returns the key of mapping that the first steps of p spell when they
// are joined by dots, or "". That key is then what the user meant.
func (p Path) dottedKey(mapping *yamltree.Node) string {
	key := p[0].Key
	for _, step := range p[1:] {
		if key += "." + step.Key; step.Kind == Key && mapping.Get(key) != nil {
			return key
		}
	}
	return ""
}

// All returns every existing value that the path matches below root, in the
// order of the text. It is for checks: what is missing, or is of another type
// than the path expects, gives no match and no error.
func (p Path) All(root yamltree.Place) []yamltree.Place {
	if root.Node() == nil {
		return nil
	}
	found := []yamltree.Place{root}
	for _, step := range p {
		var next []yamltree.Place
		for _, at := range found {
			next = append(next, step.matches(at)...)
		}
		found = next
	}
	return found
}

// matches returns the entries of the collection at at that the step chooses.
func (s Step) matches(at yamltree.Place) []yamltree.Place {
	var found []yamltree.Place
	n := at.Node()
	switch s.Kind {
	case Key:
		if n.Get(s.Key) != nil {
			found = append(found, at.Key(s.Key))
		}
	case Index:
		i := s.Index
		if i < 0 {
			i += n.Len()
		}
		if at.Index(i).Node() != nil {
			found = append(found, at.Index(i))
		}
	case Every:
		for key := range n.Fields() {
			found = append(found, at.Key(key))
		}
		for _, item := range at.Items() {
			found = append(found, item)
		}
	default:
		for i, item := range n.Items() {
			if label, ok := s.label(item); ok && label == s.Value {
				found = append(found, at.Index(i))
			}
		}
	}
	return found
}

// label returns the text of item that the step compares with its value.
func (s Step) label(item *yamltree.Node) (string, bool) {
	if s.Kind == WithField {
		item = item.Get(s.Key)
	}
	return item.Text(), item.Kind() != yamltree.KindNull && item.Kind() <= yamltree.KindString
}

// one returns the only place that the step names below at.
func (s Step) one(at yamltree.Place) (yamltree.Place, error) {
	if s.Kind == Every {
		return at, at.Breaks(yamltree.RuleAmbiguous, "the path has a wildcard, but must name one value", "choose a list item, as in [0] or [name=app]")
	}
	if err := s.fits(at); err != nil {
		return at, err
	}
	if s.Kind == Key {
		return at.Key(s.Key), nil
	}
	switch found := s.matches(at); len(found) {
	case 0:
		return at, s.noItem(at)
	case 1:
		return found[0], nil
	default:
		f := found[1].Breaks(yamltree.RuleAmbiguous, fmt.Sprintf("%d items have %s", len(found), s.condition()), "")
		var paths []string
		for _, item := range found[:min(len(found), mostListed)] {
			paths, f.Related = append(paths, item.Path()), append(f.Related, item.Position())
		}
		f.Hint = "choose one by its index: " + phrase.List(paths, mostListed)
		return at, f
	}
}

// fits returns an error if the step cannot lead into the value at at. It blames
// the path, because the file may well be sound.
func (s Step) fits(at yamltree.Place) error {
	want, lacks := yamltree.KindSequence, "list items"
	if s.Kind == Key {
		want = yamltree.KindMapping
	}
	got, hint := at.Node().Kind(), ""
	switch got {
	case want, yamltree.KindNull:
		return nil
	case yamltree.KindSequence:
		hint = "choose an item, as in [0] or [name=app]"
	case yamltree.KindMapping:
		hint = `name a key, as in .key or ["key"]`
	case yamltree.KindString:
		hint = "a path cannot lead into the text of a string"
	}
	if s.Kind == Key {
		lacks = "key " + phrase.Quote(s.Key)
	}
	return at.Breaks(yamltree.RuleWrongType, fmt.Sprintf("this is %s, so it has no %s", got, lacks), hint)
}

func (s Step) condition() string {
	if s.Kind == WithField {
		return phrase.Quote(s.Key) + " set to " + phrase.Quote(s.Value)
	}
	return "the value " + phrase.Quote(s.Value)
}

func (s Step) noItem(list yamltree.Place) error {
	if list.Node() == nil {
		return list.Breaks(yamltree.RuleNotFound, "there is no such list", "")
	}
	if s.Kind == Index {
		return list.Breaks(yamltree.RuleNotFound, "there is no item "+strconv.Itoa(s.Index), list.Node().Contents())
	}
	// Names are safe to show. Other values may be credentials.
	hint := list.Node().Contents()
	var names []string
	for _, item := range list.Node().Items() {
		if label, ok := s.label(item); ok && s.Kind == WithField && s.Key == "name" {
			names = append(names, phrase.Quote(label))
		}
	}
	if len(names) > 0 {
		hint = "the names are " + phrase.List(names, mostListed)
	}
	return list.Breaks(yamltree.RuleNotFound, "no item has "+s.condition(), hint)
}

func noKey(holder yamltree.Place, key string) error {
	var keys []string
	for k := range holder.Node().Fields() {
		keys = append(keys, k)
	}
	hint := holder.Node().Contents()
	if closest := phrase.Closest(key, keys); closest != "" {
		hint = "did you mean " + holder.Key(closest).QuotedKey() + "?"
	}
	return holder.Breaks(yamltree.RuleNotFound, "there is no key "+phrase.Quote(key), hint)
}
