package clusterapi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/derived"
)

var rules collect.Rules

// CheckRules describes the rules that start with "clusterapi/". [File.Check] also
// reports under those that package kubeadmcfg uses.
func CheckRules() []errtypes.RuleInfo { return rules.All() }

// controlPlaneExample returns a KubeadmControlPlane with those lines in its spec.
func controlPlaneExample(lines ...string) errtypes.Example {
	return errtypes.Example{"control-plane.yaml": `apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata: {name: lab}
spec:
  machineTemplate:
    spec:
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DockerMachineTemplate, name: lab}
  ` + strings.Join(lines, "\n  ") + "\n"}
}

// configExample is like controlPlaneExample, for the lines of its kubeadmConfigSpec.
func configExample(lines ...string) errtypes.Example {
	return controlPlaneExample("version: v1.34.3", "kubeadmConfigSpec:\n    "+strings.Join(lines, "\n    "))
}

// CheckOptions are the options of [File.Check].
type CheckOptions struct {
	// Kubernetes is the release to check for. The default is a control plane's
	// spec.version, and [File.Release] for the other objects.
	Kubernetes string
	// Open says that something else will add to the objects, as to a patch. Only what
	// is written is checked then, and nothing that is missing.
	Open bool
}

// Check reports what the API server, Cluster API's webhooks, kubeadm or a component
// would refuse, ignore or misread.
//
// A KubeadmControlPlane without a version is taken for a patch. A
// KubeadmControlPlaneTemplate, and any template beside a ClusterClass, may lack flags
// and volumes that the class adds. The address ranges come from a Cluster in the file.
func (f *File) Check(opts CheckOptions) errtypes.Report {
	asked, err := cluster.ParseRelease(opts.Kubernetes)
	if err := cmp.Or(f.unparsed(), err); err != nil {
		return errtypes.Report{Findings: errtypes.FindingsOf(err)}
	}
	var c checker
	agreed, networks, hasClass := f.Release(), f.networks(), slices.Contains(f.Kinds(), classKind)
	for _, o := range f.objects() {
		c.release, c.Open = cmp.Or(asked, o.releaseAmong(agreed)), opts.Open || o.isPatch()
		switch {
		case o.kind == classKind:
			c.class(o)
		case o.schema() == nil:
			c.Skip(o.Key("apiVersion").Position(), "a "+o.kind, knownVersions)
		default:
			c.object(o, networks, hasClass)
		}
	}
	return c.Report()
}

// A checker checks objects, one after the other.
type checker struct {
	collect.Collector
	release cluster.Release
	noFixes bool
}

func (c *checker) object(o object, networks map[reference]yamltree.Place, hasClass bool) {
	if o.isPatch() {
		c.Skip(o.Position(), "what the object lacks", "a KubeadmControlPlane without a version is taken for a patch; check the output of kustomize instead")
	}
	c.Add(o.Duplicates()...)
	c.value(o.Place, o.schema(), o.version)
	c.webhook(o)

	config := o.kubeadmConfig(c.release)
	if network, ok := networks[o.refer(o.kind, o.name())]; ok {
		config.addNetwork(network)
	} else if o.isControlPlane() {
		c.Skip(o.Position(), "whether settings suit the cluster's address ranges", "the file has no Cluster that refers to this control plane")
	}
	patched := o.kind == "KubeadmControlPlaneTemplate" || hasClass && strings.HasSuffix(o.kind, "Template")
	onlyJoins := !o.isControlPlane() && isSet(o.config().Key(joinKey))
	c.kubeadm(config, c.Open || patched || onlyJoins)
}

var ruleDroppedField = rules.Add(errtypes.RuleInfo{
	Rule: "clusterapi/dropped-field", Reason: errtypes.UnsupportedVersion, Former: []errtypes.Rule{"kubeadm/unknown-field"},
	Summary: "Cluster API does not pass a field on to the kubeadm of this release.",
	Detail:  "Before Kubernetes 1.31 it writes kubeadm's v1beta3, which has no place for the field.",
	Bad:     controlPlaneExample("version: v1.30.3", "kubeadmConfigSpec: {clusterConfiguration: {encryptionAlgorithm: ECDSA-P256}}"),
	Good:    controlPlaneExample("version: v1.31.4", "kubeadmConfigSpec: {clusterConfiguration: {encryptionAlgorithm: ECDSA-P256}}"),
})

// kubeadm checks the files that kubeadm gets: one on the first machine, and one on
// each that joins.
func (c *checker) kubeadm(config kubeadmConfig, open bool) {
	for _, at := range config.dropped {
		c.Warn(ruleDroppedField, at.Breaks(ruleDroppedField,
			"Cluster API drops this field for kubeadm "+c.release.String(), "remove it, or use 1.31 or later"))
	}
	for _, docs := range [][]*derived.Value{{config.cluster, config.init}, {config.join}} {
		if docs[0] == nil {
			continue
		}
		file, err := config.load(docs...)
		if err != nil {
			c.Add(errtypes.FindingsOf(err)...)
			continue
		}
		c.Merge(file.Check(derived.Options{Release: c.release, Open: open, NoFixes: c.noFixes}))
	}
}

// Facts returns what the file's control plane, with the Cluster that refers to it, says
// about the cluster. Nothing is known unless the file has exactly one control plane.
func (f *File) Facts() cluster.Facts {
	o, err := f.target()
	if err != nil || !o.isControlPlane() {
		return cluster.Facts{}
	}
	config := o.kubeadmConfig(o.releaseAmong(f.Release()))
	if network, ok := f.networks()[o.refer(o.kind, o.name())]; ok {
		config.addNetwork(network)
	}
	file, err := config.load(config.cluster, config.init)
	if err != nil {
		return cluster.Facts{}
	}
	facts := file.Facts(o.Position())
	facts.Words = cluster.Words{
		Config:  o.kind,
		Reissue: "Cluster API issues the certificate anew when it replaces the control plane's machines",
	}
	if o.kind != controlPlaneKind || o.isPatch() {
		return facts.Written()
	}
	return facts
}
