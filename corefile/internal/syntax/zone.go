package syntax

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// defaultPorts holds the transports that a key or an upstream may name.
var defaultPorts = map[string]int{"dns": 53, "tls": 853, "quic": 853, "grpc": 443, "https": 443, "https3": 443, "unix": 0}

// CutTransport splits "tls://address". The transport is dns unless another is named.
func CutTransport(s string) (transport, rest string, defaultPort int) {
	if transport, rest, ok := strings.Cut(s, "://"); ok {
		if port, known := defaultPorts[transport]; known {
			return transport, rest, port
		}
	}
	return "dns", s, defaultPorts["dns"]
}

// An Address is what a key, or a zone argument, means to CoreDNS.
type Address struct {
	Transport string
	// Name is the zone or the CIDR as it is written.
	Name string
	// Zones holds the zone in lower case with a final dot. A CIDR stands for its
	// reverse zones, which may be several.
	Zones   []string
	Port    int
	HasPort bool
}

// ParseAddress reads "[transport://]zone[:port]". It is as lenient as CoreDNS,
// to which nearly any text is a zone.
func ParseAddress(s string) (a Address, ok bool) {
	a.Transport, a.Name, a.Port = CutTransport(s)
	colon := strings.LastIndex(a.Name, ":")
	if colon == len(a.Name)-1 {
		return a, false
	}
	if colon >= 0 {
		if port, err := strconv.Atoi(a.Name[colon+1:]); err == nil {
			a.Name, a.Port, a.HasPort = a.Name[:colon], port, true
		}
	}
	if !IsDomainName(a.Name) {
		return a, false
	}
	if strings.Contains(a.Name, "/") {
		if prefix, err := netip.ParsePrefix(a.Name); err == nil {
			a.Zones = reverseZones(prefix.Masked())
			return a, a.Name[0] != ':' && (a.Name[0] != '0' || prefix.Addr().Is4())
		}
	}
	a.Zones = []string{Canonical(a.Name)}
	return a, true
}

// ZonesOf returns the zones that the tokens name, skipping what names none.
func ZonesOf(tokens []Token) []string {
	var zones []string
	for i := range tokens {
		if a, ok := ParseAddress(tokens[i].Text); ok {
			zones = append(zones, a.Zones...)
		}
	}
	return zones
}

// Canonical returns a name in lower case with a final dot.
func Canonical(name string) string {
	if !strings.HasSuffix(name, ".") {
		name += "."
	}
	return strings.ToLower(name)
}

// IsDomainName reports whether name fits in a DNS message.
func IsDomainName(name string) bool {
	if name == "." {
		return true
	}
	name = strings.TrimSuffix(name, ".")
	if len(name) > 254 {
		return false
	}
	for more := true; more; {
		var label string
		if label, name, more = strings.Cut(name, "."); label == "" || len(label) > 63 {
			return false
		}
	}
	return true
}

// Enclosing returns a canonical zone and every zone above it, up to the root.
func Enclosing(zone string) []string {
	zones := make([]string, 0, strings.Count(zone, ".")+1)
	for ; zone != "" && zone != "."; _, zone, _ = strings.Cut(zone, ".") {
		zones = append(zones, zone)
	}
	return append(zones, ".")
}

// Within reports whether the canonical name is zone or lies below it.
func Within(name, zone string) bool {
	return zone == "." || name == zone || strings.HasSuffix(name, "."+zone)
}

// IsReverse reports whether a canonical zone lies in a tree for reverse lookups.
func IsReverse(zone string) bool {
	return Within(zone, "in-addr.arpa.") || Within(zone, "ip6.arpa.")
}

// reverseZones cuts a prefix at the next boundary of a label.
func reverseZones(prefix netip.Prefix) []string {
	width, base, suffix := 8, 10, "in-addr.arpa."
	if prefix.Addr().Is6() {
		width, base, suffix = 4, 16, "ip6.arpa."
	}
	var digits []int
	for _, b := range prefix.Addr().AsSlice() {
		if width == 4 {
			digits = append(digits, int(b>>4))
		}
		digits = append(digits, int(b)&(1<<width-1))
	}
	digits = digits[:(prefix.Bits()+width-1)/width]
	if len(digits) == 0 {
		return []string{suffix}
	}
	slices.Reverse(digits)
	for _, digit := range slices.Backward(digits[1:]) {
		suffix = strconv.FormatInt(int64(digit), base) + "." + suffix
	}
	zones := make([]string, 1<<(len(digits)*width-prefix.Bits()))
	for i := range zones {
		zones[i] = strconv.FormatInt(int64(digits[0]+i), base) + "." + suffix
	}
	return zones
}
