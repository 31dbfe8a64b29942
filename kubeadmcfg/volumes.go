package kubeadmcfg

import (
	"cmp"
	"path"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/check"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// A Volume makes a file or folder of the node visible to a control-plane
// component, which runs in a container.
type Volume struct {
	// Name is a DNS label. A volume with the name of one of kubeadm's own, such as
	// "k8s-certs", replaces that one.
	Name string
	// HostPath is the absolute path on the node.
	HostPath string
	// MountPath is the absolute path in the container. The default for a new volume
	// is HostPath.
	MountPath string
	// ReadOnly mounts the volume read-only, and Writable lifts that from a volume
	// which exists. A new volume is writable by default.
	ReadOnly, Writable bool
	// PathType is what the kubelet requires HostPath to be: Directory,
	// DirectoryOrCreate, File, FileOrCreate, Socket, CharDevice or BlockDevice.
	// By default it checks nothing.
	PathType string
}

// SetVolume adds v to the extraVolumes of the API server, the controller manager
// or the scheduler, or changes the volume that has its name. That one keeps what v
// leaves empty, and the other volumes stay.
//
// It refuses a volume with which the component would not start, such as one at the
// mount path of another, kubeadm's own included.
func (f *File) SetVolume(c Component, v Volume) error {
	return f.editVolumes(c, func(d document.Document, list yamltree.Place) (err error) {
		if v.ReadOnly && v.Writable {
			return finding.Refusal(finding.New(errtypes.Conflict, "a volume cannot be both read-only and writable", ""), list)
		}
		item := volumeNamed(list, v.Name)
		v := v.over(item.Node())
		for _, p := range []string{v.HostPath, v.MountPath} {
			if !path.IsAbs(p) {
				return finding.Refusal(finding.Invalid(phrase.Quote(p)+" is not an absolute path", ""), list)
			}
		}
		before := check.VolumeFaults(d, c)
		if item.Node() == nil {
			err = list.Append(v.node(nil))
		} else {
			err = item.Set(v.node(item.Node()))
		}
		if err != nil || f.config.Force {
			return err
		}
		faults := gate.BroughtIn(gate.State{Findings: before}, gate.State{Findings: check.VolumeFaults(d, c)})
		for i := range faults {
			faults[i].Field = list.Path()
		}
		return finding.OfEdit(faults.Err())
	})
}

// volumeNamed returns the item that counts for a name, which is the last. If there is
// none, it returns the place after the end of the list.
func volumeNamed(list yamltree.Place, name string) yamltree.Place {
	found := list.Node().Len()
	for i, item := range list.Node().Items() {
		if item.Get("name").Text() == name {
			found = i
		}
	}
	return list.Index(found)
}

// over fills in what v leaves empty from the old item, which may be nil.
func (v Volume) over(old *yamltree.Node) Volume {
	v.HostPath = cmp.Or(v.HostPath, old.Get("hostPath").Text())
	v.MountPath = cmp.Or(v.MountPath, old.Get("mountPath").Text(), v.HostPath)
	v.PathType = cmp.Or(v.PathType, old.Get("pathType").Text())
	v.ReadOnly = v.ReadOnly || !v.Writable && old.Get("readOnly").Text() == "true"
	return v
}

// RemoveVolume removes the component's extra volume with the given name, if it
// has one.
func (f *File) RemoveVolume(c Component, name string) error {
	return document.WithoutCreateHint(f.editVolumes(c, func(_ document.Document, list yamltree.Place) error {
		return document.DeleteItems(list, func(item *yamltree.Node) bool { return item.Get("name").Text() == name })
	}))
}

func (f *File) editVolumes(c Component, edit func(document.Document, yamltree.Place) error) error {
	if spec.PodFields[c] == "" {
		return cmp.Or[error](f.docs().Unparsed(), finding.New(errtypes.Unsupported, "kubeadm gives "+phrase.Quote(string(c))+" no extra volumes",
			"only the API server, the controller manager and the scheduler have them"))
	}
	return f.docs().EditEach([]Kind{ClusterConfiguration}, func(d document.Document) error {
		list, err := d.ObjectList(spec.PodFields[c], "extraVolumes")
		if err != nil {
			return err
		}
		return edit(d, list)
	})
}

// node returns the volume as an item. What old says beside the fields of a
// Volume stays, and so does a default that it spells out.
func (v Volume) node(old *yamltree.Node) *yamltree.Node {
	return document.Overlaid(old,
		yamltree.Field{Key: "name", Value: yamltree.String(v.Name)},
		yamltree.Field{Key: "hostPath", Value: yamltree.String(v.HostPath)},
		yamltree.Field{Key: "mountPath", Value: yamltree.String(v.MountPath)},
		yamltree.Field{Key: "readOnly", Value: yamltree.Bool(v.ReadOnly)},
		yamltree.Field{Key: "pathType", Value: yamltree.String(v.PathType)},
	)
}
