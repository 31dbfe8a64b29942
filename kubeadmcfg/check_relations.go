package kubeadmcfg

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// relations checks the fields of a document that depend on one another, and
// those that are missing.
func (c *checker) relations(d document) {
	switch d.kind { //nolint:exhaustive // The other kinds have no such fields.
	case ClusterConfiguration:
		c.kubernetesVersion(d.Key("kubernetesVersion"))
		c.addAt(d.Key("networking", "podSubnet"), ruled(ruleNodeMask, d.nodeMaskFault()))
		c.addAt(d.Key("networking", "podSubnet"), ruled(ruleSubnetOverlap, d.subnetOverlap()))
		c.etcd(d.Key("etcd"))
		c.admissionPlugins(d.args(d.Key("apiServer", "extraArgs")))
		for name := range d.Node().Get(gatesField).Fields() {
			c.addAt(d.Key(gatesField, name), ruled(ruleUnknownGate, kubeadmGateFault(name, c.target)))
		}
	case InitConfiguration:
		c.criSocket(d)
		for _, token := range d.Key("bootstrapTokens").Items() {
			c.bootstrapToken(token)
		}
	case JoinConfiguration:
		c.criSocket(d)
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

func unpinned() *errtypes.Finding {
	return warn(ruleUnpinnedVersion, ReasonUnpinnedVersion, "no Kubernetes version is set, so kubeadm asks the internet for the latest", pinHint)
}

func (c *checker) kubernetesVersion(at yamltree.Place) {
	switch wanted := releaseOf(at.Node().Text()); {
	case !isSet(at):
		c.addAt(at, unpinned())
	case wanted != 0 && wanted < c.target-1:
		c.addAt(at, broken(ruleVersionSkew, errtypes.UnsupportedVersion,
			fmt.Sprintf("kubeadm %s installs nothing older than %s", c.target, c.target-1), "use kubeadm "+wanted.String()))
	}
}

func (c *checker) criSocket(d document) {
	if at := d.Key(d.criSocketKeys()...); !isSet(at) {
		c.addAt(at, warn(ruleUnsetCRISocket, ReasonUnsetCRISocket,
			"no CRI socket is set, so kubeadm looks for one and fails on a node with two runtimes", "give one such as "+ContainerdSocket))
	}
}

func (c *checker) admissionPlugins(args argList) {
	var last *arg
	for _, a := range args.all() {
		if a.name != "enable-admission-plugins" {
			continue
		}
		if a.whole.Node().Get("mergeMethod").Text() != "" || slices.Contains(strings.Split(a.value.Node().Text(), ","), "NodeRestriction") {
			return
		}
		last = &a
	}
	if last != nil {
		c.addAt(last.value, warn(ruleReplacesDefault, ReasonReplacesDefault,
			"this replaces kubeadm's list of plugins, and so turns NodeRestriction off", "add NodeRestriction to the value"))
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
		c.addAt(expires, broken(ruleExclusiveFields, errtypes.Conflict, "kubeadm gives every token a ttl, and refuses one that also expires", "give only a ttl"))
	}
	if usages := token.Key("usages"); usages.Node().Len() > 0 && !holds(usages, "authentication") {
		c.addAt(usages, broken(ruleMissingField, errtypes.Required, "kubeadm gives every token a group, which needs the usage authentication", "add it"))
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
	hashes := token.Key("caCertHashes")
	if token.Node().Kind() == yamltree.KindMapping && hashes.Node().Len() == 0 && token.Node().Get("unsafeSkipCAVerification").Text() != "true" {
		c.addAt(hashes, broken(ruleMissingField, errtypes.Required, "without a hash of the cluster's CA, the node cannot tell whom it joins",
			`take it from "kubeadm token create --print-join-command"`))
	}
}

// require reports a field that is missing from an object which is there.
func (c *checker) require(object yamltree.Place, key string) {
	if object.Node().Kind() == yamltree.KindMapping && !isSet(object.Key(key)) {
		c.addAt(object.Key(key), broken(ruleMissingField, errtypes.Required, "the field is required", ""))
	}
}

func (c *checker) acrossDocuments(f *File, first map[Kind]document) {
	if init, ok := first[InitConfiguration]; ok && !f.has(ClusterConfiguration) && f.hiddenKinds() == nil {
		finding := placed(unpinned(), init.Key("kind"))
		finding.Field, finding.Hint = "", "add a ClusterConfiguration with kubernetesVersion"
		c.add(finding)
	}
	for _, kind := range []Kind{KubeletConfiguration, KubeProxyConfiguration} {
		if d, ok := first[kind]; ok && f.ignores(kind) {
			c.addAt(d.Key("kind"), warning(ignored(kind)))
		}
	}
	address, addressErr := f.AdvertiseAddress()
	subnets, subnetsErr := f.ServiceSubnets()
	if addressErr == nil && subnetsErr == nil && !address.Default && address.Value.Is4() != subnets.Value[0].Addr().Is4() {
		c.add(&errtypes.Finding{
			Severity: errtypes.Warning, Reason: errtypes.Conflict, Rule: ruleIPFamily, Field: address.Field, Position: address.Position,
			Message: fmt.Sprintf("the API server wants this address in the IP family of the first service subnet, %s", subnets.Value[0]),
			Hint:    "change the address, or networking.serviceSubnet",
		})
	}
}
