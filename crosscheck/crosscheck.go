// Package crosscheck finds the faults that show only between files: each of a
// kubeadm, k3s or RKE2 config, a kubeconfig, a serving certificate, a Corefile,
// security groups and a host firewall can be valid alone while the cluster is
// broken.
//
// [Check] accepts any subset of them. Each finding points into one file, names
// the place in the other, and has a hint. The report also lists what could not be
// checked for lack of input, so that silence is never mistaken for a pass.
//
// It does not replace each file's own Check, so call that too.
package crosscheck

import (
	"cmp"
	"crypto/x509"
	"fmt"
	"net/netip"
	"strings"
	"time"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/k3scfg"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/kubeconfig"
	"github.com/clustercfg/clustercfg/sgrules"
)

// The reasons that only this package reports. A port that the rules stop, or may
// stop, has [sgrules.ReasonFlowBlocked] or [sgrules.ReasonFlowUnknown].
const (
	ReasonNameNotCovered   errtypes.Reason = "NameNotCovered"   // the SANs or the certificate lack the name that a client verifies
	ReasonStaleCertificate errtypes.Reason = "StaleCertificate" // the certificate lacks a SAN of the cluster's config
	ReasonDomainMismatch   errtypes.Reason = "DomainMismatch"   // a cluster domain is not dnsDomain
	ReasonOutsideSubnet    errtypes.Reason = "OutsideSubnet"    // a cluster DNS address is outside the service subnet
	ReasonWrongFamily      errtypes.Reason = "WrongFamily"      // a cluster DNS address is of another IP family than the Services
	ReasonOverlap          errtypes.Reason = "Overlap"          // pod, service or node addresses overlap
	ReasonPortMismatch     errtypes.Reason = "PortMismatch"     // a kubeconfig has another port than the cluster's endpoint
	ReasonOutsideVPC       errtypes.Reason = "OutsideVPC"       // a node's address is not in the VPC
	ReasonUntrusted        errtypes.Reason = "Untrusted"        // a kubeconfig's CA does not vouch for the serving certificate
)

// Input describes one cluster. Any field may be left out.
type Input struct {
	Kubeadm *kubeadmcfg.File
	// K3s is the config of a k3s or RKE2 server. Give it in place of Kubeadm.
	K3s        *k3scfg.File
	Kubeconfig *kubeconfig.File
	// Cluster chooses the cluster in the kubeconfig. The default is the current one.
	Cluster kubeconfig.Selector
	// Certificate is the API server's serving certificate.
	Certificate *x509.Certificate
	// Intermediates are the certificates that the server sends after it.
	Intermediates []*x509.Certificate
	// ReadFile reads the CA that the kubeconfig names, as it does for
	// [kubeconfig.CheckOptions]. An embedded CA does not need it.
	ReadFile func(path string) ([]byte, error)
	// Now is the time at which a client connects. If it is set, the certificate's
	// chain and dates are verified against the kubeconfig's CA.
	Now time.Time
	// Corefile is that of the cluster's DNS, or of the node-local cache.
	Corefile *corefile.File
	// NodeLocalCorefile is the node-local cache's Corefile, if Corefile holds that of
	// the cluster's DNS.
	NodeLocalCorefile *corefile.File
	// CNI is the cluster's network plugin.
	CNI sgrules.CNI
	// Nodes holds the security groups and the host firewall of
	// [sgrules.ControlPlane] and of [sgrules.Worker]. Any other role is an error.
	Nodes map[sgrules.Role]sgrules.Endpoint
	// PrefixLists holds what is known about the prefix lists in the groups, by ID.
	PrefixLists map[string]sgrules.PrefixList

	// VPC is where the nodes are.
	VPC []netip.Prefix
	// Admins must reach the API, and Clients the NodePorts. Clients defaults to
	// Admins. Without them, a port passes if it is open to anything outside the
	// cluster.
	Admins, Clients []netip.Prefix

	Names FileNames
}

// FileNames are what findings call the files. The default for each is the name
// that it was read under, or else its kind. Groups, firewalls and the files of
// k3s keep the name that they were read under.
type FileNames struct {
	Kubeadm, Kubeconfig, Certificate, Corefile string
}

// A Report is the outcome of [Check].
type Report struct {
	Findings errtypes.Findings
	Skipped  []Skip
}

