package kubeadmcfg

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/schema"
)

// Networking is the argument of [File.SetNetworking]. Each list holds one subnet
// or, for dual-stack, one of each IP family with the primary first.
type Networking struct {
	PodSubnets     []netip.Prefix
	ServiceSubnets []netip.Prefix
	DNSDomain      string
}

// SetNetworking sets the fields of networking that are not empty in n. It
// refuses subnets that are too large or too small for kubeadm, and pod and service
// subnets that overlap. It takes the size of a node's subnet from the controller manager's
// node-cidr-mask-size arguments, so set those first.
func (f *File) SetNetworking(n Networking) error {
	return f.docs().edit(func() error {
		d, err := f.docs().editable(ClusterConfiguration)
		if err != nil {
			return err
		}
		for _, field := range []struct {
			key, value string
			rule       schema.Judge
		}{
			{"podSubnet", joinSubnets(n.PodSubnets), podSubnetRule},
			{"serviceSubnet", joinSubnets(n.ServiceSubnets), serviceSubnetRule},
			{"dnsDomain", strings.ToLower(n.DNSDomain), dnsNameRule},
		} {
			if field.value == "" {
				continue
			}
			if fault := field.rule(field.value); fault != nil {
				return refusal(fault, d.Key("networking", field.key))
			}
			if err := d.setString(field.value, "networking", field.key); err != nil {
				return err
			}
		}
		at := d.Key("networking", "podSubnet")
		if fault := d.nodeMaskFault(); fault != nil && len(n.PodSubnets) > 0 {
			return refusal(fault, at)
		}
		if fault := d.subnetOverlap(); fault != nil && len(n.PodSubnets)+len(n.ServiceSubnets) > 0 {
			return refusal(fault, at)
		}
		return nil
	})
}

func joinSubnets(subnets []netip.Prefix) string {
	parts := make([]string, len(subnets))
	for i, subnet := range subnets {
		parts[i] = subnet.String()
	}
	return strings.Join(parts, ",")
}

const defaultServiceSubnet = "10.96.0.0/12"

// readSubnets returns the subnets that kubeadm makes of a list. Like readHost,
// it may return a warning with them.
func readSubnets(list string) ([]netip.Prefix, *errtypes.Finding) {
	var subnets []netip.Prefix
	var doubt *errtypes.Finding
	for _, written := range strings.SplitN(list, ",", 3) {
		if len(subnets) == 2 {
			return nil, broken(ruleInvalidSubnet, errtypes.InvalidValue, "there are more than two subnets", "give one, or one IPv4 and one IPv6 subnet")
		}
		subnet, err := netip.ParsePrefix(leadingZeros.ReplaceAllString(written, "$1$2"))
		if err != nil || subnet.Addr().Is4In6() {
			return nil, broken(ruleInvalidSubnet, errtypes.InvalidValue, "the value is not a subnet", "write it like 10.244.0.0/16, or 10.244.0.0/16,fd00:10:244::/56 with no space")
		}
		if exact, _ := netip.ParsePrefix(written); exact != subnet.Masked() {
			doubt = warning(invalid(fmt.Sprintf("%.64s is read as %s", written, subnet.Masked()), "write the subnet's first address"))
		}
		subnets = append(subnets, subnet.Masked())
	}
	if len(subnets) == 2 && subnets[0].Addr().Is4() == subnets[1].Addr().Is4() {
		return nil, broken(ruleInvalidSubnet, errtypes.InvalidValue, "both subnets are of one IP family", "give one, or one IPv4 and one IPv6 subnet")
	}
	return subnets, doubt
}

func podSubnetRule(s string) *errtypes.Finding     { return subnetRule(s, 128) }
func serviceSubnetRule(s string) *errtypes.Finding { return subnetRule(s, 20) }

func subnetRule(list string, mostHostBits int) *errtypes.Finding {
	const leastHostBits = 4
	subnets, f := readSubnets(list)
	for _, subnet := range subnets {
		switch size := subnet.Addr().BitLen(); {
		case size-subnet.Bits() < leastHostBits:
			return broken(ruleInvalidSubnet, errtypes.OutOfRange, subnet.String()+" is too small", fmt.Sprintf("the smallest is a /%d", size-leastHostBits))
		case size-subnet.Bits() > mostHostBits:
			return broken(ruleInvalidSubnet, errtypes.OutOfRange, subnet.String()+" is too large", fmt.Sprintf("the largest is a /%d", size-mostHostBits))
		}
	}
	return f
}

// subnets returns the valid subnets under a key of networking, with the default.
func (d document) subnets(key string) []netip.Prefix {
	list := d.Node().Get("networking", key).Text()
	if list == "" && key == "serviceSubnet" {
		list = defaultServiceSubnet
	}
	subnets, _ := readSubnets(list)
	return subnets
}

// nodeMaskFault reports a pod subnet that cannot be divided among nodes.
func (d document) nodeMaskFault() *errtypes.Finding {
	const mostNodeBits = 16
	args := d.args(reach(d.Place, "controllerManager", "extraArgs"))
	if allocate := args.last("allocate-node-cidrs"); allocate == "false" || placeholder.In(allocate) || args.open() {
		return nil
	}
	for _, subnet := range d.subnets("podSubnet") {
		flag, mask := "node-cidr-mask-size-ipv4", 24
		if subnet.Addr().Is6() {
			flag, mask = "node-cidr-mask-size-ipv6", 64
		}
		if value := args.last(flag); placeholder.In(value) {
			continue
		} else if value != "" {
			var err error
			if mask, err = strconv.Atoi(value); err != nil {
				return invalid("the controller manager's "+flag+" is not a number", "")
			}
		}
		hint := "change the subnet, or the controller manager's " + flag
		if subnet.Bits() > mask {
			return fault(errtypes.OutOfRange, fmt.Sprintf("%s is smaller than the /%d that each node gets", subnet, mask), hint)
		}
		if mask-subnet.Bits() > mostNodeBits {
			return fault(errtypes.OutOfRange, fmt.Sprintf("%s would be divided into more than 65,536 node subnets of size /%d", subnet, mask), hint)
		}
	}
	return nil
}

func (d document) subnetOverlap() *errtypes.Finding {
	for _, pods := range d.subnets("podSubnet") {
		for _, services := range d.subnets("serviceSubnet") {
			if pods.Overlaps(services) {
				return warning(fault(errtypes.Conflict, fmt.Sprintf("%s overlaps the service subnet %s", pods, services),
					"a pod could get the address of a service; move one of the two"))
			}
		}
	}
	return nil
}
