package check

import (
	"path"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

var (
	ruleExampleValue = finding.Rules.Add(errtypes.RuleInfo{
		Rule: "kubeadm/example-value", Reason: errtypes.InvalidValue,
		Summary: "A placeholder from \"kubeadm config print\" is still in the file, such as its token, with which anyone who reaches the API server can join a node.",
		Bad:     finding.InInit("localAPIEndpoint:\n  advertiseAddress: 1.2.3.4"),
		Good:    finding.InInit("localAPIEndpoint:\n  advertiseAddress: 10.0.0.5"),
	})
	ruleRetiredRegistry = finding.Rules.Add(errtypes.RuleInfo{
		Rule: "kubeadm/retired-registry", Reason: finding.ReasonDeprecated,
		Summary: "Images come from a registry that Kubernetes no longer publishes to.",
		Bad:     finding.InCluster("imageRepository: k8s.gcr.io"),
		Good:    finding.Example(finding.Cluster + finding.Version),
	})
	ruleUnknownPhase = finding.Rules.Add(errtypes.RuleInfo{
		Rule: "kubeadm/unknown-phase", Reason: errtypes.InvalidValue,
		Summary: "skipPhases names a phase that kubeadm does not have.",
		Bad:     finding.InInit("skipPhases: [kube-proxy]"),
		Good:    finding.InInit("skipPhases: [addon/kube-proxy]"),
	})
	ruleConflictingDocuments = finding.Rules.Add(errtypes.RuleInfo{
		Rule: "kubeadm/conflicting-documents", Reason: errtypes.Conflict, Whole: true,
		Summary: "Two documents of the file cannot work together.",
		Bad:     finding.InCluster("networking: {podSubnet: 10.244.0.0/16}\n---\napiVersion: kubeproxy.config.k8s.io/v1alpha1\nkind: KubeProxyConfiguration\nclusterCIDR: 10.32.0.0/16"),
		Good:    finding.InCluster("networking: {podSubnet: 10.244.0.0/16}\n---\napiVersion: kubeproxy.config.k8s.io/v1alpha1\nkind: KubeProxyConfiguration"),
	})
)

// nodeRegistration checks the settings with which a node registers itself.
func (c *checker) nodeRegistration(d document.Document) {
	args := c.setup.KubeletArgs(d)
	c.args(d, args)
	override, name := args.Flag("hostname-override"), document.Lookup(d.Place, "nodeRegistration", "name")
	if override.Usable() && override.Text != "" && name.Usable() && !strings.EqualFold(strings.TrimSpace(override.Text), strings.TrimSpace(name.Text)) {
		c.warn(ruleContradictingArg, override.Place, name,
			"kubeadm uses nodeRegistration.name for the node's certificate and labels",
			"remove hostname-override")
	}
	endpoint, socket := args.Flag("container-runtime-endpoint"), document.Lookup(d.Place, "nodeRegistration", "criSocket")
	if endpoint.Usable() && socket.Usable() && socketPath(endpoint.Text) != socketPath(socket.Text) {
		c.warn(ruleContradictingArg, endpoint.Place, socket,
			"kubeadm pulls images into another runtime, at nodeRegistration.criSocket",
			"remove container-runtime-endpoint")
	}
}

// socketPath returns the path of a socket's URL. /var/run is a link to /run.
func socketPath(socket string) string {
	return strings.TrimPrefix(path.Clean(strings.TrimPrefix(socket, "unix://")), "/var")
}

// phases are those that skipPhases can name in any release from 1.22 on.
var phases = map[spec.Kind]string{
	spec.InitConfiguration: `addon addon/coredns addon/kube-proxy bootstrap-token certs certs/apiserver certs/apiserver-etcd-client
		certs/apiserver-kubelet-client certs/ca certs/etcd-ca certs/etcd-healthcheck-client certs/etcd-peer certs/etcd-server
		certs/front-proxy-ca certs/front-proxy-client certs/sa control-plane control-plane/apiserver control-plane/controller-manager
		control-plane/scheduler etcd etcd/local kubeconfig kubeconfig/admin kubeconfig/controller-manager kubeconfig/kubelet
		kubeconfig/scheduler kubeconfig/super-admin kubelet-finalize kubelet-finalize/enable-client-cert-rotation
		kubelet-finalize/experimental-cert-rotation kubelet-start mark-control-plane preflight show-join-command upload-certs
		upload-config upload-config/kubeadm upload-config/kubelet wait-control-plane`,
	spec.JoinConfiguration: `check-etcd control-plane-join control-plane-join/etcd control-plane-join/mark-control-plane
		control-plane-join/update-status control-plane-prepare control-plane-prepare/certs control-plane-prepare/control-plane
		control-plane-prepare/download-certs control-plane-prepare/kubeconfig etcd-join kubelet-start kubelet-wait-bootstrap
		preflight wait-control-plane`,
}

// skipPhases reports a name that is no phase. "kubeadm config validate" accepts
// it, and the command itself then stops.
func (c *checker) skipPhases(d document.Document) {
	names := strings.Fields(phases[d.Kind])
	for _, item := range d.Key("skipPhases").Items() {
		phase := document.ValueAt(item)
		if !phase.Usable() || slices.Contains(names, strings.TrimSuffix(phase.Text, "/all")) {
			continue
		}
		f := ruleUnknownPhase.Finding("kubeadm has no phase "+phrase.Quote(phase.Text)+", and stops when told to skip it",
			`"kubeadm init --help" and "kubeadm join --help" list the phases`)
		meant := phrase.Closest(phase.Text, names)
		if i := slices.IndexFunc(names, func(name string) bool { return strings.HasSuffix(name, "/"+phase.Text) }); i >= 0 {
			meant = names[i]
		}
		if meant != "" {
			f.Hint = "did you mean " + meant + "?"
		} else if c.target == 0 || c.target > spec.NewestRelease {
			f = finding.Warning(f)
		}
		c.record(ruleUnknownPhase, item, f)
	}
}

// documentPairs reports documents that cannot work together.
func (c *checker) documentPairs(s document.Setup) {
	conflict := func(at, other document.Value, message, hint string) {
		c.warn(ruleConflictingDocuments, at.Place, other, message, hint)
	}
	const manifests = "/etc/kubernetes/manifests"
	pods := s.KubeletArgs(s.Init).Flag("pod-manifest-path").Or(document.Lookup(s.Kubelet.Place, "staticPodPath"))
	if s.DecidesCluster && pods.Usable() && path.Clean(pods.Text) != manifests {
		conflict(pods, alone, "kubeadm writes its pods to "+manifests+", not here",
			"remove it, unless one is a link to the other")
	}
	if s.Proxy.Present() && !s.RunsAddon("kube-proxy", "proxy") {
		c.warn(document.RuleIgnoredDocument, s.Proxy.Key("kind"), alone,
			"the file turns kube-proxy off, so this document has no effect", "remove the document")
	}
	joins := document.Lookup(s.Join.Place, "controlPlane")
	if joins.IsSet && s.Cluster.Present() && !document.IsSet(s.Cluster.Key("controlPlaneEndpoint")) {
		conflict(joins, alone, "kubeadm adds no control-plane node to a cluster that was made without a controlPlaneEndpoint",
			"set controlPlaneEndpoint in the ClusterConfiguration before init")
	}
	key, uploaded := document.Lookup(joins.Place, "certificateKey"), document.Lookup(s.Init.Place, "certificateKey")
	if key.Usable() && uploaded.Usable() && !strings.EqualFold(key.Text, uploaded.Text) {
		conflict(key, uploaded, "the InitConfiguration encrypts the certificates with another key, so this node cannot read them", "use the same key in both")
	}
}

// leftovers reports values from kubeadm's examples, and from its past.
func (c *checker) leftovers(s document.Setup) {
	example := func(g document.Value, value, message, hint string) {
		if g.Text == value {
			c.warn(ruleExampleValue, g.Place, alone, message, hint)
		}
	}
	example(s.AdvertiseAddress(), "1.2.3.4", "1.2.3.4 is kubeadm's placeholder",
		"write the node's address, or remove the field")
	example(document.Lookup(s.Join.Place, "discovery", "bootstrapToken", "apiServerEndpoint"), "kube-apiserver:6443",
		"this is kubeadm's placeholder", "write the cluster's endpoint")
	for _, item := range s.Init.Key("bootstrapTokens").Items() {
		example(document.Lookup(item, "token"), "abcdef.0123456789abcdef",
			"anyone can join with this example token", `run "kubeadm token generate"`)
	}
	for _, holder := range []yamltree.Place{s.Cluster.Place, s.Cluster.Key("dns"), s.Cluster.Key("etcd", "local")} {
		repository := document.Lookup(holder, "imageRepository")
		for _, retired := range []string{"k8s.gcr.io", "gcr.io/google_containers", "gcr.io/google-containers"} {
			if strings.HasPrefix(repository.Text+"/", retired+"/") {
				c.warn(ruleRetiredRegistry, repository.Place, alone,
					retired+" is retired, and gets no new images", "use registry.k8s.io")
			}
		}
	}
}
