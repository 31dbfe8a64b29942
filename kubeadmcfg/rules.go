package kubeadmcfg

import "github.com/clustercfg/clustercfg/errtypes"

const (
	ruleConflictingDocuments  errtypes.Rule = "kubeadm/conflicting-documents"
	ruleContradictingArg      errtypes.Rule = "kubeadm/contradicting-arg"
	ruleDeprecatedAPIVersion  errtypes.Rule = "kubeadm/deprecated-api-version"
	ruleFraming               errtypes.Rule = "kubeadm/document-framing"
	ruleDoubtfulAddress       errtypes.Rule = "kubeadm/doubtful-address"
	ruleDuplicateDocument     errtypes.Rule = "kubeadm/duplicate-document"
	ruleEtcdAddress           errtypes.Rule = "kubeadm/etcd-address"
	ruleExampleValue          errtypes.Rule = "kubeadm/example-value"
	ruleExclusiveFields       errtypes.Rule = "kubeadm/exclusive-fields"
	ruleFailingProbe          errtypes.Rule = "kubeadm/failing-probe"
	ruleIgnoredDocument       errtypes.Rule = "kubeadm/ignored-document"
	ruleInvalidArgName        errtypes.Rule = "kubeadm/invalid-arg-name"
	ruleInvalidHost           errtypes.Rule = "kubeadm/invalid-host"
	ruleInvalidSubnet         errtypes.Rule = "kubeadm/invalid-subnet"
	ruleInvalidURL            errtypes.Rule = "kubeadm/invalid-url"
	ruleInvalidValue          errtypes.Rule = "kubeadm/invalid-value"
	ruleInvalidVolume         errtypes.Rule = "kubeadm/invalid-volume"
	ruleIPFamily              errtypes.Rule = "kubeadm/ip-family"
	ruleMissingField          errtypes.Rule = "kubeadm/missing-field"
	ruleNodeMask              errtypes.Rule = "kubeadm/node-mask"
	rulePortInUse             errtypes.Rule = "kubeadm/port-in-use"
	ruleReorderedArg          errtypes.Rule = "kubeadm/reordered-arg"
	ruleReplacesDefault       errtypes.Rule = "kubeadm/replaces-default"
	ruleRetiredRegistry       errtypes.Rule = "kubeadm/retired-registry"
	ruleSocketWithoutScheme   errtypes.Rule = "kubeadm/socket-without-scheme"
	ruleTooManyFindings       errtypes.Rule = "kubeadm/too-many-findings"
	ruleUnknownField          errtypes.Rule = "kubeadm/unknown-field"
	ruleUnknownGate           errtypes.Rule = "kubeadm/unknown-gate"
	ruleUnknownKind           errtypes.Rule = "kubeadm/unknown-kind"
	ruleUnknownPhase          errtypes.Rule = "kubeadm/unknown-phase"
	ruleUnmountedPath         errtypes.Rule = "kubeadm/unmounted-path"
	ruleUnpinnedVersion       errtypes.Rule = "kubeadm/unpinned-version"
	ruleUnsetCRISocket        errtypes.Rule = "kubeadm/unset-cri-socket"
	ruleUnsupportedAPIVersion errtypes.Rule = "kubeadm/unsupported-api-version"
	ruleVersionSkew           errtypes.Rule = "kubeadm/version-skew"
	ruleVolumeClash           errtypes.Rule = "kubeadm/volume-clash"
)

