// Package ruleid names the checks of sgrules and its format packages.
// sgrules.CheckRules describes them.
package ruleid

import "github.com/clustercfg/clustercfg/errtypes"

// The rules for a cluster's description, its flows and its security groups.
const (
	AddOnPortClosed    errtypes.Rule = "sg/add-on-port-closed"
	ClusterTagTwice    errtypes.Rule = "sg/cluster-tag-twice"
	DuplicateGroup     errtypes.Rule = "sg/duplicate-group"
	FlowBlocked        errtypes.Rule = "sg/flow-blocked"
	FlowUnknown        errtypes.Rule = "sg/flow-unknown"
	Hairpin            errtypes.Rule = "sg/hairpin"
	HealthPortClosed   errtypes.Rule = "sg/health-port-closed"
	HostBits           errtypes.Rule = "sg/host-bits"
	InvalidCluster     errtypes.Rule = "sg/invalid-cluster"
	InvalidRule        errtypes.Rule = "sg/invalid-rule"
	KubeletPortClosed  errtypes.Rule = "sg/kubelet-port-closed"
	MalformedJSON      errtypes.Rule = "sg/malformed-json"
	MistypedRole       errtypes.Rule = "sg/mistyped-role"
	NoAddresses        errtypes.Rule = "sg/no-addresses"
	OpenToWorld        errtypes.Rule = "sg/open-to-world"
	OverQuota          errtypes.Rule = "sg/over-quota"
	PodsIsolated       errtypes.Rule = "sg/pods-isolated"
	PortsIgnored       errtypes.Rule = "sg/ports-ignored"
	PublicAddress      errtypes.Rule = "sg/public-address"
	QuotaUnknown       errtypes.Rule = "sg/quota-unknown"
	UnsupportedVersion errtypes.Rule = "sg/unsupported-version"
	UnwrappedPods      errtypes.Rule = "sg/unwrapped-pods"
	WrongFamily        errtypes.Rule = "sg/wrong-family"
)

// The rules for host firewalls.
const (
	ChainLoop      errtypes.Rule = "firewall/chain-loop"
	ForwardBlocked errtypes.Rule = "firewall/forward-blocked"
	MissingChain   errtypes.Rule = "firewall/missing-chain"
	Summary        errtypes.Rule = "firewall/not-a-ruleset"
	Syntax         errtypes.Rule = "firewall/syntax"
)
