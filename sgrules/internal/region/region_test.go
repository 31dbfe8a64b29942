package region

import (
	"net/netip"
	"testing"

	"github.com/stretchr/testify/require"
	"go4.org/netipx"
	"pgregory.net/rapid"
)

// line is a row of neighbouring addresses that passes from IPv4 to IPv6.
func line() []netip.Addr {
	var addrs []netip.Addr
	for _, s := range []string{"255.255.255.252", "255.255.255.253", "255.255.255.254", "255.255.255.255", "::", "::1", "::2", "::3"} {
		addrs = append(addrs, netip.MustParseAddr(s))
	}
	return addrs
}

func covering(boxes []Box, port int, addr netip.Addr) (n int) {
	for _, b := range boxes {
		if first, last := b.Span.Bounds(); first <= port && port <= last && b.Addrs.Contains(addr) {
			n++
		}
	}
	return n
}

func TestSubtractPointByPoint(t *testing.T) {
	const ports = 12
	addrs := line()
	boxes := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Box {
		port, from := rapid.IntRange(0, ports-1).Draw(t, "port"), rapid.IntRange(0, 7).Draw(t, "from")
		to := rapid.IntRange(from, from|3).Draw(t, "to")
		return Box{Ports(0, port, rapid.IntRange(port-1, ports-1).Draw(t, "last")), netipx.IPRangeFrom(addrs[from], addrs[to])}
	}), 0, 10)
	rapid.Check(t, func(t *rapid.T) {
		keep, cut := boxes.Draw(t, "keep"), boxes.Draw(t, "cut")
		rest, err := Subtract(keep, cut)
		require.NoError(t, err)
		for port := range ports {
			for _, addr := range addrs {
				want := 0
				if covering(keep, port, addr) > 0 && covering(cut, port, addr) == 0 {
					want = 1
				}
				require.Equal(t, want, covering(rest, port, addr), "port %d of %s", port, addr)
			}
		}
	})
}
