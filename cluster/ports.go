package cluster

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// A PortRange is the ports from First to Last, inclusive.
type PortRange struct{ First, Last uint16 }

// ParsePortRange reads a range as Kubernetes reads --service-node-port-range:
// "30000-32767", "30000+2767" or one port. As there, it may start at 0.
func ParsePortRange(s string) (PortRange, error) {
	from := strings.TrimSpace(s)
	to, isCount := from, false
	if i := strings.IndexAny(from, "-+"); i >= 0 {
		from, to, isCount = from[:i], from[i+1:], from[i] == '+'
	}
	first, errFirst := strconv.ParseUint(from, 10, 16)
	last, errLast := strconv.ParseUint(to, 10, 16)
	if isCount {
		last += first
	}
	f := &errtypes.Finding{Reason: errtypes.InvalidPort, Message: phrase.Quote(s) + " is not a range of ports"}
	switch {
	case errFirst != nil || errLast != nil || last > math.MaxUint16:
		f.Hint = "write it like 30000-32767"
	case first > last:
		f.Message, f.Hint = fmt.Sprintf("the range %d-%d ends before it starts", first, last), fmt.Sprintf("write %d-%d", last, first)
	default:
		return PortRange{uint16(first), uint16(last)}, nil
	}
	return PortRange{}, f
}

// String returns "first-last".
func (r PortRange) String() string { return fmt.Sprintf("%d-%d", r.First, r.Last) }
