package crosscheck

import (
	"crypto/x509"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

// A server is a cluster of the kubeconfig.
type server struct {
	entry kubeconfig.ClusterEntry
	host  hostport.Host // that a client dials
	port  uint16
	at    place
}

// A verifiedName is what a client checks the server's certificate against.
type verifiedName struct {
	hostport.Host
	at     place
	server server
}

func (c *checker) names() {
	servers, names, lack := c.servers()
	if c.Certificate != nil && (c.Kubeconfig != nil || c.needConfig().given) {
		c.dropWrongCertificate(names)
	}
	needKubeconfig, needCertificate := need{"a kubeconfig", c.Kubeconfig != nil}, need{"a certificate", c.Certificate != nil}
	needSANs := needFact("all the SANs", c.Facts.SANs)
	each := func(check func(verifiedName)) {
		if lack != "" {
			c.skip(lack)
		}
		for _, name := range names {
			check(name)
		}
	}
	if c.begin("the kubeconfig's server against the SANs and the endpoint", needKubeconfig, c.needConfig()) {
		if c.has(needSANs) {
			each(c.againstSANs)
		}
		for _, s := range servers {
			c.serverPort(s)
		}
	}
	if c.begin("the kubeconfig's server against the certificate", needKubeconfig, needCertificate) {
		each(c.againstCertificate)
		c.check = "the certificate against the kubeconfig's CA"
		each(c.againstCA)
	}
	if c.begin("the SANs against the certificate", c.needConfig(), needCertificate) && c.has(needSANs) {
		c.staleCertificate()
	}
}

// servers returns the chosen clusters, the names that a client verifies for
// them, and what it would need to return a name for each.
func (c *checker) servers() (servers []server, names []verifiedName, lack string) {
	if c.Kubeconfig == nil {
		return nil, nil, ""
	}
	const sound = "a kubeconfig without errors or placeholders"
	clusters, err := c.Kubeconfig.Select(c.Cluster)
	for _, f := range errtypes.FindingsOf(err) {
		f.Position, lack = named(f.Position, "kubeconfig"), sound
		// Without a selector the fault is the file's own, and a placeholder may become any name.
		if c.Cluster != (kubeconfig.Selector{}) && !placeholder.In(string(c.Kubeconfig.Bytes())) {
			c.Error(ruleBadInput, &f)
		}
	}
	for _, cluster := range clusters {
		s, scheme, ok := c.serverOf(cluster)
		name := verifiedName{s.host, s.at, s}
		if ok && cluster.TLSServerName != "" {
			name.at = c.clusterField(cluster, "tls-server-name")
			name.Host, err = hostport.ParseHost(cluster.TLSServerName, hostport.Options{Resolvable: true})
			ok = err == nil
		}
		switch {
		case !ok || placeholder.In(cluster.Server) || placeholder.In(cluster.TLSServerName):
			lack = sound
			continue
		case cluster.InsecureSkipTLSVerify || scheme != "https":
			lack = "a kubeconfig that verifies the server's certificate"
		default:
			names = append(names, name)
		}
		servers = append(servers, s)
	}
	return servers, names, lack
}

func (c *checker) serverOf(cluster kubeconfig.ClusterEntry) (s server, scheme string, ok bool) {
	s = server{entry: cluster, port: 443, at: c.clusterField(cluster, "server")}
	u, err := url.Parse(cluster.Server)
	if err != nil || u.Host == "" {
		return s, "", false
	}
	if port, err := hostport.ParsePort(u.Port()); err == nil {
		s.port = port
	} else if u.Scheme == "http" {
		s.port = 80
	}
	s.host, err = hostport.ParseHost(u.Hostname(), hostport.Options{Resolvable: true})
	return s, u.Scheme, err == nil || cluster.TLSServerName != ""
}

func (c *checker) clusterField(cluster kubeconfig.ClusterEntry, key string) place {
	field, pos := c.Kubeconfig.Locate(cluster.Name, key)
	return place{field: field, Position: named(pos, "kubeconfig")}
}

var ruleNameNotInSANs = rules.Add(errtypes.RuleInfo{
	Rule: "cluster/name-not-in-sans", Reason: ReasonNameNotCovered,
	Summary: "The host that a kubeconfig calls is not among the API server's SANs.",
	Detail:  "It is a warning if the present certificate has the name, or the server may add it by itself, as it does its node's own.",
	Bad:     errtypes.Example{k3sFile: "tls-san: [lb.example.com]\n", "admin.conf": exampleKubeconfig("api.example.com:6443")},
	Good:    errtypes.Example{k3sFile: "tls-san: [api.example.com]\n", "admin.conf": exampleKubeconfig("api.example.com:6443")},
})

func (c *checker) againstSANs(name verifiedName) {
	sans := c.Facts.SANs
	if certificateFor(sans.Value).VerifyHostname(name.String()) == nil {
		return
	}
	if slices.ContainsFunc(sans.Value, func(s cluster.Setting[string]) bool { return placeholder.In(s.Value) }) {
		c.skip("SANs without placeholders")
		return
	}
	home := place{Position: placeOf(c, sans).Position}
	f := name.at.finding(home, fmt.Sprintf("%s is not among the API server's SANs in %s", name, home),
		"add it to "+sans.Field+", or set tls-server-name to kubernetes")
	switch excuse := c.excuse(c.Facts.MoreSANs, name.Host); {
	case c.Certificate != nil && c.Certificate.VerifyHostname(name.String()) == nil:
		f.Severity, f.Message = errtypes.Warning, f.Message+", so only the present certificate is known to cover it"
	case c.Certificate == nil && excuse != "":
		f.Severity, f.Message = errtypes.Warning, f.Message+", unless "+excuse
	}
	c.Record(ruleNameNotInSANs, f.Severity, f)
}

// certificateFor returns as much of a certificate as VerifyHostname reads, so
// that wildcards match just as they will for a client.
func certificateFor(sans []cluster.Setting[string]) *x509.Certificate {
	var cert x509.Certificate
	for _, san := range sans {
		if ip := net.ParseIP(san.Value); ip != nil {
			cert.IPAddresses = append(cert.IPAddresses, ip)
		} else {
			cert.DNSNames = append(cert.DNSNames, san.Value)
		}
	}
	return &cert
}

// excuse returns a clause that says how the server may have a SAN that its config
// lacks, or "" if it cannot.
func (c *checker) excuse(more cluster.MoreSANs, host hostport.Host) string {
	addr, name := host.Addr(), host.String()
	var mayBeNode bool
	switch {
	case more.Any != "":
		return more.Any
	case !addr.IsValid():
		mayBeNode = more.NodeNames && name != "localhost" &&
			(!strings.Contains(name, ".") || strings.HasSuffix(name, ".internal") || strings.HasSuffix(name, ".local"))
	case len(c.VPC) > 0:
		mayBeNode = more.NodeAddresses && contains(c.VPC, addr)
	default:
		mayBeNode = more.NodeAddresses && addr.IsPrivate() || more.PublicAddresses
	}
	if mayBeNode {
		return "it is a node's own name or address"
	}
	return ""
}
