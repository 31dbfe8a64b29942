package sgrules_test

import (
	"context"
	"net/netip"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/crosscheck"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/hostfw"
)

// go-cmp panics on an unexported field, unless its type has an Equal method.
func TestValuesCompareWithGoCmp(t *testing.T) {
	values := func(admins string) []any {
		cidr := netip.MustParsePrefix(admins)
		c := sgrules.Cluster{Distro: sgrules.K3s, Admins: []netip.Prefix{cidr}}
		groups, err := sgrules.Build(c, sgrules.BuildOptions{})
		require.NoError(t, err)
		diff, err := sgrules.DiffGroups(nil, groups, sgrules.DiffTrafficOptions{})
		require.NoError(t, err)
		roles, err := groups[:1].ByRole(nil)
		require.NoError(t, err)
		f, err := corefile.RenderCluster(corefile.Kubeadm, corefile.RenderClusterOptions{})
		require.NoError(t, err)
		require.NoError(t, f.Apply("me", corefile.Owned{Hosts: []corefile.Host{{Addr: cidr.Addr(), Names: []string{"a.test"}}}}))
		fsys := fstest.MapFS{"Corefile": {Data: []byte(". {\n forward . " + admins + "\n cach\n}\n")}}
		result, err := checker.Check(context.Background(), fsys, checker.Options{})
		require.NoError(t, err)
		addrs := []netip.Addr{cidr.Addr()}
		return []any{
			c, groups, diff, roles, sgrules.Check(c, roles, sgrules.CheckOptions{}), f.Blocks(), f.OwnedBy("me"),
			result, *result, checker.Change{Name: admins}, checker.Options{Settings: checker.Settings{VPC: c.Admins}},
			sgrules.BuildOptions{Egress: c.Admins}, sgrules.DiffTrafficOptions{VPC: c.Admins}, hostfw.Options{Addresses: addrs},
			corefile.RenderClusterOptions{Bind: addrs}, corefile.RenderNodeLocalOptions{ClusterDNS: addrs}, crosscheck.Input{VPC: c.Admins},
		}
	}
	first, same, other := values("192.0.2.0/24"), values("192.0.2.0/24"), values("198.51.100.0/24")
	for i := range first {
		assert.Empty(t, cmp.Diff(first[i], same[i]))
		assert.False(t, cmp.Equal(first[i], other[i]), "%T", first[i])
	}
}
