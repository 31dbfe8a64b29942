package derived

import (
	"cmp"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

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
