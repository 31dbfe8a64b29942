package kind

import (
	"slices"

	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/derived"
)

// A merger applies merge patches as kind's pkg/internal/patch does: by RFC 7386, except
// that it adds to certSANs, and in v1beta4 merges arguments by name.
type merger struct {
	*checker
	patch   *patch
	version string
	// sans holds the items of each list of SANs, so that many patches take linear time.
	sans map[*derived.Value]map[string]bool
}

// applyPatches applies the patches that match to the documents of a node.
func (c *checker) applyPatches(patches []*patch, docs documents, version string, n node) {
	sans := map[*derived.Value]map[string]bool{}
	for _, p := range patches {
		switch doc := docs[p.kind]; {
		case p.unread:
			c.Open = true
		case doc == nil || !p.appliesTo(version):
		case p.json:
			c.applyJSON(p.body, doc)
			clear(sans)
		default:
			m := merger{checker: c, patch: p, version: apiVersionOf(p.kind, version), sans: sans}
			if !n.reads(p.kind) {
				m.checker = &checker{} // No fault of the result matters on this node.
			}
			apiVersion, kind := doc.Get("apiVersion"), doc.Get("kind")
			m.merge(doc, p.body).Set("apiVersion", apiVersion).Set("kind", kind)
		}
	}
}

// merge returns target, which may be nil, with the value at a place of the patch merged into it.
func (m merger) merge(target *derived.Value, at yamltree.Place) *derived.Value {
	switch n := at.Node(); {
	case n.Kind() == yamltree.KindNull:
		return nil
	case n.Kind() != yamltree.KindMapping && target.Kind() != yamltree.KindNull:
		return derived.Copy(at).Because(at) // A fix that removed it would bring back the earlier value.
	case n.Kind() != yamltree.KindMapping:
		return derived.Copy(at)
	case target.Kind() != yamltree.KindMapping:
		target = derived.Mapping()
	}
	for key := range at.Node().Fields() {
		switch old, value := target.Get(key), at.Key(key); {
		case schema.Unfilled(value.Node()):
			target.Set(key, derived.Copy(value))
		case key == "certSANs":
			target.Set(key, m.mergeSANs(old, value))
		case derived.IsArgs(key) && m.version == v1beta4:
			target.Set(key, m.mergeArgs(old, value))
		case derived.IsArgs(key) && value.Node().Kind() == yamltree.KindSequence:
			m.Error(ruleInvalidPatch, value.Breaks(ruleInvalidPatch,
				"kind writes "+m.version+", which has no list here", "write a mapping of names to values"))
			target.Set(key, derived.Copy(value).ArgMapping())
		default:
			target.Set(key, m.merge(old, value))
		}
	}
	return target.From(at)
}

func (m merger) mergeSANs(target *derived.Value, at yamltree.Place) *derived.Value {
	if at.Node().Kind() != yamltree.KindSequence {
		m.ignored(at, "kind only adds to certSANs, and ignores a value that is not a list", "")
		return target
	}
	if target.Kind() != yamltree.KindSequence {
		target = derived.List()
	}
	listed := m.sans[target]
	if listed == nil {
		listed = map[string]bool{}
		for _, san := range target.Items() {
			listed[san.Text()] = true
		}
		m.sans[target] = listed
	}
	for _, san := range at.Items() {
		if text := san.Node().Text(); !listed[text] {
			listed[text] = true
			target.SetItems(append(target.Items(), derived.Copy(san)))
		}
	}
	return target.From(at)
}

// mergeArgs merges arguments into a list of v1beta4. One without a value is removed.
func (m merger) mergeArgs(target *derived.Value, at yamltree.Place) *derived.Value {
	given := derived.Copy(at)
	if m.patch.apiVersion == "" {
		given = given.ArgList()
	}
	if given.Kind() != yamltree.KindSequence {
		if given.Kind() != yamltree.KindNull {
			m.ignored(at, "kind ignores these arguments, because they are a list in "+v1beta4, "give each as an item with a name and a value")
		}
		return target
	}
	args, index := target.ArgList().Items(), map[string]int{}
	for i, arg := range slices.Backward(args) {
		index[arg.Get("name").Text()] = i
	}
	patched := map[string]bool{}
	for _, arg := range given.Items() {
		place, _ := arg.Place()
		name := arg.Get("name").Text()
		i, exists := index[name]
		switch {
		case placeholder.In(arg.Text()):
			args = append(args, arg)
			continue
		case arg.Get("name").Kind() != yamltree.KindString, arg.Get("value") == nil && !exists:
			m.ignored(place, "kind ignores an argument that lacks a name or a value", "")
			continue
		case patched[name]:
			m.ignored(place, "kind keeps only the last "+derived.QuoteName(name),
				"join the values with commas, or use a JSON patch")
		}
		patched[name] = true
		arg = keepFields(arg, "name", "value")
		switch removes := arg.Get("value").Kind() == yamltree.KindNull; {
		case exists && removes:
			args[i] = nil
			delete(index, name)
		case exists:
			args[i] = arg.Because(place)
		case !removes:
			args, index[name] = append(args, arg), len(args)
		}
	}
	return derived.List(slices.DeleteFunc(args, func(arg *derived.Value) bool { return arg == nil })...).From(at)
}

func keepFields(v *derived.Value, keys ...string) *derived.Value {
	for _, key := range v.Keys() {
		if !slices.Contains(keys, key) {
			v.Set(key, nil)
		}
	}
	return v
}
