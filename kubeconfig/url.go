package kubeconfig

import (
	"cmp"
	"net/netip"
	"net/url"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/hostport"
)

// dialable is the kind of host that a client can be pointed at.
var dialable = hostport.Options{Resolvable: true}

// A serverURL is the text of a server URL, cut around its host and port.
type serverURL struct{ scheme, authority, rest string }

func cutURL(s string) (u serverURL, ok bool) {
	u.scheme, u.authority, ok = strings.Cut(s, "://")
	if i := strings.IndexAny(u.authority, "/?#"); i >= 0 {
		u.authority, u.rest = u.authority[:i], u.authority[i:]
	}
	return u, ok
}

// bareIPv6 reports whether the host is an IPv6 address without its brackets.
func (u serverURL) bareIPv6() bool {
	return strings.Count(u.authority, ":") > 1 && !strings.HasPrefix(u.authority, "[")
}

// validateServer judges a server URL. Its findings have no field, and never
// quote the URL, which may hold a password.
func validateServer(server string) *errtypes.Finding {
	invalid := func(message, hint string) *errtypes.Finding {
		return &errtypes.Finding{Reason: errtypes.InvalidURL, Message: message, Hint: hint}
	}
	u, hasScheme := cutURL(server)
	_, parseErr := url.Parse(server)
	switch scheme := strings.ToLower(u.scheme); {
	case server == "":
		return invalid("the server URL is empty", "write it like https://api.example.com:6443")
	case !hasScheme && strings.ContainsAny(server, " <"):
		return invalid("the server is not a URL", "write it like https://api.example.com:6443")
	case !hasScheme:
		return invalid("the server URL has no scheme, so kubectl could dial it without TLS", "start it with https://")
	case scheme != "https" && scheme != "http":
		return invalid("the server URL's scheme is neither https nor http", "start it with https://")
	case strings.Contains(u.authority, "@"):
		return invalid("the server URL holds a user name or password", "put credentials in the user's entry")
	case strings.ContainsAny(u.rest, "?# "):
		return invalid("the server URL has a query, a fragment or a space", "end it after the port or the path")
	case u.bareIPv6():
		return invalid("the server URL's IPv6 address is not in brackets", "write it like https://[fd00::1]:6443")
	}
	if _, err := hostport.Parse(u.authority, dialable); err != nil {
		cause := errtypes.FindingsOf(err)[0]
		f := invalid("in the server URL, "+cause.Message, cause.Hint)
		f.Cause = err
		return f
	}
	if parseErr != nil {
		return invalid("the server URL's path is malformed", "escape special characters as in %20")
	}
	return nil
}

// worksWithPassword reports whether a user name or password is all that is wrong
// with a server URL. kubectl sends them as basic authentication.
func worksWithPassword(server string) bool {
	u, err := url.Parse(server)
	if err != nil || u.User == nil {
		return false
	}
	u.User = nil
	return validateServer(u.String()) == nil
}

// withHost returns server with another host. The old one need not be valid.
func withHost(server string, host hostport.Host) (string, *errtypes.Finding) {
	u, hasScheme := cutURL(server)
	if !hasScheme || u.bareIPv6() || strings.Contains(u.authority, "@") {
		return "", validateServer(server) // there is no telling what is the host
	}
	port := ""
	if i := strings.LastIndexByte(u.authority, ':'); i > strings.LastIndexByte(u.authority, ']') {
		port = u.authority[i:]
	}
	server = u.scheme + "://" + hostport.HostPort{Host: host}.URLHost() + port + u.rest
	return server, validateServer(server)
}

// parseHost reads a host with no port. An IPv6 address may be in brackets.
func parseHost(s string) (hostport.Host, error) {
	if inner := strings.TrimSuffix(strings.TrimPrefix(s, "["), "]"); s == "["+inner+"]" {
		if addr, err := netip.ParseAddr(inner); err == nil && addr.Is6() {
			s = inner
		}
	}
	return hostport.ParseHost(s, dialable)
}

// canonical returns the same text for all spellings of one server.
func canonical(server string) string {
	u, _ := cutURL(server)
	hp, err := hostport.Parse(u.authority, dialable)
	if err != nil {
		return server
	}
	scheme := strings.ToLower(u.scheme)
	hp.Port = cmp.Or(hp.Port, map[string]uint16{"https": 443, "http": 80}[scheme])
	return scheme + "://" + hp.URLHost() + strings.TrimSuffix(u.rest, "/")
}