// CheckRules describes the rules of [File.Check] that start with "kubeadm/". Check
// also reports under the rules of package components, and under the shared ones
// that start with "yaml/" or "input/".
func CheckRules() []errtypes.RuleInfo {
	return []errtypes.RuleInfo{
		{Rule: ruleConflictingDocuments, Summary: "Two documents of the file cannot work together."},
		{
			Rule: ruleContradictingArg, Summary: "An extra argument contradicts another field of the file, or a flag that kubeadm sets.",
			Detail: "kubeadm derives flags, certificates and add-ons from its own fields, and does not read them back from extra arguments. Set the field instead.",
		},
		{Rule: ruleDeprecatedAPIVersion, Summary: "A later kubeadm no longer reads the document's API version."},
		{
			Rule: ruleFraming, Summary: "kubeadm does not split the file into documents as a YAML parser does.",
			Detail: "kubeadm cuts the file at each line that starts with \"---\", and wants a kind in every piece, even one that holds only comments.",
		},
		{Rule: ruleDoubtfulAddress, Summary: "A host, address or subnet is accepted, but is probably not read as meant."},
		{Rule: ruleDuplicateDocument, Summary: "The file has two documents of one kind."},
		{Rule: ruleEtcdAddress, Summary: "etcd's name or addresses do not fit the flags that kubeadm gives etcd and the API server."},
		{Rule: ruleExampleValue, Summary: "A placeholder from \"kubeadm config print\" is still in the file."},
		{Rule: ruleExclusiveFields, Summary: "Two fields are set, and kubeadm allows only one of them."},
		{
			Rule: ruleFailingProbe, Summary: "An argument makes a component fail the health probes that kubeadm gives its pod.",
			Detail: "The component starts, and the kubelet then restarts it every few minutes. Remove the argument, or change the probes with a patch.",
		},
		{Rule: ruleIgnoredDocument, Summary: "kubeadm makes no use of a document, given the rest of the file."},
		{
			Rule: ruleInvalidArgName, Summary: "An extra argument has no name, or one that cannot be a flag.",
			Detail: "kubeadm writes two dashes, the name, \"=\" and the value. Give the name alone.",
		},
		{Rule: ruleInvalidHost, Summary: "A host name, address or port is malformed, or cannot serve its purpose."},
		{Rule: ruleInvalidSubnet, Summary: "A pod or service subnet is malformed, too small or too large."},
		{Rule: ruleInvalidURL, Summary: "A URL is malformed, or has the wrong scheme."},
		{Rule: ruleInvalidValue, Summary: "A value is not one that its field allows."},
		{Rule: ruleInvalidVolume, Summary: "An extra volume is malformed, so the kubelet refuses the whole pod."},
		{Rule: ruleIPFamily, Summary: "Two settings that must be of the same IP family are not."},
		{Rule: ruleMissingField, Summary: "A field that kubeadm needs is not set."},
		{Rule: ruleNodeMask, Summary: "The pod subnet cannot be divided into node subnets of the size that is set."},
		{Rule: rulePortInUse, Summary: "etcd or another component already listens on the API server's port."},
		{Rule: ruleReorderedArg, Summary: "kubeadm may write the values of a repeated flag in another order."},
		{
			Rule: ruleReplacesDefault, Summary: "An extra argument replaces a value of kubeadm's own that the cluster relies on.",
			Detail: "An extra argument does not add to kubeadm's flag of that name. Repeat kubeadm's value beside your own.",
		},
		{Rule: ruleRetiredRegistry, Summary: "Images come from a registry that Kubernetes no longer publishes to."},
		{Rule: ruleSocketWithoutScheme, Summary: "A CRI socket is a path and not a URL, which is deprecated."},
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
		{Rule: ruleUnknownPhase, Summary: "skipPhases names a phase that kubeadm does not have."},
		{
			Rule: ruleUnmountedPath, Summary: "A flag names a file or folder that the component's pod cannot read or write.",
			Detail: "The control plane runs in containers, which see only what is mounted. Add the path to extraVolumes of that component.",
		},
		{
			Rule: ruleUnpinnedVersion, Summary: "The file names no exact Kubernetes version.",
			Detail: "kubeadm then asks the internet for one, so two runs may install different releases. Set kubernetesVersion.",
		},
		{Rule: ruleUnsetCRISocket, Summary: "No CRI socket is set, so kubeadm fails on a node with two container runtimes."},
		{Rule: ruleUnsupportedAPIVersion, Summary: "The release of kubeadm does not read the document's API version."},
		{Rule: ruleVersionSkew, Summary: "The release of kubeadm cannot install the Kubernetes version that the file asks for."},
		{Rule: ruleVolumeClash, Summary: "An extra volume has the name or the mount path of another, or of one of kubeadm's own."},
	}
}
