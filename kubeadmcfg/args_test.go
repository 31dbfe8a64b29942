package kubeadmcfg_test

import (
	"testing"

	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

func setArg(c kubeadmcfg.Component, name, value string) edit {
	return func(k *kubeadmcfg.File) error { return k.SetArg(c, name, value) }
}

func appendArg(c kubeadmcfg.Component, name, value string) edit {
	return func(k *kubeadmcfg.File) error { return k.AppendArg(c, name, value) }
}

func removeArg(c kubeadmcfg.Component, name string) edit {
	return func(k *kubeadmcfg.File) error { return k.RemoveArg(c, name) }
}

const (
	api     = kubeadmcfg.APIServer
	apiArgs = "apiServer:\n  extraArgs:\n"
)

func item(name, value string) string { return "  - name: " + name + "\n    value: " + value + "\n" }

func forceArg(c kubeadmcfg.Component, name, value string) edit { return forced(setArg(c, name, value)) }

func forceAppend(c kubeadmcfg.Component, name, value string) edit {
	return forced(appendArg(c, name, value))
}

func TestArgs(t *testing.T) {
	list, mapping := clusterDoc+apiArgs, cluster3+apiArgs
	testChanges(t, []change{
		{
			"override and repeat", testdata(t, "cases/arg-override/input.yaml"),
			all(forceArg(api, "max-requests-inflight", "1200"), forceAppend(api, "service-account-issuer", "https://old.example.test")),
			testdata(t, "cases/arg-override/want.yaml"),
		},
		{"new list", clusterDoc, forceArg(api, "v", "2"), list + item("v", `"2"`)},
		{"new mapping", cluster3, forceArg(api, "v", "on"), mapping + "    v: \"on\"\n"},
		{"set leaves one", list + item("a", "x") + item("b", "x") + item("a", "z"), forceArg(api, "a", "w"), list + item("a", "w") + item("b", "x")},
		{"set adds quotes", list + item("v", "2"), forceArg(api, "v", "2"), list + item("v", `"2"`)},
		{"set keeps mergeMethod", cluster1 + apiArgs + item("a", "x") + "    mergeMethod: append\n", forceArg(api, "a", "x"), ""},
		{"text stays text", clusterDoc, forceArg(api, "a", "x\nkind: Secret"), list + item("a", `"x\nkind: Secret"`)},
		{"append the first to a mapping", cluster3, forceAppend(kubeadmcfg.Scheduler, "a", "x"), cluster3 + "scheduler:\n  extraArgs:\n    a: x\n"},
		{"append one that is there", list + item("a", "x") + item("a", "z"), forceAppend(api, "a", "x"), ""},
		{"remove all", list + item("a", "x") + item("b", "x") + item("a", "z"), removeArg(api, "a"), list + item("b", "x")},
		{"remove from a mapping", mapping + "    a: x\n    b: x\n", removeArg(api, "a"), mapping + "    b: x\n"},
		{"remove a bad name", list + item("--a", "x") + item("b", "x"), removeArg(api, "--a"), list + item("b", "x")},
		{"remove what is absent", clusterDoc, removeArg(kubeadmcfg.Etcd, "a"), ""},
		{
			"each component", cluster3,
			all(forceArg(kubeadmcfg.ControllerManager, "a", "x"), forceArg(kubeadmcfg.Scheduler, "b", "x"), forceArg(kubeadmcfg.Etcd, "c", "x")),
			cluster3 + "controllerManager:\n  extraArgs:\n    a: x\nscheduler:\n  extraArgs:\n    b: x\netcd:\n  local:\n    extraArgs:\n      c: x\n",
		},
		{
			"document by document", init3 + next + join, forceArg(kubeadmcfg.Kubelet, "a", "x"),
			init3 + "nodeRegistration:\n  kubeletExtraArgs:\n    a: x\n" + next + join + "nodeRegistration:\n  kubeletExtraArgs:\n" + item("a", "x"),
		},
	})
	testRefusals(t, []refusal{
		{"dashes", clusterDoc, forceArg(api, "--v", "2"), errtypes.InvalidValue, `write "v"`},
		{"dashes in a removal", list + item("v", "x"), removeArg(api, "--v"), errtypes.InvalidValue, `write "v"`},
		{"a value in the name", clusterDoc, forceArg(api, "--password=hunter2", ""), errtypes.InvalidValue, "separately"},
		{"no name", clusterDoc, forceAppend(api, "", "x"), errtypes.Required, "no name"},
		{"bad gates", clusterDoc, setArg(api, "feature-gates", "A"), errtypes.InvalidValue, "A=true"},
		{"a second value in v1beta3", mapping + "    a: hunter2\n", forceAppend(api, "a", "x"), errtypes.Unsupported, "migrate"},
		{"a mapping in v1beta4", list + "    a: x\n", forceArg(api, "a", "z"), errtypes.WrongType, `"name:" and "value:"`},
		{"a list in v1beta3", mapping + item("a", "x"), removeArg(api, "a"), errtypes.WrongType, `"name: value"`},
		{"a bare item", list + "  - a=hunter2\n", forceArg(api, "a", "z"), errtypes.WrongType, "extraArgs[0]"},
		{"vaue", list + "  - {name: a, vaue: x}\n", forceArg(api, "a", "z"), errtypes.UnknownField, "write value"},
		{"external etcd", clusterDoc + "etcd: {external: {}}\n", forceArg(kubeadmcfg.Etcd, "a", "x"), errtypes.Conflict, "external"},
		{"kube-proxy", clusterDoc, forceArg(kubeadmcfg.KubeProxy, "a", "x"), errtypes.Unsupported, "KubeProxyConfiguration"},
		{"no such component", clusterDoc, forceArg("api", "a", "x"), errtypes.NotFound, "kube-apiserver"},
		{"no node", clusterDoc, forceArg(kubeadmcfg.Kubelet, "a", "x"), errtypes.NotFound, "InitConfiguration or JoinConfiguration"},
		{"the second document fails", initDoc + next + join + "nodeRegistration: a\n", forceArg(kubeadmcfg.Kubelet, "a", "x"), errtypes.WrongType, "6:19"},
	})
}

func TestArgsOfARelease(t *testing.T) {
	const keyFile, plugins, etcdArgs = "service-account-key-file", "enable-admission-plugins", "etcd:\n  local:\n    extraArgs:\n"
	list := pinned + apiArgs
	setAll := func(k *kubeadmcfg.File) error {
		return k.SetArgs(api, []components.Arg{{Name: "profiling", Value: "false"}, {Name: "v", Value: "4"}})
	}
	testChanges(t, []change{
		{
			"kubeadm's key stays", pinned + "certificatesDir: /pki\n", appendArg(api, keyFile, "/pki/old.pub"),
			pinned + "certificatesDir: /pki\n" + apiArgs + item(keyFile, "/pki/sa.pub") + item(keyFile, "/pki/old.pub"),
		},
		{"kubeadm's plugin stays", cluster3, appendArg(api, plugins, "AlwaysPullImages"), cluster3 + apiArgs + "    " + plugins + ": NodeRestriction,AlwaysPullImages\n"},
		{"kubeadm's own value", pinned, appendArg(api, plugins, "NodeRestriction"), ""},
		{
			"etcd takes commas", cluster3 + etcdArgs + "      listen-metrics-urls: http://[::1]:1\n", appendArg(kubeadmcfg.Etcd, "listen-metrics-urls", "http://[::1]:2"),
			cluster3 + etcdArgs + "      listen-metrics-urls: http://[::1]:1,http://[::1]:2\n",
		},
		{"set finds an underscore", list + item("anonymous_auth", `"false"`), setArg(api, "anonymous-auth", "true"), list + item("anonymous_auth", `"true"`)},
		{"remove finds an underscore", list + item("anonymous_auth", `"false"`) + item("v", `"2"`), removeArg(api, "anonymous-auth"), list + item("v", `"2"`)},
		{"all at once", list + item("v", `"2" # loud`) + item("a", "b"), setAll, list + item("v", `"4" # loud`) + item("profiling", `"false"`)},
	})
	testRefusals(t, []refusal{
		{"no such flag", pinned, setArg(api, "audit-log-max-age", "1"), errtypes.UnknownField, "audit-log-maxage"},
		{"a bad value", pinned, setArg(api, "profiling", "maybe"), errtypes.WrongType, "profiling"},
		{"a flag of kubeadm with one value", pinned, appendArg(api, "client-ca-file", "/a"), errtypes.Conflict, "of its own"},
		{"one that depends on the node", pinned, appendArg(kubeadmcfg.Etcd, "listen-client-urls", "https://10.0.0.9:2379"), errtypes.Conflict, "of its own"},
		{"a second key in v1beta3", cluster3, appendArg(api, keyFile, "/a"), errtypes.Unsupported, "migrate"},
	})
}

func setGates(gates map[string]bool, components ...kubeadmcfg.Component) edit {
	return func(k *kubeadmcfg.File) error {
		return k.SetFeatureGates(gates, kubeadmcfg.SetFeatureGatesOptions{Components: components})
	}
}

func setGatesAdding(gates map[string]bool, components ...kubeadmcfg.Component) edit {
	return func(k *kubeadmcfg.File) error {
		return k.SetFeatureGates(gates, kubeadmcfg.SetFeatureGatesOptions{Components: components, AddDocuments: true})
	}
}

func setOwnGate(name string) edit {
	return func(k *kubeadmcfg.File) error { return k.SetKubeadmFeatureGates(map[string]bool{name: true}) }
}

func TestFeatureGates(t *testing.T) {
	a, ab := map[string]bool{"A": true}, map[string]bool{"B": false, "A": true}
	flag := func(value string) string { return item("feature-gates", value) }
	list, field := clusterDoc+apiArgs, "featureGates:\n  A: true\n"
	controlPlane := apiArgs + flag("A=true") + "controllerManager:\n  extraArgs:\n" + flag("A=true") + "scheduler:\n  extraArgs:\n" + flag("A=true")
	kubeletArgs, noProxy := "nodeRegistration:\n  kubeletExtraArgs:\n", initDoc+"skipPhases: [addon/kube-proxy]\n"+next
	testChanges(t, []change{
		{"five places", clusterDoc + next + kubelet + next + proxy, setGates(a), clusterDoc + controlPlane + next + kubelet + field + next + proxy + field},
		{"kube-proxy is skipped", noProxy + clusterDoc + next + kubelet, setGates(a), noProxy + clusterDoc + controlPlane + next + kubelet + field},
		{
			"kube-proxy is disabled", clusterDoc + "proxy: {disabled: true}\n" + next + kubelet, setGates(a),
			clusterDoc + "proxy: {disabled: true}\n" + controlPlane + next + kubelet + field,
		},
		{"gate by gate", list + flag("Z=true, A=false,"), setGates(ab, api), list + flag("Z=true, A=true,B=false")},
		{"another spelling of true", list + flag("A=1"), setGates(a, api), ""},
		{"a repeated flag", list + flag("A=false") + flag("Z=true,A=false"), setGates(ab, api), list + flag("A=true") + flag("Z=true,A=true,B=false")},
		{"a component prefix", list + flag("kube:A=false"), setGates(ab, api), list + flag("kube:A=true,kube:B=false")},
		{"an empty flag", list + flag(`""`), setGates(a, api), list + flag(`"A=true"`)},
		{"v1beta3", cluster3 + apiArgs + "    feature-gates: Z=true\n", setGates(a, api), cluster3 + apiArgs + "    feature-gates: Z=true,A=true\n"},
		{
			"a kubelet flag that would override", initDoc + kubeletArgs + flag("A=false") + next + kubelet + "featureGates: {Z: true}\n",
			setGates(ab, kubeadmcfg.Kubelet),
			initDoc + kubeletArgs + flag("A=true") + next + kubelet + "featureGates: {Z: true, A: true, B: false}\n",
		},
		{"a joining node", join, setGates(a), join + kubeletArgs + flag("A=true")},
		{"a joining node needs no other document", join, setGatesAdding(a), join + kubeletArgs + flag("A=true")},
		{"the kubelet's own file", kubelet, setGates(a), kubelet + field},
		{"kube-proxy's own file", proxy, setGatesAdding(a), proxy + field},
		{"documents are added", clusterDoc, setGatesAdding(a), clusterDoc + controlPlane + next + kubelet + field + next + proxy + field},
		{"but none for a kube-proxy that is skipped", noProxy + clusterDoc, setGatesAdding(a), noProxy + clusterDoc + controlPlane + next + kubelet + field},
		{"a quoted boolean", kubelet + "featureGates:\n  A: \"true\"\n", setGates(a, kubeadmcfg.Kubelet), kubelet + field},
		{"kubeadm's own", clusterDoc, setOwnGate("RootlessControlPlane"), clusterDoc + "featureGates:\n  RootlessControlPlane: true\n"},
		{
			"one from a later kubeadm", clusterDoc + "kubernetesVersion: v1.99.0\n", setOwnGate("Later"),
			clusterDoc + "kubernetesVersion: v1.99.0\nfeatureGates:\n  Later: true\n",
		},
	})
	testRefusals(t, []refusal{
		{"a missing document", clusterDoc + next + kubelet, setGates(a), errtypes.NotFound, "no KubeProxyConfiguration"},
		{"two missing documents", clusterDoc, setGates(a), errtypes.NotFound, "no KubeletConfiguration or KubeProxyConfiguration"},
		{"a failure adds no document", list + flag("A"), setGatesAdding(a), errtypes.InvalidValue, "A=true"},
		{"the API server of a joining node", join, setGates(a, api), errtypes.NotFound, "gets these settings from the cluster"},
		{"a document that join would ignore", join, setGatesAdding(a, api), kubeadmcfg.ReasonIgnoredDocument, "ignores a ClusterConfiguration"},
		{"a name that would be two gates", clusterDoc, setGates(map[string]bool{"A=true,B": true}, api), errtypes.InvalidValue, "is not the name"},
		{"a malformed flag", list + flag("A"), setGates(a, api), errtypes.InvalidValue, "6:12"},
		{"etcd", clusterDoc, setGates(a, kubeadmcfg.Etcd), errtypes.Unsupported, "etcd"},
		{"kubeadm's gate for Kubernetes", clusterDoc, setGates(map[string]bool{"PublicKeysECDSA": true}), errtypes.InvalidValue, "one of kubeadm's own"},
		{"Kubernetes' gate for kubeadm", clusterDoc, setOwnGate("DynamicResourceAllocation"), errtypes.InvalidValue, "set in each component"},
		{"a mistyped gate", clusterDoc, setOwnGate("RootlessControlplane"), errtypes.InvalidValue, "did you mean RootlessControlPlane?"},
		{"a removed gate", clusterDoc + "kubernetesVersion: v1.34.3\n", setOwnGate("EtcdLearnerMode"), errtypes.InvalidValue, "removed in 1.33"},
	})
}
