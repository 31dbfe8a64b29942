package document

import (
	"fmt"
	"strconv"

	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
)

// NodeMaskFault reports a pod subnet that cannot be divided among nodes.
func (d Document) NodeMaskFault() *errtypes.Finding {
	const mostNodeBits = 16
	args := d.Args(components.ControllerManager, 0)
	if allocate := args.Flag("allocate-node-cidrs"); allocate.Text == "false" || !allocate.Known {
		return nil
	}
	for _, subnet := range Lookup(d.Place, "networking", "podSubnet").Subnets() {
		flag, mask := "node-cidr-mask-size-ipv4", 24
		if subnet.Addr().Is6() {
			flag, mask = "node-cidr-mask-size-ipv6", 64
		}
		if value := args.Flag(flag); !value.Known {
			continue
		} else if value.Text != "" {
			var err error
			if mask, err = strconv.Atoi(value.Text); err != nil {
				return finding.Invalid("the controller manager's "+flag+" is not a number", "")
			}
		}
		hint := "change it, or " + flag
		if subnet.Bits() > mask {
			return finding.New(errtypes.OutOfRange, fmt.Sprintf("%s is smaller than the /%d that each node gets", subnet, mask), hint)
		}
		if mask-subnet.Bits() > mostNodeBits {
			return finding.New(errtypes.OutOfRange, fmt.Sprintf("%s would be divided into more than 65,536 node subnets of size /%d", subnet, mask), hint)
		}
	}
	return nil
}
