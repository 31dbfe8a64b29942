// Package awsrule reads the parts of a rule that the AWS CLI's and Terraform's
// JSON have in common.
package awsrule

import (
	"errors"
	"net/netip"

	"github.com/clustercfg/clustercfg/internal/lazy"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/internal/faults"
	"github.com/clustercfg/clustercfg/sgrules/internal/jsondoc"
)

// Traffic reads the protocol and ports of a rule as AWS applies them. Ports
// that AWS ignores are ignored here too, with a warning. A fault is recorded in
// the document, and gives the zero Traffic.
func Traffic(rule jsondoc.Value, protocolKey, fromKey, toKey string) (sgrules.Traffic, errtypes.Findings) {
	name := rule.Need(protocolKey)
	protocol, err := sgrules.ParseProtocol(name.Scalar())
	if err != nil {
		name.Report(err)
		return sgrules.Traffic{}, nil
	}
	from, to := rule.Get(fromKey), rule.Get(toKey)
	if protocol == sgrules.TCP || protocol == sgrules.UDP {
		from, to = rule.Need(fromKey), rule.Need(toKey)
	}
	traffic, err := sgrules.NewTraffic(protocol, from.Int(-1), to.Int(-1))
	if errors.Is(err, sgrules.ReasonPortsIgnored) {
		warnings := errtypes.FindingsOf(err)
		warnings[0].Severity, warnings[0].Field, warnings[0].Position = errtypes.Warning, fromKey, from.Position()
		warnings[0].Rule = faults.PortsIgnored.Rule
		traffic, _ = sgrules.NewTraffic(protocol, -1, -1) // It cannot fail without ports.
		return traffic, warnings
	}
	if err != nil {
		from.Report(err)
	}
	return traffic, nil
}

// CIDR reads a CIDR peer.
func CIDR(v jsondoc.Value) sgrules.Peer {
	cidr, err := sgrules.ParseCIDR(v.String())
	if err != nil {
		v.Report(err)
	}
	return sgrules.CIDRPeer(cidr)
}

// HostBits warns if a peer is a CIDR whose host bits are dropped.
func HostBits(v jsondoc.Value, key string) errtypes.Findings {
	cidr, _ := netip.ParsePrefix(v.String()) // Other peers give no warning.
	warnings := faults.CheckHostBits(key, cidr)
	for i := range warnings {
		warnings[i].Position = v.Position()
	}
	return warnings
}

// Group reads a group peer.
func Group(v jsondoc.Value) sgrules.Peer { return sgrules.GroupPeer(WithoutAccount(ID(v))) }

var foreignGroup = lazy.Regexp(`^[\w-]+/(sg-\w+)$`)

// WithoutAccount returns the ID in ACCOUNT/sg-ID, which is how Terraform writes a
// reference to a group of another account. Any other text is returned as it is.
func WithoutAccount(ref string) string { return foreignGroup().ReplaceAllString(ref, "$1") }

// PrefixList reads a prefix list peer.
func PrefixList(v jsondoc.Value) sgrules.Peer { return sgrules.PrefixListPeer(ID(v)) }

// ID reads an ID, which must not be empty.
func ID(v jsondoc.Value) string {
	id := v.String()
	if id == "" {
		v.Fail(errtypes.Required, "", "an ID is needed here")
	}
	return id
}
