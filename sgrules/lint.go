package sgrules

import (
	"cmp"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/sgrules/internal/ruleid"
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
	add := func(at errtypes.Position, rule errtypes.Rule, reason errtypes.Reason, hint, format string, args ...any) {
		f := warn(rule, reason, g.String(), hint, format, args...)
		f.Position = at
		fs = append(fs, f)
	}
	for _, e := range g.Rules {
		cidr, isCIDR := e.Rule.Peer.CIDR()
		if !isCIDR {
			continue
		}
		if wrongFamily(e.Rule.Traffic, cidr) {
			add(e.Position, ruleid.WrongFamily, ReasonWrongFamily, "use icmp with IPv4 and icmpv6 with IPv6", "%s matches nothing", e.label())
		}
		if e.Rule.Direction == Ingress && cidr.Bits() <= worldBits {
			if open := adminServices(e.Rule.Traffic, apiPort); len(open) > 0 {
				add(e.Position, ruleid.OpenToWorld, ReasonOpenToWorld, "admit only the administrators' CIDRs", "%s opens %s to the world", e.label(), list(open))
			}
		}
	}
	quota := cmp.Or(opts.Quota, defaultQuota)
	for _, d := range []Direction{Ingress, Egress} {
		if u := g.usage(d, opts.PrefixLists); max(u.ipv4, u.ipv6) > quota {
			add(g.Position, ruleid.OverQuota, ReasonOverQuota, "a prefix list counts as its maximum size; split the group, or raise the quota",
				"the %s rules of %s count as %d for IPv4 and %d for IPv6, and the quota is %d", d, g.label(), u.ipv4, u.ipv6, quota)
		} else if len(u.unsized) > 0 {
			add(g.Position, ruleid.QuotaUnknown, ReasonQuotaUnknown, "give the maximum size of each prefix list",
				"whether the %s rules of %s fit the quota of %d depends on the size of %s", d, g.label(), quota, list(u.unsized))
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
