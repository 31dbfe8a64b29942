package derived

import (
	"bytes"
	"cmp"
	"slices"
	"sort"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

// Edit makes an edit of the built file, and then the same in the places that its values
// came from. The file does not change.
func (f *File) Edit(edit func(*kubeadmcfg.File) error) error {
	k, err := kubeadmcfg.Load(f.text)
	if err == nil {
		err = edit(k)
	}
	if err != nil {
		return f.refusal(err)
	}
	return f.carry(k.Bytes(), f.docs...)
}

// carryFix makes a fix of the built text. It reads only the lines that the fix touches, so
// that many fixes cost no more than their own size.
func (f *File) carryFix(fix errtypes.Fix) error {
	lineAt := func(offset int) int {
		return sort.Search(len(f.lines), func(i int) bool { return f.lines[i].start > offset }) - 1
	}
	edit := fix.Splices[0] // A fix of YAML has only one.
	first, last := lineAt(edit.Start), lineAt(max(edit.End-1, edit.Start))
	for a, b := f.lines[first].parent, f.lines[last].parent; a != b; a, b = f.lines[first].parent, f.lines[last].parent {
		if a > b {
			first = a
		} else {
			last = b
		}
	}
	text := f.text.Content()
	after := slices.Concat(text[f.lines[first].start:edit.Start], []byte(edit.Text), text[edit.End:f.lines[last].end])
	parent := f.lines[first].parent
	if parent < 0 {
		return f.carry(after, f.docs[f.lines[first].doc:f.lines[last].doc+1]...)
	}
	part := &Value{kind: f.lines[parent].value.kind, origin: f.lines[parent].value.origin}
	for _, l := range f.lines[first : last+1] {
		if l.parent == parent && part.kind == yamltree.KindSequence {
			part.items = append(part.items, l.value)
		} else if l.parent == parent {
			part.Set(l.key, l.value)
		}
	}
	if len(bytes.TrimSpace(after)) == 0 {
		after = (&Value{kind: part.kind}).Node().JSON()
	}
	return f.carry(after, part)
}

// carry turns the values into the documents of a text.
func (f *File) carry(text []byte, values ...*Value) error {
	after, err := yamltree.ParseBytes("", text, yamltree.Options{})
	if err != nil {
		return err
	}
	change := func() error {
		for i, v := range values {
			if err := v.carry(after.Document(i).Node()); err != nil {
				return err
			}
		}
		return nil
	}
	if f.Tidy != nil {
		return f.Tidy(change)
	}
	return change()
}

// carry makes the changes that turn v into after, each at the place where the user
// wrote the value.
func (v *Value) carry(after *yamltree.Node) error {
	switch {
	case v.kind == yamltree.KindMapping && after.Kind() == v.kind:
		return v.carryFields(after)
	case v.kind == yamltree.KindSequence && after.Kind() == v.kind:
		return v.carryItems(after)
	case v.Node().Equal(after), v.Quiet:
		return nil
	case !v.editable():
		return notWritten()
	case v.isKey:
		return v.at.Rename(after.Text())
	}
	return v.at.Set(after)
}

func (v *Value) editable() bool { return v.written && !v.fixed }

func notWritten() error {
	return &errtypes.Finding{Reason: errtypes.Unsupported, Message: "the change is to a value that this file does not hold"}
}

func (v *Value) carryFields(after *yamltree.Node) error {
	// A new key with the value of one that is gone is taken for that key, renamed.
	var gone []string
	renamed := map[string]string{}
	for _, key := range v.Keys() {
		if after.Get(key) == nil {
			gone, renamed[v.fields[key].Node().Fingerprint()] = append(gone, key), key
		}
	}
	kept := map[string]bool{}
	for key, value := range after.Fields() {
		var err error
		if old := v.fields[key]; old != nil {
			err = old.carry(value)
		} else if former, ok := renamed[value.Fingerprint()]; ok && !kept[former] {
			kept[former], err = true, v.fields[former].rename(key)
		} else {
			err = v.add(key, value)
		}
		if err != nil {
			return err
		}
	}
	for _, key := range slices.Backward(gone) { // The fields may be items of a list.
		if !kept[key] {
			if err := v.fields[key].remove(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (v *Value) carryItems(after *yamltree.Node) error {
	identity := func(n *yamltree.Node) string { return cmp.Or(n.Get("name"), n).Fingerprint() }
	old, stays := map[string]bool{}, map[string]bool{}
	for _, item := range v.items {
		old[identity(item.Node())] = true
	}
	var rest []*yamltree.Node
	for _, item := range after.Items() {
		rest, stays[identity(item)] = append(rest, item), true
	}
	var gone []*Value
	for _, item := range v.items {
		if len(rest) == 0 || old[identity(rest[0])] && !stays[identity(item.Node())] {
			gone = append(gone, item)
			continue
		}
		if err := item.carry(rest[0]); err != nil {
			return err
		}
		rest = rest[1:]
	}
	for _, item := range slices.Backward(gone) {
		if err := item.remove(); err != nil {
			return err
		}
	}
	return v.append(rest)
}

// add gives the mapping v a field. The user may have written it as a list of arguments.
func (v *Value) add(key string, value *yamltree.Node) error {
	switch {
	case !v.editable():
		return notWritten()
	case v.at.Node().Kind() == yamltree.KindSequence:
		return v.at.Append(yamltree.Mapping(yamltree.Field{Key: "name", Value: yamltree.String(key)}, yamltree.Field{Key: "value", Value: value}))
	}
	return v.at.Key(key).Set(value)
}

// append adds items to the list v. The user may have written it as a mapping of arguments.
func (v *Value) append(items []*yamltree.Node) error {
	switch {
	case len(items) == 0:
		return nil
	case !v.editable():
		return notWritten()
	case v.at.Node().Kind() != yamltree.KindMapping:
		return v.at.Append(items...)
	}
	for _, arg := range items {
		if err := v.at.Key(arg.Get("name").Text()).Set(arg.Get("value")); err != nil {
			return err
		}
	}
	return nil
}

func (v *Value) remove() error {
	if !v.editable() {
		return notWritten()
	}
	return cmp.Or(v.item, &v.at).Delete()
}

func (v *Value) rename(key string) error {
	switch {
	case !v.editable():
		return notWritten()
	case v.item != nil:
		return v.item.Key("name").Set(yamltree.String(key))
	}
	return v.at.Rename(key)
}
