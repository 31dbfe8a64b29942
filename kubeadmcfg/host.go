package kubeadmcfg

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/redact"
)

var (
	sanSyntax    = hostport.Options{Wildcard: true}
	digitsAndDot = regexp.MustCompile(`^\d+(\.\d+)+$`)
	leadingZeros = regexp.MustCompile(`(^|\.)0+(\d)`)
)

// readHost returns, in canonical form, the host that kubeadm makes of s. The
// finding is an error if kubeadm refuses s, and a warning if it reads something
// that the writer may not have meant. Case is for the caller to judge.
func readHost(s string, syntax hostport.Options) (string, *errtypes.Finding) {
	host, err := hostport.ParseHost(s, syntax)
	if err == nil {
		return host.String(), nil
	}
	f := findingIn(err)
	const longestName = 253
	if !digitsAndDot.MatchString(s) || len(s) > longestName {
		return "", f
	}
	if addr, err := netip.ParseAddr(leadingZeros.ReplaceAllString(s, "$1$2")); err == nil {
		f.Message = fmt.Sprintf("kubeadm reads %s as %s, and other programs read it as octal", phrase.Quote(s), addr)
		return addr.String(), warning(f)
	}
	f.Message += ", so kubeadm treats it as a DNS name"
	return s, warning(f)
}

// upperCase reports a name that kubeadm refuses because it is not in lower case.
func upperCase(host string) *errtypes.Finding {
	lower := strings.ToLower(host)
	if host == lower || strings.Contains(host, ":") {
		return nil
	}
	return fault(errtypes.InvalidHost, phrase.Quote(host)+" has upper-case letters", "write "+redact.Value(lower))
}

func apiServerSANRule(s string) *errtypes.Finding {
	const longestLabel = 63
	host, f := readHost(s, sanSyntax)
	var doubt string
	switch {
	case f != nil:
		return f
	case host == "0.0.0.0" || host == "::":
		doubt = host + " is an address to listen on, and does not stand for every address in a certificate"
	case strings.Contains(s, ":") && !strings.Contains(host, ":"):
		doubt = "the certificate will hold the IPv4 address " + host
	case slices.ContainsFunc(strings.Split(host, "."), func(label string) bool { return len(label) > longestLabel }):
		doubt = "DNS cannot resolve a label of more than 63 characters"
	default:
		return nil
	}
	return warning(fault(errtypes.InvalidHost, doubt, ""))
}

// etcdSANRule differs because kubeadm lower-cases only the API server's list.
func etcdSANRule(s string) *errtypes.Finding { return gravest(apiServerSANRule(s), upperCase(s)) }

// gravest returns the first error among the findings, or else the first warning.
func gravest(findings ...*errtypes.Finding) (first *errtypes.Finding) {
	for _, f := range findings {
		if f != nil && f.Severity == errtypes.Error {
			return f
		}
		first = cmp.Or(first, f)
	}
	return first
}

func dnsNameRule(s string) *errtypes.Finding {
	_, f := readHost(s, hostport.Options{})
	if f == nil && strings.Contains(s, ":") {
		f = fault(errtypes.InvalidHost, "an IPv6 address is not a DNS name", "")
	}
	return gravest(f, upperCase(s))
}

// nodeNameRule allows what kubeadm cleans up: upper case and surrounding space.
func nodeNameRule(s string) *errtypes.Finding {
	return dnsNameRule(strings.ToLower(strings.TrimSpace(s)))
}

// splitEndpoint splits an endpoint as kubeadm does: what is not "host:port" is
// all host.
func splitEndpoint(s string) (host, port string) {
	host, port, err := net.SplitHostPort(s)
	if err != nil || strings.ContainsAny(s, "/@,") {
		return s, ""
	}
	return host, port
}

func endpointRule(s string) *errtypes.Finding {
	host, port := splitEndpoint(s)
	_, hostFault := readHost(host, hostport.Options{})
	_, portErr := hostport.ParsePort(cmp.Or(port, "6443"))
	return gravest(hostFault, findingIn(portErr), upperCase(host), portInAddress(s))
}

// portInAddress warns of an IPv6 address whose last group looks like a port.
func portInAddress(s string) *errtypes.Finding {
	i := strings.LastIndexByte(s, ':')
	if i < 0 || !slices.Contains([]string{"443", "6443", "8443"}, s[i+1:]) {
		return nil
	}
	if addr, _ := netip.ParseAddr(s[:i]); !addr.Is6() {
		return nil
	}
	return warning(fault(errtypes.InvalidHost,
		phrase.Quote(s)+" is read as an address with no port",
		fmt.Sprintf("write [%s]:%s, or put the whole address in brackets and add a port", s[:i], s[i+1:])))
}

// parseEndpoint reads an endpoint that a caller wants written.
func parseEndpoint(s string) (hostport.HostPort, *errtypes.Finding) {
	endpoint, err := hostport.Parse(s, hostport.Options{})
	if err != nil {
		return endpoint, findingIn(err)
	}
	return endpoint, portInAddress(s)
}

func joinEndpointRule(s string) *errtypes.Finding {
	endpoint, err := hostport.Parse(s, hostport.Options{Resolvable: true})
	if err == nil && endpoint.Port == 0 {
		return fault(errtypes.InvalidPort, "the endpoint has no port", "write "+redact.Value(endpoint.URLHost())+":6443")
	}
	return findingIn(err)
}

func bindPortRule(s string) *errtypes.Finding {
	if s == "0" { // the default
		return nil
	}
	_, err := hostport.ParsePort(s)
	return findingIn(err)
}

func ipRule(s string) *errtypes.Finding {
	host, f := readHost(s, hostport.Options{})
	if _, err := netip.ParseAddr(host); err != nil {
		return fault(errtypes.InvalidHost, "the value is not an IP address", "write it like 10.0.0.2 or fd00::2, without a port")
	}
	return f
}

func advertiseAddressRule(s string) *errtypes.Finding {
	addr, err := netip.ParseAddr(canonicalSAN(s))
	if addr.IsLoopback() {
		return warning(fault(errtypes.InvalidHost,
			"kubeadm replaces a loopback address with a routable one from the loopback interface, and fails on a node that has none",
			"write an address at which other nodes reach this one"))
	}
	if err == nil && !addr.IsUnspecified() && !addr.IsGlobalUnicast() && addr.Zone() == "" {
		return unreachable(addr)
	}
	return ipRule(s)
}

func unreachable(addr netip.Addr) *errtypes.Finding {
	return fault(errtypes.InvalidHost, fmt.Sprintf("other nodes cannot reach the API server at %s", addr),
		"give an address of the node that is not loopback, link-local or multicast")
}
