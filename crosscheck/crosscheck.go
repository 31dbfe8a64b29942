// Package crosscheck finds the faults that show only between files: each of a
// cluster's config, a kubeconfig, a serving certificate, a Corefile, security groups
// and a host firewall can be valid alone while the cluster is broken.
//
// [Check] accepts any subset of them. Each finding points into one file, names
// the place in the other, and has a hint. The report also lists what could not be
// checked for lack of input, so that silence is never mistaken for a pass.
//
// It repeats nothing that a file's own Check finds, so call that too.
package crosscheck

import (
	"cmp"
	"crypto/x509"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/kubeconfig"
	"github.com/clustercfg/clustercfg/sgrules"
)

// The reasons of this package's findings. A port that the rules stop, or may
// stop, has [sgrules.ReasonFlowBlocked] or [sgrules.ReasonFlowUnknown].
const (
	ReasonNameNotCovered   errtypes.Reason = "NameNotCovered"   // the SANs or the certificate lack the name that a client verifies
	ReasonStaleCertificate errtypes.Reason = "StaleCertificate" // the certificate lacks a SAN of the cluster's config
	ReasonPortMismatch     errtypes.Reason = "PortMismatch"     // a kubeconfig has another port than the cluster's endpoint
	ReasonOutsideVPC       errtypes.Reason = "OutsideVPC"       // a node's address is not in the VPC
	ReasonUntrusted        errtypes.Reason = "Untrusted"        // a kubeconfig's CA does not vouch for the serving certificate

	ReasonDomainMismatch = cluster.ReasonDomainMismatch
	ReasonOutsideSubnet  = cluster.ReasonOutsideSubnet
	ReasonWrongFamily    = cluster.ReasonWrongFamily
	ReasonOverlap        = cluster.ReasonOverlap
)

// A Config is a cluster's config in any format, such as a File of kubeadmcfg or k3scfg.
type Config interface{ Facts() cluster.Facts }

// Input describes one cluster. Any field may be left out.
type Input struct {
	// Facts are those of the cluster's config, in whichever format.
	Facts cluster.Facts
	// Kubeadm or K3s is a config to take the facts from. Give only one of the three.
	Kubeadm, K3s Config
	// Parts are the facts of the cluster's other files: command lines, static pods, and
	// the configs of joining nodes, kubelets, containerd and the network plugin.
	Parts []cluster.Facts
	// Unsure says that the parts may be another cluster's, or be changed before use. A
	// conflict with one is then only a warning.
	Unsure bool
	// MoreFiles says that the cluster may have a config for its network plugin that is
	// not among the parts.
	MoreFiles bool
	// Complete says that there are no other files. No skip then asks for one.
	Complete bool

	Kubeconfig *kubeconfig.File
	// Cluster chooses the cluster in the kubeconfig. The default is the current one.
	Cluster kubeconfig.Selector
	// Certificate is the API server's serving certificate, and CertificateAt is
	// where findings say that it is.
	Certificate   *x509.Certificate
	CertificateAt errtypes.Position
	// Intermediates are the certificates that the server sends after it.
	Intermediates []*x509.Certificate
	// ReadFile reads the CA that the kubeconfig names, as it does for
	// [kubeconfig.CheckOptions]. An embedded CA does not need it.
	ReadFile func(path string) ([]byte, error)
	// Now is the time at which a client connects, for the dates of the certificate's
	// chain. The zero time means the present.
	Now time.Time
	// Corefile is that of the cluster's DNS, or of the node-local cache.
	Corefile *corefile.File
	// NodeLocalCorefile is the node-local cache's Corefile, if Corefile holds that of
	// the cluster's DNS.
	NodeLocalCorefile *corefile.File
	// CNI is the cluster's network plugin. The default is that of the facts.
	CNI cluster.CNI
	// Nodes holds the security groups and the host firewall of
	// [sgrules.ControlPlane] and of [sgrules.Worker]. Any other role is an error.
	Nodes map[sgrules.Role]sgrules.Endpoint
	// NoPorts leaves the ports to the caller, who has [sgrules.Check] judge them with
	// all the other flows of the cluster.
	NoPorts bool
	// Traffic, if it has a Distro, has the flows between the nodes of that cluster judged
	// too. The files do not show that there are several nodes, so a blocked flow is a warning.
	Traffic sgrules.Cluster
	// PrefixLists holds what is known about the prefix lists in the groups, by ID.
	PrefixLists map[string]sgrules.PrefixList

	// VPC is where the nodes are.
	VPC []netip.Prefix
	// Admins must reach the API, and Clients the NodePorts. Clients defaults to
	// Admins. Without them, a port passes if it is open to anything outside the
	// cluster.
	Admins, Clients []netip.Prefix
}

