package kubeadmcfg

import (
	"cmp"
	"errors"
	"path"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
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
	return f.editVolumes(c, func(d document, pod staticPod, list yamltree.Place) error {
		for _, p := range []string{v.HostPath, v.MountPath} {
			if !path.IsAbs(p) {
				return refusal(invalid(phrase.Quote(p)+" is not an absolute path", ""), list)
			}
		}
		known := map[faultKey]int{}
		for _, fault := range d.volumeFaults(pod) {
			known[keyOf(fault)]++
		}
		if err := v.writeTo(list); err != nil {
			return err
		}
		var errs []error
		for _, found := range d.volumeFaults(pod) {
			if known[keyOf(found)]--; known[keyOf(found)] < 0 {
				errs = append(errs, refusal(broken(found.Rule, found.Reason, found.Message, found.Hint), list))
			}
		}
		return errors.Join(errs...)
	})
}

// volumeFaults returns the errors that [File.Check] finds in a pod's volumes, if
// kubeadm writes that pod unpatched.
func (d document) volumeFaults(pod staticPod) errtypes.Findings {
	c := checker{literal: true}
	c.volumes(setup{cluster: d, init: d}, pod)
	return slices.DeleteFunc(c.Findings, func(f errtypes.Finding) bool { return f.Severity != errtypes.Error })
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
	return withoutCreateHint(f.editVolumes(c, func(_ document, _ staticPod, list yamltree.Place) error {
		return deleteItems(list, func(item *yamltree.Node) bool { return item.Get("name").Text() == name })
	}))
}

func (f *File) editVolumes(c Component, edit func(document, staticPod, yamltree.Place) error) error {
	return f.docs().edit(func() error {
		pod, ok := map[Component]staticPod{APIServer: apiServerPod, ControllerManager: controllerManagerPod, Scheduler: schedulerPod}[c]
		if !ok {
			return fault(errtypes.Unsupported, "kubeadm gives "+phrase.Quote(string(c))+" no extra volumes",
				"only the API server, the controller manager and the scheduler have them")
		}
		d, err := f.docs().editable(ClusterConfiguration)
		if err != nil {
			return err
		}
		list, err := d.objectList(pod.field, "extraVolumes")
		if err != nil {
			return err
		}
		return edit(d, pod, list)
	})
}

// node returns the volume as an item. What old says beside the fields of a
// Volume stays, and so does a default that it spells out.
func (v Volume) node(old *yamltree.Node) *yamltree.Node {
	return overlaid(old,
		yamltree.Field{Key: "name", Value: yamltree.String(v.Name)},
		yamltree.Field{Key: "hostPath", Value: yamltree.String(v.HostPath)},
		yamltree.Field{Key: "mountPath", Value: yamltree.String(v.MountPath)},
		yamltree.Field{Key: "readOnly", Value: yamltree.Bool(v.ReadOnly)},
		yamltree.Field{Key: "pathType", Value: yamltree.String(v.PathType)},
	)
}
