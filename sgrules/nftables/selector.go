package nftables

import (
	"net/netip"
	"strconv"
	"strings"

	"go4.org/netipx"

	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/internal/region"
)

// A selector is the left side of a match, such as "tcp dport".
type selector struct {
	// domain is the packets that have the field at all.
	domain []region.Box
	// value returns the packets whose field has a value, if it can tell.
	value func(string) ([]region.Box, bool)
	// unsure is the packets outside the domain that may match all the same.
	unsure []region.Box
}

func bothFamilies() []netip.Prefix { return []netip.Prefix{region.IPv4(), region.IPv6()} }

func everything() []region.Box { return region.Boxes(region.All(), bothFamilies()...) }

func protocols(first, last sgrules.Protocol) []region.Box {
	return region.Boxes(region.Protocols(int(first), int(last)), bothFamilies()...)
}

// lookUp returns the selector that s starts with, and its number of words. That
// is 0 if there is none.
func lookUp(s statement) (selector, int) {
	switch header, field := s.word(0), s.word(1); header {
	case "iif", "iifname":
		return selector{domain: everything(), value: loopback}, 1
	case "meta":
		return metaSelector(field), 2
	case "ip":
		return ipSelector(region.IPv4(), field), 2
	case "ip6":
		return ipSelector(region.IPv6(), field), 2
	case "tcp":
		return portSelector(field, sgrules.TCP), 2
	case "udp":
		return portSelector(field, sgrules.UDP), 2
	case "th":
		sel := portSelector(field, sgrules.TCP, sgrules.UDP)
		sel.unsure = append(append(protocols(0, sgrules.TCP-1), protocols(sgrules.TCP+1, sgrules.UDP-1)...), protocols(sgrules.UDP+1, 255)...)
		return sel, 2
	case "icmp":
		return icmpSelector(sgrules.ICMP, region.IPv4(), field), 2
	case "icmpv6":
		return icmpSelector(sgrules.ICMPv6, region.IPv6(), field), 2
	case "ct":
		return selector{domain: everything(), value: cannotTell}, 2
	}
	return selector{}, 0
}

func cannotTell(string) ([]region.Box, bool) { return nil, false }

// loopback knows one thing: a packet from another machine is not from lo.
func loopback(v string) ([]region.Box, bool) { return nil, v == "lo" }

func metaSelector(field string) selector {
	sel := selector{domain: everything(), value: cannotTell}
	switch field {
	case "iif", "iifname":
		sel.value = loopback
	case "l4proto":
		sel.value = protocolValue(bothFamilies()...)
	case "nfproto", "protocol":
		sel.value = func(v string) ([]region.Box, bool) {
			family, ok := map[string]netip.Prefix{"ipv4": region.IPv4(), "ip": region.IPv4(), "ipv6": region.IPv6(), "ip6": region.IPv6()}[v]
			return region.Boxes(region.All(), family), ok
		}
	}
	return sel
}

func ipSelector(family netip.Prefix, field string) selector {
	sel := selector{domain: region.Boxes(region.All(), family), value: cannotTell}
	switch field {
	case "protocol", "nexthdr":
		sel.value = protocolValue(family)
	case "saddr":
		sel.value = func(v string) ([]region.Box, bool) {
			addrs := addressRange(v)
			return []region.Box{{Span: region.All(), Addrs: addrs}}, addrs.IsValid() && addrs.From().Is4() == family.Addr().Is4()
		}
	case "daddr": // The host's address is not known, but is none of these.
		sel.value = func(v string) ([]region.Box, bool) {
			from, to := addressRange(v).From(), addressRange(v).To()
			return nil, from.IsLoopback() && to.IsLoopback() || from.IsMulticast() && to.IsMulticast()
		}
	}
	return sel
}

// addressRange returns an invalid range if v is not one.
func addressRange(v string) netipx.IPRange {
	if p, err := netip.ParsePrefix(v); err == nil {
		return netipx.RangeOfPrefix(p)
	}
	if !strings.Contains(v, "-") {
		v += "-" + v
	}
	addrs, _ := netipx.ParseIPRange(v)
	return addrs
}

func protocolValue(families ...netip.Prefix) func(string) ([]region.Box, bool) {
	return func(v string) ([]region.Box, bool) {
		first, last, ok := numbers(v, protocolNames, 255)
		return region.Boxes(region.Protocols(first, last), families...), ok
	}
}

