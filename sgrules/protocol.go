package sgrules

import (
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// A Protocol is an IP protocol number, or [AllProtocols].
type Protocol int

// The protocols that clusters use.
const (
	AllProtocols Protocol = -1
	ICMP         Protocol = 1
	IPIP         Protocol = 4 // IPv4 in IPv4, which no TCP, UDP or ICMP rule covers
	TCP          Protocol = 6
	UDP          Protocol = 17
	ESP          Protocol = 50
	ICMPv6       Protocol = 58
)

// ParseProtocol reads a protocol as AWS and Terraform spell it: a number, -1,
// all, tcp, udp, icmp or icmpv6. It refuses "ipip", which means 4 to Calico and
// 94 to /etc/protocols.
func ParseProtocol(s string) (Protocol, error) {
	name := strings.ToLower(s)
	if name == "all" {
		return AllProtocols, nil
	}
	for _, p := range []Protocol{TCP, UDP, ICMP, ICMPv6} {
		if name == p.String() {
			return p, nil
		}
	}
	if n, err := strconv.Atoi(s); err == nil && -1 <= n && n <= 255 {
		return Protocol(n), nil
	}
	hint := "write tcp, udp, icmp, icmpv6, -1 for all, or a number up to 255"
	if name == "ipip" {
		hint = "write 4 for Calico's IPIP; /etc/protocols gives that name to 94"
	}
	return 0, refuse(errtypes.InvalidValue, "", hint, "%s is not a protocol", phrase.Quote(s))
}

// String returns the protocol as AWS spells it: tcp, udp, icmp, icmpv6, or else
// its number.
func (p Protocol) String() string {
	switch p {
	case TCP:
		return "tcp"
	case UDP:
		return "udp"
	case ICMP:
		return "icmp"
	case ICMPv6:
		return "icmpv6"
	default:
		return strconv.Itoa(int(p))
	}
}

func (p Protocol) hasPorts() bool { return p == TCP || p == UDP }
func (p Protocol) hasTypes() bool { return p == ICMP || p == ICMPv6 }
