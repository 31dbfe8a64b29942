package clusterapi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/manifest"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

const (
	group            = "cluster.x-k8s.io/"
	controlPlaneKind = "KubeadmControlPlane"
	classKind        = "ClusterClass"
	knownVersions    = "only v1beta1 and v1beta2 of Cluster API are known"
)

// configPaths holds the path to the KubeadmConfigSpec of each kind that has one.
var configPaths = map[string][]string{
	controlPlaneKind:              {"spec", "kubeadmConfigSpec"},
	"KubeadmControlPlaneTemplate": {"spec", "template", "spec", "kubeadmConfigSpec"},
	"KubeadmConfig":               {"spec"},
	"KubeadmConfigTemplate":       {"spec", "template", "spec"},
}

// Recognize reports whether an object with that header is one that the package reads.
func Recognize(apiVersion, kind string) bool {
	return strings.Contains(apiVersion, group) && (configPaths[kind] != nil || kind == classKind)
}

// A kindVersion is a kind, and a version of Cluster API such as "v1beta2".
type kindVersion struct{ kind, version string }

// headerOf reads the apiVersion and kind in a mapping. It returns false for another API group.
func headerOf(n *yamltree.Node) (kindVersion, bool) {
	_, version, ours := strings.Cut(n.Get("apiVersion").Text(), group)
	return kindVersion{n.Get("kind").Text(), version}, ours
}

// schema returns nil for a version that is not known.
func (k kindVersion) schema() *property { return schemas()[k] }

func (k kindVersion) isControlPlane() bool { return strings.HasPrefix(k.kind, controlPlaneKind) }

// An object is one of Cluster API's.
type object struct {
	yamltree.Place
	kindVersion
}

// allObjects returns the file's objects of Cluster API, of whatever kind.
func (f *File) allObjects() []object {
	if f.unparsed() != nil {
		return nil
	}
	var objects []object
	for at := range manifest.Objects(f.stream) {
		if header, ours := headerOf(at.Node()); ours {
			objects = append(objects, object{at, header})
		}
	}
	return objects
}

// objects returns those that [Recognize] accepts.
func (f *File) objects() []object {
	return slices.DeleteFunc(f.allObjects(), func(o object) bool { return !Recognize(group, o.kind) })
}

// target returns the object to edit: the control plane, or else the only one.
func (f *File) target() (object, error) {
	if err := f.unparsed(); err != nil {
		return object{}, err
	}
	objects := slices.DeleteFunc(f.objects(), func(o object) bool { return o.kind == classKind })
	if slices.ContainsFunc(objects, object.isControlPlane) {
		objects = slices.DeleteFunc(objects, func(o object) bool { return !o.isControlPlane() })
	}
	switch {
	case len(objects) == 0:
		return object{}, f.stream.Document(0).Finding(errtypes.NotFound, "the file has no KubeadmControlPlane or KubeadmConfig, and no template for one", "")
	case len(objects) > 1:
		var names []string
		for _, o := range objects {
			names = append(names, phrase.Quote(o.name()))
		}
		return object{}, objects[1].Key("kind").Finding(errtypes.Ambiguous,
			"the file has several objects that could be meant: "+phrase.List(names, 10), "give a file with only one of them")
	case objects[0].schema() == nil:
		return object{}, objects[0].Key("apiVersion").Finding(errtypes.UnsupportedVersion, knownVersions, "")
	}
	return objects[0], nil
}

func (o object) name() string { return o.Node().Get("metadata", "name").Text() }

// config returns the place of the KubeadmConfigSpec.
func (o object) config() yamltree.Place { return o.Key(configPaths[o.kind]...) }

// release returns the Kubernetes release that the object names, or 0.
func (o object) release() cluster.Release {
	spec := o.Node().Get("spec")
	return cluster.ReleaseOf(cmp.Or(spec.Get("version"), spec.Get("template", "spec", "version"), spec.Get("topology", "version")).Text())
}

// releaseAmong returns the release that the object is for, given the one on which
// the objects around it agree. Only a KubeadmControlPlane has one of its own.
func (o object) releaseAmong(agreed cluster.Release) cluster.Release {
	if o.kind == controlPlaneKind {
		return o.release()
	}
	return agreed
}

// startsCluster reports whether the object can be for a cluster's first machine.
func (o object) startsCluster() bool {
	return o.isControlPlane() || isSet(o.config().Key(clusterKey)) || isSet(o.config().Key(initKey))
}

// isPatch reports whether the object can only be a patch, such as kustomize applies.
func (o object) isPatch() bool {
	return o.kind == controlPlaneKind && o.Node().Get("spec", "version") == nil
}

// A reference names an object.
type reference struct{ namespace, kind, name string }

func (o object) refer(kind, name string) reference {
	return reference{o.Node().Get("metadata", "namespace").Text(), kind, name}
}

// networks returns each Cluster's spec.clusterNetwork, by the Cluster's control plane.
func (f *File) networks() map[reference]yamltree.Place {
	networks := map[reference]yamltree.Place{}
	for _, o := range f.allObjects() {
		if ref := o.Node().Get("spec", "controlPlaneRef"); o.kind == "Cluster" && ref != nil {
			networks[o.refer(ref.Get("kind").Text(), ref.Get("name").Text())] = o.Key("spec", "clusterNetwork")
		}
	}
	return networks
}
