// Package hostport is the library's one parser for DNS names, IP addresses and
// ports. Its errors are findings without a field or position, which the caller
// knows.
package hostport

import (
	"cmp"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/redact"
)

// A Host is a lower-case DNS name or an IP address. Two spellings of one host
// compare equal.
type Host struct {
	name string
	addr netip.Addr
}

// Addr returns the host's address, which is invalid if the host is a name.
func (h Host) Addr() netip.Addr { return h.addr }

// String returns the name, or the address in canonical form without brackets.
func (h Host) String() string {
	if h.addr.IsValid() {
		return h.addr.String()
	}
	return h.name
}

// A HostPort is a host with an optional port.
type HostPort struct {
	Host Host
	Port uint16 // 0 if there is none
}

// String returns "host:port", with an IPv6 address in brackets, or the bare
// host if there is no port.
func (hp HostPort) String() string {
	if hp.Port == 0 {
		return hp.Host.String()
	}
	return net.JoinHostPort(hp.Host.String(), strconv.Itoa(int(hp.Port)))
}

// URLHost is like String, but always puts an IPv6 address in brackets.
func (hp HostPort) URLHost() string {
	if hp.Port == 0 && hp.Host.addr.Is6() {
		return "[" + hp.Host.String() + "]"
	}
	return hp.String()
}

// Options widen the names that are accepted beyond DNS-1123 subdomains.
type Options struct {
	// Wildcard allows "*." before a name, as in a certificate.
	Wildcard bool
	// Resolvable allows what resolvers take although Kubernetes' validation
	// does not: underscores and a final dot.
	Resolvable bool
}

// Parse reads "host", "host:port", "[ipv6]" or "[ipv6]:port". A bare IPv6
// address is read whole, so "fd00::1:6443" has no port.
func Parse(s string, opts Options) (HostPort, error) {
	host, port, hasPort := split(s)
	h, err := ParseHost(host, opts)
	if err != nil || !hasPort {
		return HostPort{Host: h}, err
	}
	p, err := ParsePort(port)
	if err != nil {
		return HostPort{}, err
	}
	return HostPort{h, p}, nil
}

// split takes the port and the brackets off s. What it cannot make sense of,
// it returns whole for ParseHost to explain.
func split(s string) (host, port string, hasPort bool) {
	if strings.ContainsAny(s, "/@,") {
		return s, "", false
	}
	if inner, ok := strings.CutPrefix(s, "["); ok {
		host, rest, closed := strings.Cut(inner, "]")
		port, hasPort = strings.CutPrefix(rest, ":")
		if closed && strings.Contains(host, ":") && (hasPort || rest == "") {
			if _, err := netip.ParseAddr(host); err == nil {
				return host, port, hasPort
			}
		}
	} else if strings.Count(s, ":") == 1 {
		return strings.Cut(s, ":")
	}
	return s, "", false
}

// ParsePort reads a decimal port from 1 to 65535.
func ParsePort(s string) (uint16, error) {
	n, err := strconv.ParseUint(s, 10, 16)
	if err == nil && n > 0 {
		return uint16(n), nil
	}
	// What follows a colon may be a password, so only a number is shown.
	shown := "the port"
	if _, err := strconv.ParseInt(s, 10, 32); err == nil {
		shown = "port " + s
	}
	return 0, &errtypes.Finding{Reason: errtypes.InvalidPort, Message: shown + " is not a number from 1 to 65535"}
}

// ParseHost reads a DNS name or an IP address, without port or brackets. It
// lower-cases a name and unmaps an IPv4-mapped address. It refuses text such as
// "010.0.0.1" and "999.1.1.1", which programs disagree about.
func ParseHost(s string, opts Options) (Host, error) {
	if addr, err := netip.ParseAddr(s); err == nil {
		if addr.Zone() != "" {
			return Host{}, invalid(s, "has a zone", "write "+addr.WithZone("").String())
		}
		return Host{addr: addr.Unmap()}, nil
	}
	if problem, hint := diagnose(s, opts); problem != "" {
		return Host{}, invalid(s, problem, hint)
	}
	return Host{name: strings.ToLower(s)}, nil
}

func invalid(s, problem, hint string) error {
	if host, port, _ := split(s); strings.Trim(port, "0123456789") != "" {
		s = host + ":" + redact.Hidden // It may be "user:password".
	}
	return &errtypes.Finding{
		Reason:  errtypes.InvalidHost,
		Message: phrase.QuoteAddress(s) + " " + problem,
		Hint:    cmp.Or(hint, "give a DNS name such as api.example.com, or an IP address"),
	}
}
