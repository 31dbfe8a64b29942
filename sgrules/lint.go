package sgrules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/sgrules/internal/faults"
)

const (
	defaultQuota = 60
	// worldBits is the longest prefix that counts as the whole internet. It
	// takes in 0.0.0.0/1 with 128.0.0.0/1, and 2000::/3.
	worldBits = 3
)

// A usage is what a group's rules for one direction count against the quota.
type usage struct {
	ipv4, ipv6 int
	// unsized holds the prefix lists whose size is not known. If there are any,
	// the true counts are higher.
	unsized []string
}

// usage counts the rules as AWS does: a CIDR once in its family, a group once
// in each family, and a prefix list by its maximum size, however few entries it
// has.
func (g Group) usage(d Direction, lists map[string]PrefixList) usage {
	var u usage
	for _, e := range g.Rules {
		if e.Rule.Direction != d {
			continue
		}
		switch peer, l := e.Rule.Peer, lists[e.Rule.Peer.id]; {
		case peer.kind == cidrPeer && peer.cidr.Addr().Is4():
			u.ipv4++
		case peer.kind == cidrPeer:
			u.ipv6++
		case peer.kind != listPeer:
			u.ipv4++
			u.ipv6++
		case l.MaxEntries <= 0:
			u.unsized = append(u.unsized, peer.id)
		case l.IPv6:
			u.ipv6 += l.MaxEntries
		default:
			u.ipv4 += l.MaxEntries
		}
	}
	slices.Sort(u.unsized)
	u.unsized = slices.Compact(u.unsized)
	return u
}

// Check returns the group's Warnings. It also warns of administrative ports
// that are open to the whole internet, of ICMP rules for the wrong address
// family, and of more rules than the quota allows.
func (g Group) Check(opts CheckOptions) errtypes.Findings {
	fs := g.check(opts, defaultsOf(Kubeadm).apiPort)
	fs.Sort()
	return fs
}

func (g Group) check(opts CheckOptions, apiPort uint16) errtypes.Findings {
	fs := slices.Clone(g.Warnings)
	for i, f := range fs {
		if f.Line > 0 {
			fs[i].Message += "; see the group " + g.label()
		}
	}
	add := func(at errtypes.Position, rule *errtypes.RuleInfo, hint, format string, args ...any) {
		fs = append(fs, warnAt(at, rule, g.String(), hint, format, args...))
	}
	for _, e := range g.Rules {
		cidr, isCIDR := e.Rule.Peer.CIDR()
		if !isCIDR {
			continue
		}
		if wrongFamily(e.Rule.Traffic, cidr) {
			add(e.Position, ruleWrongFamily, "use icmp with IPv4 and icmpv6 with IPv6", "%s matches nothing", e.label())
		}
		if e.Rule.Direction == Ingress && cidr.Bits() <= worldBits {
			if open := adminServices(e.Rule.Traffic, apiPort); len(open) > 0 {
				add(e.Position, ruleOpenToWorld, "admit only the administrators' CIDRs", "%s opens %s to the world", e.label(), list(open))
			}
		}
	}
	quota := cmp.Or(opts.Quota, defaultQuota)
	for _, d := range []Direction{Ingress, Egress} {
		if u := g.usage(d, opts.PrefixLists); max(u.ipv4, u.ipv6) > quota {
			add(g.Position, ruleOverQuota, "split the group, or raise the quota",
				"the %s rules of %s count as %d for IPv4 and %d for IPv6, over the quota of %d", d, g.label(), u.ipv4, u.ipv6, quota)
		} else if len(u.unsized) > 0 {
			add(g.Position, ruleQuotaUnknown, "give its maximum size",
				"the %s rules of %s may pass the quota of %d, because of %s", d, g.label(), quota, list(u.unsized))
		}
	}
	return fs
}

// adminServices names the administrative services that t reaches.
func adminServices(t Traffic, apiPort uint16) []string {
	var names []string
	for _, s := range []struct {
		name  string
		ports Traffic
	}{
		{"SSH", tcp(22, 22)},
		{"Docker", tcp(2375, 2377)},
		{"etcd", tcp(2379, 2380)},
		{"RDP", tcp(3389, 3389)},
		{"WinRM", tcp(5985, 5986)},
		{"the Kubernetes API", tcp(apiPort, apiPort)},
		{"the RKE2 supervisor", tcp(9345, 9345)},
		{"the kubelet", tcp(10250, 10250)},
	} {
		if t.overlaps(s.ports) {
			names = append(names, s.name)
		}
	}
	return names
}

var (
	ruleOpenToWorld = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "sg/open-to-world", Reason: ReasonOpenToWorld,
		Summary: "An administrative port is open to the whole internet.",
		Bad:     faults.Groups(faults.Permission("tcp", 22, 22, "0.0.0.0/0")),
		Good:    faults.Groups(faults.Permission("tcp", 22, 22, "192.0.2.0/24")),
	})
	ruleOverQuota = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "sg/over-quota", Reason: ReasonOverQuota,
		Summary: "A security group has more rules than the quota allows.",
		Detail:  "A prefix list counts as its maximum size.",
		Bad:     quotaExample(defaultQuota + 1),
		Good:    quotaExample(1),
	})
	ruleQuotaUnknown = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "sg/quota-unknown", Reason: ReasonQuotaUnknown,
		Summary: "Whether a group fits the quota depends on the size of a prefix list.",
		Bad:     faults.Groups(faults.Permission("tcp", 443, 443, "pl-1")),
		Good:    faults.Groups(faults.Permission("tcp", 443, 443, "192.0.2.0/24")),
	})
	ruleWrongFamily = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "sg/wrong-family", Reason: ReasonWrongFamily,
		Summary: "An ICMP rule is for the other address family, and matches nothing.",
		Detail:  "Use icmp with IPv4, and icmpv6 with IPv6.",
		Bad:     faults.Groups(faults.Permission("icmpv6", -1, -1, "10.0.0.0/16")),
		Good:    faults.Groups(faults.Permission("icmp", -1, -1, "10.0.0.0/16")),
	})
)

func quotaExample(peers int) errtypes.Example {
	ranges := make([]string, peers)
	for i := range ranges {
		ranges[i] = fmt.Sprintf(`{"CidrIp": "192.0.2.%d/32"}`, i)
	}
	return faults.Groups(`    {"IpProtocol": "tcp", "FromPort": 443, "ToPort": 443, "IpRanges": [` + strings.Join(ranges, ", ") + "]}")
}
