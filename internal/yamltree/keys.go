package yamltree

import (
	"fmt"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// setEntries gives the collection n the entries of its text, and works out what
// Kubernetes makes of them: each key and each "<<" overwrites what came before.
func (n *Node) setEntries(written []entry) {
	n.entries, n.written = written, nil
	n.reindex()
	regular := true
	for i := 0; n.kind == KindMapping && regular && i < len(written); i++ {
		regular = !written[i].merge && n.find(written[i].key) == i
	}
	if regular {
		return
	}
	n.entries, n.written, n.index = make([]entry, 0, len(written)), written, nil
	for _, e := range assignments(written) {
		n.put(e)
	}
	seen := map[string]bool{}
	for _, e := range written {
		if !e.merge {
			n.entries[n.find(e.key)].repeated, seen[e.key] = seen[e.key], true
		}
	}
}

// assignments lists every key that the written entries set, in the order in
// which Kubernetes sets them.
func assignments(written []entry) []entry {
	all := make([]entry, 0, len(written))
	for _, e := range written {
		if !e.merge {
			all = append(all, e)
			continue
		}
		sources := []entry{e}
		if e.value.kind == KindSequence {
			sources = e.value.all()
		}
		for _, from := range slices.Backward(sources) { // the first in a list wins
			for _, field := range from.value.all() {
				field.merged = true
				all = append(all, field)
			}
		}
	}
	return all
}

// coercedTwice refuses a mapping that sets one key twice, once or both times
// written as a number or boolean. The keys 1 and "1" differ in YAML but not in
// JSON, so Kubernetes keeps one of them at random.
func (l *locator) coercedTwice(n *Node) error {
	for _, e := range assignments(n.written) {
		kept := n.entries[n.find(e.key)]
		if e.start == kept.start || !e.coerced && !kept.coerced {
			continue
		}
		first, later := l.origin.Position(e.start), l.origin.Position(kept.start)
		return &errtypes.Finding{
			Reason: errtypes.DuplicateKey, Rule: RuleDuplicateKey.Rule, Position: later, End: l.origin.Position(kept.keyEnd), Related: []errtypes.Position{first},
			Message: fmt.Sprintf("the keys on line %d and line %d are both read as %s", first.Line, later.Line, phrase.Quote(e.key)),
			Hint:    "remove one, or quote a key that is meant as text",
		}
	}
	return nil
}

func mergeable(n *Node) bool {
	if n.kind != KindSequence || n.style == alias {
		return n.kind == KindMapping
	}
	return !slices.ContainsFunc(n.all(), func(e entry) bool { return e.value.kind != KindMapping })
}

// Duplicates reports every key at or below p that its mapping has twice, with
// both lines. Kubernetes keeps only the later, whole.
func (p Place) Duplicates() errtypes.Findings {
	var findings errtypes.Findings
	p.walkIrregular(p.Node(), func(at Place, n *Node) {
		findings = at.appendRepeats(findings, n.written, false)
	})
	return findings
}

// Overrides reports every key at or below p that is set twice with the help of
// a "<<". That is legal YAML, but strict readers such as kubeadm's refuse it.
func (p Place) Overrides() errtypes.Findings {
	var findings errtypes.Findings
	p.walkIrregular(p.Node(), func(at Place, n *Node) {
		findings = at.appendRepeats(findings, assignments(n.written), true)
	})
	return findings
}

// walkIrregular visits the mappings at or below n whose text has duplicate or
// merge keys. Each is visited where it is written, not at its aliases.
func (p Place) walkIrregular(n *Node, visit func(Place, *Node)) {
	if n == nil || n.style == alias {
		return
	}
	if n.locate(); n.written != nil {
		visit(p, n)
	}
	for i, e := range n.syntax() {
		if e.value.Len() > 0 {
			p.child(n, i, e).walkIrregular(e.value, visit)
		}
	}
}

// appendRepeats reports the entries whose key an earlier one has: those that
// involve a merge, or those that do not. It stops just past [collect.Cap], so that a
// collector says that there are more.
func (p Place) appendRepeats(findings errtypes.Findings, entries []entry, byMerge bool) errtypes.Findings {
	seen := map[string]entry{}
	for _, e := range entries {
		if e.merge || len(findings) > collect.Cap {
			continue
		}
		first, repeated := seen[e.key]
		if !repeated {
			seen[e.key] = e
		}
		if !repeated || byMerge != (first.merged || e.merged) {
			continue
		}
		at, before := p.stream.source.Position(e.start), p.stream.source.Position(first.start)
		f := errtypes.Finding{
			Reason: errtypes.DuplicateKey, Rule: RuleDuplicateKey.Rule, Field: p.Key(e.key).Path(),
			Position: at, End: p.stream.source.Position(e.keyEnd), Related: []errtypes.Position{before},
			Message: fmt.Sprintf("the key is on line %d and again on line %d", before.Line, at.Line),
			Hint:    "only the later one is read; join the two",
		}
		if byMerge {
			f.Hint = "strict readers do not let << and another key set the same field; write the mapping out"
		}
		findings = append(findings, f)
	}
	return findings
}

// Unique returns an error if a key on the path to p is duplicated, so that what
// stands at p is not all that its writer meant.
func (p Place) Unique() error {
	if p.parent == nil {
		return nil
	}
	_, err := p.unique()
	return err
}

// unique is [Place.Unique], and returns the value at p too.
func (p *Place) unique() (_ *Node, err error) {
	holder := p.stream.current()
	if p.parent != nil {
		if holder, err = p.parent.unique(); err != nil {
			return nil, err
		}
	}
	i := p.indexIn(holder)
	if i < 0 {
		return nil, nil //nolint:nilnil // A missing value is nil.
	}
	if !holder.at(i).repeated {
		return holder.at(i).value, nil
	}
	same := slices.DeleteFunc(slices.Clone(holder.written), func(e entry) bool { return e.key != p.key })
	return holder.at(i).value, p.parent.appendRepeats(nil, same, false).Err()
}
