package patch

import (
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// A keyedList is a list whose items have names, and can therefore be merged.
type keyedList struct {
	items string // what they are called
	name  func(item *yamltree.Node) string
	// combine returns an old item with what a patch says of it. Without it, the
	// patch's item takes the old one's place.
	combine func(old, patch *yamltree.Node) *yamltree.Node
	byName  bool // the items have a field "name"
}

var (
	flags     = keyedList{items: "flags", name: func(n *yamltree.Node) string { return flagName(nameField(n)) }, byName: true}
	variables = keyedList{items: "variables", name: nameField, byName: true}
	volumes   = keyedList{items: "volumes", name: nameField, combine: overlay, byName: true}
	taints    = keyedList{items: "taints", name: taintName}
	sans      = keyedList{items: "SANs", name: func(n *yamltree.Node) string { return spec.CanonicalSAN(n.Text()) }, combine: keepOld}
	names     = keyedList{items: "names", name: (*yamltree.Node).Text}
)

// keyedLists holds them by their field.
var keyedLists = map[string]keyedList{
	"extraArgs": flags, "kubeletExtraArgs": flags, "extraEnvs": variables, "extraVolumes": volumes,
	"certSANs": sans, "serverCertSANs": sans, "peerCertSANs": sans,
	"taints": taints, "registerWithTaints": taints,
	"skipPhases": names, "ignorePreflightErrors": names,
}

func nameField(item *yamltree.Node) string { return item.Get("name").Text() }

// flagName returns a flag's name as the components read it.
func flagName(written string) string { return strings.ReplaceAll(written, "_", "-") }

func taintName(item *yamltree.Node) string {
	if item.Get("key").Text() == "" {
		return ""
	}
	return item.Get("key").Text() + ":" + item.Get("effect").Text()
}

func keepOld(old, _ *yamltree.Node) *yamltree.Node { return old }

// overlay returns old with the fields of patch, and without those that are null there.
func overlay(old, patch *yamltree.Node) *yamltree.Node {
	var fields []yamltree.Field
	for key, value := range old.Fields() {
		if patch.Get(key) == nil {
			fields = append(fields, yamltree.Field{Key: key, Value: value})
		}
	}
	for key, value := range patch.Fields() {
		if value.Kind() != yamltree.KindNull {
			fields = append(fields, yamltree.Field{Key: key, Value: value})
		}
	}
	return yamltree.Mapping(fields...)
}

// An item is a value for a list, with the place in the patch that it comes from.
type item struct {
	value *yamltree.Node
	from  yamltree.Place
}

func itemsOf(list yamltree.Place) []item {
	var items []item
	for _, at := range list.Items() {
		items = append(items, item{at.Node(), at})
	}
	return items
}

// mergeItems makes the items the only ones with their names in the list at a place.
// Each takes the place of an old one, or else goes last.
func (t *patched) mergeItems(at yamltree.Place, list keyedList, items []item) error {
	wanted := map[string]int{}
	for _, item := range items {
		name := list.name(item.value)
		if name == "" {
			return item.from.Finding(errtypes.Required, "the item has no name, so it cannot be merged into the "+list.items, "")
		}
		wanted[name]++
	}
	err := document.DeleteItems(at, func(old *yamltree.Node) bool {
		name := list.name(old)
		room, named := wanted[name]
		if named {
			wanted[name]--
		}
		return named && room <= 0
	})
	if err != nil {
		return err
	}
	slots := map[string][]int{}
	for i, old := range at.Node().Items() {
		slots[list.name(old)] = append(slots[list.name(old)], i)
	}
	for _, item := range items {
		name, i := list.name(item.value), at.Node().Len()
		if free := slots[name]; len(free) == 0 {
			err = at.Append(item.value)
		} else {
			i, slots[name] = free[0], free[1:]
			if list.combine != nil {
				item.value = list.combine(at.Index(i).Node(), item.value)
			}
			err = at.Index(i).Set(item.value)
		}
		if err != nil {
			return err
		}
		t.origins[at.Index(i).Path()] = item.from.Position()
	}
	return nil
}
