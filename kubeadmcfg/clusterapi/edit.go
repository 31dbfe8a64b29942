package clusterapi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/derived"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// AddCertSANs is [kubeadmcfg.File.AddCertSANs] for the control plane. Cluster API then
// replaces its machines, and the new ones have the names in their certificates.
func (f *File) AddCertSANs(sans ...string) error {
	return f.editCluster(func(k *kubeadmcfg.File) error { return k.AddCertSANs(sans...) }, "apiServer", "certSANs")
}

// SetCertSANs is [kubeadmcfg.File.SetCertSANs] for the control plane.
func (f *File) SetCertSANs(sans ...string) error {
	return f.editCluster(func(k *kubeadmcfg.File) error { return k.SetCertSANs(sans...) }, "apiServer", "certSANs")
}

// RemoveCertSANs is [kubeadmcfg.File.RemoveCertSANs] for the control plane.
func (f *File) RemoveCertSANs(sans ...string) error {
	return f.editCluster(func(k *kubeadmcfg.File) error { return k.RemoveCertSANs(sans...) }, "apiServer", "certSANs")
}

// AddEtcdServerSANs is [kubeadmcfg.File.AddEtcdServerSANs] for the control plane.
func (f *File) AddEtcdServerSANs(sans ...string) error {
	return f.editCluster(func(k *kubeadmcfg.File) error { return k.AddEtcdServerSANs(sans...) }, "etcd", "local", "serverCertSANs")
}

// AddEtcdPeerSANs is [kubeadmcfg.File.AddEtcdPeerSANs] for the control plane.
func (f *File) AddEtcdPeerSANs(sans ...string) error {
	return f.editCluster(func(k *kubeadmcfg.File) error { return k.AddEtcdPeerSANs(sans...) }, "etcd", "local", "peerCertSANs")
}

// SetKubeadmFeatureGates is [kubeadmcfg.File.SetKubeadmFeatureGates] for the control plane.
func (f *File) SetKubeadmFeatureGates(gates map[string]bool) error {
	return f.editCluster(func(k *kubeadmcfg.File) error { return k.SetKubeadmFeatureGates(gates) }, "featureGates")
}

// SetVolume is [kubeadmcfg.File.SetVolume] for the control plane.
func (f *File) SetVolume(c kubeadmcfg.Component, v kubeadmcfg.Volume) error {
	return f.editCluster(func(k *kubeadmcfg.File) error { return k.SetVolume(c, v) }, spec.PodFields[c], "extraVolumes")
}

// RemoveVolume is [kubeadmcfg.File.RemoveVolume] for the control plane.
func (f *File) RemoveVolume(c kubeadmcfg.Component, name string) error {
	return f.editCluster(func(k *kubeadmcfg.File) error { return k.RemoveVolume(c, name) }, spec.PodFields[c], "extraVolumes")
}

// editCluster makes an edit of kubeadm's ClusterConfiguration, which changes the field
// with those keys, and carries it over to the object.
func (f *File) editCluster(edit func(*kubeadmcfg.File) error, keys ...string) error {
	o, err := f.target()
	if err != nil {
		return err
	}
	if _, err := o.field(append([]string{clusterKey}, keys...)...); err != nil {
		return err
	}
	config := o.kubeadmConfig(f.editRelease(o))
	file, err := config.load(config.cluster, config.init)
	if err != nil {
		return err
	}
	forced := func(k *kubeadmcfg.File) error {
		_, err := k.Edit(kubeadmcfg.EditOptions{Force: true}, edit)
		return err
	}
	if f.editing.Force {
		return f.stream.Edit(func() error { return file.Edit(forced) })
	}
	return f.stream.Edit(func() error { return file.Edit(edit) })
}

// editRelease returns the release for which setters judge their values.
func (f *File) editRelease(o object) cluster.Release {
	return cmp.Or(f.editing.Asked, o.releaseAmong(f.Release()))
}

