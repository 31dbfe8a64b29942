package yamltree

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// Edit makes all the changes of change as one: if it returns an error, or the
// result fails verification, the stream stays as it was. One Edit with many
// changes costs about as much as one change.
//
// An Edit inside another becomes part of it, as does each Set, Delete and so
// on. If one of those fails, the outer Edit fails too, even if change
// ignores the error.
func (s *Stream) Edit(change func() error) error {
	if s.shared {
		return s.InSteps(change)
	}
	return EditAll([]*Stream{s}, change)
}

// EditAll is one Edit across several streams: all of them change, or none.
func EditAll(streams []*Stream, change func() error) (err error) {
	var begun []*Stream // those that no outer Edit holds
	for _, s := range streams {
		if s.draft == nil {
			s.draft, begun = s.root, append(begun, s)
		}
	}
	defer func() {
		for _, s := range streams {
			if s.failed == nil {
				s.failed = err
			}
		}
		for _, s := range begun {
			s.draft, s.failed = nil, nil
		}
	}()
	if err := change(); err != nil {
		return err
	}
	var commits []func()
	for _, s := range begun {
		if s.failed != nil {
			return s.failed
		}
		if s.draft == s.root {
			continue
		}
		_, commit, err := s.prepare(s.draft, true)
		if err != nil {
			return err
		}
		commits = append(commits, commit)
	}
	for _, commit := range commits {
		commit()
	}
	return nil
}

// Set puts value at p, and turns the missing or null values above it into
// mappings. Where the old and the new value agree, the text stays.
func (p Place) Set(value *Node) error {
	return p.edit(true, func(p Place) error {
		if err := p.editable(value); err != nil {
			return err
		}
		if err := p.Duplicates().Err(); err != nil {
			return err
		}
		return p.store(value)
	})
}

// Append adds values to the end of the list at p, which it creates if p is
// missing or null.
func (p Place) Append(values ...*Node) error { return p.Insert(p.Node().Len(), values...) }

// Insert is like Append, but puts the values before the item with index i.
func (p Place) Insert(i int, values ...*Node) error {
	return p.edit(true, func(p Place) error {
		added := Sequence(values...)
		if err := p.editable(added); err != nil {
			return err
		}
		if err := p.Expect(KindSequence); err != nil || len(values) == 0 {
			return err
		}
		if i < 0 || i > p.Node().Len() {
			return p.noItem(i)
		}
		list, err := p.open(KindSequence)
		if err == nil {
			list.replace(i, 0, added.entries...)
		}
		return err
	})
}

// Move moves an item of the list at p, so that it has the index to. The item
// keeps its text and its comments.
func (p Place) Move(from, to int) error {
	return p.edit(true, func(p Place) error {
		if err := p.Unique(); err != nil {
			return err
		}
		for _, i := range []int{from, to} {
			if p.Index(i).Node() == nil {
				return p.noItem(i)
			}
		}
		list, err := p.open(KindSequence)
		if err == nil {
			e := *list.at(from)
			list.remove(from)
			list.replace(to, 0, e)
		}
		return err
	})
}

// Delete removes the field, item or document at p, if there is one. The
// comments on its own lines go with it.
func (p Place) Delete() error {
	return p.edit(false, func(p Place) error {
		if err := p.Unique(); err != nil || p.Node() == nil {
			return err
		}
		holder, err := p.holder()
		if err == nil {
			holder.remove(p.indexIn(holder))
		}
		return err
	})
}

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

// editable checks that value can be written at p.
func (p Place) editable(value *Node) error {
	if !value.seal() {
		f := p.Breaks(input.NotText, "the new value is missing or is not valid UTF-8", "")
		f.Reason = errtypes.InvalidValue
		return f
	}
	return p.Unique()
}

// Snapshot returns the value at p as it is now. Unlike the result of Node, it
// does not show later changes of the Edit under way.
func (p Place) Snapshot() *Node {
	n := p.Node()
	n.seal()
	return n
}

// seal stops later changes from showing in n, which is about to be held by one
// more place. It reports whether n can be written.
func (n *Node) seal() bool {
	if n == nil {
		return false
	}
	if n.style != unwritten && !n.mutable {
		return true
	}
	n.mutable = false
	return utf8.ValidString(n.text) && !slices.ContainsFunc(n.all(), func(e entry) bool {
		return !utf8.ValidString(e.key) || !e.value.seal()
	})
}

// store puts value at p in the draft.
func (p Place) store(value *Node) error {
	holder := p.holderUnder(p.stream.draft)
	if i := p.indexIn(holder); i >= 0 {
		switch changed := holder.with(i, value); {
		case p.parent == nil:
			p.stream.draft = changed
		case changed != holder:
			return p.parent.store(changed)
		}
		return nil
	}
	holder, err := p.holder()
	switch {
	case err != nil:
		return err
	case p.keyed:
		holder.put(entry{key: p.key, value: value})
	case p.parent != nil:
		return p.parent.noItem(p.index)
	case p.index == holder.Len():
		holder.replace(p.index, 0, entry{value: value})
	default:
		return p.Breaks(RuleNotFound, fmt.Sprintf("there is no document %d", p.index+1), "")
	}
	return nil
}

// holder returns the draft of the collection that holds p.
func (p Place) holder() (*Node, error) {
	switch {
	case p.parent == nil:
		p.stream.draft = p.stream.draft.draft()
		return p.stream.draft, nil
	case p.keyed:
		return p.parent.open(KindMapping)
	}
	return p.parent.open(KindSequence)
}

// open returns the draft of the collection at p, which it creates if need be.
func (p Place) open(kind Kind) (*Node, error) {
	if err := p.Expect(kind); err != nil {
		return nil, err
	}
	n := p.Node()
	if n.Kind() == KindNull {
		n = &Node{kind: kind}
	}
	n = n.draft()
	return n, p.store(n)
}

func (p Place) noItem(i int) error {
	return p.Breaks(RuleNotFound, fmt.Sprintf("the list has no item %d: its length is %d", i, p.Node().Len()), "")
}
