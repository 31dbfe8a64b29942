package cluster_test

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
)

func usual[T any](field string, value T) cluster.Setting[T] {
	return cluster.Setting[T]{Value: value, Default: true, Field: field}
}

// facts returns those of a sound cluster that is all defaults, with flags such as "max-pods=9".
func facts(flags string) cluster.Facts {
	f := cluster.Facts{
		Pods:          usual("pods", []netip.Prefix{netip.MustParsePrefix("10.42.0.0/16")}),
		Services:      usual("services", []netip.Prefix{netip.MustParsePrefix("10.43.0.0/16")}),
		DNS:           usual("dns", []netip.Addr{netip.MustParseAddr("10.43.0.10")}),
		Domain:        usual("domain", "cluster.local"),
		APIPort:       usual[uint16]("port", 6443),
		NodeAddresses: []cluster.Setting[netip.Addr]{{Value: netip.MustParseAddr("192.168.1.5"), Field: "node"}},
	}
	get := func(name string) (values []cluster.Setting[string]) {
		for i, flag := range strings.Fields(flags) {
			if value, ok := strings.CutPrefix(flag, name+"="); ok {
				values = append(values, cluster.Setting[string]{Value: value, Field: name, Position: errtypes.Position{Line: i + 1}})
			}
		}
		return values
	}
	f.ApplyFlags(get, get, get)
	return f
}

func summary(f cluster.Facts) string {
	var lines []string
	for _, found := range f.Check().Findings {
		lines = append(lines, fmt.Sprint(found.Severity, " ", strings.TrimPrefix(string(found.Rule), "cluster/"), " ", found.Field))
	}
	return strings.Join(lines, "; ")
}

func TestCheck(t *testing.T) {
	const dual = "cluster-cidr=10.42.0.0/16,fd00:42::/56 "
	for flags, want := range map[string]string{
		"":                                      "",
		"cluster-cidr=10.43.0.0/16":             "error subnet-overlap cluster-cidr",
		"cluster-cidr=10.43.0.0/17":             "warning subnet-overlap cluster-cidr",
		"cluster-cidr=192.168.0.0/16":           "warning subnet-overlap cluster-cidr",
		"service-cluster-ip-range=10.42.0.0/16": "error subnet-overlap service-cluster-ip-range",
		"cluster-cidr=${PODS} node-cidr-mask-size=8": "",

		"cluster-cidr=10.42.0.0/25":                                    "error node-mask cluster-cidr",
		"cluster-cidr=10.42.0.0/25 node-cidr-mask-size=27":             "",
		"cluster-cidr=10.42.0.0/25 node-cidr-mask-size=${SIZE}":        "",
		"cluster-cidr=10.42.0.0/25 allocate-node-cidrs=false":          "",
		"cluster-cidr=10.42.0.0/25 controllers=*,-nodeipam":            "",
		"cluster-cidr=10.42.0.0/25 cidr-allocator-type=CloudAllocator": "",
		"cluster-cidr=fd00:42::/40":                                    "error node-mask cluster-cidr",
		"node-cidr-mask-size=8":                                        "error node-mask node-cidr-mask-size",
		"node-cidr-mask-size-ipv6=64":                                  "error node-mask node-cidr-mask-size-ipv6",
		"node-cidr-mask-size=24 node-cidr-mask-size-ipv4=24":           "error node-mask node-cidr-mask-size-ipv4",
		dual + "node-cidr-mask-size=24":                                "error node-mask node-cidr-mask-size",
		dual + "node-cidr-mask-size-ipv4=25":                           "",
		"cluster-cidr=10.42.0.0/24":                                    "warning small-pod-range cluster-cidr",
		"max-pods=254":                                                 "",
		"max-pods=9 max-pods=255":                                      "warning small-pod-range max-pods",

		"cluster-dns=10.43.0.10,10.43.0.11":             "",
		"cluster-dns=169.254.20.10":                     "",
		"cluster-dns=10.43.0.11":                        "warning dns-address cluster-dns",
		"cluster-dns=10.43.0.10 cluster-dns=10.96.0.10": "warning dns-address cluster-dns",
		"cluster-domain=Cluster.Local.":                 "",
		"cluster-domain=${DOMAIN}":                      "",
		"cluster-domain=lab.local":                      "warning domain-mismatch cluster-domain",
	} {
		assert.Equal(t, want, summary(facts(flags)), flags)
	}
	assert.Empty(t, cluster.Facts{}.Check())
}

func TestAnErrorNeedsProof(t *testing.T) {
	f := facts("cluster-cidr=10.43.0.0/17")
	f.CNI = cluster.Flannel
	assert.Equal(t, "error subnet-overlap cluster-cidr", summary(f))
	f.Partial = true
	assert.Equal(t, "warning subnet-overlap cluster-cidr", summary(f))
	assert.Empty(t, summary(f.Written()))

	f = facts("cluster-cidr=10.42.0.0/25")
	f.NodeRanges.Unsure = true
	assert.Equal(t, "warning node-mask cluster-cidr", summary(f))
	assert.Empty(t, summary(f.Written()))
}

func TestFlagsOverridePorts(t *testing.T) {
	assert.Equal(t, cluster.PortRange{First: 30000, Last: 32767}, facts("").NodePorts.Value)
	f := facts("secure-port=443 service-node-port-range=100+5")
	assert.EqualValues(t, 443, f.APIPort.Value)
	assert.Equal(t, cluster.PortRange{First: 100, Last: 105}, f.NodePorts.Value)
	f = facts("secure-port=${PORT} service-node-port-range=9-1")
	assert.False(t, f.APIPort.Known() || f.NodePorts.Known())
}

func TestFactsAreValues(t *testing.T) {
	f := facts("cluster-dns=fd00::a max-pods=9")
	f.Kubernetes, f.Distro = 34, cluster.K3s
	data, err := json.Marshal(f)
	require.NoError(t, err)
	var back cluster.Facts
	require.NoError(t, json.Unmarshal(data, &back))
	assert.Equal(t, f, back)
	assert.True(t, f.Kubelet.DNS.Equal(back.Kubelet.DNS))
	assert.False(t, f.Kubelet.DNS.Equal(f.DNS))
}
