package netfilter

import (
	"net/netip"
	"slices"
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
	value func(string) (packets, bool)
	// why says what is missing when it cannot, if more than understanding is.
	why string
	// unsure is the packets outside the domain that may match all the same.
	unsure []region.Box
}

func cannotTell(string) (packets, bool) { return packets{}, false }

// uniform returns the selector of a field that is the same in all packets of a pass.
func uniform(domain []region.Box, has func(string) (yes, known bool)) selector {
	return selector{domain: domain, value: func(v string) (packets, bool) {
		yes, known := has(v)
		if !yes {
			return packets{}, known
		}
		return exactly(domain), known
	}}
}

// oneOf returns the test of a field whose value is among yes, and none of no.
func oneOf(yes, no string) func(string) (bool, bool) {
	return func(v string) (bool, bool) {
		is := slices.Contains(strings.Fields(yes), v)
		return is, is || slices.Contains(strings.Fields(no), v)
	}
}

// lookUp returns the selector that s starts with, and its number of words. That
// is 0 if there is none.
func (e *evaluator) lookUp(s, rule statement) (selector, int) {
	sel, n := e.field(s, rule)
	if n == 0 || s.word(n) != "&" && s.word(n) != "and" || s.word(n+1) == "(" {
		return sel, n
	}
	if mask, ok := number32(s.word(n + 1)); ok && s.word(n-1) == "mark" && s.word(0) != "ct" {
		return e.markSelector(mask), n + 2
	}
	return selector{domain: sel.domain, value: cannotTell, unsure: sel.unsure}, n + 2
}

func (e *evaluator) field(s, rule statement) (selector, int) {
	switch header, field := s.word(0), s.word(1); header {
	case "iif", "iifname", "oif", "oifname", "mark", "pkttype":
		return e.metaSelector(header), 1
	case "meta":
		return e.metaSelector(field), 2
	case "ip":
		return e.ipSelector(region.IPv4(), field, rule), 2
	case "ip6":
		return e.ipSelector(region.IPv6(), field, rule), 2
	case "tcp":
		return e.portSelector(field, sgrules.TCP), 2
	case "udp":
		return e.portSelector(field, sgrules.UDP), 2
	case "th":
		sel := e.portSelector(field, sgrules.TCP, sgrules.UDP)
		sel.unsure = e.minus(everything(), sel.domain)
		return sel, 2
	case "sctp", "dccp", "udplite", "esp", "ah":
		first, _, _ := numbers(header, protocolNames, 255)
		return selector{domain: protocols(sgrules.Protocol(first)), value: cannotTell}, 2
	case "icmp":
		return icmpSelector(sgrules.ICMP, region.IPv4(), field), 2
	case "icmpv6":
		return icmpSelector(sgrules.ICMPv6, region.IPv6(), field), 2
	case "ct":
		return e.connectionSelector(field, s[0].at), 2
	case "fib":
		return e.routeSelector(s)
	case "rt":
		if field == "type" { // of an IPv6 routing header, which an ordinary packet lacks
			return selector{value: cannotTell}, 2
		}
	case "ether":
		return selector{domain: everything(), value: cannotTell}, 2
	}
	return selector{}, 0
}

func (e *evaluator) metaSelector(field string) selector {
	sel := selector{domain: everything(), value: cannotTell}
	switch field {
	case "iif", "iifname":
		return e.linkSelector(e.trip.in)
	case "oif", "oifname":
		if e.base.hook == "forward" {
			return e.linkSelector(e.trip.out)
		}
		return e.linkSelector(noLink) // The packet has not been given one.
	case "mark":
		return e.markSelector(^uint32(0))
	case "pkttype":
		return uniform(everything(), oneOf("host unicast", "broadcast multicast other"))
	case "l4proto":
		sel.value = protocolValue(bothFamilies()...)
	case "nfproto", "protocol":
		sel.value = func(v string) (packets, bool) {
			family, ok := map[string]netip.Prefix{"ipv4": region.IPv4(), "ip": region.IPv4(), "ipv6": region.IPv6(), "ip6": region.IPv6()}[v]
			return exactly(region.Boxes(region.All(), family)), ok
		}
	}
	return sel
}

