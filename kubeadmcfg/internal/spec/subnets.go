package spec

import (
	"fmt"
	"net/netip"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
)

// RuleInvalidSubnet is the rule of this file.
var RuleInvalidSubnet = finding.Rules.Add(errtypes.RuleInfo{
	Rule: "kubeadm/invalid-subnet", Reason: errtypes.InvalidValue,
	Summary: "A pod or service subnet is malformed, too small or too large.",
	Bad:     finding.InCluster("networking:\n  serviceSubnet: 10.0.0.0/8"),
	Good:    finding.InCluster("networking:\n  serviceSubnet: 10.96.0.0/12"),
})

// JoinSubnets writes subnets as kubeadm reads them.
func JoinSubnets(subnets []netip.Prefix) string {
	parts := make([]string, len(subnets))
	for i, subnet := range subnets {
		parts[i] = subnet.String()
	}
	return strings.Join(parts, ",")
}

// ReadSubnets returns the subnets that kubeadm makes of a list. Like readHost,
// it may return a warning with them.
func ReadSubnets(list string) ([]netip.Prefix, *errtypes.Finding) {
	var subnets []netip.Prefix
	var doubt *errtypes.Finding
	for _, written := range strings.SplitN(list, ",", 3) {
		if len(subnets) == 2 {
			return nil, RuleInvalidSubnet.Finding("there are more than two subnets", "give one, or one IPv4 and one IPv6 subnet")
		}
		subnet, err := netip.ParsePrefix(leadingZeros().ReplaceAllString(written, "$1$2"))
		if err != nil || subnet.Addr().Is4In6() {
			return nil, RuleInvalidSubnet.Finding("the value is not a subnet", "write it like 10.244.0.0/16, or 10.244.0.0/16,fd00:10:244::/56 with no space")
		}
		if exact, _ := netip.ParsePrefix(written); exact != subnet.Masked() {
			doubt = finding.Warning(finding.Invalid(fmt.Sprintf("%.64s is read as %s", written, subnet.Masked()), "write the subnet's first address"))
		}
		subnets = append(subnets, subnet.Masked())
	}
	if len(subnets) == 2 && subnets[0].Addr().Is4() == subnets[1].Addr().Is4() {
		return nil, RuleInvalidSubnet.Finding("both subnets are of one IP family", "give one, or one IPv4 and one IPv6 subnet")
	}
	return subnets, doubt
}

// PodSubnetRule judges networking.podSubnet.
func PodSubnetRule(s string) *errtypes.Finding { return subnetRule(s, 128) }

// ServiceSubnetRule judges networking.serviceSubnet.
func ServiceSubnetRule(s string) *errtypes.Finding { return subnetRule(s, 20) }

func subnetRule(list string, mostHostBits int) *errtypes.Finding {
	const leastHostBits = 4
	subnets, f := ReadSubnets(list)
	for _, subnet := range subnets {
		switch size := subnet.Addr().BitLen(); {
		case size-subnet.Bits() < leastHostBits:
			return finding.Because(errtypes.OutOfRange, RuleInvalidSubnet.Finding(subnet.String()+" is too small", fmt.Sprintf("the smallest is a /%d", size-leastHostBits)))
		case size-subnet.Bits() > mostHostBits:
			return finding.Because(errtypes.OutOfRange, RuleInvalidSubnet.Finding(subnet.String()+" is too large", fmt.Sprintf("the largest is a /%d", size-mostHostBits)))
		}
	}
	return f
}
