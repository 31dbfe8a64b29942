package kubeadmcfg

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/manifest"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

const clusterAPIGroup = "cluster.x-k8s.io/"

// A capiObject is a Cluster API object that holds kubeadm's documents as fields.
type capiObject struct {
	yamltree.Place
	kind string
	// apiVersion is the one of kubeadm whose form the fields have, or "" if the
	// object's own is not known.
	apiVersion string
	spec       yamltree.Place // that holds the documents
}

// capiObjects returns those of a stream.
func capiObjects(stream *yamltree.Stream) []capiObject {
	var objects []capiObject
	for at := range manifest.Objects(stream) {
		o := capiObject{Place: at, kind: at.Node().Get("kind").Text()}
		_, version, ours := strings.Cut(at.Node().Get("apiVersion").Text(), clusterAPIGroup)
		o.apiVersion = map[string]string{"v1beta1": v1beta3, "v1beta2": v1beta4}[version]
		keys := map[string][]string{
			"KubeadmControlPlane":         {"spec", "kubeadmConfigSpec"},
			"KubeadmControlPlaneTemplate": {"spec", "template", "spec", "kubeadmConfigSpec"},
			"KubeadmConfig":               {"spec"},
			"KubeadmConfigTemplate":       {"spec", "template", "spec"},
		}[o.kind]
		if o.spec = at.Key(keys...); ours && keys != nil {
			objects = append(objects, o)
		}
	}
	return objects
}

func (o capiObject) isControlPlane() bool { return strings.HasPrefix(o.kind, "KubeadmControlPlane") }

// version returns the place of the Kubernetes version. Only a KubeadmControlPlane has one.
func (o capiObject) version() yamltree.Place { return o.Key("spec", "version") }

// documents returns those that Cluster API gives to kubeadm, written or not.
func (o capiObject) documents() []document {
	var docs []document
	for _, kind := range []Kind{ClusterConfiguration, InitConfiguration, JoinConfiguration} {
		at := o.spec.Key(strings.ToLower(string(kind[:1])) + string(kind[1:]))
		if o.isControlPlane() || kind == JoinConfiguration || at.Node() != nil {
			docs = append(docs, document{Place: at, kind: kind, apiVersion: o.apiVersion, embedded: true})
		}
	}
	return docs
}

// objects returns the Cluster API objects that the file is about. A file with
// kubeadm's own documents has none.
func (f *Config) objects() []capiObject {
	switch {
	case f.unparsed() != nil || holdsOwnDocuments(f.stream):
		return nil
	case f.object != nil:
		return []capiObject{*f.object}
	}
	return capiObjects(f.stream)
}

// within returns f itself, or if it holds Cluster API objects, a File whose
// documents are those of the one to edit: the control plane, or else the only
// object. Both share their text. The methods that work on such objects start here.
func (f *Config) within() (*Config, error) {
	objects := f.objects()
	if objects == nil {
		return f, f.unparsed()
	}
	if slices.ContainsFunc(objects, capiObject.isControlPlane) {
		objects = slices.DeleteFunc(objects, func(o capiObject) bool { return !o.isControlPlane() })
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
	case o.apiVersion == "":
		return nil, o.Key("apiVersion").Finding(errtypes.UnsupportedVersion, "only v1beta1 and v1beta2 of Cluster API are known", "")
	}
	return &Config{stream: f.stream, object: &o}, nil
}

// foreign returns the refusal of a method that needs kubeadm's own documents, or nil.
func (f *Config) foreign() error {
	if objects := f.objects(); objects != nil && f.object == nil {
		return objects[0].Key("kind").Finding(errtypes.Unsupported, "this cannot be done in a "+objects[0].kind,
			`only its SANs, arguments, gates and version can be edited this way; for other fields, use "clustercfg yaml set"`)
	}
	if clusters := f.kindClusters(); clusters != nil {
		return clusters[0].Key("kind").Finding(errtypes.Unsupported, "kind's config can be checked, but not edited as a kubeadm config", `use "clustercfg yaml set"`)
	}
	return nil
}

// versionPlace returns where the object's Kubernetes version is written.
func (o capiObject) versionPlace() (yamltree.Place, error) {
	if o.kind != "KubeadmControlPlane" {
		return o.Place, o.Key("kind").Finding(errtypes.Unsupported, "a "+o.kind+" has no Kubernetes version",
			"the version is in the Cluster, MachineDeployment or Machine that uses it")
	}
	return o.version(), nil
}