func portSelector(field string, carriers ...sgrules.Protocol) selector {
	sel := selector{value: cannotTell}
	for _, p := range carriers {
		sel.domain = append(sel.domain, protocols(p, p)...)
	}
	if field == "dport" {
		sel.value = func(v string) ([]region.Box, bool) {
			first, last, ok := numbers(v, serviceNames, 65535)
			var boxes []region.Box
			for _, p := range carriers {
				boxes = append(boxes, region.Boxes(region.Ports(int(p), first, last), bothFamilies()...)...)
			}
			return boxes, ok
		}
	}
	return sel
}

func icmpSelector(protocol sgrules.Protocol, family netip.Prefix, field string) selector {
	p, types, codes := int(protocol), icmpTypes, icmpCodes
	if protocol == sgrules.ICMPv6 {
		types, codes = icmpv6Types, icmpv6Codes
	}
	sel := selector{domain: region.Boxes(region.Protocols(p, p), family), value: cannotTell}
	switch field {
	case "type":
		sel.value = func(v string) ([]region.Box, bool) {
			first, last, ok := numbers(v, types, 255)
			return region.Boxes(region.Ports(p, first*region.PerType, last*region.PerType+255), family), ok
		}
	case "code":
		sel.value = func(v string) ([]region.Box, bool) {
			first, last, ok := numbers(v, codes, 255)
			var boxes []region.Box
			for start := 0; start < region.PerProtocol; start += region.PerType {
				boxes = append(boxes, region.Boxes(region.Ports(p, start+first, start+last), family)...)
			}
			return boxes, ok
		}
	}
	return sel
}

// numbers reads a name, a number, "first-last", or a comparison such as ">1023".
func numbers(v, names string, most int) (first, last int, ok bool) {
	one := func(s string) int {
		if _, rest, named := strings.Cut(names, " "+s+"="); named {
			s, _, _ = strings.Cut(rest, " ")
		}
		n, err := strconv.Atoi(s)
		if err != nil || n > most || strconv.Itoa(n) != s { // nft may read 010 as octal.
			return -1
		}
		return n
	}
	operand := strings.TrimLeft(v, "<>=")
	n := one(operand)
	switch v[:len(v)-len(operand)] {
	case "<":
		first, last = 0, n-1
	case "<=":
		first, last = 0, n
	case ">":
		first, last = n+1, most
	case ">=":
		first, last = n, most
	case "":
		first, last = n, n
		if from, to, isRange := strings.Cut(v, "-"); n < 0 && isRange {
			n, first, last = one(from), one(from), one(to)
		}
	default:
		n = -1
	}
	if n < 0 || first > last {
		return 0, 0, false
	}
	return first, last, true
}

// The names that nft reads and writes. It takes those of protocols and services
// from the host's /etc, so only the ones that all systems agree on are here:
// "ipip" is 4 on some and 94 on others.
const (
	protocolNames = " icmp=1 igmp=2 ipencap=4 ipv4=4 tcp=6 udp=17 dccp=33 ipv6=41 gre=47 esp=50 ah=51 icmpv6=58 ipv6-icmp=58" +
		" ospf=89 vrrp=112 sctp=132 udplite=136"
	serviceNames = " ftp=21 ssh=22 telnet=23 smtp=25 domain=53 bootps=67 bootpc=68 http=80 ntp=123 snmp=161 bgp=179 https=443" +
		" dhcpv6-client=546 dhcpv6-server=547 nfs=2049 mdns=5353"
	icmpTypes = " echo-reply=0 destination-unreachable=3 source-quench=4 redirect=5 echo-request=8 router-advertisement=9" +
		" router-solicitation=10 time-exceeded=11 parameter-problem=12 timestamp-request=13 timestamp-reply=14 info-request=15" +
		" info-reply=16 address-mask-request=17 address-mask-reply=18"
	icmpCodes = " net-unreachable=0 host-unreachable=1 prot-unreachable=2 port-unreachable=3 frag-needed=4 net-prohibited=9" +
		" host-prohibited=10 admin-prohibited=13"
	icmpv6Types = " destination-unreachable=1 packet-too-big=2 time-exceeded=3 parameter-problem=4 echo-request=128 echo-reply=129" +
		" mld-listener-query=130 mld-listener-report=131 mld-listener-done=132 mld-listener-reduction=132 nd-router-solicit=133" +
		" nd-router-advert=134 nd-neighbor-solicit=135 nd-neighbor-advert=136 nd-redirect=137 router-renumbering=138" +
		" ind-neighbor-solicit=141 ind-neighbor-advert=142 mld2-listener-report=143"
	icmpv6Codes = " no-route=0 admin-prohibited=1 addr-unreachable=3 port-unreachable=4 policy-fail=5 reject-route=6"
)
