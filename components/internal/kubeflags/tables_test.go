package kubeflags

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/internal/factfile"
)

func TestGateEnabled(t *testing.T) {
	for _, tt := range []struct {
		Program
		gate      string
		on, known bool
	}{
		{Program{cluster.Kubelet, 34}, "SidecarContainers", true, true},
		{Program{cluster.Kubelet, 28}, "SidecarContainers", false, true},
		{Program{cluster.Kubelet, 25}, "SidecarContainers", false, true},
		{Program{cluster.Kubelet, 34}, "SeccompDefault", true, true},
		{Program{cluster.Kubelet, 34}, "NoneSuch", false, false},
		{Program{Component: cluster.Kubelet}, "SidecarContainers", false, false},
	} {
		on, known := tt.gateEnabled(tt.gate)
		assert.Equal(t, [2]bool{tt.on, tt.known}, [2]bool{on, known}, "%s %s", tt.Program, tt.gate)
	}
}

// A name that is mistyped in a table would turn its rule off without a sign.
func TestTablesNameOnlyWhatExists(t *testing.T) {
	exist := func(c cluster.Component, kind factfile.Kind, names ...string) {
		for _, name := range strings.Fields(strings.Join(names, " ")) {
			assert.True(t, slices.ContainsFunc(append(factfile.Components(), cluster.Etcd), func(owner cluster.Component) bool {
				return (c == "" || c == owner) && Program{Component: owner}.variants(kind, flagOf(name)) != nil
			}), "%s has no %s %s", c, kind, name)
		}
	}
	for c, rules := range valueRules() {
		for _, r := range rules {
			exist(c, factfile.Flag, r.flags, r.with)
		}
	}
	for _, r := range relations {
		exist(r.component, factfile.Flag, r.settings, r.needs, r.excludes, r.unless)
		exist(r.component, factfile.Gate, r.gate)
	}
	for _, r := range retirements {
		exist(r.component, factfile.Flag, r.flags, r.renamed)
	}
	for _, r := range reliances {
		exist("", factfile.Flag, r.flag, r.unless)
	}
	for _, row := range pathFlags {
		exist("", factfile.Flag, row.flags)
	}
	for flag, gate := range etcdGateFlags {
		exist(cluster.Etcd, factfile.Flag, flag)
		exist(cluster.Etcd, factfile.Gate, gate)
	}
	exist(cluster.Etcd, factfile.Flag, slices.Concat(etcdLists, listenFlags)...)
	for flag := range configFields {
		exist(cluster.Kubelet, factfile.Flag, flag)
	}
	for old, renamed := range renamedGates {
		exist("", factfile.Gate, old, renamed)
	}
	for gate := range backportedGates {
		exist("", factfile.Gate, gate)
	}
	for plugin := range pluginSuccessors {
		exist(cluster.APIServer, factfile.Plugin, plugin)
	}
}
