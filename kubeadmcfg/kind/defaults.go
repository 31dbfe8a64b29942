package kind

import (
	"cmp"
	"strings"
	"sync"

	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/derived"
)

// defaults returns the file that kind writes for a node before it applies the patches,
// as its pkg/cluster/internal/kubeadm does.
func defaults(config config, n node, version string) documents {
	networking := config.Key("networking")
	family := cmp.Or(networking.Node().Get("ipFamily").Text(), "ipv4")
	mode := cmp.Or(networking.Node().Get("kubeProxyMode").Text(), "iptables")
	gates, gateFlag := gatesOf(config.Key("featureGates"))

	docs := documents{}
	for _, kind := range kinds {
		docs[kind] = derived.Constant(constants()[kind]).
			Set("apiVersion", derived.StandIn(apiVersionOf(kind, version))).
			Set("kind", derived.StandIn(string(kind)))
		docs[kind].Default(derived.StandIn("config"), "metadata", "name")
	}
	clusterDoc, initDoc, joinDoc := docs[kubeadmcfg.ClusterConfiguration], docs[kubeadmcfg.InitConfiguration], docs[kubeadmcfg.JoinConfiguration]
	kubelet, proxy := docs[kubeadmcfg.KubeletConfiguration], docs[kubeadmcfg.KubeProxyConfiguration]

	clusterDoc.Set("kubernetesVersion", derived.KubernetesVersion(n.release))
	for key, byFamily := range defaultSubnets {
		clusterDoc.Default(subnet(networking, key, byFamily[family]), "networking", key)
	}
	listening := cmp.Or(networking.Node().Get("apiServerAddress").Text(), map[bool]string{true: "::1", false: "127.0.0.1"}[family == "ipv6"])
	clusterDoc.Default(derived.List(derived.StandIn("localhost"), derived.StandIn(listening)), "apiServer", "certSANs")
	clusterDoc.Default(pairs(config.Key("runtimeConfig")), "apiServer", "extraArgs", "runtime-config")
	for field, address := range map[string]string{"apiServer": "", "controllerManager": "::", "scheduler": "::1"} {
		if gateFlag != "" {
			clusterDoc.Default(derived.StandIn(gateFlag), field, "extraArgs", "feature-gates")
		}
		if family == "ipv6" && address != "" {
			clusterDoc.Default(derived.StandIn(address), field, "extraArgs", "bind-address")
		}
	}
	if !n.controlPlane {
		joinDoc.Set("controlPlane", nil)
	}
	if family == "ipv6" {
		kubelet.Set("address", derived.StandIn("::")).Set("healthzBindAddress", derived.StandIn("::"))
	}
	// Every component gets the gates. Their faults are reported once, for the kubelet.
	if gateFlag != "" {
		kubelet.Set("featureGates", gates)
		proxy.Set("featureGates", derived.Constant(gates.Node()))
	}
	proxy.Set("mode", derived.StandIn(mode))
	if mode == "none" {
		delete(docs, kubeadmcfg.KubeProxyConfiguration)
		initDoc.Set("skipPhases", derived.List(derived.StandIn("preflight"), derived.StandIn("addon/kube-proxy")))
	}
	if version == v1beta4 {
		for _, holder := range []*derived.Value{
			clusterDoc.Get("apiServer"), clusterDoc.Get("controllerManager"), clusterDoc.Get("scheduler"), initDoc.Get("nodeRegistration"), joinDoc.Get("nodeRegistration"),
		} {
			for _, key := range holder.Keys() {
				if derived.IsArgs(key) {
					holder.Set(key, holder.Get(key).ArgList())
				}
			}
		}
	}
	return docs
}

// constants holds what kind writes into each document, whatever the config says. A
// placeholder stands for what only the running tool knows.
var constants = sync.OnceValue(func() map[kubeadmcfg.Kind]*yamltree.Node {
	const (
		endpoint = `localAPIEndpoint: {advertiseAddress: $ADDRESS, bindPort: 6443}`
		node     = `
  skipPhases: [preflight]
  nodeRegistration:
    criSocket: unix:///run/containerd/containerd.sock
    kubeletExtraArgs: {node-ip: $ADDRESS, provider-id: $PROVIDER, node-labels: $LABELS}`
	)
	stream, err := yamltree.ParseBytes("", []byte(`
ClusterConfiguration:
  clusterName: $NAME
  controlPlaneEndpoint: $ENDPOINT
  controllerManager: {extraArgs: {enable-hostpath-provisioner: "true"}}
  scheduler: {extraArgs: null}
InitConfiguration:
  bootstrapTokens: [{token: $TOKEN}]
  `+endpoint+node+`
JoinConfiguration:
  discovery:
    bootstrapToken: {apiServerEndpoint: $ENDPOINT, token: $TOKEN, unsafeSkipCAVerification: true}
  controlPlane:
    `+endpoint+node+`
KubeletConfiguration:
  cgroupDriver: systemd
  cgroupRoot: /kubelet
  failSwapOn: false
  imageGCHighThresholdPercent: 100
  evictionHard: {nodefs.available: 0%, nodefs.inodesFree: 0%, imagefs.available: 0%}
KubeProxyConfiguration:
  iptables: {minSyncPeriod: 1s}
  conntrack: {maxPerCore: 0}
`), yamltree.Options{})
	if err != nil {
		panic(err)
	}
	docs := map[kubeadmcfg.Kind]*yamltree.Node{}
	for kind, doc := range stream.Document(0).Node().Fields() {
		docs[kubeadmcfg.Kind(kind)] = doc
	}
	return docs
})

var defaultSubnets = map[string]map[string]string{
	"podSubnet":     {"ipv4": "10.244.0.0/16", "ipv6": "fd00:10:244::/56", "dual": "10.244.0.0/16,fd00:10:244::/56"},
	"serviceSubnet": {"ipv4": "10.96.0.0/16", "ipv6": "fd00:10:96::/112", "dual": "10.96.0.0/16,fd00:10:96::/112"},
}

// subnet returns what kind passes on for a key of networking. The default is "" if it is not known.
func subnet(networking yamltree.Place, key, byDefault string) *derived.Value {
	switch at := networking.Key(key); {
	case at.Node().Text() == "" && byDefault != "":
		return derived.Text(byDefault)
	case at.Node().Kind() == yamltree.KindString && subnetFault(networking, key) == "":
		return derived.Copy(at)
	}
	return derived.Unknown()
}

// gatesOf returns the gates that are well formed, as a mapping and as the value of a flag.
func gatesOf(at yamltree.Place) (*derived.Value, string) {
	gates := derived.Mapping().From(at)
	var flag []string
	for name, value := range at.Node().Fields() {
		if on, ok := booleanWords[value.Text()]; ok {
			value = yamltree.Bool(on)
		}
		if value.Kind() == yamltree.KindBool || placeholder.In(value.Text()) {
			gates.Set(name, derived.Own(value).From(at.Key(name)))
			flag = append(flag, name+"="+value.Text())
		}
	}
	return gates, strings.Join(flag, ",")
}

// pairs returns a mapping as the value of a flag.
func pairs(at yamltree.Place) *derived.Value {
	var all []string
	for key, value := range at.Node().Fields() {
		all = append(all, key+"="+value.Text())
	}
	if all == nil {
		return derived.StandIn("")
	}
	return derived.Text(strings.Join(all, ",")).Because(at)
}
