package pods

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/kubevalue"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

var (
	ruleIgnoredKey = rules.Add(errtypes.RuleInfo{
		Rule: "pod/ignored-key", Reason: errtypes.UnknownField,
		Summary: "A volume or a mount has a key that Kubernetes does not read.",
		Bad:     scheduler("", mounted("config", "readonly")),
		Good:    scheduler("", mounted("config", "readOnly")),
	})
	ruleInvalidVolume = rules.Add(errtypes.RuleInfo{
		Rule: "pod/invalid-volume", Reason: errtypes.InvalidValue, Former: []errtypes.Rule{"kubeadm/invalid-volume"},
		Summary: "A volume or a mount is not valid.",
		Detail:  "The kubelet does not start such a static pod, and says why only in its own log.",
		Bad:     scheduler("", mounted("scheduler_config", "readOnly")),
		Good:    scheduler("", mounted("scheduler-config", "readOnly")),
	})
)

// mounted returns the lines of an example that mount a volume.
func mounted(name, readOnlyKey string) string {
	return "    volumeMounts:\n    - {name: " + name + ", mountPath: /etc/scheduler, " + readOnlyKey + ": true}\n" +
		"  volumes:\n  - name: " + name + "\n    hostPath: {path: /etc/scheduler}\n"
}

const refused = ", so the kubelet refuses the pod"

func nameFault(name string) *errtypes.Finding {
	f := kubevalue.DNSLabel(name)
	if f != nil {
		f.Message = "the name is not a DNS label" + refused
	}
	return f
}

func hostPathFault(name string) *errtypes.Finding {
	if !slices.Contains(strings.Split(name, "/"), "..") {
		return nil
	}
	return ruleInvalidVolume.Finding(`the path holds ".."`+refused, "write the path without it")
}

func pathTypeFault(kind string) *errtypes.Finding {
	types := []string{"Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket", "CharDevice", "BlockDevice"}
	if slices.Contains(types, kind) {
		return nil
	}
	return ruleInvalidVolume.Finding("there is no such path type"+refused, "write one of "+strings.Join(types, ", "))
}

// lacking returns the finding that a mapping has no text under key, or nil.
func lacking(at yamltree.Place, key string) *errtypes.Finding {
	if value := at.Key(key).Node(); value.Text() != "" || value.Kind() > yamltree.KindString {
		return nil
	}
	return at.Key(key).Finding(errtypes.Required, "there is no "+key+refused, "")
}

// volumeShape has the kinds of volume that a control plane uses. A mapping under
// any other key is taken for another kind.
var volumeShape = sync.OnceValue(func() *schema.Shape {
	return schema.Object(schema.Fields{
		"name":     schema.Text.That(nameFault),
		"hostPath": schema.Object(schema.Fields{"path": schema.Text.That(hostPathFault), "type": schema.Text.That(pathTypeFault)}),
		"emptyDir configMap secret projected downwardAPI persistentVolumeClaim": schema.MapOf(nil),
	})
})

var mountShape = sync.OnceValue(func() *schema.Shape {
	return schema.Object(schema.Fields{
		"name mountPath subPath subPathExpr mountPropagation recursiveReadOnly": schema.Text,
		"readOnly": schema.Bool,
	})
})

// soundItems checks the fields of a list's items, and returns those that can be relied on.
// If there are others, more is true.
func soundItems(found *collect.Collector, list yamltree.Place, item *schema.Shape, required ...string) (sound []yamltree.Place, more bool) {
	if err := list.Expect(yamltree.KindSequence); err != nil {
		if !schema.Unfilled(list.Node()) {
			found.Add(errtypes.FindingsOf(err)...)
		}
		return nil, true
	}
	// A corrected key, such as readOnly, could stop a pod that runs today.
	fields := schema.Checker{
		Program: "Kubernetes", Rules: schema.Rules{UnknownField: ruleIgnoredKey.Rule, InvalidValue: ruleInvalidVolume.Rule},
		NoFixes: true, Key: ignoredKey,
	}
	for _, at := range list.Items() {
		report := fields.Check(at, item)
		found.Add(report.Findings...)
		ok := at.Node().Kind() == yamltree.KindMapping
		if !ok && report.Findings == nil && report.Skipped == nil {
			found.Error(ruleInvalidVolume, at.Finding(errtypes.Required, "the item is empty"+refused, "remove it"))
		}
		for _, key := range required {
			if ok {
				found.Error(ruleInvalidVolume, lacking(at, key))
			}
			text := at.Key(key).Node().Text()
			ok = ok && text != "" && !placeholder.In(text)
		}
		if more = more || !ok; ok {
			sound = append(sound, at)
		}
	}
	return sound, more
}

