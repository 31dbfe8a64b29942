package kind_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

type mapping = map[string]any

// The parts of a config. Whether one works often depends on the release and on the
// other parts. None has a fault that only a component would find, since none is run.
var (
	topLevel = []string{
		"name: lab-1", "name: Lab", "name: 7", "colour: red", "featureGates: {ProcMountType: true}", "featureGates: {ProcMountType: 'yes'}",
		"featureGates: {ProcMountType: 'true'}", "featureGates: [a]", "runtimeConfig: {api/alpha: false}", "kubeadmConfigPatch: []",
		"networking: {ipFamily: ipv6}", "networking: {ipFamily: dual}", "networking: {ipFamily: both}", "networking: {disableDefaultCNI: true}",
		"networking: {kubeProxyMode: none}", "networking: {kubeProxyMode: ipvs}", "networking: {kubeProxyMode: IPVS}",
		"networking: {podSubnet: 10.32.0.0/12, serviceSubnet: 10.128.0.0/16}", "networking: {podSubnet: 10.32.0.0}", "networking: {podSubnet: 10.32.0.0/25}",
		"networking: {podSubnet: 'fd00::/56'}", "networking: {serviceSubnet: 10.128.0.0/29}", "networking: {serviceSubnet: 10.0.0.0/8, podSubnet: 11.0.0.0/16}",
		"networking: {ipFamily: dual, podSubnet: '10.32.0.0/16,fd00::/56'}", "networking: {ipFamily: dual, podSubnet: '10.32.0.0/16, fd00::/56'}",
		"networking: {ipFamily: dual, serviceSubnet: '10.1.0.0/16,10.2.0.0/16'}", "networking: {apiServerAddress: 0.0.0.0, apiServerPort: 6443}",
		"networking: {apiServerPort: 65536}", "networking: {apiServerPort: '6443'}", "networking: {dnsSearch: []}", "networking: {podCIDR: 10.32.0.0/16}",
	}
	nodeLevel = []string{
		"labels: {tier: web, size: 1}", "labels: [a]", "label: {a: b}", "role: master",
		"extraMounts: [{hostPath: /tmp, containerPath: /data, readOnly: true, propagation: HostToContainer}]",
		"extraMounts: [{hostPath: /tmp, containerPath: /data, readonly: true}]", "extraMounts: [{hostPath: /tmp, containerPath: /data, propagation: Shared}]",
		"extraPortMappings: [{containerPort: 80, hostPort: 80}, {containerPort: 53, hostPort: 80, protocol: udp}]",
		"extraPortMappings: [{containerPort: 80, hostPort: 80}, {containerPort: 81, hostPort: 80, listenAddress: 127.0.0.1}]",
		"extraPortMappings: [{containerPort: 80, hostPort: 80, listenAddress: 127.0.0.2}, {containerPort: 81, hostPort: 80, listenAddress: 127.0.0.1}]",
		"extraPortMappings: [{containerPort: 80, hostPort: 80, protocol: http}]", "extraPortMappings: [{containerPort: 80, hostPort: 80, listenAddress: localhost}]",
	}
	mergePatches = map[string][]string{
		"ClusterConfiguration": {
			"apiServer: {extraArgs: {v: '2'}}", "apiServer: {extraArgs: [{name: v, value: '2'}]}", "apiServer: {extraArgs: {v: 2}}",
			"scheduler: {extraArgs: {v: '3'}}", "scheduler: {extraArgs: [{name: v, value: 3}]}", "controllerManager: {extraArgs: {enable-hostpath-provisioner: null}}",
			"apiServer: {certSANs: [api.example.com, localhost]}", "apiServer: {certSANs: [a_b.example.com]}", "apiServer: {certSANs: api.example.com}",
			"apiServer: {certSans: [api.example.com]}", "apiServer: {timeoutForControlPlane: 8m}", "encryptionAlgorithm: ECDSA-P256", "metadata: {name: config}",
			"networking: {dnsDomain: lab.internal}", "networking: {serviceSubnet: nonsense}", "networking: null", "etcd: {local: {dataDir: /tmp/etcd}}",
			"etcd: {local: {extraArgs: {snapshot-count: '5000'}}}", "etcd: {external: {endpoints: [no-scheme]}}", "featureGates: {NoSuchGate: true}", "apiServer: none",
			"dns: {}\ndns: {}",
		},
		"InitConfiguration": {
			"nodeRegistration: {kubeletExtraArgs: {node-labels: ingress-ready=true}}", "nodeRegistration: {kubeletExtraArgs: [{name: v, value: '2'}]}",
			"nodeRegistration: {taints: []}", "nodeRegistration: {name: Not_A_Name}", "localAPIEndpoint: {bindPort: 70000}", "timeouts: {discovery: 1m}",
			"bootstrapTokens: [{token: short}]", "patches: {directory: /patches}",
		},
		"JoinConfiguration": {
			"nodeRegistration: {kubeletExtraArgs: {v: '2'}}", "nodeRegistration: {kubeletExtraArgs: [{name: v, value: '2'}]}", "nodeRegistration: {taint: []}",
			"discovery: {timeout: 1m}", "discovery: {bootstrapToken: {unsafeSkipCAVerification: false}}", "discovery: {bootstrapToken: {token: null}}",
			"discovery: {file: {kubeConfigPath: /a}}", "nodeRegistration: {taints: [{key: a, effect: NoSchedule}]}",
		},
		"KubeletConfiguration":   {"maxPods: 50", "maxPods: many", "maxPod: 50", "evictionHard: {memory.available: 100Mi}", "serverTLSBootstrap: true"},
		"KubeProxyConfiguration": {"metricsBindAddress: 0.0.0.0", "conntrack: {maxPerCore: '0'}", "ipvs: {strictARP: true}"},
		"Cluster":                {"anything: goes", "- a list", "a: b: c"},
	}
	operations = map[string][]string{
		"ClusterConfiguration": {
			"{op: add, path: /apiServer/certSANs/-, value: a.example.com}", "{op: add, path: /apiServer/certSANs/5, value: a.example.com}",
			"{op: replace, path: /apiServer/certSANs/-1, value: a.example.com}", "{op: add, path: /apiServer/certSANs/0, value: a b}",
			"{op: add, path: /apiServer/extraArgs/v, value: '2'}", "{op: add, path: /apiServer/extraArgs/-, value: {name: v, value: '2'}}",
			"{op: add, path: /scheduler/extraArgs/v, value: '2'}", "{op: add, path: /etcd/local, value: {}}", "{op: add, path: /dns, value: {imageTag: v1.11.3}}",
			"{op: remove, path: /controllerManager/extraArgs/enable-hostpath-provisioner}", "{op: remove, path: /dns}", "{op: replace, path: /imageRepository, value: a.example}",
			"{op: test, path: /apiServer/certSANs/0, value: localhost}", "{op: test, path: /apiServer/certSANs/0, value: other}",
			"{op: copy, from: /apiServer/certSANs/0, path: /apiServer/certSANs/-}", "{op: move, from: /networking, path: /network}", "{op: append, path: /a, value: b}",
		},
		"InitConfiguration": {"{op: add, path: /nodeRegistration/kubeletExtraArgs/v, value: '2'}", "{op: replace, path: /localAPIEndpoint/bindPort, value: '6443'}"},
		"JoinConfiguration": {"{op: add, path: /nodeRegistration/taints, value: []}", "{op: remove, path: /discovery}", "{op: remove, path: /controlPlane}"},
	}
)

