package kubeadmcfg

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// Networking is the argument of [File.SetNetworking]. Each list holds one subnet
// or, for dual-stack, one of each IP family with the primary first.
type Networking struct {
	PodSubnets     []netip.Prefix
	ServiceSubnets []netip.Prefix
	DNSDomain      string
}

// Equal reports whether n and other have the same subnets and domain.
func (n Networking) Equal(other Networking) bool {
	return slices.Equal(n.PodSubnets, other.PodSubnets) && slices.Equal(n.ServiceSubnets, other.ServiceSubnets) && n.DNSDomain == other.DNSDomain
}

// SetNetworking sets the fields of networking that are not empty in n. It
// refuses subnets that are too large or too small for kubeadm, and pod and service
// subnets that overlap. It takes the size of a node's subnet from the controller manager's
// node-cidr-mask-size arguments, so set those first.
func (f *File) SetNetworking(n Networking) error {
	return f.docs().EditEach([]Kind{ClusterConfiguration}, func(d document.Document) error {
		for _, field := range []struct {
			key, value string
			rule       schema.Judge
		}{
			{"podSubnet", spec.JoinSubnets(n.PodSubnets), spec.PodSubnetRule},
			{"serviceSubnet", spec.JoinSubnets(n.ServiceSubnets), spec.ServiceSubnetRule},
			{"dnsDomain", strings.ToLower(n.DNSDomain), spec.DNSNameRule},
		} {
			if field.value == "" {
				continue
			}
			if fault := field.rule(field.value); fault != nil {
				return finding.Refusal(fault, d.Key("networking", field.key))
			}
			if err := d.SetString(field.value, "networking", field.key); err != nil {
				return err
			}
		}
		if f.config.Force {
			return nil
		}
		at := d.Key("networking", "podSubnet")
		if fault := d.NodeMaskFault(); fault != nil && len(n.PodSubnets) > 0 {
			return gate.NeedsForce(finding.Refusal(fault, at))
		}
		setup := document.Setup{Cluster: d}
		var ranges cluster.Facts
		ranges.Pods.Value, ranges.Services.Value = setup.PodSubnet().Subnets(), setup.ServiceSubnet().Subnets()
		if overlaps := ranges.Check().Findings; len(overlaps) > 0 && len(n.PodSubnets)+len(n.ServiceSubnets) > 0 {
			return gate.NeedsForce(finding.Refusal(finding.New(errtypes.Conflict, overlaps[0].Message, overlaps[0].Hint), at))
		}
		return nil
	})
}
