// Package yamlpatch applies merge patches (RFC 7386) and JSON patches (RFC 6902)
// to a [yamltree.Place]. A patch is itself a place, in a stream of its own, so
// an error can point at the line of the patch.
package yamlpatch

import (
	"slices"

	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// A Hook is called for each field of a merge patch, before the field is merged
// into at. path holds the keys that lead to both. If the hook returns done, it
// has dealt with the field and with everything in it.
type Hook func(at, patch yamltree.Place, path []string) (done bool, err error)

// Merge applies a merge patch to the value at root, as one edit: mappings are
// merged key by key, null removes a field, and any other value replaces the old
// one. A key with nothing after it is refused. hook may be nil.
func Merge(root, patch yamltree.Place, hook Hook) error {
	return root.Stream().Edit(func() error { return merge(root, patch, nil, hook) })
}

func merge(at, patch yamltree.Place, path []string, hook Hook) error {
	if hook != nil && len(path) > 0 {
		if done, err := hook(at, patch, path); done || err != nil {
			return err
		}
	}
	n := patch.Node()
	switch {
	case n.Omitted() && len(path) > 0:
		return patch.Breaks(yamltree.RuleEmptyValue, "the key has no value", "give it one, leave the key out, or write null to remove the field")
	case n.Kind() == yamltree.KindNull && len(path) > 0:
		return at.Delete()
	case n.Kind() != yamltree.KindMapping:
		return at.Set(n)
	case at.Node().Kind() != yamltree.KindMapping:
		if err := at.Set(yamltree.Mapping()); err != nil {
			return err
		}
	}
	for key := range n.Fields() {
		if err := merge(at.Key(key), patch.Key(key), append(slices.Clip(path), key), hook); err != nil {
			return err
		}
	}
	return nil
}
