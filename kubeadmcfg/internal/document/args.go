package document

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// An ArgList is the extra arguments of one component, in either form.
type ArgList struct {
	yamltree.Place
	Mapping bool // the document's API version wants a mapping, not a list
}

func (d Document) ArgsAt(at yamltree.Place) ArgList { return ArgList{at, d.APIVersion == spec.V1beta3} }

// An arg is one extra argument.
type arg struct {
	Name         string
	Whole, Value yamltree.Place // the same in a mapping
}

// All returns the arguments in order, whichever form they have.
func (l ArgList) All() []arg {
	var all []arg
	for name := range l.Node().Fields() {
		all = append(all, arg{name, l.Key(name), l.Key(name)})
	}
	for i, item := range l.Node().Items() {
		all = append(all, arg{item.Get("name").Text(), l.Index(i), l.Index(i).Key("value")})
	}
	return all
}

// Values returns the places of a flag's values.
func (l ArgList) Values(name string) []yamltree.Place {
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
func (l ArgList) last(name string) string {
	values := l.Values(name)
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1].Node().Text()
}

// FormFault reports arguments that are not in the form of their API version.
func (l ArgList) FormFault() *errtypes.Finding {
	kind, hint := yamltree.KindSequence, `from v1beta4, each argument is an item with "name:" and "value:"`
	if l.Mapping {
		kind, hint = yamltree.KindMapping, `in v1beta3, each argument is a "name: value" line`
	}
	f := finding.In(l.Expect(kind))
	if f != nil {
		f.Hint = hint
	}
	return f
}

func (l ArgList) Editable() error {
	if f := l.FormFault(); f != nil {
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
			if err := Mistyped(item, spec.ExtraArgs.Elem, key); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l ArgList) SetArg(name, value string) error {
	if l.Mapping {
		return SetScalar(l.Key(name), yamltree.String(value))
	}
	return l.UpdateList(yamltree.Mapping(yamltree.Field{Key: name, Value: yamltree.String(value)}))
}

func (l ArgList) RemoveArg(name string) error {
	if l.Mapping {
		return l.Key(name).Delete()
	}
	return l.UpdateList(yamltree.Mapping(yamltree.Field{Key: name, Value: yamltree.Null()}))
}

// UpdateList leaves each flag that is a key of changes with that one value, or
// with none if it is null.
func (l ArgList) UpdateList(changes *yamltree.Node) error {
	seen := map[string]bool{}
	err := DeleteItems(l.Place, func(item *yamltree.Node) bool {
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
			if err := errors.Join(l.Index(i).Key("mergeMethod").Delete(), SetScalar(l.Index(i).Key("value"), change)); err != nil {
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

func (l ArgList) Add(name, value string) error {
	values := l.Values(name)
	if i := slices.IndexFunc(values, func(at yamltree.Place) bool { return at.Node().Text() == value }); i >= 0 {
		return SetScalar(values[i], yamltree.String(value)) // It may lack its quotes.
	}
	switch {
	case !l.Mapping:
		return l.Append(argItem(name, value))
	case len(values) > 0:
		return values[0].Finding(errtypes.Unsupported, "the flag has a value already, and v1beta3 allows only one", spec.MigrateHint)
	}
	return l.SetArg(name, value)
}

// extend adds comma-separated parts to the last value of a flag that holds a list.
func (l ArgList) extend(name, parts string) error {
	values := l.Values(name)
	switch {
	case parts == "":
		return nil
	case len(values) == 0:
		return l.SetArg(name, parts)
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

// UpdateGates changes the gates that the feature-gates arguments name, and
// returns the rest as text for such an argument.
func (l ArgList) UpdateGates(gates map[string]bool) (rest string, err error) {
	absent, prefix := maps.Clone(gates), ""
	for _, at := range l.Values(spec.GatesFlag) {
		if err := at.Expect(yamltree.KindString); err != nil {
			return "", err
		}
		settings, fault := spec.ReadGates(at.Node().Text())
		if fault != nil {
			return "", finding.At(fault, at)
		}
		parts := make([]string, len(settings))
		for i, g := range settings {
			parts[i], prefix = g.Written, max(prefix, g.Prefix)
			if enabled, named := gates[g.Name]; named && enabled != g.Enabled {
				parts[i] = g.Written[:strings.IndexByte(g.Written, '=')+1] + strconv.FormatBool(enabled)
			}
			delete(absent, g.Name)
		}
		if value := strings.Join(parts, ","); value != at.Node().Text() {
			if err := at.Set(yamltree.String(value)); err != nil {
				return "", err
			}
		}
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(absent)) {
		parts = append(parts, fmt.Sprintf("%s%s=%t", prefix, name, absent[name]))
	}
	return strings.Join(parts, ","), nil
}

func (l ArgList) MergeGates(gates map[string]bool) error {
	rest, err := l.UpdateGates(gates)
	if err != nil {
		return err
	}
	return l.extend(spec.GatesFlag, rest)
}

const LabelsFlag = "node-labels"

func (l ArgList) MergeLabels(labels map[string]string) error {
	absent := maps.Clone(labels)
	err := l.RewriteLabels(func(key, written string) string {
		delete(absent, key)
		if value, named := labels[key]; named {
			return key + "=" + value
		}
		return written
	})
	if err != nil {
		return err
	}
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(absent)) {
		parts = append(parts, key+"="+absent[key])
	}
	return l.extend(LabelsFlag, strings.Join(parts, ","))
}

// RewriteLabels replaces each "key=value" of the node-labels arguments by what
// rewrite returns, which is "" to remove it.
func (l ArgList) RewriteLabels(rewrite func(key, written string) string) error {
	for _, a := range slices.Backward(l.All()) {
		if a.Name != LabelsFlag {
			continue
		}
		if err := a.Value.Expect(yamltree.KindString); err != nil {
			return err
		}
		var parts []string
		for _, written := range strings.Split(a.Value.Node().Text(), ",") {
			key, _, _ := strings.Cut(written, "=")
			if part := rewrite(strings.TrimSpace(key), written); part != "" || written == "" {
				parts = append(parts, part)
			}
		}
		var err error
		switch value := strings.Join(parts, ","); value {
		case a.Value.Node().Text():
		case "":
			err = a.Whole.Delete()
		default:
			err = a.Value.Set(yamltree.String(value))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
