package kubeadmcfg

import (
	"path"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/kubeflags"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// nodeRegistration checks the settings with which a node registers itself.
func (c *checker) nodeRegistration(d document) {
	args := d.kubeletArgs()
	c.program(kubeflags.Kubelet, args)
	override, name := args.flag("hostname-override"), lookup(d.Place, "nodeRegistration", "name")
	if override.usable() && override.text != "" && name.usable() && !strings.EqualFold(strings.TrimSpace(override.text), strings.TrimSpace(name.text)) {
		c.addAt(override.Place, against(name, warn(ruleContradictingArg, errtypes.Conflict,
			"the kubelet registers under this name, but kubeadm uses nodeRegistration.name for the node's certificate and labels",
			"remove hostname-override; kubeadm sets it from nodeRegistration.name")))
	}
	endpoint, socket := args.flag("container-runtime-endpoint"), lookup(d.Place, "nodeRegistration", "criSocket")
	if endpoint.usable() && socket.usable() && socketPath(endpoint.text) != socketPath(socket.text) {
		c.addAt(endpoint.Place, against(socket, warn(ruleContradictingArg, errtypes.Conflict,
			"the kubelet uses this container runtime, but kubeadm pulls images into the one at nodeRegistration.criSocket",
			"remove container-runtime-endpoint; kubeadm sets it from nodeRegistration.criSocket")))
	}
	for _, taint := range d.Key("nodeRegistration", "taints").Items() {
		effects := []string{"NoSchedule", "PreferNoSchedule", "NoExecute"}
		if effect := lookup(taint, "effect"); effect.usable() && !slices.Contains(effects, effect.text) {
			c.addAt(effect.Place, broken(ruleInvalidValue, errtypes.InvalidValue,
				"a node cannot have a taint with this effect", "write one of "+strings.Join(effects, ", ")))
		}
	}
}

// socketPath returns the path of a socket's URL. /var/run is a link to /run.
func socketPath(socket string) string {
	return strings.TrimPrefix(path.Clean(strings.TrimPrefix(socket, "unix://")), "/var")
}

// phases are those that skipPhases can name in any release from 1.22 on.
var phases = map[Kind]string{
	InitConfiguration: `addon addon/coredns addon/kube-proxy bootstrap-token certs certs/apiserver certs/apiserver-etcd-client
		certs/apiserver-kubelet-client certs/ca certs/etcd-ca certs/etcd-healthcheck-client certs/etcd-peer certs/etcd-server
		certs/front-proxy-ca certs/front-proxy-client certs/sa control-plane control-plane/apiserver control-plane/controller-manager
		control-plane/scheduler etcd etcd/local kubeconfig kubeconfig/admin kubeconfig/controller-manager kubeconfig/kubelet
		kubeconfig/scheduler kubeconfig/super-admin kubelet-finalize kubelet-finalize/enable-client-cert-rotation
		kubelet-finalize/experimental-cert-rotation kubelet-start mark-control-plane preflight show-join-command upload-certs
		upload-config upload-config/kubeadm upload-config/kubelet wait-control-plane`,
	JoinConfiguration: `check-etcd control-plane-join control-plane-join/etcd control-plane-join/mark-control-plane
		control-plane-join/update-status control-plane-prepare control-plane-prepare/certs control-plane-prepare/control-plane
		control-plane-prepare/download-certs control-plane-prepare/kubeconfig etcd-join kubelet-start kubelet-wait-bootstrap
		preflight wait-control-plane`,
}

// skipPhases reports a name that is no phase. "kubeadm config validate" accepts
// it, and the command itself then stops.
func (c *checker) skipPhases(d document) {
	names := strings.Fields(phases[d.kind])
	for _, item := range d.Key("skipPhases").Items() {
		phase := givenAt(item)
		if !phase.usable() || slices.Contains(names, strings.TrimSuffix(phase.text, "/all")) {
			continue
		}
		f := broken(ruleUnknownPhase, errtypes.InvalidValue, "kubeadm has no phase "+phrase.Quote(phase.text)+", and stops when told to skip it",
			`"kubeadm init --help" and "kubeadm join --help" list the phases`)
		meant := phrase.Closest(phase.text, names)
		if i := slices.IndexFunc(names, func(name string) bool { return strings.HasSuffix(name, "/"+phase.text) }); i >= 0 {
			meant = names[i]
		}
		if meant != "" {
			f.Hint = "did you mean " + meant + "?"
		} else if c.target == 0 || c.target > newestRelease {
			f = warning(f)
		}
		c.addAt(item, f)
	}
}

// documentPairs reports documents that cannot work together.
func (c *checker) documentPairs(s setup) {
	conflict := func(at, other given, message, hint string) {
		c.addAt(at.Place, against(other, warn(ruleConflictingDocuments, errtypes.Conflict, message, hint)))
	}
	const manifests = "/etc/kubernetes/manifests"
	pods := s.init.kubeletArgs().flag("pod-manifest-path").or(lookup(s.kubelet.Place, "staticPodPath"))
	if s.decidesCluster && pods.usable() && path.Clean(pods.text) != manifests {
		conflict(pods, given{}, "kubeadm writes the control plane's pods to "+manifests+", so the kubelet will not find them here",
			"remove the setting, unless one folder is a link to the other")
	}
	if s.proxy.present() && !s.runsAddon("kube-proxy", "proxy") {
		c.addAt(s.proxy.Key("kind"), warn(ruleIgnoredDocument, ReasonIgnoredDocument,
			"the file turns kube-proxy off, so this document has no effect", "remove the document"))
	}
	joins := lookup(s.join.Place, "controlPlane")
	if joins.set && s.cluster.present() && !isSet(s.cluster.Key("controlPlaneEndpoint")) {
		conflict(joins, given{}, "kubeadm adds no control-plane node to a cluster that was made without a controlPlaneEndpoint",
			"set controlPlaneEndpoint in the ClusterConfiguration before init")
	}
	key, uploaded := lookup(joins.Place, "certificateKey"), lookup(s.init.Place, "certificateKey")
	if key.usable() && uploaded.usable() && !strings.EqualFold(key.text, uploaded.text) {
		conflict(key, uploaded, "the InitConfiguration encrypts the certificates with another key, so this node cannot read them", "use the same key in both")
	}
}

// leftovers reports values from kubeadm's examples, and from its past.
func (c *checker) leftovers(s setup) {
	example := func(g given, value, message, hint string) {
		if g.text == value {
			c.addAt(g.Place, warn(ruleExampleValue, errtypes.InvalidValue, message, hint))
		}
	}
	example(s.advertiseAddress(), "1.2.3.4", `1.2.3.4 is the placeholder from "kubeadm config print", and etcd cannot listen on it`,
		"write the node's address, or remove the field to let kubeadm find it")
	example(lookup(s.join.Place, "discovery", "bootstrapToken", "apiServerEndpoint"), "kube-apiserver:6443",
		`this is the placeholder from "kubeadm config print"`, "write the cluster's controlPlaneEndpoint, or the address of its first node")
	for _, item := range s.init.Key("bootstrapTokens").Items() {
		example(lookup(item, "token"), "abcdef.0123456789abcdef",
			`this is the token from "kubeadm config print", so anyone who reaches the API server can join a node`, `make one with "kubeadm token generate"`)
	}
	for _, holder := range []yamltree.Place{s.cluster.Place, s.cluster.Key("dns"), s.cluster.Key("etcd", "local")} {
		repository := lookup(holder, "imageRepository")
		for _, retired := range []string{"k8s.gcr.io", "gcr.io/google_containers", "gcr.io/google-containers"} {
			if strings.HasPrefix(repository.text+"/", retired+"/") {
				c.addAt(repository.Place, warn(ruleRetiredRegistry, ReasonDeprecated,
					retired+" is retired, and gets no new images", "remove the field; from 1.25, kubeadm's default is registry.k8s.io"))
			}
		}
	}
}