// field returns the place of a field of the KubeadmConfigSpec that is about to be
// edited. It refuses one that has the wrong type, or is there under a mistyped key.
func (o object) field(keys ...string) (yamltree.Place, error) {
	if keys[0] != joinKey && !o.startsCluster() {
		return o.Place, o.Key("kind").Finding(errtypes.NotFound, "this "+o.kind+" is for nodes that join, so it configures only the kubelet",
			"edit the KubeadmControlPlane instead")
	}
	at, p := o.Place, o.schema()
	for _, key := range slices.Concat(configPaths[o.kind], keys) {
		for written := range at.Node().Fields() {
			if p.compiled().Meant(written) == key && key != "" {
				return at, at.Key(written).KeyFinding(errtypes.UnknownField, "Cluster API has no such field", "did you mean "+key+"?")
			}
		}
		if at, p = at.Key(key), p.below(key); p == nil {
			break
		}
		if err := at.Expect(p.compiled().Kind); err != nil {
			return at, err
		}
	}
	return at, at.Unique()
}

// SetKubernetesVersion sets spec.version of the KubeadmControlPlane. A version without
// a patch number gets ".0". To adapt flags and gates too, use [File.Upgrade].
func (f *File) SetKubernetesVersion(version string) error {
	o, full, err := f.versioned(version)
	if err != nil {
		return err
	}
	return f.stream.Edit(func() error { return o.setVersion(full) })
}

// versioned returns the KubeadmControlPlane, and version as Cluster API wants it.
func (f *File) versioned(version string) (_ object, full string, _ error) {
	o, err := f.target()
	if err != nil {
		return o, "", err
	}
	if o.kind != controlPlaneKind {
		return o, "", o.Key("kind").Finding(errtypes.Unsupported, "a "+o.kind+" has no Kubernetes version",
			"the version is in the Cluster, MachineDeployment or Machine that uses it")
	}
	if full = "v" + strings.TrimPrefix(version, "v"); !fullVersion().MatchString(full) {
		full += ".0"
	}
	if !fullVersion().MatchString(full) || cluster.ReleaseOf(full) == 0 {
		return o, "", o.Key("spec", "version").Breaks(ruleVersion, "the value is not a Kubernetes version", "give one such as v1.34.3")
	}
	return o, full, nil
}

func (o object) setVersion(version string) error {
	if at := o.config().Key(clusterKey, "kubernetesVersion"); at.Node().Text() != "" {
		if err := at.Set(yamltree.String(version)); err != nil {
			return err
		}
	}
	return o.Key("spec", "version").Set(yamltree.String(version))
}

// Upgrade is [kubeadmcfg.File.Upgrade] for the KubeadmControlPlane: it sets
// spec.version, and removes or renames what the release no longer has. The object
// keeps its version of Cluster API. The workers' objects are left as they are, since
// they are upgraded afterwards.
func (f *File) Upgrade(version string) (errtypes.Findings, error) {
	o, full, err := f.versioned(version)
	if err != nil {
		return nil, err
	}
	at := o.Key("spec", "version")
	if current := literal(at); !fullVersion().MatchString(version) && fullVersion().MatchString(current) && o.release() == cluster.ReleaseOf(full) {
		full = current
	}
	config := o.kubeadmConfig(cluster.ReleaseOf(full))
	current := derived.KubernetesVersion(o.release()).Because(at)
	config.cluster.Set("kubernetesVersion", current)
	file, err := config.load(config.cluster, config.init, config.join)
	if err != nil {
		return nil, err
	}
	var changes collect.Collector // An alias can give initConfiguration and joinConfiguration the same line.
	upgrade := func(k *kubeadmcfg.File) error {
		made, err := k.Upgrade(full)
		changes.Add(file.Findings(made)...)
		return err
	}
	if err := f.stream.Edit(func() error { return cmp.Or(file.Edit(upgrade), o.setVersion(full)) }); err != nil {
		return nil, err
	}
	return changes.Report().Findings, nil
}
