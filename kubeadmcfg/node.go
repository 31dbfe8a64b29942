package kubeadmcfg

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/internal/kubevalue"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// SetNodeLabels sets labels that the node gives itself when it registers, and
// keeps the others. They go into the kubelet's node-labels argument, in the
// InitConfiguration and the JoinConfiguration. It refuses a label that stops the
// kubelet from starting, such as one under node-role.kubernetes.io.
func (f *File) SetNodeLabels(labels map[string]string) error {
	return f.docs().EditArgs(Kubelet, func(_ document.Document, args document.Args) error {
		var errs []error
		for _, key := range slices.Sorted(maps.Keys(labels)) {
			label := components.Arg{Name: labelsFlag, Value: key + "=" + labels[key]}
			if fault := labelFault(key, labels[key]); fault != nil {
				errs = append(errs, finding.Refusal(fault, args.List))
			} else if fault := finding.In(args.Program().Validate(label)); fault != nil && !args.Force {
				errs = append(errs, gate.NeedsForce(finding.Refusal(fault, args.List)))
			}
		}
		if len(errs) > 0 {
			return errors.Join(errs...)
		}
		return editLabels(args, labels, nil)
	})
}

// RemoveNodeLabels removes labels from the kubelet's node-labels argument, and
// the argument itself if that leaves it empty.
func (f *File) RemoveNodeLabels(keys ...string) error {
	return document.WithoutCreateHint(f.docs().EditArgs(Kubelet, func(_ document.Document, args document.Args) error {
		return editLabels(args, nil, keys)
	}))
}

const labelsFlag = "node-labels"

// editLabels sets and removes "key=value" pairs of the node-labels arguments. A new pair
// goes into the last, and an argument that is left with none is removed.
func editLabels(args document.Args, set map[string]string, remove []string) error {
	if flag := args.Flag(labelsFlag); flag.IsSet && flag.Expect(yamltree.KindString) != nil {
		return flag.Expect(yamltree.KindString)
	}
	var values [][]string
	absent := maps.Clone(set)
	for _, written := range args.Get(labelsFlag) {
		var pairs []string
		for _, pair := range strings.Split(written.Value, ",") {
			key, _, _ := strings.Cut(pair, "=")
			key = strings.TrimSpace(key)
			if value, named := set[key]; named {
				pair = key + "=" + value
			}
			if delete(absent, key); !slices.Contains(remove, key) {
				pairs = append(pairs, pair)
			}
		}
		values = append(values, pairs)
	}
	if len(values) == 0 {
		values = [][]string{nil}
	}
	last := &values[len(values)-1]
	for _, key := range slices.Sorted(maps.Keys(absent)) {
		*last = append(slices.DeleteFunc(*last, func(pair string) bool { return strings.TrimSpace(pair) == "" }), key+"="+absent[key])
	}
	var kept []components.Arg
	for _, pairs := range values {
		if len(pairs) > 0 {
			kept = append(kept, components.Arg{Name: labelsFlag, Value: strings.Join(pairs, ",")})
		}
	}
	if len(kept) == 0 {
		return args.Remove(labelsFlag)
	}
	args.Force = true // The new labels are judged, and a fault in the others must not block them.
	return args.Merge(kept)
}

// labelFault judges the key and value of a label or a taint, which have one syntax.
func labelFault(key, value string) *errtypes.Finding {
	return cmp.Or(kubevalue.LabelKey(key), kubevalue.LabelValue(value))
}

// A Taint keeps the pods that do not tolerate it off a node.
type Taint struct {
	Key, Value string
	// Effect is NoSchedule, PreferNoSchedule or NoExecute.
	Effect string
}

// AddTaints adds to the taints with which the node registers, in the
// InitConfiguration and the JoinConfiguration. A taint with the same key and
// effect gets the new value.
//
// kubeadm gives a control-plane node its default taint only if the file lists no
// taints. So that the node keeps that taint, AddTaints writes it into the list too.
func (f *File) AddTaints(taints ...Taint) error {
	return f.editTaints(func(d document.Document, list yamltree.Place) error {
		for _, t := range taints {
			if fault := t.fault(); fault != nil {
				return finding.Refusal(fault, list)
			}
			if err := cmp.Or(d.WriteDefaultTaints(list, f.config.Target()), t.addTo(list)); err != nil {
				return err
			}
		}
		return nil
	})
}

// RemoveTaints removes the taints with the given keys. Removing kubeadm's own
// "node-role.kubernetes.io/control-plane" writes an empty list, which lets
// ordinary pods run on a control-plane node.
func (f *File) RemoveTaints(keys ...string) error {
	named := func(key string) bool { return slices.Contains(keys, key) }
	return f.editTaints(func(d document.Document, list yamltree.Place) error {
		if slices.ContainsFunc(spec.DefaultTaints(f.config.Target()), named) {
			if err := d.WriteDefaultTaints(list, f.config.Target()); err != nil {
				return err
			}
		}
		return document.DeleteItems(list, func(item *yamltree.Node) bool { return named(item.Get("key").Text()) })
	})
}

func (f *File) editTaints(edit func(d document.Document, list yamltree.Place) error) error {
	return f.docs().EditEach([]Kind{InitConfiguration, JoinConfiguration}, func(d document.Document) error {
		list, err := d.ObjectList("nodeRegistration", "taints")
		if err != nil {
			return err
		}
		return edit(d, list)
	})
}

func (t Taint) fault() *errtypes.Finding {
	return cmp.Or(kubevalue.TaintEffect(t.Effect), labelFault(t.Key, t.Value))
}

func (t Taint) addTo(list yamltree.Place) error {
	node := func(old *yamltree.Node) *yamltree.Node {
		return document.Overlaid(old,
			yamltree.Field{Key: "key", Value: yamltree.String(t.Key)},
			yamltree.Field{Key: "value", Value: yamltree.String(t.Value)},
			yamltree.Field{Key: "effect", Value: yamltree.String(t.Effect)},
		)
	}
	for _, item := range list.Items() {
		if n := item.Node(); n.Get("key").Text() == t.Key && n.Get("effect").Text() == t.Effect {
			return item.Set(node(n))
		}
	}
	return list.Append(node(nil))
}
