package check

import (
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

var ruleExclusiveFields = finding.Rules.Add(errtypes.RuleInfo{
	Rule: "kubeadm/exclusive-fields", Reason: errtypes.Conflict,
	Summary: "Two fields are set, and kubeadm allows only one of them.",
	Bad:     finding.InCluster("etcd:\n  local: {}\n  external: {endpoints: [\"https://10.0.0.2:2379\"]}"),
	Good:    finding.InCluster("etcd:\n  external: {endpoints: [\"https://10.0.0.2:2379\"]}"),
})

// relations checks the fields of a document that depend on one another, and
// those that are missing.
func (c *checker) relations(d document.Document) {
	switch d.Kind { //nolint:exhaustive // The other kinds have no such fields.
	case spec.ClusterConfiguration:
		c.kubernetesVersion(d.Key("kubernetesVersion"))
		c.etcd(d.Key("etcd"))
	case spec.InitConfiguration:
		c.nodeRegistration(d)
		for _, token := range d.Key("bootstrapTokens").Items() {
			c.bootstrapToken(token)
		}
	case spec.JoinConfiguration:
		c.nodeRegistration(d)
		c.discovery(d.Key("discovery"))
	}
}

// names checks the gates and phases that a document names.
func (c *checker) names(d document.Document) {
	for name := range d.Node().Get(spec.GatesField).Fields() {
		if d.Kind == spec.ClusterConfiguration && !placeholder.In(name) {
			c.record(spec.RuleUnknownGate, d.Key(spec.GatesField, name), c.unlessNextKubeadm(spec.KubeadmGateFault(name, c.target), spec.KubeadmGates[name].Added))
		}
	}
	if phases[d.Kind] != "" {
		c.skipPhases(d)
	}
}

// mayHold is like [document.Holds], but counts a placeholder too.
func mayHold(list yamltree.Place, s string) bool {
	for _, item := range list.Node().Items() {
		if schema.Unfilled(item) {
			return true
		}
	}
	return document.Holds(list, s)
}

func (c *checker) etcd(etcd yamltree.Place) {
	external := etcd.Key("external")
	if external.Node().Kind() != yamltree.KindMapping {
		return
	}
	if document.IsSet(etcd.Key("local")) {
		c.fail(ruleExclusiveFields, external, "etcd is both local and external", "remove one of the two")
	}
	if endpoints := external.Key("endpoints"); endpoints.Node().Len() == 0 && endpoints.Expect(yamltree.KindSequence) == nil {
		c.fail(document.RuleMissingField, endpoints, "an external etcd needs endpoints", "")
	}
	ca, cert, key := document.IsSet(external.Key("caFile")), document.IsSet(external.Key("certFile")), document.IsSet(external.Key("keyFile"))
	if (cert || key) && (!ca || !cert || !key) {
		c.fail(document.RuleMissingField, external, "a client certificate needs all of caFile, certFile and keyFile", "")
	}
	for _, endpoint := range external.Key("endpoints").Items() {
		if url := endpoint.Node().Text(); (ca || cert || key) && spec.EtcdURLRule(url) == nil && !strings.HasPrefix(strings.ToLower(url), "https:") {
			c.fail(spec.RuleInvalidURL, endpoint, "with certificates, the URL must be https", "")
		}
	}
}

func (c *checker) bootstrapToken(token yamltree.Place) {
	// kubeadm fills in a ttl, and then refuses to have both.
	if expires := token.Key("expires"); document.IsSet(expires) {
		c.fail(ruleExclusiveFields, expires, "kubeadm gives every token a default ttl, and refuses a token that has both ttl and expires", "remove expires, and set ttl")
	}
	if usages := token.Key("usages"); usages.Node().Len() > 0 && !mayHold(usages, "authentication") {
		c.fail(document.RuleMissingField, usages, "kubeadm gives every token a default group, and refuses a group unless the token may authenticate", "add authentication to usages")
	}
}

func (c *checker) discovery(discovery yamltree.Place) {
	token, file := discovery.Key("bootstrapToken"), discovery.Key("file")
	switch {
	case discovery.Expect(yamltree.KindMapping) != nil:
	case document.IsSet(token) && document.IsSet(file):
		c.fail(ruleExclusiveFields, file, "discovery has both bootstrapToken and file", "remove one of the two")
	case !document.IsSet(token) && !document.IsSet(file):
		c.fail(document.RuleMissingField, discovery, "discovery needs bootstrapToken or file", "")
	}
	c.require(file, "kubeConfigPath")
	c.require(token, "token")
	c.require(token, "apiServerEndpoint")
	hashes, unverified := token.Key("caCertHashes"), document.Lookup(token, "unsafeSkipCAVerification")
	if token.Node().Kind() == yamltree.KindMapping && hashes.Node().Len() == 0 && !schema.Unfilled(hashes.Node()) && unverified.Known && !unverified.Is(true) {
		c.fail(document.RuleMissingField, hashes, "the node needs a hash of the cluster's CA to verify the cluster that it joins",
			`take it from "kubeadm token create --print-join-command"`)
	}
}

// require reports a field that is missing from an object which is there.
func (c *checker) require(object yamltree.Place, key string) {
	if object.Node().Kind() == yamltree.KindMapping && !document.IsSet(object.Key(key)) {
		c.fail(document.RuleMissingField, object.Key(key), "the field is required", "")
	}
}
