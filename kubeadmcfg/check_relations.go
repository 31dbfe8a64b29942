package kubeadmcfg

import (
	"fmt"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// relations checks the fields of a document that depend on one another, and
// those that are missing.
func (c *checker) relations(d document) {
	switch d.kind { //nolint:exhaustive // The other kinds have no such fields.
	case ClusterConfiguration:
		c.kubernetesVersion(d.Key("kubernetesVersion"))
		c.addAt(d.Key("networking", "podSubnet"), ruled(ruleNodeMask, d.nodeMaskFault()))
		c.etcd(d.Key("etcd"))
		for name := range d.Node().Get(gatesField).Fields() {
			if !placeholder.In(name) {
				c.addAt(d.Key(gatesField, name), ruled(ruleUnknownGate, c.unlessNextKubeadm(kubeadmGateFault(name, c.target), kubeadmGates[name].added)))
			}
		}
	case InitConfiguration:
		c.criSocket(d)
		c.nodeRegistration(d)
		c.skipPhases(d)
		for _, token := range d.Key("bootstrapTokens").Items() {
			c.bootstrapToken(token)
		}
	case JoinConfiguration:
		c.criSocket(d)
		c.nodeRegistration(d)
		c.skipPhases(d)
		c.discovery(d.Key("discovery"))
	}
}

// isSet reports whether something other than null or "" stands at a place.
func isSet(at yamltree.Place) bool {
	n := at.Node()
	return n.Kind() > yamltree.KindString || n.Text() != ""
}

// holds reports whether a list has the string.
func holds(list yamltree.Place, s string) bool {
	for _, item := range list.Node().Items() {
		if item.Text() == s {
			return true
		}
	}
	return false
}

// mayHold is like holds, but counts a placeholder too.
func mayHold(list yamltree.Place, s string) bool {
	for _, item := range list.Node().Items() {
		if schema.Unfilled(item) {
			return true
		}
	}
	return holds(list, s)
}

func unpinned() *errtypes.Finding {
	return warn(ruleUnpinnedVersion, ReasonUnpinnedVersion, "no Kubernetes version is set, so kubeadm asks the internet for the latest", pinHint)
}

func (c *checker) kubernetesVersion(at yamltree.Place) {
	switch wanted := releaseOf(at.Node().Text()); {
	case !isSet(at):
		c.addAt(at, unpinned())
	case wanted != 0 && wanted < c.target-1:
		c.addAt(at, broken(ruleVersionSkew, errtypes.UnsupportedVersion,
			fmt.Sprintf("kubeadm %s installs nothing older than %s", c.target, c.target-1), "use kubeadm "+wanted.String()+", or raise kubernetesVersion one release at a time"))
	}
}

func (c *checker) criSocket(d document) {
	if at := reach(d.Place, d.criSocketKeys()...); !isSet(at) {
		c.addAt(at, warn(ruleUnsetCRISocket, ReasonUnsetCRISocket,
			"no CRI socket is set, so kubeadm looks for one and fails on a node with two runtimes", "give one such as "+ContainerdSocket))
	}
}

func (c *checker) etcd(etcd yamltree.Place) {
	external := etcd.Key("external")
	if external.Node().Kind() != yamltree.KindMapping {
		return
	}
	if isSet(etcd.Key("local")) {
		c.addAt(external, broken(ruleExclusiveFields, errtypes.Conflict, "etcd is both local and external", "remove one of the two"))
	}
	if endpoints := external.Key("endpoints"); endpoints.Node().Len() == 0 && endpoints.Expect(yamltree.KindSequence) == nil {
		c.addAt(endpoints, broken(ruleMissingField, errtypes.Required, "an external etcd needs endpoints", ""))
	}
	ca, cert, key := isSet(external.Key("caFile")), isSet(external.Key("certFile")), isSet(external.Key("keyFile"))
	if (cert || key) && (!ca || !cert || !key) {
		c.addAt(external, broken(ruleMissingField, errtypes.Required, "a client certificate needs all of caFile, certFile and keyFile", ""))
	}
	for _, endpoint := range external.Key("endpoints").Items() {
		if url := endpoint.Node().Text(); (ca || cert || key) && etcdURLRule(url) == nil && !strings.HasPrefix(strings.ToLower(url), "https:") {
			c.addAt(endpoint, broken(ruleInvalidURL, errtypes.InvalidURL, "with certificates, the URL must be https", ""))
		}
	}
}

func (c *checker) bootstrapToken(token yamltree.Place) {
	// kubeadm fills in a ttl, and then refuses to have both.
	if expires := token.Key("expires"); isSet(expires) {
		c.addAt(expires, broken(ruleExclusiveFields, errtypes.Conflict, "kubeadm gives every token a default ttl, and refuses a token that has both ttl and expires", "remove expires, and set ttl"))
	}
	if usages := token.Key("usages"); usages.Node().Len() > 0 && !mayHold(usages, "authentication") {
		c.addAt(usages, broken(ruleMissingField, errtypes.Required, "kubeadm gives every token a default group, and refuses a group unless the token may authenticate", "add authentication to usages"))
	}
}

func (c *checker) discovery(discovery yamltree.Place) {
	token, file := discovery.Key("bootstrapToken"), discovery.Key("file")
	switch {
	case discovery.Expect(yamltree.KindMapping) != nil:
	case isSet(token) && isSet(file):
		c.addAt(file, broken(ruleExclusiveFields, errtypes.Conflict, "discovery has both bootstrapToken and file", "remove one of the two"))
	case !isSet(token) && !isSet(file):
		c.addAt(discovery, broken(ruleMissingField, errtypes.Required, "discovery needs bootstrapToken or file", ""))
	}
	c.require(file, "kubeConfigPath")
	c.require(token, "token")
	c.require(token, "apiServerEndpoint")
	hashes, unverified := token.Key("caCertHashes"), lookup(token, "unsafeSkipCAVerification")
	if token.Node().Kind() == yamltree.KindMapping && hashes.Node().Len() == 0 && !schema.Unfilled(hashes.Node()) && unverified.known && !unverified.is(true) {
		c.addAt(hashes, broken(ruleMissingField, errtypes.Required, "the node needs a hash of the cluster's CA to verify the cluster that it joins",
			`take it from "kubeadm token create --print-join-command"`))
	}
}

// require reports a field that is missing from an object which is there.
func (c *checker) require(object yamltree.Place, key string) {
	if object.Node().Kind() == yamltree.KindMapping && !isSet(object.Key(key)) {
		c.addAt(object.Key(key), broken(ruleMissingField, errtypes.Required, "the field is required", ""))
	}
}

// together checks what depends on more than one document, or on kubeadm's own flags.
func (c *checker) together(s setup) {
	if s.decidesCluster && !s.cluster.present() {
		f := placed(unpinned(), s.init.Key("kind"))
		f.Field, f.Hint = "", "add a ClusterConfiguration with kubernetesVersion"
		c.add(f)
	}
	for _, d := range []document{s.kubelet, s.proxy} {
		if d.present() && s.onlyJoins {
			c.addAt(d.Key("kind"), warning(ignored(d.kind)))
		}
	}
	c.leftovers(s)
	c.documentPairs(s)
	if !s.decidesCluster {
		return
	}
	if c.completed == nil {
		c.network(s)
	} else {
		c.skip(s.cluster.Place, "whether settings suit the cluster's address ranges", "Cluster API or kind supplies the ranges from elsewhere")
	}
	c.probes(s)
	c.takenPorts(s)
	c.replacedDefaults(s)
	c.localEtcd(s)
	c.controlPlane(s)
}
