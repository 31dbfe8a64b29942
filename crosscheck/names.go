package crosscheck

import (
	"cmp"
	"crypto/x509"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

const reissue = `move apiserver.crt and apiserver.key away, and run "kubeadm init phase certs apiserver"`

// A verifiedName is what a client checks the server's certificate against.
type verifiedName struct {
	hostport.Host
	at place
}

func (c *checker) names() {
	needKubeconfig, needCertificate := need{"a kubeconfig", c.Kubeconfig != nil}, need{"a certificate", c.Certificate != nil}
	names, lack := c.verifiedNames()
	each := func(check func(verifiedName)) {
		if lack != "" {
			c.skip(lack)
		}
		for _, name := range names {
			check(name)
		}
	}
	if c.begin("the kubeconfig's server against the SANs", needKubeconfig, c.needKubeadm()) {
		each(c.againstSANs)
	}
	if c.begin("the kubeconfig's server against the certificate", needKubeconfig, needCertificate) {
		each(c.againstCertificate)
	}
	if c.begin("the SANs against the certificate", c.needKubeadm(), needCertificate) {
		c.staleCertificate()
	}
}

// verifiedNames returns the names of the chosen clusters, and what it would
// need to return them all.
func (c *checker) verifiedNames() (names []verifiedName, lack string) {
	if c.Kubeconfig == nil {
		return nil, ""
	}
	const sound = "a kubeconfig without errors"
	clusters, err := c.Kubeconfig.Select(c.Cluster)
	for _, f := range errtypes.FindingsOf(err) {
		f.File, lack = c.Names.Kubeconfig, sound
		c.report.Findings = append(c.report.Findings, f)
	}
	for _, cluster := range clusters {
		key := "server"
		server, err := url.Parse(cluster.Server)
		if err != nil || server.Host == "" {
			server = &url.URL{}
		} else if cluster.TLSServerName != "" {
			key = "tls-server-name"
		}
		field, pos := c.Kubeconfig.Locate(cluster.Name, key)
		at := place{field: field, Position: inFile(pos, c.Names.Kubeconfig)}

		host, err := hostport.ParseHost(cmp.Or(cluster.TLSServerName, server.Hostname()), hostport.Options{Resolvable: true})
		switch {
		case err != nil || server.Host == "":
			c.add(at, place{}, errtypes.Finding{Reason: errtypes.InvalidURL, Message: "there is no valid host here", Hint: "check the kubeconfig alone for the cause"})
			lack = sound
		case cluster.InsecureSkipTLSVerify || server.Scheme != "https":
			lack = "a kubeconfig that verifies the server's certificate"
		default:
			names = append(names, verifiedName{host, at})
		}
	}
	return names, lack
}

func (c *checker) againstSANs(name verifiedName) {
	sans, complete, err := c.Kubeadm.EffectiveSANs()
	if !c.usable(err) || certificateFor(sans).VerifyHostname(name.String()) == nil {
		return
	}
	// Point at the list that the name belongs in, or else at the file.
	home := place{Position: errtypes.Position{File: c.Names.Kubeadm}}
	for _, field := range []string{"apiServer.certSANs", "controlPlaneEndpoint", ""} {
		if i := slices.IndexFunc(sans, func(s kubeadmcfg.Setting[string]) bool {
			return s.Position.Line > 0 && strings.HasPrefix(s.Field, field)
		}); i >= 0 {
			home.Position = placeOf(c, sans[i]).Position
			break
		}
	}
	f := errtypes.Finding{
		Reason:  ReasonNameNotCovered,
		Message: fmt.Sprintf("%s is not among the API server's SANs in %s", name, home),
		Hint:    "add it to apiServer.certSANs, or set tls-server-name to kubernetes",
	}
	switch {
	case c.Certificate != nil && c.Certificate.VerifyHostname(name.String()) == nil:
		f.Severity, f.Message = errtypes.Warning, f.Message+", so only the present certificate is known to cover it"
	case !complete && c.Certificate == nil && c.mayBeTheNode(name.Host):
		f.Severity, f.Message = errtypes.Warning, f.Message+", unless it is the node's own name or address"
	}
	c.add(name.at, home, f)
}

// certificateFor returns as much of a certificate as VerifyHostname reads, so
// that wildcards match just as they will for a client.
func certificateFor(sans []kubeadmcfg.Setting[string]) *x509.Certificate {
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
		advertised, _ := c.Kubeadm.AdvertiseAddress() // EffectiveSANs has read it without error
		inVPC := contains(c.VPC, addr)
		return !advertised.Value.IsValid() && (inVPC || len(c.VPC) == 0 && addr.IsPrivate())
	}
	name := host.String()
	return name != "localhost" && (!strings.Contains(name, ".") || strings.HasSuffix(name, ".internal") || strings.HasSuffix(name, ".local"))
}

func (c *checker) certificate() place {
	return place{Position: errtypes.Position{File: c.Names.Certificate}}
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
		Message: fmt.Sprintf("%s is not valid for %s, only for %s", c.certificate(), name, phrase.List(valid, 16)),
		Hint:    "see that apiServer.certSANs has the name, then " + reissue,
	}
	if len(valid) == 0 {
		f.Message = fmt.Sprintf("%s is not valid for %s, or any other name", c.certificate(), name)
		f.Hint = "give the serving certificate, apiserver.crt, and not that of the CA or a client"
	}
	c.add(name.at, c.certificate(), f)
}

func (c *checker) staleCertificate() {
	missing, err := c.Kubeadm.MissingSANs(c.Certificate)
	if !c.usable(err) {
		return
	}
	for _, san := range missing {
		c.add(placeOf(c, san), c.certificate(), errtypes.Finding{
			Severity: errtypes.Warning, Reason: ReasonStaleCertificate,
			Message: fmt.Sprintf("%s is not valid for %s, and kubeadm keeps a certificate that exists", c.certificate(), san.Value),
			Hint:    reissue,
		})
	}
}
