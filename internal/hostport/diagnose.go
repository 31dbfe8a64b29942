package hostport

import (
	"fmt"
	"net/netip"
	"strings"
	"unicode"
)

// maxNameLen is Kubernetes' limit on a DNS-1123 subdomain. Like Kubernetes, we
// set none on a label.
const maxNameLen = 253

// diagnose says why s, which is no IP address, is no DNS name either. The
// problem is empty if it is one.
func diagnose(s string, opts Options) (problem, hint string) {
	switch {
	case s == "":
		return "is empty", ""
	case strings.Contains(s, "://"):
		return "is a URL", "give only the host, without scheme or path"
	case strings.Contains(s, "@"):
		return "holds user information", "give only the host"
	case strings.Contains(s, ","):
		return "is a list", "give each host separately"
	case strings.ContainsFunc(s, unicode.IsSpace):
		return "holds white space", "remove it"
	case strings.Contains(s, "/"):
		if _, err := netip.ParsePrefix(s); err == nil {
			return "is an address range", "give a single address"
		}
		return "has a path", "give only the host"
	case strings.ContainsAny(s, ":[]"):
		host, _, hasPort := split(s)
		if hasPort {
			return "has a port", "write " + host
		}
		if host != s {
			return "is in brackets", "write " + host
		}
		return "is not an IPv6 address", "write it like fd00::1, and like [fd00::1]:6443 where a port is allowed"
	}
	return diagnoseName(s, opts)
}

func diagnoseName(s string, opts Options) (problem, hint string) {
	if len(s) > maxNameLen {
		return fmt.Sprintf("is longer than %d characters", maxNameLen), ""
	}
	name, rooted := strings.CutSuffix(s, ".")
	if rooted && !opts.Resolvable {
		return "ends in a dot", "remove the dot"
	}
	if strings.Contains(name, ".") && strings.Trim(name, "0123456789.") == "" {
		return "is not an IPv4 address", "write four numbers from 0 to 255, without leading zeros"
	}
	if opts.Wildcard {
		name = strings.TrimPrefix(name, "*.")
	}
	for _, r := range name {
		switch {
		case 'a' <= r && r <= 'z', 'A' <= r && r <= 'Z', '0' <= r && r <= '9', r == '-', r == '.':
		case r == '_' && opts.Resolvable:
		case r == '*' && opts.Wildcard:
			return "has a misplaced wildcard", "only the whole first label can be *, as in *.example.com"
		case r > unicode.MaxASCII:
			return "is not ASCII", "write the name in its xn-- form"
		default:
			return fmt.Sprintf("holds %q", r), "a DNS name has only letters, digits, '-' and '.'"
		}
	}
	for _, label := range strings.Split(name, ".") {
		if label == "" {
			return "has an empty label", ""
		}
		if label[0] == '-' || label[len(label)-1] == '-' {
			return "has a label that starts or ends with '-'", ""
		}
	}
	return "", ""
}
