package region

import (
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestIndexFindsWhatAScanFinds(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	box := func() Box {
		addr, port := netip.AddrFrom4([4]byte{10, 0, byte(r.UintN(256)), byte(r.UintN(256))}), r.IntN(200)
		prefix := []netip.Prefix{netip.PrefixFrom(addr, 20+r.IntN(13)), IPv4(), IPv6()}[max(r.IntN(20)-17, 0)]
		return Boxes(Ports(6, port, port+r.IntN(5)), prefix)[0]
	}
	var index Index
	for range 600 {
		for range r.IntN(4) {
			index.Add(box())
		}
		others := []Box{box(), box()}
		near, _ := index.Near(others)
		require.ElementsMatch(t, slices.DeleteFunc(slices.Clone(index.All()), func(b Box) bool { return !b.Touches(others) }), near)
	}
}
