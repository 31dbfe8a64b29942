package crosscheck

import "github.com/clustercfg/clustercfg/errtypes"

const (
	ruleNameNotInSANs    errtypes.Rule = "cluster/name-not-in-sans"
	ruleNameNotCertified errtypes.Rule = "cluster/name-not-in-certificate"
	ruleStaleCertificate errtypes.Rule = "cluster/stale-certificate"
	ruleNotServing       errtypes.Rule = "cluster/not-a-serving-certificate"
	ruleUntrusted        errtypes.Rule = "cluster/untrusted-certificate"
	rulePortMismatch     errtypes.Rule = "cluster/port-mismatch"
	rulePortBlocked      errtypes.Rule = "cluster/port-blocked"
	rulePortUnknown      errtypes.Rule = "cluster/port-undecided"
	ruleDomain           errtypes.Rule = "cluster/domain-mismatch"
	ruleDNSAddress       errtypes.Rule = "cluster/dns-address"
	ruleVPCOverlap       errtypes.Rule = "cluster/vpc-overlap"
	ruleOutsideVPC       errtypes.Rule = "cluster/address-outside-vpc"
	ruleNoPodSubnet      errtypes.Rule = "cluster/no-pod-subnet"
	ruleBadInput         errtypes.Rule = "cluster/bad-description"
)

// The rules of the faults that a kubeadm config shows by itself. Its own check
// reports them too, under the same rule and at the same position.
const (
	ruleKubeadmDomain  errtypes.Rule = "kubeadm/cluster-domain"
	ruleKubeadmDNS     errtypes.Rule = "kubeadm/cluster-dns"
	ruleKubeadmOverlap errtypes.Rule = "kubeadm/subnet-overlap"
)

// CheckRules describes the rules of this package. A fault that one file shows by
// itself has a rule of that file's package.
func CheckRules() []errtypes.RuleInfo {
	return []errtypes.RuleInfo{
		{
			Rule: ruleOutsideVPC, Summary: "The API server's advertise address is outside the VPC.",
			Detail: "etcd listens on that address, so the node must have it on an interface. A cloud machine does not have its public address on one.",
		},
		{Rule: ruleBadInput, Summary: "A context, role or CIDR that was given for the cluster does not exist or is not valid."},
		{Rule: ruleDNSAddress, Summary: "A node-local Corefile, or a kubelet argument of k3s, uses a DNS address that no Service of the cluster can have."},
		{Rule: ruleDomain, Summary: "A Corefile, or a kubelet argument of k3s, has another domain than the cluster's, so Service names do not resolve."},
		{Rule: ruleNameNotCertified, Summary: "The serving certificate is not valid for the host that a kubeconfig calls."},
		{Rule: ruleNameNotInSANs, Summary: "The host that a kubeconfig calls is not among the API server's SANs."},
		{
			Rule: ruleNoPodSubnet, Summary: "The CNI needs a pod subnet, and the cluster has none.",
			Detail: "Flannel, Canal and kube-router take each node's range from its Node object. The controller manager fills that in only when there is a pod subnet.",
		},
		{Rule: ruleNotServing, Summary: "The certificate that was given as the API server's is a CA's or a client's."},
		{Rule: rulePortBlocked, Summary: "A security group or host firewall blocks the API port or the NodePorts."},
		{Rule: rulePortMismatch, Summary: "A kubeconfig calls the cluster's host on another port than the cluster's config gives."},
		{Rule: rulePortUnknown, Summary: "A security group or host firewall may block the API port or the NodePorts."},
		{
			Rule: ruleStaleCertificate, Summary: "The serving certificate lacks a SAN of the cluster's config.",
			Detail: "kubeadm keeps a certificate that exists, so a SAN that is added later has no effect until the certificate is made again.",
		},
		{
			Rule: ruleUntrusted, Summary: "A kubeconfig's CA does not vouch for the serving certificate at this time.",
			Detail: "Either a certificate of the chain is out of date, or the kubeconfig is from before the cluster was rebuilt.",
		},
		{Rule: ruleVPCOverlap, Summary: "The pod or service subnet overlaps the VPC."},
	}
}
