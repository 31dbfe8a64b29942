package k3scfg

import "github.com/clustercfg/clustercfg/errtypes"

const (
	ruleBadValue        errtypes.Rule = "k3s/bad-value"
	ruleClusterDNS      errtypes.Rule = "k3s/cluster-dns"
	ruleIgnoredDocument errtypes.Rule = "k3s/ignored-document"
	ruleJoinPort        errtypes.Rule = "k3s/join-port"
	ruleMissingKey      errtypes.Rule = "k3s/missing-key"
	ruleRepeatedKey     errtypes.Rule = "k3s/repeated-key"
	ruleServersDisagree errtypes.Rule = "k3s/servers-disagree"
	ruleOverlap         errtypes.Rule = "k3s/subnet-overlap"
	ruleUnknownKey      errtypes.Rule = "k3s/unknown-key"
)

// CheckRules describes the rules of this package. They start with "k3s/", and apply
// to RKE2 too. A finding about a component's argument has a rule of package
// components.
func CheckRules() []errtypes.RuleInfo {
	return []errtypes.RuleInfo{
		{Rule: ruleBadValue, Summary: "A key of a k3s or RKE2 config has a value that the node refuses or misreads."},
		{Rule: ruleClusterDNS, Summary: "cluster-dns is outside service-cidr."},
		{Rule: ruleIgnoredDocument, Summary: "A k3s or RKE2 config has a second YAML document, which is not read."},
		{
			Rule: ruleJoinPort, Summary: "An RKE2 node joins through port 6443.",
			Detail: "RKE2 registers nodes on port 9345. Only k3s uses one port for that and for the Kubernetes API.",
		},
		{Rule: ruleMissingKey, Summary: "A key of a k3s or RKE2 config stops the server unless another key is set too."},
		{
			Rule: ruleRepeatedKey, Summary: "One file of a k3s or RKE2 config has a key twice, and the first value is lost.",
			Detail: `A key whose name ends in "+" appends instead.`,
		},
		{
			Rule: ruleServersDisagree, Summary: "Two k3s or RKE2 servers differ in a setting that must be the same on all.",
			Detail: "With embedded etcd the second cannot join. With an external datastore it joins, and the cluster misbehaves.",
		},
		{Rule: ruleOverlap, Summary: "Two of cluster-cidr, service-cidr and node-ip overlap."},
		{
			Rule: ruleUnknownKey, Summary: "A k3s or RKE2 config has a key that the program does not read.",
			Detail: "The node logs a warning and starts without the setting.",
		},
	}
}
