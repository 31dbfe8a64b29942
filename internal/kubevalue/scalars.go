// Package kubevalue judges single values as the Kubernetes programs parse them, in
// flags and in config files alike. Each judge returns nil, or a finding that has
// neither a rule nor a place yet.
package kubevalue

import (
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/lazy"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// IsNot returns the finding that text is not what it should be.
func IsNot(text, what, hint string) *errtypes.Finding {
	return &errtypes.Finding{Reason: errtypes.InvalidValue, Message: phrase.Quote(text) + " is not " + what, Hint: hint}
}

// Duration judges a duration in Go's form.
func Duration(text string) *errtypes.Finding {
	if _, err := time.ParseDuration(text); err != nil {
		return IsNot(text, "a duration", "write it like 90s, 4m or 8760h; there is no unit for days")
	}
	return nil
}

// Time judges a time in the form of RFC 3339.
func Time(text string) *errtypes.Finding {
	if _, err := time.Parse(time.RFC3339, text); err != nil {
		return IsNot(text, "a date and time", "write it like 2030-01-02T15:04:05Z")
	}
	return nil
}

// Boolean judges a boolean that is written as a string.
func Boolean(text string) *errtypes.Finding {
	if _, err := strconv.ParseBool(text); err != nil {
		return IsNot(text, "a boolean", `write "true" or "false"`)
	}
	return nil
}

var leadingZeros = lazy.Regexp(`(^|[.:])0+([0-9A-Fa-f])`)

// parseIP reads an address as Kubernetes does, which allows leading zeros.
func parseIP(text string) (netip.Addr, bool) {
	addr, err := netip.ParseAddr(leadingZeros().ReplaceAllString(text, "$1$2"))
	return addr, err == nil && addr.Zone() == ""
}

// parseCIDR returns the address of a range such as 10.0.0.0/8.
func parseCIDR(text string) (netip.Addr, bool) {
	address, length, _ := strings.Cut(text, "/")
	addr, ok := parseIP(address)
	bits, err := strconv.ParseUint(length, 10, 8)
	return addr, ok && err == nil && int(bits) <= addr.BitLen()
}

// IP judges an IP address.
func IP(text string) *errtypes.Finding {
	if _, ok := parseIP(text); !ok {
		return &errtypes.Finding{Reason: errtypes.InvalidValue, Message: phrase.QuoteAddress(text) + " is not an IP address"}
	}
	return nil
}

// CIDR judges an address range.
func CIDR(text string) *errtypes.Finding {
	if _, ok := parseCIDR(text); !ok {
		return IsNot(text, "an address range", "write it like 10.0.0.0/8 or fd00::/64, without spaces")
	}
	return nil
}

// DualStack judges one range, or one of each family with a comma between.
func DualStack(text string) *errtypes.Finding {
	ranges := strings.Split(text, ",")
	families := map[bool]bool{}
	for _, cidr := range ranges {
		addr, ok := parseCIDR(cidr)
		if !ok {
			return CIDR(cidr)
		}
		families[addr.Unmap().Is4()] = true
	}
	if len(ranges) > len(families) {
		return IsNot(text, "one range, or one IPv4 and one IPv6 range", "")
	}
	return nil
}

// ListenAddress judges an IP address with an optional port.
func ListenAddress(text string) *errtypes.Finding {
	if _, ok := parseIP(text); ok {
		return nil
	}
	host, port, err := net.SplitHostPort(text)
	if _, ok := parseIP(host); err != nil || !ok {
		return &errtypes.Finding{
			Reason: errtypes.InvalidHost, Message: phrase.QuoteAddress(text) + " is not an IP address with an optional port",
			Hint: "write it like 0.0.0.0:10249 or [::]:10249; a host name is not allowed",
		}
	}
	if n, err := strconv.Atoi(port); err != nil || n < 1 || n > 65535 {
		return &errtypes.Finding{Reason: errtypes.InvalidPort, Message: phrase.Quote(port) + " is not a port from 1 to 65535"}
	}
	return nil
}

// PortRange judges a range of ports, which may be blank for the default.
func PortRange(text string) *errtypes.Finding {
	if _, err := cluster.ParsePortRange(text); err != nil && strings.TrimSpace(text) != "" {
		return IsNot(text, "a range of ports", errtypes.FindingsOf(err)[0].Hint)
	}
	return nil
}

// CPUList judges a list such as "0-3,8".
func CPUList(text string) *errtypes.Finding {
	for _, span := range strings.Split(text, ",") {
		first, last, isRange := strings.Cut(span, "-")
		if !isRange {
			last = first
		}
		low, errLow := strconv.Atoi(first)
		high, errHigh := strconv.Atoi(last)
		if errLow != nil || errHigh != nil || low > high {
			return IsNot(text, "a list of CPU numbers", "write it like 0-3,8, without spaces")
		}
	}
	return nil
}

// TracingEndpoint judges the address of a trace collector.
func TracingEndpoint(text string) *errtypes.Finding {
	target := text
	if !strings.Contains(text, "//") {
		target = "dns://" + text
	}
	if u, err := url.Parse(target); err != nil || u.Scheme != "dns" && u.Scheme != "unix" && u.Scheme != "unix-abstract" {
		return &errtypes.Finding{
			Reason: errtypes.InvalidURL, Message: phrase.QuoteAddress(text) + " is not a gRPC endpoint",
			Hint: "write it like localhost:4317; the only schemes are dns, unix and unix-abstract",
		}
	}
	return nil
}
