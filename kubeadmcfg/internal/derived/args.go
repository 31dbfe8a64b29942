package derived

import (
	"strings"

	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// IsArgs reports whether a key of kubeadm's documents holds extra arguments.
func IsArgs(key string) bool { return key == "extraArgs" || key == "kubeletExtraArgs" }

// ArgList returns a mapping of arguments as the list that kubeadm's v1beta4 has. It
// returns any other value as it is.
func (v *Value) ArgList() *Value {
	if v.Kind() != yamltree.KindMapping {
		return v
	}
	list := List()
	list.origin = v.origin
	for _, key := range v.Keys() {
		value, name := v.fields[key], Text(key)
		item := Mapping().Set("name", name).Set("value", value)
		item.Quiet, item.origin, name.origin = value.Quiet, value.origin, value.origin
		name.isKey = true
		list.items = append(list.items, item)
	}
	return list
}

// ArgMapping is the reverse of ArgList. Of two arguments with one name, the later stays.
func (v *Value) ArgMapping() *Value {
	if v.Kind() != yamltree.KindSequence {
		return v
	}
	mapping := Mapping()
	mapping.origin = v.origin
	for _, item := range v.items {
		if name, value := item.Get("name"), item.Get("value"); name != nil && value != nil {
			value.item = &item.at
			mapping.Set(name.Text(), value)
		}
	}
	return mapping
}

// QuoteName quotes a name, without any value that a slip has joined to it.
func QuoteName(name string) string {
	if end := strings.IndexAny(name, "=: "); end >= 0 {
		name = name[:end]
	}
	return phrase.Quote(name)
}
