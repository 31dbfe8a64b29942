package spec

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/internal/lazy"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/redact"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
)

// The rules of this file.
var (
	RuleInvalidHost = finding.Rules.Add(errtypes.RuleInfo{
		Rule: "kubeadm/invalid-host", Reason: errtypes.InvalidHost,
		Summary: "A host name, address or port is malformed, or cannot serve its purpose.",
		Bad:     finding.InCluster("controlPlaneEndpoint: https://lb.example.com"),
		Good:    finding.InCluster("controlPlaneEndpoint: lb.example.com:443"),
	})
	RuleDoubtfulAddress = finding.Rules.Add(errtypes.RuleInfo{
		Rule: "kubeadm/doubtful-address", Reason: errtypes.InvalidHost,
		Summary: "A host, address or subnet is accepted, but is probably not read as meant.",
		Bad:     finding.InCluster("controlPlaneEndpoint: fd00::1:6443"),
		Good:    finding.InCluster("controlPlaneEndpoint: \"[fd00::1]:6443\""),
	})
)

var (

	// SANSyntax is what a SAN may be.
	SANSyntax    = hostport.Options{Wildcard: true}
	digitsAndDot = lazy.Regexp(`^\d+(\.\d+)+$`)
	leadingZeros = lazy.Regexp(`(^|\.)0+(\d)`)
)

// ReadHost returns, in canonical form, the host that kubeadm makes of s. The
// finding is an error if kubeadm refuses s, and a warning if it reads something
// that the writer may not have meant. Case is for the caller to judge.
func ReadHost(s string, syntax hostport.Options) (string, *errtypes.Finding) {
	host, err := hostport.ParseHost(s, syntax)
	if err == nil {
		return host.String(), nil
	}
	f := finding.In(err)
	const longestName = 253
	if !digitsAndDot().MatchString(s) || len(s) > longestName {
		return "", f
	}
	if addr, err := netip.ParseAddr(leadingZeros().ReplaceAllString(s, "$1$2")); err == nil {
		f.Message = fmt.Sprintf("kubeadm reads %s as %s, and other programs read it as octal", phrase.Quote(s), addr)
		return addr.String(), finding.Warning(f)
	}
	f.Message += ", so kubeadm treats it as a DNS name"
	return s, finding.Warning(f)
}

// upperCase reports a name that kubeadm refuses because it is not in lower case.
func upperCase(host string) *errtypes.Finding {
	lower := strings.ToLower(host)
	if host == lower || strings.Contains(host, ":") {
		return nil
	}
	return finding.New(errtypes.InvalidHost, phrase.Quote(host)+" has upper-case letters", "write "+redact.Value(lower))
}

func apiServerSANRule(s string) *errtypes.Finding {
	const longestLabel = 63
	host, f := ReadHost(s, SANSyntax)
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
	return finding.Warning(finding.New(errtypes.InvalidHost, doubt, ""))
}

// etcdSANRule differs because kubeadm lower-cases only the API server's list.
func etcdSANRule(s string) *errtypes.Finding {
	return finding.Gravest(apiServerSANRule(s), upperCase(s))
}

// DNSNameRule judges a DNS name.
func DNSNameRule(s string) *errtypes.Finding {
	_, f := ReadHost(s, hostport.Options{})
	if f == nil && strings.Contains(s, ":") {
		f = finding.New(errtypes.InvalidHost, "an IPv6 address is not a DNS name", "")
	}
	return finding.Gravest(f, upperCase(s))
}

// nodeNameRule allows what kubeadm cleans up: upper case and surrounding space.
func nodeNameRule(s string) *errtypes.Finding {
	return DNSNameRule(strings.ToLower(strings.TrimSpace(s)))
}

// SplitEndpoint splits an endpoint as kubeadm does: what is not "host:port" is
// all host.
func SplitEndpoint(s string) (host, port string) {
	host, port, err := net.SplitHostPort(s)
	if err != nil || strings.ContainsAny(s, "/@,") {
		return s, ""
	}
	return host, port
}

// EndpointRule judges controlPlaneEndpoint.
func EndpointRule(s string) *errtypes.Finding {
	host, port := SplitEndpoint(s)
	_, hostFault := ReadHost(host, hostport.Options{})
	_, portErr := hostport.ParsePort(cmp.Or(port, "6443"))
	return finding.Gravest(hostFault, finding.In(portErr), upperCase(host), portInAddress(s))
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
	return finding.Warning(finding.New(errtypes.InvalidHost,
		phrase.Quote(s)+" is read as an address with no port",
		fmt.Sprintf("write [%s]:%s, or put the whole address in brackets and add a port", s[:i], s[i+1:])))
}

// ParseEndpoint reads an endpoint that a caller wants written.
func ParseEndpoint(s string) (hostport.HostPort, *errtypes.Finding) {
	endpoint, err := hostport.Parse(s, hostport.Options{})
	if err != nil {
		return endpoint, finding.In(err)
	}
	return endpoint, portInAddress(s)
}

func joinEndpointRule(s string) *errtypes.Finding {
	endpoint, err := hostport.Parse(s, hostport.Options{Resolvable: true})
	if err == nil && endpoint.Port == 0 {
		return finding.New(errtypes.InvalidPort, "the endpoint has no port", "write "+redact.Value(endpoint.URLHost())+":6443")
	}
	return finding.In(err)
}

func bindPortRule(s string) *errtypes.Finding {
	if s == "0" { // the default
		return nil
	}
	_, err := hostport.ParsePort(s)
	return finding.In(err)
}

func ipRule(s string) *errtypes.Finding {
	host, f := ReadHost(s, hostport.Options{})
	if _, err := netip.ParseAddr(host); err != nil {
		return finding.New(errtypes.InvalidHost, "the value is not an IP address", "write it like 10.0.0.2 or fd00::2, without a port")
	}
	return f
}

func advertiseAddressRule(s string) *errtypes.Finding {
	addr, err := netip.ParseAddr(CanonicalSAN(s))
	if addr.IsLoopback() {
		return finding.Warning(finding.New(errtypes.InvalidHost,
			"kubeadm fails with this, unless the loopback interface has a routable address",
			"write the node's address"))
	}
	if err == nil && !addr.IsUnspecified() && !addr.IsGlobalUnicast() && addr.Zone() == "" {
		return Unreachable(addr)
	}
	return ipRule(s)
}

// Unreachable reports an address at which no other node can reach this one.
func Unreachable(addr netip.Addr) *errtypes.Finding {
	return finding.New(errtypes.InvalidHost, fmt.Sprintf("other nodes cannot reach the API server at %s", addr),
		"give an address of the node that is not loopback, link-local or multicast")
}

// CanonicalSAN returns the same text for all spellings of a host, and leaves
// what is no host as it is.
func CanonicalSAN(san string) string {
	host, _ := ReadHost(san, SANSyntax)
	return cmp.Or(host, san)
}
