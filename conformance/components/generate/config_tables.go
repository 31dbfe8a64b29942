package main

import (
	"errors"
	"maps"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
)

// A configTable is one file of facts: the fields of one kind of config file.
type configTable struct {
	name    string
	program cluster.Component
	types   []configType
}

// A configType is a Go type that a program decodes a config file into.
type configType struct {
	pkg, name string
	// root starts the paths of its fields. It is empty if the table has no other type.
	root string
}

const (
	apiServerTypes = "k8s.io/apiserver/pkg/apis/apiserver"
	schedulerTypes = "k8s.io/kube-scheduler/config"
)

var configTables = []configTable{
	{"kubelet", cluster.Kubelet, []configType{{pkg: "k8s.io/kubelet/config/v1beta1", name: "KubeletConfiguration"}}},
	{"kube-proxy", cluster.KubeProxy, []configType{{pkg: "k8s.io/kube-proxy/config/v1alpha1", name: "KubeProxyConfiguration"}}},
	{"audit", cluster.APIServer, everyVersion("k8s.io/apiserver/pkg/apis/audit", "Policy")},
	{"encryption", cluster.APIServer, append(everyVersion(apiServerTypes, "EncryptionConfiguration"),
		everyVersion("k8s.io/apiserver/pkg/apis/config", "EncryptionConfiguration")...)}, // where it was up to 1.29
	{"admission", cluster.APIServer, everyVersion(apiServerTypes, "AdmissionConfiguration")},
	{"pod-security", cluster.APIServer, everyVersion("k8s.io/pod-security-admission/admission/api", "PodSecurityConfiguration")},
	{"authentication", cluster.APIServer, everyVersion(apiServerTypes, "AuthenticationConfiguration")},
	{"authorization", cluster.APIServer, everyVersion(apiServerTypes, "AuthorizationConfiguration")},
	{"scheduler", cluster.Scheduler, everyVersion(schedulerTypes, "KubeSchedulerConfiguration",
		"DefaultPreemptionArgs", "DynamicResourcesArgs", "InterPodAffinityArgs", "NodeAffinityArgs",
		"NodeResourcesBalancedAllocationArgs", "NodeResourcesFitArgs", "PodTopologySpreadArgs", "VolumeBindingArgs")},
	{"credential-provider", cluster.Kubelet, everyVersion("k8s.io/kubelet/config", "CredentialProviderConfig")},
}

// everyVersion returns a kind in each API version that it may have, under a root such as
// "v1", and the types that it nests, under roots such as "v1/VolumeBindingArgs".
func everyVersion(pkg, kind string, nested ...string) (types []configType) {
	for _, version := range []string{"v1alpha1", "v1beta1", "v1beta2", "v1beta3", "v1"} {
		types = append(types, configType{pkg + "/" + version, kind, version})
		for _, name := range nested {
			types = append(types, configType{pkg + "/" + version, name, version + "/" + name})
		}
	}
	return types
}

var errNoType = errors.New("the release has no such type")

// fields returns the fields of those of the table's types that a release has.
func (t configTable) fields(read func(configType) (configFields, error)) (configFields, error) {
	all := configFields{}
	for _, one := range t.types {
		fields, err := read(one)
		if err != nil && (one.root == "" || !errors.Is(err, errNoType)) {
			return nil, err
		}
		maps.Copy(all, fields)
	}
	for path, kind := range all {
		if list, ok := strings.CutSuffix(path, "[]"); ok && (kind == "byte" || kind == "uint8") {
			all[list] = "bytes"
			delete(all, path)
		}
	}
	return all, nil
}
