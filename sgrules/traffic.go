package sgrules

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/sgrules/internal/region"
)

// Traffic is a protocol with its ports, or with its ICMP type and code. Values
// are normalised, so two spellings of the same traffic are ==. The zero Traffic
// is no traffic, and is not valid in a rule.
//
// In a [Result] or a diff, one Traffic may cover more than a single rule can
// express, such as "protocols 7-16".
type Traffic region.Span

// AllTraffic returns every protocol and port.
func AllTraffic() Traffic { return Traffic(region.All()) }

// NewTraffic takes the three numbers of an AWS rule. For TCP and UDP, from and
// to are ports. For ICMP and ICMPv6 they are the type and the code, and -1 is
// any.
//
// With any other protocol, AllProtocols included, AWS ignores ports and opens
// the whole protocol. NewTraffic then accepts only the pairs that tools write
// for "no ports": from is -1 or 0, and to is -1, 0 or 65535. Any other pair
// fails with [ReasonPortsIgnored].
func NewTraffic(p Protocol, from, to int) (Traffic, error) {
	switch {
	case p < AllProtocols || p > 255:
		return Traffic{}, refuse(errtypes.OutOfRange, "", "", "protocol %d is not from -1 to 255", p)
	case p.hasPorts():
		return portTraffic(p, from, to)
	case p.hasTypes():
		return icmpTraffic(p, from, to)
	}
	whole := AllTraffic()
	if p != AllProtocols {
		whole = wholeProtocol(p)
	}
	if (from == -1 || from == 0) && (to == -1 || to == 0 || to == 65535) {
		return whole, nil
	}
	return Traffic{}, refuse(ReasonPortsIgnored, "", "only tcp and udp rules can be limited by port",
		"AWS ignores the ports %d-%d of this rule and admits %s", from, to, whole)
}

// Ports returns the traffic to a range of ports. It returns the zero Traffic unless
// p is TCP or UDP and the range starts before it ends.
func Ports(p Protocol, r cluster.PortRange) Traffic {
	if !p.hasPorts() {
		return Traffic{}
	}
	return Traffic(region.Ports(int(p), int(r.First), int(r.Last)))
}

func tcp(first, last uint16) Traffic { return Ports(TCP, cluster.PortRange{First: first, Last: last}) }

func wholeProtocol(p Protocol) Traffic { return Traffic(region.Protocols(int(p), int(p))) }

func portTraffic(p Protocol, from, to int) (Traffic, error) {
	for _, port := range []int{from, to} {
		if port < 0 || port > 65535 {
			return Traffic{}, refuse(errtypes.InvalidPort, "", "write 0-65535 for every port", "a %s rule needs two ports from 0 to 65535, not %d", p, port)
		}
	}
	if from > to {
		return Traffic{}, refuse(errtypes.InvalidPort, "", fmt.Sprintf("write %d-%d", to, from), "the range %d-%d ends before it starts", from, to)
	}
	return Traffic(region.Ports(int(p), from, to)), nil
}

func icmpTraffic(p Protocol, kind, code int) (Traffic, error) {
	const hint = "the two numbers are a type and a code, not a range, and -1 is any"
	start := kind * region.PerType
	switch {
	case min(kind, code) < -1 || max(kind, code) > 255:
		return Traffic{}, refuse(errtypes.OutOfRange, "", hint, "%s type %d and code %d must be from -1 to 255", p, kind, code)
	case kind == -1 && code != -1:
		return Traffic{}, refuse(errtypes.InvalidValue, "", hint, "%s code %d needs a type", p, code)
	case kind == -1:
		return wholeProtocol(p), nil
	case code == -1:
		return Traffic(region.Ports(int(p), start, start+255)), nil
	}
	return Traffic(region.Ports(int(p), start+code, start+code)), nil
}