func pick[T any](r *rand.Rand, values ...T) T { return values[r.IntN(len(values))] }

// randomConfig returns a config whose nodes have that version of Kubernetes.
func randomConfig(t *testing.T, r *rand.Rand, version string) []byte {
	add := func(holder mapping, parts []string, odds int) {
		if r.IntN(odds) == 0 {
			require.NoError(t, yaml.Unmarshal([]byte(pick(r, parts...)), &holder))
		}
	}
	config := mapping{"kind": "Cluster", "apiVersion": "kind.x-k8s.io/v1alpha4"}
	add(config, topLevel, 2)
	addPatches(r, config, r.IntN(3))
	var nodes []mapping
	for _, role := range strings.Fields(pick(r, "control-plane", "control-plane", "control-plane worker", "worker control-plane", "control-plane control-plane")) {
		node := mapping{"role": role, "image": "kindest/node:" + version}
		add(node, nodeLevel, 5)
		addPatches(r, node, r.IntN(3)/2)
		nodes = append(nodes, node)
	}
	config["nodes"] = nodes
	data, err := yaml.Marshal(config)
	require.NoError(t, err)
	return data
}

func addPatches(r *rand.Rand, holder mapping, count int) {
	var merges, jsons []any
	for range count {
		kind := pick(r, "ClusterConfiguration", "ClusterConfiguration", "ClusterConfiguration", "InitConfiguration", "JoinConfiguration",
			pick(r, "KubeletConfiguration", "KubeProxyConfiguration", "Cluster"))
		version := pick(r, "v1beta3", "v1beta4")
		if operations[kind] != nil && r.IntN(3) == 0 {
			patch := mapping{"group": "kubeadm.k8s.io", "version": version, "kind": kind, "patch": "- " + pick(r, operations[kind]...) + "\n"}
			if r.IntN(2) == 0 {
				delete(patch, "group")
				if r.IntN(4) > 0 {
					delete(patch, "version")
				}
			}
			jsons = append(jsons, patch)
			continue
		}
		header := pick(r, "", "", "", "apiVersion: kubeadm.k8s.io/"+version+"\n")
		merges = append(merges, header+"kind: "+kind+"\n"+pick(r, mergePatches[kind]...)+"\n")
	}
	for key, patches := range map[string][]any{"kubeadmConfigPatches": merges, "kubeadmConfigPatchesJSON6902": jsons} {
		if patches != nil {
			holder[key] = patches
		}
	}
}
