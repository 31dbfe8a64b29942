package sgrules

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/sgrules/internal/region"
)

// A PortRange is the ports from First to Last, inclusive.
type PortRange struct{ First, Last uint16 }

// ParsePortRange reads a range in the forms that kube-apiserver's
// --service-node-port-range takes: "30000-32767", "30000+2767" or one port.
func ParsePortRange(s string) (PortRange, error) {
	s = strings.TrimSpace(s)
	from, to, isRange := strings.Cut(s, "-")
	if !isRange {
		to = from
	}
	if base, more, ok := strings.Cut(s, "+"); ok {
		first, err1 := strconv.ParseUint(base, 10, 16)
		size, err2 := strconv.ParseUint(more, 10, 16)
		if err1 == nil && err2 == nil {
			from, to = base, strconv.FormatUint(first+size, 10)
		}
	}
	first, err := hostport.ParsePort(from)
	if err != nil {
		return PortRange{}, err
	}
	last, err := hostport.ParsePort(to)
	if err != nil {
		return PortRange{}, err
	}
	if first > last {
		return PortRange{}, reversed(int(first), int(last))
	}
	return PortRange{first, last}, nil
}

func reversed(first, last int) *errtypes.Finding {
	return refuse(errtypes.InvalidPort, "", fmt.Sprintf("write %d-%d", last, first), "the range %d-%d ends before it starts", first, last)
}

// String returns "first-last".
func (r PortRange) String() string { return fmt.Sprintf("%d-%d", r.First, r.Last) }

// TCP returns the TCP traffic to the range, which is the zero Traffic if the
// range ends before it starts.
func (r PortRange) TCP() Traffic { return r.traffic(TCP) }

// UDP is like [PortRange.TCP], for UDP.
func (r PortRange) UDP() Traffic { return r.traffic(UDP) }

func (r PortRange) traffic(p Protocol) Traffic {
	return Traffic(region.Ports(int(p), int(r.First), int(r.Last)))
}
