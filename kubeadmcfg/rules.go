package kubeadmcfg

import "github.com/clustercfg/clustercfg/errtypes"

const (
	ruleDeprecatedAPIVersion  errtypes.Rule = "kubeadm/deprecated-api-version"
	ruleFraming               errtypes.Rule = "kubeadm/document-framing"
	ruleDoubtfulAddress       errtypes.Rule = "kubeadm/doubtful-address"
	ruleDuplicateDocument     errtypes.Rule = "kubeadm/duplicate-document"
	ruleExclusiveFields       errtypes.Rule = "kubeadm/exclusive-fields"
	ruleIgnoredDocument       errtypes.Rule = "kubeadm/ignored-document"
	ruleInvalidArgName        errtypes.Rule = "kubeadm/invalid-arg-name"
	ruleInvalidHost           errtypes.Rule = "kubeadm/invalid-host"
	ruleInvalidSubnet         errtypes.Rule = "kubeadm/invalid-subnet"
	ruleInvalidURL            errtypes.Rule = "kubeadm/invalid-url"
	ruleInvalidValue          errtypes.Rule = "kubeadm/invalid-value"
	ruleIPFamily              errtypes.Rule = "kubeadm/ip-family"
	ruleMissingField          errtypes.Rule = "kubeadm/missing-field"
	ruleNodeMask              errtypes.Rule = "kubeadm/node-mask"
	ruleReorderedArg          errtypes.Rule = "kubeadm/reordered-arg"
	ruleReplacesDefault       errtypes.Rule = "kubeadm/replaces-default"
	ruleSocketWithoutScheme   errtypes.Rule = "kubeadm/socket-without-scheme"
	ruleSubnetOverlap         errtypes.Rule = "kubeadm/subnet-overlap"
	ruleTooManyFindings       errtypes.Rule = "kubeadm/too-many-findings"
	ruleUnknownField          errtypes.Rule = "kubeadm/unknown-field"
	ruleUnknownGate           errtypes.Rule = "kubeadm/unknown-gate"
	ruleUnknownKind           errtypes.Rule = "kubeadm/unknown-kind"
	ruleUnpinnedVersion       errtypes.Rule = "kubeadm/unpinned-version"
	ruleUnsetCRISocket        errtypes.Rule = "kubeadm/unset-cri-socket"
	ruleUnsupportedAPIVersion errtypes.Rule = "kubeadm/unsupported-api-version"
	ruleVersionSkew           errtypes.Rule = "kubeadm/version-skew"
)

// CheckRules describes the rules of [File.Check] that start with "kubeadm/".
// Check also gives the findings of package components, under that package's rules.
func CheckRules() []errtypes.RuleInfo {
	return []errtypes.RuleInfo{
		{Rule: ruleDeprecatedAPIVersion, Summary: "A later kubeadm no longer reads the document's API version."},
		{
			Rule: ruleFraming, Summary: "kubeadm would split the file into other documents than YAML does.",
			Detail: "kubeadm cuts the file at each line that starts with \"---\", and wants a kind in every piece, even one that holds only comments.",
		},
		{Rule: ruleDoubtfulAddress, Summary: "A host, address or subnet is accepted, but is probably not read as meant."},
		{Rule: ruleDuplicateDocument, Summary: "The file has two documents of one kind."},
		{Rule: ruleExclusiveFields, Summary: "Two fields are set of which kubeadm allows only one."},
		{Rule: ruleIgnoredDocument, Summary: "A file for \"kubeadm join\" has a document that only \"kubeadm init\" reads."},
		{
			Rule: ruleInvalidArgName, Summary: "An extra argument has no name, or one that cannot be a flag.",
			Detail: "kubeadm writes two dashes, the name, \"=\" and the value. Give the name alone.",
		},
		{Rule: ruleInvalidHost, Summary: "A host name, address or port is malformed, or cannot serve its purpose."},
		{Rule: ruleInvalidSubnet, Summary: "A pod or service subnet is malformed, too small or too large."},
		{Rule: ruleInvalidURL, Summary: "A URL is malformed, or has the wrong scheme."},
		{Rule: ruleInvalidValue, Summary: "A value is not one that its field allows."},
		{Rule: ruleIPFamily, Summary: "Settings that must be of one IP family are not."},
		{Rule: ruleMissingField, Summary: "A field that kubeadm needs is not set."},
		{Rule: ruleNodeMask, Summary: "The pod subnet cannot be divided into node subnets of the size that is set."},
		{Rule: ruleReorderedArg, Summary: "kubeadm may write the values of a repeated flag in another order."},
		{
			Rule: ruleReplacesDefault, Summary: "An extra argument replaces a value of kubeadm's own that the cluster relies on.",
			Detail: "An extra argument does not add to kubeadm's flag of that name. Repeat kubeadm's value beside your own.",
		},
		{Rule: ruleSocketWithoutScheme, Summary: "A CRI socket is a path and not a URL, which is deprecated."},
		{Rule: ruleSubnetOverlap, Summary: "Two address ranges that must be apart overlap."},
		{Rule: ruleTooManyFindings, Summary: "The check stopped early, after about 10,000 findings."},
		{
			Rule: ruleUnknownField, Summary: "A key is not a field in this kind, API version or release.",
			Detail: "\"kubeadm init\" prints a warning and ignores the key, so the setting has no effect.",
		},
		{
			Rule: ruleUnknownGate, Summary: "featureGates of the ClusterConfiguration names a gate that this kubeadm does not have.",
			Detail: "That field is for the gates of kubeadm itself. A Kubernetes gate goes to each component.",
		},
		{Rule: ruleUnknownKind, Summary: "A document is of a kind that kubeadm does not read."},
		{
			Rule: ruleUnpinnedVersion, Summary: "The file names no exact Kubernetes version.",
			Detail: "kubeadm then asks the internet for one, so two runs may install different releases. Set kubernetesVersion.",
		},
		{Rule: ruleUnsetCRISocket, Summary: "No CRI socket is set, so kubeadm fails on a node with two container runtimes."},
		{Rule: ruleUnsupportedAPIVersion, Summary: "The release of kubeadm does not read the document's API version."},
		{Rule: ruleVersionSkew, Summary: "The release of kubeadm cannot install the Kubernetes version that the file asks for."},
	}
}