func (e *evaluator) ipSelector(family netip.Prefix, field string, rule statement) selector {
	sel := selector{domain: region.Boxes(region.All(), family), value: cannotTell}
	inFamily := func(r netipx.IPRange) bool { return r.IsValid() && r.From().Is4() == family.Addr().Is4() }
	switch field {
	case "protocol", "nexthdr":
		sel.value = protocolValue(family)
	case "saddr":
		sel.value = func(v string) (packets, bool) {
			addrs := addressRange(v)
			return exactly([]region.Box{{Span: region.All(), Addrs: addrs}}), inFamily(addrs)
		}
	case "daddr":
		sel = uniform(sel.domain, func(v string) (yes, known bool) {
			if addrs := addressRange(v); inFamily(addrs) {
				return e.goesTo(addrs, rule)
			}
			return false, false
		})
		if sel.why = "a rule depends on the node's address, which was not given"; e.trip.forwarded() {
			sel.why = "a rule depends on the address of the pod"
		}
	}
	return sel
}

// addressRange returns an invalid range if v is not one.
func addressRange(v string) netipx.IPRange {
	if address, mask, _ := strings.Cut(v, "/"); strings.Contains(mask, ".") { // as old releases of iptables write it
		for bits := range 33 {
			if netip.PrefixFrom(netip.AddrFrom4([4]byte{255, 255, 255, 255}), bits).Masked().Addr().String() == mask {
				v = address + "/" + strconv.Itoa(bits)
			}
		}
	}
	if p, err := netip.ParsePrefix(v); err == nil {
		return netipx.RangeOfPrefix(p)
	}
	if !strings.Contains(v, "-") {
		v += "-" + v
	}
	addrs, _ := netipx.ParseIPRange(v)
	return addrs
}

func protocolValue(families ...netip.Prefix) func(string) (packets, bool) {
	return func(v string) (packets, bool) {
		first, last, ok := numbers(v, protocolNames, 255)
		return exactly(region.Boxes(region.Protocols(first, last), families...)), ok
	}
}

// firstClientPort is the lowest source port that a client is taken to use.
const firstClientPort = 1024

func (e *evaluator) portSelector(field string, carriers ...sgrules.Protocol) selector {
	sel := selector{domain: protocols(carriers...), value: cannotTell}
	within := func(low, high int) selector {
		return uniform(sel.domain, func(v string) (yes, known bool) {
			first, last, ok := numbers(v, serviceNames, 65535)
			yes = first <= low && high <= last
			return yes, ok && (yes || last < low || high < first)
		})
	}
	switch port := e.trip.port; {
	case field == "sport":
		sel = within(firstClientPort, 65535)
		sel.why = "a rule depends on the source port"
	case field != "dport":
	case port == unknownPort:
		sel = within(1, 65535)
		sel.why = "a rule depends on the port of the Service's pod"
	case port > 0:
		return within(port, port)
	default:
		sel.value = func(v string) (packets, bool) {
			first, last, ok := numbers(v, serviceNames, 65535)
			var boxes []region.Box
			for _, p := range carriers {
				boxes = append(boxes, region.Boxes(region.Ports(int(p), first, last), bothFamilies()...)...)
			}
			return exactly(boxes), ok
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
		sel.value = func(v string) (packets, bool) {
			first, last, ok := numbers(v, types, 255)
			return exactly(region.Boxes(region.Ports(p, first*region.PerType, last*region.PerType+255), family)), ok
		}
	case "code":
		sel.value = func(v string) (packets, bool) {
			first, last, ok := numbers(v, codes, 255)
			var boxes []region.Box
			for start := 0; start < region.PerProtocol; start += region.PerType {
				boxes = append(boxes, region.Boxes(region.Ports(p, start+first, start+last), family)...)
			}
			return exactly(boxes), ok
		}
	}
	return sel
}
