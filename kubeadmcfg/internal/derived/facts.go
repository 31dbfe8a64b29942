package derived

import (
	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
)

// Facts returns the facts of the built file, in the user's terms. What the tool
// writes by itself counts as a default, and stands at home.
func (f *File) Facts(home errtypes.Position) cluster.Facts {
	facts := f.config.Setup().Facts()
	facts.Position = home
	for _, s := range []*cluster.Setting[string]{&facts.Domain, &facts.Endpoint, &facts.Kubelet.Domain, &facts.Kubelet.CgroupDriver} {
		settle(f, s, home)
	}
	ranges := &facts.NodeRanges
	for _, s := range []*cluster.Setting[int]{&ranges.Mask, &ranges.MaskIPv4, &ranges.MaskIPv6, &facts.Kubelet.MaxPods} {
		settle(f, s, home)
	}
	for i := range facts.NodeAddresses {
		settle(f, &facts.NodeAddresses[i], home)
	}
	for i := range facts.SANs.Value {
		settle(f, &facts.SANs.Value[i], home)
	}
	settle(f, &ranges.Allocate, home)
	settle(f, &facts.Proxy, home)
	settle(f, &facts.Issuers, home)
	settle(f, &facts.Pods, home)
	settle(f, &facts.Services, home)
	settle(f, &facts.DNS, home)
	settle(f, &facts.Kubelet.DNS, home)
	settle(f, &facts.APIPort, home)
	settle(f, &facts.NodePorts, home)
	settle(f, &facts.SANs, home)
	return facts
}

func settle[T any](f *File, s *cluster.Setting[T], home errtypes.Position) {
	switch {
	case !s.Known():
	case s.Position.Line == 0:
		s.Default, s.Position = true, home
	default:
		s.Field = f.Field(s.Field, s.Position)
	}
}
