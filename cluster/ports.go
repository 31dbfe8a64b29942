package cluster

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/hostport"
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
	return &errtypes.Finding{
		Reason:  errtypes.InvalidPort,
		Message: fmt.Sprintf("the range %d-%d ends before it starts", first, last),
		Hint:    fmt.Sprintf("write %d-%d", last, first),
	}
}

// String returns "first-last".
func (r PortRange) String() string { return fmt.Sprintf("%d-%d", r.First, r.Last) }
