package yamledit

import (
	"cmp"
	"slices"
)

// An objectIndex finds objects by Selector, and follows the edits that add, rename or remove
// one. A nil index ignores those.
type objectIndex struct {
	// byDocument has, for each id, the document and then the items of its List. Each item
	// keeps the index that it had at first.
	byDocument map[int][]*Document
	// matches has the sets of fields that have been asked for. An object is listed under
	// each Selector that it has ever had.
	matches map[fieldSet]map[Selector][]*Document
}

// A fieldSet says which fields of a Selector are set.
type fieldSet struct{ kind, name, namespace bool }

// of returns s with only these fields.
func (f fieldSet) of(s Selector) Selector {
	only := func(set bool, text string) string {
		if !set {
			return ""
		}
		return text
	}
	return Selector{only(f.kind, s.Kind), only(f.name, s.Name), only(f.namespace, s.Namespace)}
}

func (x *objectIndex) add(docs []*Document) {
	for i := 0; x != nil && i < len(docs); i++ {
		o := docs[i]
		x.byDocument[o.id] = append(x.byDocument[o.id], o)
		x.list(o)
	}
}

func (x *objectIndex) list(o *Document) {
	for fields, matches := range x.matches {
		matches[fields.of(o.object)] = append(matches[fields.of(o.object)], o)
	}
}

// slot returns the place of d in byDocument.
func (d *Document) slot() int {
	if d.isItem {
		return 1 + d.item
	}
	return 0
}

// has is false for an item of what is no longer a List.
func (x *objectIndex) has(d *Document) bool { return x != nil && d.slot() < len(x.byDocument[d.id]) }

func (x *objectIndex) rename(d *Document) {
	if x.has(d) {
		o := x.byDocument[d.id][d.slot()]
		o.object = d.object
		x.list(o)
	}
}

func (x *objectIndex) remove(d *Document) {
	switch {
	case !x.has(d):
	case d.isItem:
		x.byDocument[d.id] = slices.Delete(x.byDocument[d.id], d.slot(), d.slot()+1)
	default:
		delete(x.byDocument, d.id)
	}
}

// find returns what s matches, in the order of the file.
func (x *objectIndex) find(s Selector) (found []*Document) {
	fields := fieldSet{s.Kind != "", s.Name != "", s.Namespace != ""}
	if x.matches[fields] == nil {
		x.matches[fields] = map[Selector][]*Document{}
		only := objectIndex{matches: map[fieldSet]map[Selector][]*Document{fields: x.matches[fields]}}
		for _, objects := range x.byDocument {
			for _, o := range objects {
				only.list(o)
			}
		}
	}
	inOrder := func(a, b *Document) int {
		return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(a.slot(), b.slot()))
	}
	for _, o := range slices.Compact(slices.SortedFunc(slices.Values(x.matches[fields][s]), inOrder)) {
		if slot, inFile := slices.BinarySearchFunc(x.byDocument[o.id], o, inOrder); inFile && fields.of(o.object) == s {
			doc := *o
			doc.item = max(slot-1, 0)
			found = append(found, &doc)
		}
	}
	return found
}
