package check

import (
	"fmt"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// relations checks the fields of a document that depend on one another, and
// those that are missing.
func (c *checker) relations(d document.Document) {
	switch d.Kind { //nolint:exhaustive // The other kinds have no such fields.
	case spec.ClusterConfiguration:
		c.kubernetesVersion(d.Key("kubernetesVersion"))
		c.addAt(d.Key("networking", "podSubnet"), finding.Ruled(finding.RuleNodeMask, d.NodeMaskFault()))
		c.etcd(d.Key("etcd"))
		for name := range d.Node().Get(spec.GatesField).Fields() {
			if !placeholder.In(name) {
				c.addAt(d.Key(spec.GatesField, name), finding.Ruled(finding.RuleUnknownGate, c.unlessNextKubeadm(spec.KubeadmGateFault(name, c.target), spec.KubeadmGates[name].Added)))
			}
		}
	case spec.InitConfiguration:
		c.criSocket(d)
		c.nodeRegistration(d)
		c.skipPhases(d)
		for _, token := range d.Key("bootstrapTokens").Items() {
			c.bootstrapToken(token)
		}
	case spec.JoinConfiguration:
		c.criSocket(d)
		c.nodeRegistration(d)
		c.skipPhases(d)
		c.discovery(d.Key("discovery"))
	}
}

// mayHold is like holds, but counts a placeholder too.
func mayHold(list yamltree.Place, s string) bool {
	for _, item := range list.Node().Items() {
		if schema.Unfilled(item) {
			return true
		}
	}
	return document.Holds(list, s)
}

func unpinned() *errtypes.Finding {
	return finding.Warn(finding.RuleUnpinnedVersion, finding.ReasonUnpinnedVersion, "no Kubernetes version is set, so kubeadm asks the internet for the latest", spec.PinHint)
}

func (c *checker) kubernetesVersion(at yamltree.Place) {
	switch wanted := spec.ReleaseOf(at.Node().Text()); {
	case !document.IsSet(at):
		c.addAt(at, unpinned())
	case wanted != 0 && wanted < c.target-1:
		c.addAt(at, finding.Broken(finding.RuleVersionSkew, errtypes.UnsupportedVersion,
			fmt.Sprintf("kubeadm %s installs nothing older than %s", c.target, c.target-1), "use kubeadm "+wanted.String()+", or raise kubernetesVersion one release at a time"))
	}
}

func (c *checker) criSocket(d document.Document) {
	if at := document.Reach(d.Place, d.CRISocketKeys()...); !document.IsSet(at) {
		c.addAt(at, finding.Warn(finding.RuleUnsetCRISocket, finding.ReasonUnsetCRISocket,
			"no CRI socket is set, so kubeadm looks for one and fails on a node with two runtimes", "give one such as "+spec.ContainerdSocket))
	}
}

func (c *checker) etcd(etcd yamltree.Place) {
	external := etcd.Key("external")
	if external.Node().Kind() != yamltree.KindMapping {
		return
	}
	if document.IsSet(etcd.Key("local")) {
		c.addAt(external, finding.Broken(finding.RuleExclusiveFields, errtypes.Conflict, "etcd is both local and external", "remove one of the two"))
	}
	if endpoints := external.Key("endpoints"); endpoints.Node().Len() == 0 && endpoints.Expect(yamltree.KindSequence) == nil {
		c.addAt(endpoints, finding.Broken(finding.RuleMissingField, errtypes.Required, "an external etcd needs endpoints", ""))
	}
	ca, cert, key := document.IsSet(external.Key("caFile")), document.IsSet(external.Key("certFile")), document.IsSet(external.Key("keyFile"))
	if (cert || key) && (!ca || !cert || !key) {
		c.addAt(external, finding.Broken(finding.RuleMissingField, errtypes.Required, "a client certificate needs all of caFile, certFile and keyFile", ""))
	}
	for _, endpoint := range external.Key("endpoints").Items() {
		if url := endpoint.Node().Text(); (ca || cert || key) && spec.EtcdURLRule(url) == nil && !strings.HasPrefix(strings.ToLower(url), "https:") {
			c.addAt(endpoint, finding.Broken(finding.RuleInvalidURL, errtypes.InvalidURL, "with certificates, the URL must be https", ""))
		}
	}
}

func (c *checker) bootstrapToken(token yamltree.Place) {
	// kubeadm fills in a ttl, and then refuses to have both.
	if expires := token.Key("expires"); document.IsSet(expires) {
		c.addAt(expires, finding.Broken(finding.RuleExclusiveFields, errtypes.Conflict, "kubeadm gives every token a default ttl, and refuses a token that has both ttl and expires", "remove expires, and set ttl"))
	}
	if usages := token.Key("usages"); usages.Node().Len() > 0 && !mayHold(usages, "authentication") {
		c.addAt(usages, finding.Broken(finding.RuleMissingField, errtypes.Required, "kubeadm gives every token a default group, and refuses a group unless the token may authenticate", "add authentication to usages"))
	}
}

func (c *checker) discovery(discovery yamltree.Place) {
	token, file := discovery.Key("bootstrapToken"), discovery.Key("file")
	switch {
	case discovery.Expect(yamltree.KindMapping) != nil:
	case document.IsSet(token) && document.IsSet(file):
		c.addAt(file, finding.Broken(finding.RuleExclusiveFields, errtypes.Conflict, "discovery has both bootstrapToken and file", "remove one of the two"))
	case !document.IsSet(token) && !document.IsSet(file):
		c.addAt(discovery, finding.Broken(finding.RuleMissingField, errtypes.Required, "discovery needs bootstrapToken or file", ""))
	}
	c.require(file, "kubeConfigPath")
	c.require(token, "token")
	c.require(token, "apiServerEndpoint")
	hashes, unverified := token.Key("caCertHashes"), document.Lookup(token, "unsafeSkipCAVerification")
	if token.Node().Kind() == yamltree.KindMapping && hashes.Node().Len() == 0 && !schema.Unfilled(hashes.Node()) && unverified.Known && !unverified.Is(true) {
		c.addAt(hashes, finding.Broken(finding.RuleMissingField, errtypes.Required, "the node needs a hash of the cluster's CA to verify the cluster that it joins",
			`take it from "kubeadm token create --print-join-command"`))
	}
}

// require reports a field that is missing from an object which is there.
func (c *checker) require(object yamltree.Place, key string) {
	if object.Node().Kind() == yamltree.KindMapping && !document.IsSet(object.Key(key)) {
		c.addAt(object.Key(key), finding.Broken(finding.RuleMissingField, errtypes.Required, "the field is required", ""))
	}
}

// together checks what depends on more than one document, or on kubeadm's own flags.
func (c *checker) together(s document.Setup) {
	if s.DecidesCluster && !s.Cluster.Present() {
		f := finding.At(unpinned(), s.Init.Key("kind"))
		f.Field, f.Hint = "", "add a ClusterConfiguration with kubernetesVersion"
		c.add(f)
	}
	for _, d := range []document.Document{s.Kubelet, s.Proxy} {
		if d.Present() && s.OnlyJoins {
			c.addAt(d.Key("kind"), finding.Warning(document.Ignored(d.Kind)))
		}
	}
	c.leftovers(s)
	c.documentPairs(s)
	if !s.DecidesCluster {
		return
	}
	if c.completed == nil {
		c.network(s)
	} else {
		c.skip(s.Cluster.Place, "whether settings suit the cluster's address ranges", "Cluster API or kind supplies the ranges from elsewhere")
	}
	c.probes(s)
	c.takenPorts(s)
	c.replacedDefaults(s)
	c.localEtcd(s)
	c.controlPlane(s)
}
