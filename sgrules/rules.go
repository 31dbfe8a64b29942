package sgrules

import (
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/sgrules/internal/ruleid"
)

// CheckRules describes the checks of this package and its format packages.
func CheckRules() []errtypes.RuleInfo {
	info := func(rule errtypes.Rule, summary, detail string) errtypes.RuleInfo {
		return errtypes.RuleInfo{Rule: rule, Summary: summary, Detail: detail}
	}
	return []errtypes.RuleInfo{
		info(ruleid.ChainLoop, "A firewall chain jumps back to itself.", "The kernel refuses the ruleset."),
		info(ruleid.ForwardBlocked, "A host firewall does not forward traffic between pods.",
			"Pod traffic passes the forward hook, so open ports in the input chain do not help. This is a warning because a network plugin may add rules of its own when it starts, or bypass the hook."),
		info(ruleid.MissingChain, "A firewall rule jumps to a chain that does not exist.", "The kernel refuses the ruleset."),
		info(ruleid.Summary, "The file is a summary of a firewall, such as the output of ufw status.",
			"A summary leaves out rules that decide what passes. Give the output of nft list ruleset or iptables-save."),
		info(ruleid.Syntax, "A firewall file is not well formed.", ""),
		info(ruleid.AddOnPortClosed, "The EKS control plane cannot reach a port that common add-ons listen on.",
			"The API server calls metrics-server and admission webhooks at their pods' addresses. Ignore this if you run no such add-on."),
		info(ruleid.ClusterTagTwice, "Two security groups of one node carry the cluster's tag.",
			"The AWS load balancer controllers need exactly one group with the tag kubernetes.io/cluster/NAME on a node, and otherwise fail to set up load balancers."),
		info(ruleid.DuplicateGroup, "A security group is given twice.", ""),
		info(ruleid.FlowBlocked, "The rules block a connection that the cluster needs.", ""),
		info(ruleid.FlowUnknown, "The rules may or may not admit a connection that the cluster needs.", "The finding says what is not known."),
		info(ruleid.Hairpin, "An internal load balancer preserves client addresses, so a node cannot call itself through it.",
			"No rule fixes this. Turn off preserve_client_ip, or let control-plane nodes call their own API server."),
		info(ruleid.HealthPortClosed, "kube-proxy's health port, 10256, is closed to load balancers.",
			"Only a load balancer in front of the nodes needs it. When one is declared, this is sg/flow-blocked instead."),
		info(ruleid.HostBits, "A CIDR has bits set after its prefix, so it covers more than the address that it shows.",
			"10.1.2.3/8 means 10.0.0.0/8. Write /32 for one address."),
		info(ruleid.InvalidCluster, "The description of the cluster, or of its roles, is incomplete or wrong.", ""),
		info(ruleid.InvalidRule, "A security group or rule has a value that AWS refuses.", ""),
		info(ruleid.KubeletPortClosed, "Workers cannot reach the kubelets of other workers.", ""),
		info(ruleid.MalformedJSON, "The JSON of security groups is not well formed, lacks a key or has a value of the wrong type.", ""),
		info(ruleid.MistypedRole, "A role in a flow looks like a misspelling of a known role.", "Any unknown name is treated as a new node role."),
		info(ruleid.NoAddresses, "Flows are left out because one of their roles has no CIDRs.", ""),
		info(ruleid.OpenToWorld, "An administrative port is open to the whole internet.", ""),
		info(ruleid.OverQuota, "A security group has more rules than the quota allows.", "A prefix list counts as its maximum size."),
		info(ruleid.PodsIsolated, "With the VPC CNI, the security groups stop some traffic between pods on different nodes.",
			"Such pods use their node's groups, so a request works or times out depending on where the two pods run."),
		info(ruleid.PortsIgnored, "A rule gives ports that AWS ignores, and so opens more than it says.", "Only TCP and UDP rules can be limited by port."),
		info(ruleid.PublicAddress, "A group reference is relied on for traffic between public addresses.", "Group references match only private addresses."),
		info(ruleid.QuotaUnknown, "Whether a group fits the quota depends on the size of a prefix list.", ""),
		info(ruleid.UnsupportedVersion, "A Terraform plan or state has a format version that cannot be read.", ""),
		info(ruleid.UnwrappedPods, "Packets between nodes carry pod addresses, which group references may not match.",
			"Admit the pod network by CIDR and turn off the nodes' source/destination check, or always use the overlay."),
		info(ruleid.WrongFamily, "An ICMP rule is for the other address family, and matches nothing.", "Use icmp with IPv4, and icmpv6 with IPv6."),
	}
}