// A Skip is a check that could not be made. Its texts are for people.
type Skip struct {
	Check string // such as "the kubeconfig's server against the certificate"
	Needs string // such as "a certificate"
}

// String returns "CHECK: needs NEEDS".
func (s Skip) String() string { return s.Check + ": needs " + s.Needs }

// Check compares the files of in with each other. It changes none of them.
func Check(in Input) Report {
	if in.Corefile == nil {
		in.Corefile, in.NodeLocalCorefile = in.NodeLocalCorefile, nil
	}
	c := checker{Input: in, seen: map[string]bool{}}
	if c.config = c.kubeadmConfig(); in.K3s != nil && in.Kubeadm == nil {
		c.config = c.k3sConfig()
	} else if in.K3s != nil {
		c.add(place{field: "k3s"}, place{}, errtypes.Finding{
			Reason: errtypes.Conflict, Rule: ruleBadInput, Message: "a cluster has a kubeadm config or one of k3s, not both", Hint: "leave one out",
		})
	}
	c.names()
	c.ports()
	c.dns()
	c.ranges()
	c.report.Findings.Sort()
	return c.report
}

type checker struct {
	Input
	config config
	report Report
	check  string          // the one under way
	seen   map[string]bool // the text of each skip, and of each finding that several checks can meet
}

// A need is an input, with whether it was given.
type need struct {
	what  string
	given bool
}

func (c *checker) needConfig() need { return need{"a " + c.config.noun, c.config.settings != nil} }

// begin starts a check, or notes why it cannot be made.
func (c *checker) begin(check string, needs ...need) bool {
	c.check = check
	var missing []string
	for _, n := range needs {
		if !n.given {
			missing = append(missing, n.what)
		}
	}
	if missing != nil {
		c.skip(strings.Join(missing, " and "))
	}
	return missing == nil
}

// skip notes that the check under way could not be made.
func (c *checker) skip(needs string) {
	if s := (Skip{c.check, needs}); !c.seen[s.String()] {
		c.seen[s.String()] = true
		c.report.Skipped = append(c.report.Skipped, s)
	}
}

// usable reports whether the cluster's config gave the settings that the check
// under way asked for. If not, it records why.
func (c *checker) usable(errs ...error) bool {
	usable := true
	for _, err := range errs {
		for _, f := range errtypes.FindingsOf(err) {
			usable = false
			if f.Reason == errtypes.NotFound {
				c.skip(c.config.whole)
				continue
			}
			c.skip("a " + c.config.noun + " without errors or placeholders")
			f.Position = c.inConfig(f.Position)
			c.addOnce(f)
		}
	}
	return usable
}

func (c *checker) addOnce(findings ...errtypes.Finding) {
	for _, f := range findings {
		if !c.seen[f.String()] {
			c.seen[f.String()] = true
			c.report.Findings = append(c.report.Findings, f)
		}
	}
}

// A place is a field in one of the files.
type place struct {
	field string
	errtypes.Position
	unset bool // the field is not there, and its default applies
}

func (p place) String() string {
	switch {
	case p.field == "":
		return p.Position.String()
	case p.unset:
		return fmt.Sprintf("the default %s of %s", p.field, p.Position)
	}
	return fmt.Sprintf("%s at %s", p.field, p.Position)
}

// named gives a position the name that the caller chose for its file. A file
// that was parsed from bytes has none of its own, and is called by its kind.
func named(pos errtypes.Position, chosen, kind string) errtypes.Position {
	pos.File = cmp.Or(chosen, pos.File, kind)
	return pos
}

func (c *checker) inConfig(pos errtypes.Position) errtypes.Position {
	return named(pos, c.config.file, c.config.unnamed)
}

func (c *checker) inKubeconfig(pos errtypes.Position) errtypes.Position {
	return named(pos, c.Names.Kubeconfig, "kubeconfig")
}

func placeOf[T any](c *checker, s cluster.Setting[T]) place {
	return place{s.Field, c.inConfig(s.Position), s.Default}
}

// add records f as standing at one place and involving another, which may be zero.
func (c *checker) add(at, other place, f errtypes.Finding) {
	f.Field, f.Position = at.field, at.Position
	if other != (place{}) {
		f.Related = []errtypes.Position{other.Position}
	}
	c.report.Findings = append(c.report.Findings, f)
}
