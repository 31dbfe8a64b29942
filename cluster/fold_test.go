package cluster_test

import (
	"fmt"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clustercfg/clustercfg/cluster"
)

func servicesAt(field, prefix string, isDefault bool) cluster.Setting[[]netip.Prefix] {
	return cluster.Setting[[]netip.Prefix]{Value: []netip.Prefix{netip.MustParsePrefix(prefix)}, Field: field, Default: isDefault}
}

func ExampleFacts_With() {
	config := cluster.Facts{Distro: cluster.K3s, Partial: true, Services: servicesAt("service-cidr", "10.43.0.0/16", true)}
	commandLine := cluster.Facts{Services: servicesAt("--service-cidr", "10.61.0.0/16", false)}
	services := config.With(commandLine).Services
	fmt.Println(services.Field, services.Value)
	// Output: --service-cidr [10.61.0.0/16]
}

func TestWith(t *testing.T) {
	a, b := cluster.Facts{Services: servicesAt("a", "10.1.0.0/16", false)}, cluster.Facts{Services: servicesAt("b", "10.2.0.0/16", false)}
	byDefault := cluster.Facts{Distro: cluster.Kubeadm, Services: servicesAt("default", "10.96.0.0/12", true)}
	foreign := b
	foreign.Distro = cluster.K3s
	for name, tc := range map[string]struct {
		config cluster.Facts
		parts  []cluster.Facts
		want   string
	}{
		"what is written stays": {a, []cluster.Facts{b}, "a"},
		"a sure default stays":  {byDefault, []cluster.Facts{b}, "default"},
		"the parts agree":       {cluster.Facts{}, []cluster.Facts{b, {}, b}, "b"},
		"they disagree":         {cluster.Facts{}, []cluster.Facts{a, b}, ""},
		"a part's default":      {cluster.Facts{}, []cluster.Facts{byDefault}, ""},
		"another distribution":  {cluster.Facts{Distro: cluster.Kubeadm}, []cluster.Facts{foreign, a}, "a"},
	} {
		assert.Equal(t, tc.want, tc.config.With(tc.parts...).Services.Field, name)
	}
}
