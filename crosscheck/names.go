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
	"github.com/clustercfg/clustercfg/internal/phrase"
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
	each := func(check func(verifiedName)) {
		if lack != "" {
			c.skip(lack)
		}
		for _, name := range names {
			check(name)
		}
	}
	if c.begin("the kubeconfig's server against the SANs and the endpoint", needKubeconfig, c.needConfig()) {
		each(c.againstSANs)
		for _, s := range servers {
			c.serverPort(s)
		}
	}
	if c.begin("the kubeconfig's server against the certificate", needKubeconfig, needCertificate) {
		each(c.againstCertificate)
		if !c.Now.IsZero() {
			c.check = "the certificate against the kubeconfig's CA"
			each(c.againstCA)
		}
	}
	if c.begin("the SANs against the certificate", c.needConfig(), needCertificate) {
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
		f.Position, lack = c.inKubeconfig(f.Position), sound
		if c.Cluster != (kubeconfig.Selector{}) {
			f.Rule = ruleBadInput
		}
		c.report.Findings = append(c.report.Findings, f)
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
		case placeholder.In(cluster.Server) || placeholder.In(cluster.TLSServerName):
			lack = sound
			continue
		case !ok:
			c.add(name.at, place{}, errtypes.Finding{
				Reason: errtypes.InvalidURL, Message: "there is no valid host here", Hint: `"clustercfg kubeconfig check" gives the cause`,
			})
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
	return place{field: field, Position: c.inKubeconfig(pos)}
}

func (c *checker) againstSANs(name verifiedName) {
	sans, complete, err := c.config.EffectiveSANs()
	if !c.usable(err) || certificateFor(sans).VerifyHostname(name.String()) == nil {
		return
	}
	if slices.ContainsFunc(sans, func(s cluster.Setting[string]) bool { return placeholder.In(s.Value) }) {
		c.skip("SANs without placeholders")
		return
	}
	// Point at the list that the name belongs in, or else at the file.
	home := place{Position: c.inConfig(errtypes.Position{})}
	for _, field := range c.config.sanFields {
		if i := slices.IndexFunc(sans, func(s cluster.Setting[string]) bool {
			return s.Position.Line > 0 && strings.HasPrefix(s.Field, field)
		}); i >= 0 {
			home.Position = placeOf(c, sans[i]).Position
			break
		}
	}
	f := errtypes.Finding{
		Reason:  ReasonNameNotCovered,
		Rule:    ruleNameNotInSANs,
		Message: fmt.Sprintf("%s is not among the API server's SANs in %s", name, home),
		Hint:    "add it to " + c.config.sanKey + ", or set tls-server-name to kubernetes",
	}
	switch excuse := c.config.excuse(name.Host); {
	case c.Certificate != nil && c.Certificate.VerifyHostname(name.String()) == nil:
		f.Severity, f.Message = errtypes.Warning, f.Message+", so only the present certificate is known to cover it"
	case !complete && c.Certificate == nil && excuse != "":
		f.Severity, f.Message = errtypes.Warning, f.Message+", unless "+excuse
	}
	c.add(name.at, home, f)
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

// mayBeTheNode reports whether host looks like the name or address that kubeadm
// finds on a node when its config gives none.
func (c *checker) mayBeTheNode(host hostport.Host) bool {
	if addr := host.Addr(); addr.IsValid() {
		advertised, _ := c.config.AdvertiseAddress() // EffectiveSANs has read it without error
		inVPC := contains(c.VPC, addr)
		return !advertised.Value.IsValid() && (inVPC || len(c.VPC) == 0 && addr.IsPrivate())
	}
	name := host.String()
	return name != "localhost" && (!strings.Contains(name, ".") || strings.HasSuffix(name, ".internal") || strings.HasSuffix(name, ".local"))
}

func (c *checker) certificate() place {
	return place{Position: named(errtypes.Position{}, c.Names.Certificate, "certificate")}
}

// dropWrongCertificate reports a CA's or a client's certificate once, and keeps it
// from the comparisons, which would all fail.
func (c *checker) dropWrongCertificate(called []verifiedName) {
	cert, usages := c.Certificate, c.Certificate.ExtKeyUsage
	// kubeadm gives a CA its common name as a SAN. A self-signed server's certificate may be a CA's too.
	hasHost := len(cert.IPAddresses) > 0 || slices.ContainsFunc(cert.DNSNames, func(name string) bool {
		return name != cert.Subject.CommonName || name == "localhost" || strings.Contains(name, ".")
	}) || slices.ContainsFunc(called, func(name verifiedName) bool { return cert.VerifyHostname(name.String()) == nil })
	serves := slices.Contains(usages, x509.ExtKeyUsageServerAuth) || slices.Contains(usages, x509.ExtKeyUsageAny)
	var whose string
	switch {
	case cert.IsCA && !hasHost && !serves:
		whose = "a CA's"
	case slices.Contains(usages, x509.ExtKeyUsageClientAuth) && !serves:
		whose = "a client's"
	default:
		return
	}
	c.add(c.certificate(), place{}, errtypes.Finding{
		Reason: ReasonNameNotCovered, Rule: ruleNotServing,
		Message: "this is " + whose + " certificate, not the API server's", Hint: "give the serving certificate, such as apiserver.crt",
	})
	c.Certificate = nil
}

func (c *checker) againstCertificate(name verifiedName) {
	if c.Certificate.VerifyHostname(name.String()) == nil {
		return
	}
	var valid []string
	for _, name := range c.Certificate.DNSNames {
		valid = append(valid, phrase.Quote(name))
	}
	for _, ip := range c.Certificate.IPAddresses {
		valid = append(valid, ip.String())
	}
	f := errtypes.Finding{
		Reason:  ReasonNameNotCovered,
		Rule:    ruleNameNotCertified,
		Message: fmt.Sprintf("%s is not valid for %s, only for %s", c.certificate(), name, phrase.List(valid, 16)),
		Hint:    "make sure that " + c.config.sanKey + " has the name; then, " + c.config.reissue,
	}
	if len(valid) == 0 {
		f.Message = fmt.Sprintf("%s is not valid for %s, or any other name", c.certificate(), name)
	}
	c.add(name.at, c.certificate(), f)
}

func (c *checker) staleCertificate() {
	sans, _, err := c.config.EffectiveSANs()
	if !c.usable(err) {
		return
	}
	for _, san := range sans {
		// Which names k3s adds by itself depends on its release and on the certificate.
		if c.Certificate.VerifyHostname(san.Value) == nil || san.Default && c.Kubeadm == nil {
			continue
		}
		if placeholder.In(san.Value) {
			c.skip("SANs without placeholders")
			continue
		}
		c.add(placeOf(c, san), c.certificate(), errtypes.Finding{
			Severity: errtypes.Warning, Reason: ReasonStaleCertificate, Rule: ruleStaleCertificate,
			Message: fmt.Sprintf("%s is not valid for %s, and %s", c.certificate(), san.Value, c.config.stale),
			Hint:    c.config.reissue,
		})
	}
}
