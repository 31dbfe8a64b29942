package document

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/manifest"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

const clusterAPIGroup = "cluster.x-k8s.io/"

// A CAPIObject is a Cluster API object that holds kubeadm's documents as fields.
type CAPIObject struct {
	yamltree.Place
	Kind string
	// APIVersion is the one of kubeadm whose form the fields have, or "" if the
	// object's own is not known.
	APIVersion string
	spec       yamltree.Place // that holds the documents
}

// capiObjects returns those of a stream.
func capiObjects(stream *yamltree.Stream) []CAPIObject {
	var objects []CAPIObject
	for at := range manifest.Objects(stream) {
		o := CAPIObject{Place: at, Kind: at.Node().Get("kind").Text()}
		_, version, ours := strings.Cut(at.Node().Get("apiVersion").Text(), clusterAPIGroup)
		o.APIVersion = map[string]string{"v1beta1": spec.V1beta3, "v1beta2": spec.V1beta4}[version]
		keys := map[string][]string{
			"KubeadmControlPlane":         {"spec", "kubeadmConfigSpec"},
			"KubeadmControlPlaneTemplate": {"spec", "template", "spec", "kubeadmConfigSpec"},
			"KubeadmConfig":               {"spec"},
			"KubeadmConfigTemplate":       {"spec", "template", "spec"},
		}[o.Kind]
		if o.spec = at.Key(keys...); ours && keys != nil {
			objects = append(objects, o)
		}
	}
	return objects
}

func (o CAPIObject) isControlPlane() bool { return strings.HasPrefix(o.Kind, "KubeadmControlPlane") }

// Version returns the place of the Kubernetes version. Only a KubeadmControlPlane has one.
func (o CAPIObject) Version() yamltree.Place { return o.Key("spec", "version") }

// Documents returns those that Cluster API gives to kubeadm, written or not.
func (o CAPIObject) Documents() []Document {
	var docs []Document
	for _, kind := range []spec.Kind{spec.ClusterConfiguration, spec.InitConfiguration, spec.JoinConfiguration} {
		at := o.spec.Key(strings.ToLower(string(kind[:1])) + string(kind[1:]))
		if o.isControlPlane() || kind == spec.JoinConfiguration || at.Node() != nil {
			docs = append(docs, Document{Place: at, Kind: kind, APIVersion: o.APIVersion, Embedded: true})
		}
	}
	return docs
}

// Objects returns the Cluster API objects that the file is about. A file with
// kubeadm's own documents has none.
func (f *Config) Objects() []CAPIObject {
	switch {
	case f.Unparsed() != nil || holdsOwnDocuments(f.Stream):
		return nil
	case f.Object != nil:
		return []CAPIObject{*f.Object}
	}
	return capiObjects(f.Stream)
}

// Within returns f itself, or if it holds Cluster API objects, a File whose
// documents are those of the one to edit: the control plane, or else the only
// object. Both share their text. The methods that work on such objects start here.
func (f *Config) Within() (*Config, error) {
	objects := f.Objects()
	if objects == nil {
		return f, f.Unparsed()
	}
	if slices.ContainsFunc(objects, CAPIObject.isControlPlane) {
		objects = slices.DeleteFunc(objects, func(o CAPIObject) bool { return !o.isControlPlane() })
	}
	o := objects[0]
	switch {
	case len(objects) > 1:
		var names []string
		for _, o := range objects {
			names = append(names, phrase.Quote(o.Node().Get("metadata", "name").Text()))
		}
		return nil, objects[1].Key("kind").Finding(errtypes.Ambiguous,
			"the file has several objects that could be meant: "+phrase.List(names, 10), "give a file with only one of them")
	case o.APIVersion == "":
		return nil, o.Key("apiVersion").Finding(errtypes.UnsupportedVersion, "only v1beta1 and v1beta2 of Cluster API are known", "")
	}
	return &Config{Stream: f.Stream, Object: &o}, nil
}

// Foreign returns the refusal of a method that needs kubeadm's own documents, or nil.
func (f *Config) Foreign() error {
	if objects := f.Objects(); objects != nil && f.Object == nil {
		return objects[0].Key("kind").Finding(errtypes.Unsupported, "this cannot be done in a "+objects[0].Kind,
			`only its SANs, arguments, gates and version can be edited this way; for other fields, use "clustercfg yaml set"`)
	}
	if clusters := f.KindClusters(); clusters != nil {
		return clusters[0].Key("kind").Finding(errtypes.Unsupported, "kind's config can be checked, but not edited as a kubeadm config", `use "clustercfg yaml set"`)
	}
	return nil
}

// VersionPlace returns where the object's Kubernetes version is written.
func (o CAPIObject) VersionPlace() (yamltree.Place, error) {
	if o.Kind != "KubeadmControlPlane" {
		return o.Place, o.Key("kind").Finding(errtypes.Unsupported, "a "+o.Kind+" has no Kubernetes version",
			"the version is in the Cluster, MachineDeployment or Machine that uses it")
	}
	return o.Version(), nil
}

// KindClusters returns the configs of kind, the tool that runs Kubernetes in
// containers. A file with kubeadm's own documents has none.
func (f *Config) KindClusters() []yamltree.Place {
	if f.Unparsed() != nil || holdsOwnDocuments(f.Stream) {
		return nil
	}
	var clusters []yamltree.Place
	for _, d := range DocumentsOf(f.Stream) {
		if d.Kind == "Cluster" && strings.HasPrefix(d.APIVersion, "kind.x-k8s.io/") {
			clusters = append(clusters, d.Place)
		}
	}
	return clusters
}