// ignoredKey makes an unknown key a warning: what is missing without it is reported too.
func ignoredKey(key schema.Key, f *errtypes.Finding) *errtypes.Finding {
	if key.Object == volumeShape() && key.Cause == schema.Foreign && key.Place.Node().Kind() == yamltree.KindMapping {
		return nil
	}
	f.Severity = errtypes.Warning
	return f
}

// repeated returns the finding that an earlier item of the list has a value too.
func repeated(at, earlier yamltree.Place, message string) *errtypes.Finding {
	return relate(at.Finding(errtypes.Duplicate, message+refused, "change one of the two, or remove it"), earlier.Position())
}

// A volumeTable holds the volumes of a pod.
type volumeTable struct {
	byName map[string]yamltree.Place
	more   bool // a malformed item or a placeholder may stand for others
}

func readVolumes(found *collect.Collector, list yamltree.Place) volumeTable {
	sound, more := soundItems(found, list, volumeShape(), "name")
	volumes := volumeTable{map[string]yamltree.Place{}, more}
	for _, volume := range sound {
		if host := volume.Key("hostPath"); host.Node().Kind() == yamltree.KindMapping {
			found.Error(ruleInvalidVolume, lacking(host, "path"))
		}
		name := volume.Key("name")
		if earlier, taken := volumes.byName[name.Node().Text()]; taken {
			found.Error(ruleInvalidVolume, repeated(name, earlier.Key("name"), "an earlier volume has this name too"))
		}
		volumes.byName[name.Node().Text()] = volume
	}
	return volumes
}

// readMounts checks the container's mounts, and returns what it can see.
func (c container) readMounts(found *collect.Collector, volumes volumeTable) *filesystem {
	sound, more := soundItems(found, c.Key("volumeMounts"), mountShape(), "name", "mountPath")
	fs, written := filesystemOf(nil), map[string]yamltree.Place{}
	fs.unknown, fs.workingDir, fs.anyImage = more, c.Key("workingDir").Node().Text(), !isImageOf(c.component, c.image())
	fs.provided = append(fs.provided, "/run/secrets") // The token and CA of its service account.
	fs.hint = "add it to the container's volumeMounts and to the pod's volumes"
	for _, at := range sound {
		name, where, readOnly := at.Key("name"), at.Key("mountPath"), at.Key("readOnly")
		volume, exists := volumes.byName[name.Node().Text()]
		if !exists && !volumes.more && found.Wants(ruleInvalidVolume, errtypes.Error) {
			found.Error(ruleInvalidVolume, name.Finding(errtypes.NotFound, "there is no volume of this name"+refused, volumes.hintFor(name.Node().Text())))
		}
		if earlier, taken := written[where.Node().Text()]; taken {
			found.Error(ruleInvalidVolume, repeated(where, earlier, "an earlier mount has this path too"))
		}
		written[where.Node().Text()] = where
		m := mount{Mount: Mount{where.Node().Text(), readOnly.Node().Text() == "true", readOnly.Position()}}
		if exists && c.alone() && startsEmpty(volume.Node()) {
			m.emptyVolume = volume.Position()
		}
		fs.add(m)
	}
	return fs
}

func (t volumeTable) hintFor(name string) string {
	const mostCompared = 100
	if len(t.byName) <= mostCompared {
		if meant := phrase.Closest(name, slices.Sorted(maps.Keys(t.byName))); meant != "" {
			return "did you mean " + phrase.Quote(meant) + "?"
		}
	}
	return "add it to the pod's volumes"
}

// startsEmpty reports whether a volume is an emptyDir, which is also what Kubernetes
// makes of one whose source it does not read.
func startsEmpty(volume *yamltree.Node) bool {
	for key, value := range volume.Fields() {
		source := key != "emptyDir" && value.Kind() == yamltree.KindMapping && volumeShape().Meant(key) == ""
		if source || placeholder.In(key) || key != "name" && schema.Unfilled(value) {
			return false
		}
	}
	return true
}
