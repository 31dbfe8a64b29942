package yamltree

import (
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// Rename gives the field at p another key. The field keeps its place, the text
// of its value and its comments. If there is no such field, nothing changes. If
// the mapping has the new key already, that is a Conflict.
func (p Place) Rename(key string) error {
	return p.edit(false, func(p Place) error {
		if err := p.editable(String(key)); err != nil || !p.keyed || p.key == key || p.Node() == nil {
			return err
		}
		if taken := p.parent.Key(key); taken.Node() != nil {
			f := p.KeyFinding(errtypes.Conflict, "the key cannot be renamed, because "+phrase.Quote(key)+" is set too", "remove one of the two")
			f.Rule, f.Related = RuleDuplicateKey.Rule, []errtypes.Position{taken.KeyPosition()}
			return f
		}
		holder, err := p.holder()
		if err == nil {
			holder.rename(p.indexIn(holder), key)
		}
		return err
	})
}

// RenameFix returns [Place.Rename] as a fix. It returns none if that is refused.
func (p Place) RenameFix(message, key string) []errtypes.Fix {
	return p.Fix(message, func() error { return p.Rename(key) })
}
