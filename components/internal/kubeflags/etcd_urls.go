package kubeflags

import (
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
)

var listenFlags = []string{"listen-peer-urls", "listen-client-urls", "listen-client-http-urls", "listen-metrics-urls"}

// An etcdURL is a URL without what may be a credential. That of a Unix socket has its path for a host.
type etcdURL struct{ scheme, host, port string }

func (u etcdURL) String() string { return u.scheme + "://" + net.JoinHostPort(u.host, u.port) }

func (u etcdURL) isSocket() bool { return u.scheme == "unix" || u.scheme == "unixs" }

// addr is not valid if the host is a name.
func (u etcdURL) addr() netip.Addr {
	addr, _ := netip.ParseAddr(u.host)
	return addr.Unmap()
}

func (u etcdURL) isLoopback() bool { return u.host == "localhost" || u.addr().IsLoopback() }

// isRemote reports whether another machine can dial u.
func (u etcdURL) isRemote() bool {
	return !u.isSocket() && !u.isLoopback() && !u.addr().IsUnspecified()
}

// mayEqual reports whether etcd may find two URLs equal. It resolves every name but localhost.
func (u etcdURL) mayEqual(other etcdURL) bool {
	isName := func(u etcdURL) bool { return !u.addr().IsValid() && u.host != "localhost" }
	sameHost := isName(u) || isName(other) || u.addr() == other.addr()
	return u.scheme == other.scheme && u.port == other.port && sameHost
}

// parseEtcdURL follows client/pkg/types/urls.go of etcd.
func parseEtcdURL(text string) (etcdURL, *errtypes.Finding) {
	bad := func(why string) (etcdURL, *errtypes.Finding) {
		return etcdURL{}, &errtypes.Finding{Reason: errtypes.InvalidURL, Message: why, Hint: "write it like https://10.0.0.5:2380", Field: text}
	}
	parsed, err := url.Parse(strings.TrimSpace(text))
	if err != nil {
		return bad("that is not a URL")
	}
	if u := (etcdURL{scheme: parsed.Scheme, host: parsed.Host + parsed.Path}); u.isSocket() {
		return u, nil
	}
	switch host, port, err := net.SplitHostPort(parsed.Host); {
	case parsed.Scheme != "http" && parsed.Scheme != "https":
		return bad("each URL must start with http:// or https://")
	case err != nil:
		return bad("each URL needs a host and a port")
	case parsed.Path != "":
		return bad("nothing may follow the port, not even a slash")
	default:
		return etcdURL{parsed.Scheme, host, port}, nil
	}
}

// eachEtcdURL tests a list of URLs. also, if it is not nil, tests each that is not of a Unix socket.
func eachEtcdURL(also func(etcdURL) *errtypes.Finding) test {
	return func(value string) *errtypes.Finding {
		for _, text := range strings.Split(value, ",") {
			u, f := parseEtcdURL(text)
			if f == nil && also != nil && !u.isSocket() {
				f = within(text, also(u))
			}
			if f != nil {
				return f
			}
		}
		return nil
	}
}

func listenable(u etcdURL) *errtypes.Finding {
	if u.host != "localhost" && net.ParseIP(u.host) == nil {
		return &errtypes.Finding{Reason: errtypes.InvalidURL, Message: "it can listen only on an IP address or localhost", Hint: "write the node's address, or 0.0.0.0"}
	}
	if u.port != "" {
		return port(0)(strings.TrimLeft(u.port, "0"))
	}
	return nil
}

func hasHost(u etcdURL) *errtypes.Finding {
	if u.host == "" {
		return &errtypes.Finding{Reason: errtypes.InvalidURL, Message: "each URL needs a host"}
	}
	return nil
}

// urls returns the distinct URLs that are written for a flag, or none if they are not known.
func (j *judge) urls(flag string) (urls []etcdURL) {
	if j.text(flag) == "" || !j.settled(flag) {
		return nil
	}
	seen := map[etcdURL]bool{}
	for _, text := range strings.Split(j.text(flag), ",") {
		if u, _ := parseEtcdURL(text); !seen[u] {
			urls, seen[u] = append(urls, u), true
		}
	}
	return urls
}

// sharedPorts reports two listeners that the kernel does not allow together.
func (j *judge) sharedPorts() {
	type listener struct {
		etcdURL
		flag string
	}
	type address struct{ host, port string }
	onPort, onAddress := map[string]listener{}, map[address]listener{}
	for _, flag := range listenFlags {
		urls := j.urls(flag)
		for _, u := range urls {
			if numberOf(u.port) == 0 || listenable(u) != nil || j.has("socket-reuse-port") {
				continue
			}
			// A port for clients can serve both http and https.
			other, taken := onAddress[address{u.host, u.port}]
			if taken && other.flag == flag && flag == "listen-client-urls" {
				continue
			}
			if first, ok := onPort[u.port]; !ok {
				onPort[u.port] = listener{u, flag}
			} else if u.addr().IsUnspecified() || first.addr().IsUnspecified() {
				other, taken = first, true
			}
			if taken {
				j.add(Problem{
					Arg: j.given[flag], Rule: ruleConflictingFlags, Severity: j.severity(cluster.Lifetime{}),
					Message: fmt.Sprintf("%s cannot listen on %s, because %s of --%s takes that port", j.Program, u, other.etcdURL, other.flag),
					Hint:    "remove one of the two, or give it another port",
				})
				return
			}
			onAddress[address{u.host, u.port}] = listener{u, flag}
		}
	}
}
