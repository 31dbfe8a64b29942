package kubeadmcfg

import (
	"errors"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// An argList is the extra arguments of one component, in either form.
type argList struct {
	yamltree.Place
	mapping bool // the document's API version wants a mapping, not a list
}

func (d document) args(at yamltree.Place) argList { return argList{at, d.apiVersion == v1beta3} }

// An arg is one extra argument.
type arg struct {
	name         string
	whole, value yamltree.Place // the same in a mapping
}

// all returns the arguments in order, whichever form they have.
func (l argList) all() []arg {
	var all []arg
	for name := range l.Node().Fields() {
		all = append(all, arg{name, l.Key(name), l.Key(name)})
	}
	for i, item := range l.Node().Items() {
		all = append(all, arg{item.Get("name").Text(), l.Index(i), l.Index(i).Key("value")})
	}
	return all
}

// values returns the places of a flag's values.
func (l argList) values(name string) []yamltree.Place {
	var values []yamltree.Place
	if l.Node().Get(name) != nil {
		values = append(values, l.Key(name))
	}
	for i, item := range l.Node().Items() {
		if item.Get("name").Text() == name {
			values = append(values, l.Index(i).Key("value"))
		}
	}
	return values
}

// last returns the last value of a flag, or "".
func (l argList) last(name string) string {
	values := l.values(name)
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1].Node().Text()
}

// formFault reports arguments that are not in the form of their API version.
func (l argList) formFault() *errtypes.Finding {
	kind, hint := yamltree.KindSequence, `from v1beta4, each argument is an item with "name:" and "value:"`
	if l.mapping {
		kind, hint = yamltree.KindMapping, `in v1beta3, each argument is a "name: value" line`
	}
	f := findingIn(l.Expect(kind))
	if f != nil {
		f.Hint = hint
	}
	return f
}

func (l argList) editable() error {
	if f := l.formFault(); f != nil {
		return f
	}
	for i, n := range l.Node().Items() {
		if n.Len() == 2 && n.Get("name") != nil && n.Get("value") != nil {
			continue
		}
		item := l.Index(i)
		if err := item.Expect(yamltree.KindMapping); err != nil {
			return err
		}
		for _, key := range []string{"name", "value"} {
			if err := mistyped(item, extraArgs.Elem, key); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l argList) set(name, value string) error {
	if l.mapping {
		return setScalar(l.Key(name), yamltree.String(value))
	}
	return l.updateList(yamltree.Mapping(yamltree.Field{Key: name, Value: yamltree.String(value)}))
}

func (l argList) remove(name string) error {
	if l.mapping {
		return l.Key(name).Delete()
	}
	return l.updateList(yamltree.Mapping(yamltree.Field{Key: name, Value: yamltree.Null()}))
}

// updateList leaves each flag that is a key of changes with that one value, or
// with none if it is null.
func (l argList) updateList(changes *yamltree.Node) error {
	seen := map[string]bool{}
	err := deleteItems(l.Place, func(item *yamltree.Node) bool {
		name := item.Get("name").Text()
		change, again := changes.Get(name), seen[name]
		seen[name] = true
		return change != nil && (again || change.Kind() == yamltree.KindNull)
	})
	if err != nil {
		return err
	}
	for i, item := range l.Node().Items() {
		if change := changes.Get(item.Get("name").Text()); change != nil {
			// With a mergeMethod, the value would be only a part of the flag.
			if err := errors.Join(l.Index(i).Key("mergeMethod").Delete(), setScalar(l.Index(i).Key("value"), change)); err != nil {
				return err
			}
		}
	}
	var added []*yamltree.Node
	for name, change := range changes.Fields() {
		if !seen[name] && change.Kind() != yamltree.KindNull {
			added = append(added, argItem(name, change.Text()))
		}
	}
	return l.Append(added...)
}

func (l argList) add(name, value string) error {
	values := l.values(name)
	if i := slices.IndexFunc(values, func(at yamltree.Place) bool { return at.Node().Text() == value }); i >= 0 {
		return setScalar(values[i], yamltree.String(value)) // It may lack its quotes.
	}
	switch {
	case !l.mapping:
		return l.Append(argItem(name, value))
	case len(values) > 0:
		return values[0].Finding(errtypes.Unsupported, "the flag has a value already, and v1beta3 allows only one", migrateHint)
	}
	return l.set(name, value)
}

// extend adds comma-separated parts to the last value of a flag that holds a list.
func (l argList) extend(name, parts string) error {
	values := l.values(name)
	switch {
	case parts == "":
		return nil
	case len(values) == 0:
		return l.set(name, parts)
	}
	last := values[len(values)-1]
	if before := strings.TrimRight(last.Node().Text(), ", \r\n"); before != "" {
		parts = before + "," + parts
	}
	return last.Set(yamltree.String(parts))
}

func argItem(name, value string) *yamltree.Node {
	return yamltree.Mapping(
		yamltree.Field{Key: "name", Value: yamltree.String(name)},
		yamltree.Field{Key: "value", Value: yamltree.String(value)},
	)
}