var rules collect.Rules

// CheckRules describes the rules of this package. Its findings about a DNS address
// or a domain have rules of package cluster.
func CheckRules() []errtypes.RuleInfo { return rules.All() }

var ruleBadInput = rules.Add(errtypes.RuleInfo{
	Rule: "cluster/bad-description", Reason: errtypes.InvalidValue,
	Summary: "A context, role or CIDR that was given for the cluster does not exist or is not valid.",
	Bad:     errtypes.Example{settingsFile: described("context: prod"), "admin.conf": exampleKubeconfig("api.example.com:6443")},
	Good:    errtypes.Example{settingsFile: described("context: lab"), "admin.conf": exampleKubeconfig("api.example.com:6443")},
})

// Check compares the files of in with each other. It changes none of them. A skip
// that more input would remove has the reason [errtypes.Required].
func Check(in Input) errtypes.Report {
	if in.Corefile == nil {
		in.Corefile, in.NodeLocalCorefile = in.NodeLocalCorefile, nil
	}
	c := checker{Input: in}
	for _, config := range []Config{in.Kubeadm, in.K3s} {
		if config == nil {
			continue
		}
		if facts := config.Facts(); !isGiven(c.Facts) {
			c.Facts = facts
		} else if isGiven(facts) {
			c.Error(ruleBadInput, &errtypes.Finding{Reason: errtypes.Conflict, Message: "more than one config was given for the cluster", Hint: "give one"})
		}
	}
	c.config, c.Parts = c.Facts, c.Facts.Related(c.Parts...)
	if len(c.Parts) < len(in.Parts) {
		c.Skip(c.Facts.Position, "the comparison with some files", "they are for another distribution, or for several network plugins")
	}
	c.Facts = c.config.With(c.Parts...)
	c.names()
	if !in.NoPorts {
		c.ports()
	}
	c.traffic()
	c.dns()
	c.ranges()
	c.network()
	c.nodes()
	return c.Report()
}

func isGiven(f cluster.Facts) bool {
	return f.Distro != "" || f.Words != cluster.Words{} || f.Services.Known()
}

type checker struct {
	Input
	collect.Collector
	config     cluster.Facts // Facts without the parts
	check      string        // the comparison under way
	apiBlocked bool
}

// A need is an input, with whether it was given.
type need struct {
	what  string
	given bool
}

func (c *checker) needConfig() need { return need{"the cluster's config", isGiven(c.Facts)} }

// needFact is the need for a setting that a config may not tell: it may have a
// placeholder or an error there, or describe only a joining node.
func needFact[T any](what string, s cluster.Setting[T]) need {
	return need{"a config that gives " + what, s.Known()}
}

// begin starts a comparison of some inputs, or notes which of them it lacks.
func (c *checker) begin(check string, inputs ...need) bool {
	c.check = check
	if c.Complete && slices.ContainsFunc(inputs, func(n need) bool { return !n.given }) {
		return false
	}
	return c.has(inputs...)
}

// has reports whether the needs are met. If not, it notes that the comparison
// under way cannot be made.
func (c *checker) has(needs ...need) bool {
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

func (c *checker) skip(needs string) {
	c.Skips(errtypes.Skip{Reason: errtypes.Required, What: c.check, Why: "needs " + needs})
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

// named calls a file by its kind if it has no name, as when it was parsed from bytes.
func named(pos errtypes.Position, kind string) errtypes.Position {
	pos.File = cmp.Or(pos.File, kind)
	return pos
}

func placeOf[T any](c *checker, s cluster.Setting[T]) place {
	return place{s.Field, named(s.Position, cmp.Or(c.Facts.Position.File, string(c.Facts.Distro), "config")), s.Default}
}

// finding returns a finding that stands at p and involves another place, which may be zero.
func (p place) finding(other place, message, hint string) *errtypes.Finding {
	f := &errtypes.Finding{Field: p.field, Position: p.Position, Message: message, Hint: hint}
	if other != (place{}) {
		f.Related = []errtypes.Position{other.Position}
	}
	return f
}