// agreedRelease returns the release that all objects of a stream name, or 0.
// A template has none of its own, and its workers may lag behind the control plane.
func agreedRelease(stream *yamltree.Stream) cluster.Release {
	var agreed cluster.Release
	for at := range manifest.Objects(stream) {
		if own := manifest.ClusterAPIRelease(at.Node()); own != 0 && agreed != 0 && own != agreed {
			return 0
		} else if own != 0 {
			agreed = own
		}
	}
	return agreed
}

// clusterAPI checks each object for the release that was asked for, or else its own.
func (c *checker) clusterAPI(objects []capiObject, asked, agreed cluster.Release) {
	for _, o := range objects {
		if o.apiVersion == "" {
			c.skip(o.Key("apiVersion"), "a "+o.kind, "only v1beta1 and v1beta2 of Cluster API are known")
			continue
		}
		own := agreed
		if o.kind == "KubeadmControlPlane" {
			own = cluster.ReleaseOf(o.version().Node().Text())
		}
		c.target = cmp.Or(asked, own)
		docs := slices.DeleteFunc(o.documents(), func(d document) bool { return d.Node().Kind() == yamltree.KindNull })
		first := len(c.Findings)
		c.embedded(docs, capiKey)
		if o.kind == "KubeadmControlPlane" && o.version().Node() == nil {
			c.sparePatch(first, o.Place)
		}
		for _, d := range docs {
			for _, key := range []string{"networking", "kubernetesVersion", "clusterName"} {
				if at := d.Key(key); d.apiVersion == v1beta4 && d.kind == ClusterConfiguration && at.Node() != nil {
					f := at.KeyFinding(errtypes.UnknownField, fmt.Sprintf("v1beta2 of Cluster API has no %s here", key),
						"remove it; the Cluster and the control plane's spec.version now give it")
					c.add(ruled(ruleUnknownField, f))
				}
			}
		}
	}
}

// sparePatch is for a control plane without a version, which can only be a patch.
// Of the findings from first on, it drops those about what the base may supply.
func (c *checker) sparePatch(first int, at yamltree.Place) {
	c.Findings = append(c.Findings[:first], slices.DeleteFunc(c.Findings[first:], func(f errtypes.Finding) bool {
		return f.Rule == "components/missing-flag" || f.Rule == ruleUnmountedPath
	})...)
	c.skip(at, "the flags and volumes that other flags need", "a KubeadmControlPlane without a version is taken for a patch; check the output of kustomize instead")
}

// capiKey judges a key that kubeadm does not read. Cluster API has fields of its
// own, and gains more, so only a near miss of one of kubeadm's is surely wrong.
func capiKey(key schema.Key, f *errtypes.Finding) *errtypes.Finding {
	own := strings.HasSuffix(key.Name, "Seconds") || strings.HasSuffix(key.Name, "PeriodDays") || key.Name == "kubeConfig"
	if own || key.Cause == schema.OtherVersion || key.Name == "timeoutForControlPlane" {
		return nil
	}
	f.Message = "Cluster API has no such field"
	if key.Cause == schema.Foreign {
		f.Severity, f.Hint = errtypes.Warning, "the API server refuses or drops it, unless a Cluster API newer than this clustercfg has it"
	}
	return f
}

// embedded checks documents that another program completes before kubeadm reads
// them. key judges a key that kubeadm does not read.
func (c *checker) embedded(docs []document, key func(schema.Key, *errtypes.Finding) *errtypes.Finding) {
	first := len(c.Findings)
	c.completed = key
	c.documents(docs)
	c.completed = nil
	filledIn := []errtypes.Rule{ruleMissingField, ruleUnpinnedVersion, ruleUnsetCRISocket, ruleConflictingDocuments, ruleVersionSkew}
	c.Findings = append(c.Findings[:first], slices.DeleteFunc(c.Findings[first:], func(f errtypes.Finding) bool {
		return slices.Contains(filledIn, f.Rule)
	})...)
}

// upgradeObject is [File.Upgrade] for a File from [File.within].
func (f *Config) upgradeObject(u *upgrader, asked, full string) error {
	at, err := f.object.versionPlace()
	if err != nil {
		return err
	}
	current := at.Node().Text()
	if err := u.start(cluster.ReleaseOf(current), at); err != nil {
		return err
	}
	if !isFullVersion(asked) && isFullVersion(current) && cluster.ReleaseOf(current) == u.target {
		full = current
	}
	u.edits = append(u.edits, func() error { return setScalar(at, yamltree.String(full)) })
	return f.adapt(u, f.documents(), full)
}
