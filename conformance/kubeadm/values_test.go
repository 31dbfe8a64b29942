package kubeadm_test

import (
	"encoding/json"
	"net/netip"
	"reflect"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

func TestValuesCompareAndUnmarshal(t *testing.T) {
	address := netip.MustParseAddr("10.0.0.2")
	plan, err := kubeadmcfg.PlanEndpoints(kubeadmcfg.Addresses{Private: address, LoadBalancer: "lb"})
	require.NoError(t, err)
	for _, value := range []any{
		kubeadmcfg.Join{AdvertiseAddress: address}, kubeadmcfg.Addresses{Private: address}, plan,
		kubeadmcfg.Networking{PodSubnets: []netip.Prefix{netip.PrefixFrom(address, 32)}},
		kubeadmcfg.Volume{Name: "a"}, kubeadmcfg.Taint{Key: "a"}, kubeadmcfg.ExternalEtcd{CAFile: "/a"},
		kubeadmcfg.Renewal{Added: []string{"a"}, NotAfter: time.Unix(1, 0)},
	} {
		data, err := json.Marshal(value)
		require.NoError(t, err)
		again := reflect.New(reflect.TypeOf(value))
		assert.False(t, cmp.Equal(value, again.Elem().Interface()), "%T", value)
		require.NoError(t, json.Unmarshal(data, again.Interface()))
		assert.Empty(t, cmp.Diff(value, again.Elem().Interface()))
	}

	// A log may be written as JSON, so that has no token, and cannot pass for the whole value.
	data, err := json.Marshal(kubeadmcfg.Join{Token: "abcdef.0123456789abcdef"})
	require.NoError(t, err)
	assert.NotContains(t, string(data), "0123456789abcdef")
	assert.Error(t, json.Unmarshal(data, new(kubeadmcfg.Join)))
}
