package yamledit

import (
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// drops returns the finding for the part of a patch that puts value in the place of old,
// which stands at at, if that loses list items or fields.
func drops(at, patch yamltree.Place, old, value *yamltree.Node) *errtypes.Finding {
	lost := losses(nil, at, old, value)
	if len(lost) == 0 {
		return nil
	}
	const most = 10
	names := make([]string, len(lost))
	for i, place := range lost[:min(len(lost), most)] {
		names[i] = place.Path()
		if name := place.Node().Get("name").Text(); name != "" {
			names[i] += " (" + phrase.Quote(name) + ")"
		}
	}
	return patch.Breaks(yamltree.RulePatchDrops, "the patch replaces the whole value, and so drops "+phrase.List(names, most),
		"repeat what is to stay, or set one item by a path such as containers[name=app].image")
}

// losses appends the places, below at, of what old has and value lacks.
func losses(lost []yamltree.Place, at yamltree.Place, old, value *yamltree.Node) []yamltree.Place {
	for key, field := range old.Fields() {
		if kept := value.Get(key); kept == nil || kept.Omitted() && field.Kind() != yamltree.KindNull {
			lost = append(lost, at.Key(key))
		} else {
			lost = losses(lost, at.Key(key), field, kept)
		}
	}
	if old.Kind() != yamltree.KindSequence {
		return lost
	}
	for i, successor := range successors(old, value) {
		if item := at.Index(i); successor == nil {
			lost = append(lost, item)
		} else {
			lost = losses(lost, item, item.Node(), successor)
		}
	}
	return lost
}

// successors returns for each item of old the item of list that takes its place, or nil. That
// is an equal one, or else a mapping with the same name or, failing that, the same first field.
func successors(old, list *yamltree.Node) []*yamltree.Node {
	type trait struct{ key, value string } // with no key, the whole item
	var items []*yamltree.Node
	having := map[trait][]int{}
	for i, item := range list.Items() {
		whole := trait{value: item.Fingerprint()}
		items, having[whole] = append(items, item), append(having[whole], i)
		for key, value := range item.Fields() {
			field := trait{"." + key, value.Fingerprint()}
			having[field] = append(having[field], i)
		}
	}
	take := func(t trait) (item *yamltree.Node) {
		for ; item == nil && len(having[t]) > 0; having[t] = having[t][1:] {
			item, items[having[t][0]] = items[having[t][0]], nil
		}
		return item
	}
	found := make([]*yamltree.Node, old.Len())
	for i, item := range old.Items() {
		found[i] = take(trait{value: item.Fingerprint()})
	}
	for i, item := range old.Items() {
		for key, value := range item.Fields() {
			if name := item.Get("name"); name != nil {
				key, value = "name", name
			}
			if found[i] == nil {
				found[i] = take(trait{"." + key, value.Fingerprint()})
			}
			break
		}
	}
	return found
}
