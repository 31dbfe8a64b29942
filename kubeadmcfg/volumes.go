package kubeadmcfg

import (
	"cmp"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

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
// It refuses a mount path that another volume has, or one of kubeadm's own,
// because the kubelet would not run the pod.
func (f *File) SetVolume(c Component, v Volume) error {
	v.MountPath = cmp.Or(v.MountPath, v.HostPath)
	return f.editVolumes(c, func(d document, list yamltree.Place) error {
		if err := v.refusals(list); err != nil {
			return err
		}
		if err := d.mountClash(c, list, v); err != nil {
			return err
		}
		// Of two volumes with one name, kubeadm uses the later.
		named := func(item *yamltree.Node) bool { return item.Get("name").Text() == v.Name }
		last := -1
		for i, item := range list.Node().Items() {
			if named(item) {
				last = i
			}
		}
		if last < 0 {
			return list.Append(v.node(nil))
		}
		return list.Index(last).Set(v.node(list.Index(last).Node()))
	})
}

// RemoveVolume removes the component's extra volume with the given name, if it
// has one.
func (f *File) RemoveVolume(c Component, name string) error {
	return withoutCreateHint(f.editVolumes(c, func(_ document, list yamltree.Place) error {
		return deleteItems(list, func(item *yamltree.Node) bool { return item.Get("name").Text() == name })
	}))
}

func (f *File) editVolumes(c Component, edit func(document, yamltree.Place) error) error {
	return f.edit(func() error {
		if c == Etcd || c == Kubelet || c == KubeProxy {
			return fault(errtypes.Unsupported, "kubeadm gives "+string(c)+" no extra volumes",
				"only the API server, the controller manager and the scheduler have them")
		}
		_, keys, err := c.argsHome()
		if err != nil {
			return err
		}
		d, err := f.editable(ClusterConfiguration)
		if err != nil {
			return err
		}
		list, err := d.objectList(keys[0], "extraVolumes")
		if err != nil {
			return err
		}
		return edit(d, list)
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

var dnsLabel = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`)

func (v Volume) refusals(list yamltree.Place) error {
	var errs []error
	refuse := func(message, hint string) { errs = append(errs, refusal(invalid(message, hint), list)) }
	if !dnsLabel.MatchString(v.Name) {
		refuse(phrase.Quote(v.Name)+" cannot be the name of a volume", "use up to 63 lower-case letters, digits and inner dashes")
	}
	for _, p := range slices.Compact([]string{v.HostPath, v.MountPath}) {
		if !path.IsAbs(p) || slices.Contains(strings.Split(p, "/"), "..") {
			refuse(phrase.Quote(p)+" cannot be the path of a volume", `give an absolute path without ".."`)
		}
	}
	types := []string{"Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket", "CharDevice", "BlockDevice"}
	if v.PathType != "" && !slices.Contains(types, v.PathType) {
		refuse(phrase.Quote(v.PathType)+" is not a type of path", "the types are "+strings.Join(types, ", "))
	}
	return errors.Join(errs...)
}

// mountClash reports a volume of another name at v's mount path.
func (d document) mountClash(c Component, list yamltree.Place, v Volume) error {
	own := map[string]string{}
	if c != Scheduler {
		own["k8s-certs"], own["ca-certs"] = cmp.Or(d.Node().Get("certificatesDir").Text(), "/etc/kubernetes/pki"), "/etc/ssl/certs"
	}
	if c != APIServer {
		own["kubeconfig"] = "/etc/kubernetes/" + strings.TrimPrefix(string(c), "kube-") + ".conf"
	}
	for _, item := range list.Items() {
		name := item.Node().Get("name").Text()
		delete(own, name)
		if at := item.Key("mountPath"); name != v.Name && at.Node().Text() == v.MountPath {
			return at.Finding(errtypes.Conflict, "the volume "+phrase.Quote(name)+" is mounted at this path already",
				"use that name to replace it, or choose another mount path")
		}
	}
	for name, mountPath := range own {
		if name != v.Name && mountPath == v.MountPath {
			return refusal(fault(errtypes.Conflict, "kubeadm mounts its own volume "+name+" at "+phrase.Quote(mountPath),
				"use that name to replace it, or choose another mount path"), list)
		}
	}
	return nil
}
