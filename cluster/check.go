package cluster

import (
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
)

// The reasons that start in this package.
const (
	ReasonDomainMismatch errtypes.Reason = "DomainMismatch" // a domain is not the cluster's
	ReasonOutsideSubnet  errtypes.Reason = "OutsideSubnet"  // a DNS address is outside the service range
	ReasonWrongFamily    errtypes.Reason = "WrongFamily"    // a DNS address is of another IP family than the DNS Service
	ReasonOverlap        errtypes.Reason = "Overlap"        // pod, service or node addresses overlap
)

var rules collect.Rules

// CheckRules describes the rules of this package.
func CheckRules() []errtypes.RuleInfo { return rules.All() }

// Check reports address ranges, DNS addresses and domains that do not fit together.
func (f Facts) Check() errtypes.Report {
	c := checker{Facts: f}
	c.overlaps()
	c.nodeRanges()
	c.dnsAddresses()
	c.Warn(ruleDomain, f.CheckDomain(f.Kubelet.Domain))
	return c.Report()
}

type checker struct {
	Facts
	collect.Collector
}

// k3sExample returns an example for a rule. A k3s config is the shortest way to state facts.
func k3sExample(config string) errtypes.Example {
	return errtypes.Example{"rancher/k3s/config.yaml": config}
}
