package kubeadmcfg

import (
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/check"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
)

// CheckOptions are the options of [File.Check].
type CheckOptions struct {
	// Kubernetes is the release of the kubeadm that will read the file, and of the
	// components that it will start. The default is the file's kubernetesVersion. With
	// neither, a setting is an error only if every release since 1.22 refuses it.
	Kubernetes string
	// Open says that something else will add to the file, as to a patch or a template.
	// Only what is written is checked then, and nothing that is missing.
	Open bool
	// KubeletFlags says that the kubelet is configured by flags, as under Cluster API
	// and kind. No finding then advises to move one to the KubeletConfiguration.
	KubeletFlags bool

	KubeadmVersion string // Deprecated: use Kubernetes.
}

// Check reports settings that kubeadm, or a component that kubeadm starts, would
// refuse, ignore or misread. The findings are sorted by line. An error means that
// the setting will not work, and a warning that it probably will not work as meant.
//
// A file without findings can still fail. Check finds only the faults that
// [CheckRules] lists or refers to, and the report lists the parts that it had
// to skip, such as etcd's flags. It reads nothing but the file, so it cannot tell
// whether a path exists on the node.
func (f *File) Check(opts CheckOptions) errtypes.Report {
	return check.Config(f.docs(), check.Options(opts))
}

// CheckRules describes the rules of [File.Check] that start with "kubeadm/". Check
// also reports under the rules of package components, and under the shared ones
// that start with "yaml/" or "input/".
func CheckRules() []errtypes.RuleInfo {
	return []errtypes.RuleInfo{
		{Rule: finding.RuleConflictingDocuments, Summary: "Two documents of the file cannot work together."},
		{
			Rule: finding.RuleContradictingArg, Summary: "An extra argument contradicts another field of the file, or a flag that kubeadm sets.",
			Detail: "kubeadm derives flags, certificates and add-ons from its own fields, and does not read them back from extra arguments. Set the field instead.",
		},
		{Rule: finding.RuleDeprecatedAPIVersion, Summary: "A later kubeadm no longer reads the document's API version."},
		{
			Rule: finding.RuleFraming, Summary: "kubeadm does not split the file into documents as a YAML parser does.",
			Detail: "kubeadm cuts the file at each line that starts with \"---\", and wants a kind in every piece, even one that holds only comments.",
		},
		{Rule: finding.RuleDoubtfulAddress, Summary: "A host, address or subnet is accepted, but is probably not read as meant."},
		{Rule: finding.RuleDuplicateDocument, Summary: "The file has two documents of one kind."},
		{Rule: finding.RuleEtcdAddress, Summary: "etcd's name or addresses do not fit the flags that kubeadm gives etcd and the API server."},
		{Rule: finding.RuleExampleValue, Summary: "A placeholder from \"kubeadm config print\" is still in the file."},
		{Rule: finding.RuleExclusiveFields, Summary: "Two fields are set, and kubeadm allows only one of them."},
		{
			Rule: finding.RuleFailingProbe, Summary: "An argument makes a component fail the health probes that kubeadm gives its pod.",
			Detail: "The component starts, and the kubelet then restarts it every few minutes. Remove the argument, or change the probes with a patch.",
		},
		{Rule: finding.RuleIgnoredDocument, Summary: "kubeadm makes no use of a document, given the rest of the file."},
		{
			Rule: finding.RuleInvalidArgName, Summary: "An extra argument has no name, or one that cannot be a flag.",
			Detail: "kubeadm writes two dashes, the name, \"=\" and the value. Give the name alone.",
		},
		{Rule: finding.RuleInvalidHost, Summary: "A host name, address or port is malformed, or cannot serve its purpose."},
		{Rule: finding.RuleInvalidSubnet, Summary: "A pod or service subnet is malformed, too small or too large."},
		{Rule: finding.RuleInvalidURL, Summary: "A URL is malformed, or has the wrong scheme."},
		{Rule: finding.RuleInvalidValue, Summary: "A value is not one that its field allows."},
		{Rule: finding.RuleInvalidVolume, Summary: "An extra volume is malformed, so the kubelet refuses the whole pod."},
		{Rule: finding.RuleIPFamily, Summary: "Two settings that must be of the same IP family are not."},
		{Rule: finding.RuleMissingField, Summary: "A field that kubeadm needs is not set."},
		{Rule: finding.RuleNodeMask, Summary: "The pod subnet cannot be divided into node subnets of the size that is set."},
		{Rule: finding.RulePortInUse, Summary: "etcd or another component already listens on the API server's port."},
		{Rule: finding.RuleReorderedArg, Summary: "kubeadm may write the values of a repeated flag in another order."},
		{
			Rule: finding.RuleReplacesDefault, Summary: "An extra argument replaces a value of kubeadm's own that the cluster relies on.",
			Detail: "An extra argument does not add to kubeadm's flag of that name. Repeat kubeadm's value beside your own.",
		},
		{Rule: finding.RuleRetiredRegistry, Summary: "Images come from a registry that Kubernetes no longer publishes to."},
		{Rule: finding.RuleSocketWithoutScheme, Summary: "A CRI socket is a path and not a URL, which is deprecated."},
		{Rule: finding.RuleTooManyFindings, Summary: "The check stopped early, after about 10,000 findings."},
		{
			Rule: finding.RuleUnknownField, Summary: "A key is not a field in this kind, API version or release.",
			Detail: "\"kubeadm init\" prints a warning and ignores the key, so the setting has no effect.",
		},
		{
			Rule: finding.RuleUnknownGate, Summary: "featureGates of the ClusterConfiguration names a gate that this kubeadm does not have.",
			Detail: "That field is for the gates of kubeadm itself. A Kubernetes gate goes to each component.",
		},
		{Rule: finding.RuleUnknownKind, Summary: "A document is of a kind that kubeadm does not read."},
		{Rule: finding.RuleUnknownPhase, Summary: "skipPhases names a phase that kubeadm does not have."},
		{
			Rule: finding.RuleUnmountedPath, Summary: "A flag names a file or folder that the component's pod cannot read or write.",
			Detail: "The control plane runs in containers, which see only what is mounted. Add the path to extraVolumes of that component.",
		},
		{
			Rule: finding.RuleUnpinnedVersion, Summary: "The file names no exact Kubernetes version.",
			Detail: "kubeadm then asks the internet for one, so two runs may install different releases. Set kubernetesVersion.",
		},
		{Rule: finding.RuleUnsetCRISocket, Summary: "No CRI socket is set, so kubeadm fails on a node with two container runtimes."},
		{Rule: finding.RuleUnsupportedAPIVersion, Summary: "The release of kubeadm does not read the document's API version."},
		{Rule: finding.RuleVersionSkew, Summary: "The release of kubeadm cannot install the Kubernetes version that the file asks for."},
		{Rule: finding.RuleVolumeClash, Summary: "An extra volume has the name or the mount path of another, or of one of kubeadm's own."},
	}
}
