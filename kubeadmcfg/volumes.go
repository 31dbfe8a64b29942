package kubeadmcfg

import (
	"cmp"
	"errors"
	"path"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/check"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
)

// A Volume makes a file or folder of the node visible to a control-plane
// component, which runs in a container.
type Volume struct {
	// Name is a DNS label. A volume with the name of one of kubeadm's own, such as
	// "k8s-certs", replaces that one.
	Name string
	// HostPath is the absolute path on the node.
	HostPath string
	// MountPath is the absolute path in the container. The default is HostPath.
	MountPath string
	ReadOnly  bool
	// PathType is what the kubelet requires HostPath to be: Directory,
	// DirectoryOrCreate, File, FileOrCreate, Socket, CharDevice or BlockDevice.
	// By default it checks nothing.
	PathType string
}

// SetVolume adds v to the extraVolumes of the API server, the controller manager
// or the scheduler, or replaces the volume that has its name. Other volumes stay.
// It refuses a volume with which the component would not start, such as one at the
// mount path of another, kubeadm's own included.
func (f *File) SetVolume(c Component, v Volume) error {
	v.MountPath = cmp.Or(v.MountPath, v.HostPath)
	return f.editVolumes(c, func(d document.Document, pod check.StaticPod, list yamltree.Place) error {
		for _, p := range []string{v.HostPath, v.MountPath} {
			if !path.IsAbs(p) {
				return finding.Refusal(finding.Invalid(phrase.Quote(p)+" is not an absolute path", ""), list)
			}
		}
		known := map[check.FaultKey]int{}
		for _, fault := range check.VolumeFaults(d, pod) {
			known[check.KeyOf(fault)]++
		}
		if err := v.writeTo(list); err != nil {
			return err
		}
		var errs []error
		for _, found := range check.VolumeFaults(d, pod) {
			if known[check.KeyOf(found)]--; known[check.KeyOf(found)] < 0 {
				errs = append(errs, finding.Refusal(finding.Broken(found.Rule, found.Reason, found.Message, found.Hint), list))
			}
		}
		return errors.Join(errs...)
	})
}

func (v Volume) writeTo(list yamltree.Place) error {
	// Of two volumes with one name, kubeadm uses the later.
	for i := list.Node().Len() - 1; i >= 0; i-- {
		if item := list.Index(i); item.Node().Get("name").Text() == v.Name {
			return item.Set(v.node(item.Node()))
		}
	}
	return list.Append(v.node(nil))
}

// RemoveVolume removes the component's extra volume with the given name, if it
// has one.
func (f *File) RemoveVolume(c Component, name string) error {
	return document.WithoutCreateHint(f.editVolumes(c, func(_ document.Document, _ check.StaticPod, list yamltree.Place) error {
		return document.DeleteItems(list, func(item *yamltree.Node) bool { return item.Get("name").Text() == name })
	}))
}

func (f *File) editVolumes(c Component, edit func(document.Document, check.StaticPod, yamltree.Place) error) error {
	return f.docs().Edit(func() error {
		pod, ok := map[Component]check.StaticPod{APIServer: check.APIServerPod, ControllerManager: check.ControllerManagerPod, Scheduler: check.SchedulerPod}[c]
		if !ok {
			return finding.New(errtypes.Unsupported, "kubeadm gives "+phrase.Quote(string(c))+" no extra volumes",
				"only the API server, the controller manager and the scheduler have them")
		}
		d, err := f.docs().Editable(ClusterConfiguration)
		if err != nil {
			return err
		}
		list, err := d.ObjectList(pod.Field, "extraVolumes")
		if err != nil {
			return err
		}
		return edit(d, pod, list)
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
