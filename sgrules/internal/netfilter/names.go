package netfilter

import (
	"strconv"
	"strings"
)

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