// ParseTraffic reads what [Traffic.String] writes for a rule: "all traffic",
// "tcp 443", "udp 30000-32767", "icmp", "icmp 8", "icmp 8/0" or "protocol 4".
// It also reads "all", "tcp", "4" and "443/tcp".
func ParseTraffic(s string) (Traffic, error) {
	words := strings.Fields(strings.ToLower(s))
	if len(words) > 1 && words[0] == "protocol" {
		words = words[1:]
	}
	switch {
	case len(words) == 2 && words[0] == "all" && words[1] == "traffic":
		return AllTraffic(), nil
	case len(words) == 1 && strings.Contains(words[0], "/"):
		ports, protocol, _ := strings.Cut(words[0], "/")
		words = []string{protocol, ports}
	case len(words) == 0 || len(words) > 2:
		return Traffic{}, notTraffic(s)
	}
	p, err := ParseProtocol(words[0])
	if err != nil {
		return Traffic{}, err
	}
	if len(words) == 1 {
		if p.hasPorts() {
			return wholeProtocol(p), nil
		}
		return NewTraffic(p, -1, -1)
	}
	separator, second := "-", words[1]
	if p.hasTypes() {
		separator, second = "/", "-1"
	}
	first, rest, both := strings.Cut(words[1], separator)
	if both {
		second = rest
	}
	from, err1 := strconv.Atoi(first)
	to, err2 := strconv.Atoi(second)
	if err1 != nil || err2 != nil {
		return Traffic{}, notTraffic(s)
	}
	return NewTraffic(p, from, to)
}

func notTraffic(s string) error {
	return refuse(errtypes.Syntax, "", `write it like "tcp 443", "udp 30000-32767", "icmp 8/0", "protocol 4" or "all"`, "cannot read %s as a protocol and ports", phrase.Quote(s))
}

// MustParseTraffic is [ParseTraffic] for constants. It panics on an error.
func MustParseTraffic(s string) Traffic {
	t, err := ParseTraffic(s)
	if err != nil {
		panic(err)
	}
	return t
}

func (t Traffic) span() region.Span { return region.Span(t) }

// Protocol returns the traffic's protocol. If the traffic does not have exactly
// one, it returns AllProtocols.
func (t Traffic) Protocol() Protocol {
	first, last := t.span().Bounds()
	if t == (Traffic{}) || first/region.PerProtocol != last/region.PerProtocol {
		return AllProtocols
	}
	return Protocol(first / region.PerProtocol)
}

// Ports returns the last two arguments of [NewTraffic]: the first and last
// port, or the ICMP type and code. A number that the traffic does not restrict
// is -1.
func (t Traffic) Ports() (from, to int) {
	first, last := t.within()
	switch p := t.Protocol(); {
	case p.hasPorts():
		return first, last
	case !p.hasTypes() || first/region.PerType != last/region.PerType:
		return -1, -1
	case first != last:
		return first / region.PerType, -1
	}
	return first / region.PerType, first % region.PerType
}

// within returns the bounds of the traffic inside its protocol.
func (t Traffic) within() (first, last int) {
	first, last = t.span().Bounds()
	return first % region.PerProtocol, last % region.PerProtocol
}

// Contains reports whether all of u is part of t.
func (t Traffic) Contains(u Traffic) bool { return t.span().Intersect(u.span()) == u.span() }

func (t Traffic) overlaps(u Traffic) bool { return !t.span().Intersect(u.span()).Empty() }

// widestFirst orders traffic by its start, and before what it contains.
func widestFirst(t, u Traffic) int {
	tFirst, tLast := t.span().Bounds()
	uFirst, uLast := u.span().Bounds()
	return cmp.Or(cmp.Compare(tFirst, uFirst), cmp.Compare(uLast, tLast))
}

// fitsRule reports whether one AWS rule can say exactly t.
func (t Traffic) fitsRule() bool {
	from, to := t.Ports()
	same, err := NewTraffic(t.Protocol(), from, to)
	return err == nil && same == t
}

// String returns text such as "tcp 443", "udp 30000-32767", "icmp 8/0",
// "protocol 4" or "all traffic".
func (t Traffic) String() string {
	first, last := t.within()
	switch p := t.Protocol(); {
	case t == Traffic{}:
		return "no traffic"
	case t == AllTraffic():
		return "all traffic"
	case p == AllProtocols:
		first, last = t.span().Bounds()
		return "protocols " + interval(first/region.PerProtocol, last/region.PerProtocol)
	case p.hasPorts():
		return p.String() + " " + interval(first, last)
	case !p.hasTypes():
		return "protocol " + p.String()
	case t == wholeProtocol(p):
		return p.String()
	case first%region.PerType == 0 && last%region.PerType == 255:
		return p.String() + " " + interval(first/region.PerType, last/region.PerType)
	default:
		return fmt.Sprintf("%s %d/%s", p, first/region.PerType, interval(first%region.PerType, last%region.PerType))
	}
}

func interval(first, last int) string {
	if first == last {
		return strconv.Itoa(first)
	}
	return fmt.Sprintf("%d-%d", first, last)
}
