package podcheck

import (
	"maps"
	"slices"
	"sync"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// volumeShape has the kinds of volume that a control plane uses. A mapping under
// any other key is taken for another kind.
var volumeShape = sync.OnceValue(func() *schema.Shape {
	return schema.Object(schema.Fields{
		"name":     schema.Text.That(NameFault),
		"hostPath": schema.Object(schema.Fields{"path": schema.Text.That(HostPathFault), "type": schema.Text.That(PathTypeFault)}),
		"emptyDir configMap secret projected downwardAPI persistentVolumeClaim": schema.MapOf(nil),
	})
})

var mountShape = sync.OnceValue(func() *schema.Shape {
	return schema.Object(schema.Fields{
		"name mountPath subPath subPathExpr mountPropagation recursiveReadOnly": schema.Text,
		"readOnly": schema.Bool,
	})
})

// A table holds the items of a list by a name or a path.
type table[T any] struct {
	byKey map[string]T
	open  bool // a malformed item or a placeholder may stand for more
}

type mount struct {
	yamltree.Place
	volume yamltree.Place
	empty  bool // the volume holds nothing when the pod starts
}

// items checks the fields of a list's items, and returns those that can be relied on.
func (r *run) items(list yamltree.Place, item *schema.Shape, required ...string) (sound []yamltree.Place, open bool) {
	if err := list.Expect(yamltree.KindSequence); err != nil {
		if !schema.Unfilled(list.Node()) {
			r.Findings = append(r.Findings, errtypes.FindingsOf(err)...)
		}
		return nil, true
	}
	// A corrected key, such as readOnly, could stop a pod that runs today.
	fields := schema.Checker{
		Program: "Kubernetes", Rules: schema.Rules{UnknownField: ruleIgnoredKey, InvalidValue: ruleInvalidVolume},
		NoFixes: true, Most: limits.MaxFindings, Key: ignoredKey,
	}
	for _, at := range list.Items() {
		report := fields.Check(at, item)
		for _, f := range report.Findings {
			r.add(&f, f.Severity)
		}
		ok := at.Node().Kind() == yamltree.KindMapping
		if !ok && report.Findings == nil && report.Skipped == nil {
			r.add(at.Broken(ruleInvalidVolume, errtypes.Required, "the item is empty, so the pod is refused", "remove it"), errtypes.Error)
		}
		for _, key := range required {
			ok = ok && r.require(at, key) && !placeholder.In(at.Key(key).Node().Text())
		}
		if open = open || !ok; ok {
			sound = append(sound, at)
		}
	}
	return sound, open
}

// ignoredKey makes an unknown key a warning: what is missing without it is reported too.
func ignoredKey(key schema.Key, f *errtypes.Finding) *errtypes.Finding {
	if key.Object == volumeShape() && key.Cause == schema.Foreign && key.Place.Node().Kind() == yamltree.KindMapping {
		return nil
	}
	f.Severity = errtypes.Warning
	return f
}

// require reports whether a mapping has text under key. A missing one is an error.
func (r *run) require(at yamltree.Place, key string) bool {
	value := at.Key(key).Node()
	if value.Text() == "" && value.Kind() <= yamltree.KindString {
		r.add(at.Key(key).Broken(ruleInvalidVolume, errtypes.Required, "there is no "+key+", so the pod is refused", ""), errtypes.Error)
	}
	return value.Text() != ""
}

// again reports a value that an earlier item of the list has too.
func (r *run) again(at, earlier yamltree.Place, message string) {
	f := at.Broken(ruleInvalidVolume, errtypes.Duplicate, message+", so the pod is refused", "change one of the two, or remove it")
	f.Related = []errtypes.Position{earlier.Position()}
	r.add(f, errtypes.Error)
}

// readVolumes returns a pod's volumes by name.
func (r *run) readVolumes(list yamltree.Place) table[yamltree.Place] {
	sound, open := r.items(list, volumeShape(), "name")
	volumes := table[yamltree.Place]{map[string]yamltree.Place{}, open}
	for _, volume := range sound {
		if host := volume.Key("hostPath"); host.Node().Kind() == yamltree.KindMapping {
			r.require(host, "path")
		}
		name := volume.Key("name")
		if earlier, taken := volumes.byKey[name.Node().Text()]; taken {
			r.again(name, earlier.Key("name"), "an earlier volume has this name too")
		}
		volumes.byKey[name.Node().Text()] = volume
	}
	return volumes
}

// readMounts returns the container's mounts by their full path.
func (r *run) readMounts() table[mount] {
	sound, open := r.items(r.Place.Key("volumeMounts"), mountShape(), "name", "mountPath")
	mounts, written := table[mount]{map[string]mount{}, open}, map[string]yamltree.Place{}
	for _, at := range sound {
		name, where := at.Key("name"), at.Key("mountPath")
		volume, exists := r.volumes.byKey[name.Node().Text()]
		if !exists && !r.volumes.open && !r.tally.Full(ruleInvalidVolume) {
			r.add(name.Broken(ruleInvalidVolume, errtypes.NotFound, "the pod has no volume of this name, so it is refused",
				hintForVolume(name.Node().Text(), r.volumes)), errtypes.Error)
		}
		if earlier, taken := written[where.Node().Text()]; taken {
			r.again(where, earlier, "an earlier mount has this path too")
		}
		written[where.Node().Text()] = where
		mounts.byKey[resolve("/", where.Node().Text())] = mount{at, volume, exists && isEmpty(volume.Node())}
	}
	return mounts
}

func hintForVolume(name string, volumes table[yamltree.Place]) string {
	const mostCompared = 100
	if len(volumes.byKey) <= mostCompared {
		if meant := phrase.Closest(name, slices.Sorted(maps.Keys(volumes.byKey))); meant != "" {
			return "did you mean " + phrase.Quote(meant) + "?"
		}
	}
	return "add it to the pod's volumes"
}

// isEmpty reports whether a volume is an emptyDir, which is also what Kubernetes
// makes of one whose source it does not read.
func isEmpty(volume *yamltree.Node) bool {
	for key, value := range volume.Fields() {
		source := key != "emptyDir" && value.Kind() == yamltree.KindMapping && volumeShape().Meant(key) == ""
		if source || placeholder.In(key) || key != "name" && schema.Unfilled(value) {
			return false
		}
	}
	return true
}
