package clusterapi

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/derived"
)

// The fields of a KubeadmConfigSpec that hold kubeadm's documents.
const (
	clusterKey = "clusterConfiguration"
	initKey    = "initConfiguration"
	joinKey    = "joinConfiguration"
)

// firstV1beta4 is the first release for which Cluster API writes kubeadm's v1beta4.
const firstV1beta4 cluster.Release = 31

var (
	// ownFields are those that kubeadm does not have under the same name and type.
	ownFields = []string{
		"caCertificateValidityPeriodDays", "certificateValidityPeriodDays", "kubeConfig", "timeout", "timeoutForControlPlane", "timeouts", "ttlSeconds",
	}
	// v1beta4Fields are those that have no counterpart in kubeadm's v1beta3.
	v1beta4Fields = []string{
		"certificateValidityPeriodDays", "encryptionAlgorithm", "extraEnvs", "imagePullSerial",
		"discoverySeconds", "etcdAPICallSeconds", "kubeletHealthCheckSeconds", "kubernetesAPICallSeconds",
	}
)

// A kubeadmConfig holds the documents that Cluster API writes for kubeadm. An object
// for workers has only join.
type kubeadmConfig struct {
	cluster, init, join *derived.Value
	// dropped are the fields that the documents have no place for.
	dropped []yamltree.Place

	object  object
	v1beta3 bool
}

// kubeadmConfig returns what Cluster API writes from the object, for a release that may be 0.
func (o object) kubeadmConfig(release cluster.Release) kubeadmConfig {
	spec := derived.Copy(o.config())
	if spec.Kind() != yamltree.KindMapping {
		spec = derived.Mapping().From(o.config())
	}
	return o.convert(spec, release)
}

// convert is like kubeadmConfig, for the given KubeadmConfigSpec, which it takes apart.
func (o object) convert(spec *derived.Value, release cluster.Release) kubeadmConfig {
	k := kubeadmConfig{object: o, v1beta3: release != 0 && release < firstV1beta4}
	apiVersion := "kubeadm.k8s.io/v1beta4"
	if k.v1beta3 {
		apiVersion = "kubeadm.k8s.io/v1beta3"
	}
	document := func(key string, kind kubeadmcfg.Kind) *derived.Value {
		if k.keep(spec.Get(key), o.schema().below(configPaths[o.kind]...).below(key)).Kind() != yamltree.KindMapping {
			spec.Set(key, nil).Default(nil, key, "kind")
		}
		return spec.Get(key).Set("apiVersion", derived.StandIn(apiVersion)).Set("kind", derived.StandIn(string(kind)))
	}
	k.join = document(joinKey, kubeadmcfg.JoinConfiguration)
	k.join.Default(derived.Unknown(), "nodeRegistration", "criSocket")
	if k.join.Get("discovery", "file") == nil {
		k.join.Default(derived.Unknown(), "discovery", "bootstrapToken", "token")
		k.join.Default(derived.Unknown(), "discovery", "bootstrapToken", "apiServerEndpoint")
		k.join.Default(derived.List(derived.Unknown()), "discovery", "bootstrapToken", "caCertHashes")
	}
	if !o.isControlPlane() && spec.Get(clusterKey) == nil && spec.Get(initKey) == nil {
		return k
	}
	k.init = document(initKey, kubeadmcfg.InitConfiguration)
	k.init.Default(derived.Unknown(), "nodeRegistration", "criSocket")
	k.cluster = document(clusterKey, kubeadmcfg.ClusterConfiguration)
	k.cluster.Set("kubernetesVersion", derived.KubernetesVersion(release))
	k.cluster.Default(derived.Unknown(), "controlPlaneEndpoint")
	for _, key := range []string{"podSubnet", "serviceSubnet", "dnsDomain"} {
		k.cluster.Default(derived.Unknown(), "networking", key)
	}
	return k
}

// keep strips v down to what reaches kubeadm, and returns it, or nil if nothing does.
// That leaves out what the schema refuses, which has a finding of its own.
func (k *kubeadmConfig) keep(v *derived.Value, p *property) *derived.Value {
	switch {
	case v.Kind() == yamltree.KindString && placeholder.In(v.Text()) && p != nil:
		return v
	case p == nil, !p.takes(v.Kind()):
		return nil
	case v.Kind() == yamltree.KindString && (v.Text() == "" && p.least > 0 || p.textFault(v.Text()) != ""):
		return nil
	}
	for _, key := range v.Keys() {
		field := k.keep(v.Get(key), p.below(key))
		switch {
		case field == nil, p.fields == nil:
		case k.v1beta3 && slices.Contains(v1beta4Fields, key):
			at, _ := field.Place()
			k.dropped, field = append(k.dropped, at), nil
		case slices.Contains(ownFields, key):
			field = nil
		case derived.IsArgs(key) && k.v1beta3:
			field = field.ArgMapping()
		case derived.IsArgs(key):
			field = field.ArgList()
		}
		v.Set(key, field)
	}
	if slices.ContainsFunc(p.required, func(key string) bool { return v.Get(key) == nil }) {
		return nil
	}
	v.SetItems(slices.DeleteFunc(v.Items(), func(item *derived.Value) bool { return k.keep(item, p.elem) == nil }))
	return v
}

// addNetwork fills in what a Cluster's spec.clusterNetwork gives.
func (k *kubeadmConfig) addNetwork(network yamltree.Place) {
	networking := k.cluster.Get("networking")
	for key, ranges := range map[string]string{"podSubnet": "pods", "serviceSubnet": "services"} {
		blocks := network.Key(ranges, "cidrBlocks")
		var texts []string
		for _, block := range blocks.Node().Items() {
			texts = append(texts, block.Text())
		}
		if len(texts) > 0 {
			networking.Set(key, derived.Text(strings.Join(texts, ",")).Because(blocks))
		}
	}
	if at := network.Key("serviceDomain"); at.Node().Text() != "" {
		networking.Set("dnsDomain", derived.Text(at.Node().Text()).Because(at))
	}
	if at := network.Key("apiServerPort"); at.Node().Kind() == yamltree.KindNumber {
		k.init.Default(derived.Own(at.Node()).Because(at), "localAPIEndpoint", "bindPort")
	}
}

// load reads some of the documents as one file.
func (k *kubeadmConfig) load(docs ...*derived.Value) (*derived.File, error) {
	file, err := derived.Load(k.object.Stream().Source(), docs...)
	if err == nil {
		file.Tidy = k.object.tidily
	}
	return file, err
}
