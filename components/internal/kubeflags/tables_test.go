package kubeflags

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clustercfg/clustercfg/internal/kubefacts"
)

func TestGateEnabled(t *testing.T) {
	for _, tt := range []struct {
		Program
		gate      string
		on, known bool
	}{
		{Program{Kubelet, 34}, "SidecarContainers", true, true},
		{Program{Kubelet, 28}, "SidecarContainers", false, true},
		{Program{Kubelet, 25}, "SidecarContainers", false, true},
		{Program{Kubelet, 34}, "SeccompDefault", true, true},
		{Program{Kubelet, 34}, "NoneSuch", false, false},
		{Program{Component: Kubelet}, "SidecarContainers", false, false},
	} {
		on, known := tt.gateEnabled(tt.gate)
		assert.Equal(t, [2]bool{tt.on, tt.known}, [2]bool{on, known}, "%s %s", tt.Program, tt.gate)
	}
}

// A name that is mistyped in a table would turn its rule off without a sign.
func TestTablesNameOnlyWhatExists(t *testing.T) {
	exist := func(c Component, kind kubefacts.Kind, names ...string) {
		for _, name := range strings.Fields(strings.Join(names, " ")) {
			assert.True(t, slices.ContainsFunc(append(kubefacts.Components(), Etcd), func(owner Component) bool {
				return (c == "" || c == owner) && Program{Component: owner}.variants(kind, flagOf(name)) != nil
			}), "%s has no %s %s", c, kind, name)
		}
	}
	for c, rules := range valueRules() {
		for _, r := range rules {
			exist(c, kubefacts.Flag, r.flags, r.with)
		}
	}
	for _, r := range relations {
		exist(r.component, kubefacts.Flag, r.settings, r.needs, r.excludes, r.unless)
		exist(r.component, kubefacts.Gate, r.gate)
	}
	for _, r := range retirements {
		exist(r.component, kubefacts.Flag, r.flags, r.renamed)
	}
	for _, r := range reliances {
		exist("", kubefacts.Flag, r.flag, r.unless)
	}
	for _, row := range pathFlags {
		exist("", kubefacts.Flag, row.flags)
	}
	for flag, gate := range etcdGateFlags {
		exist(Etcd, kubefacts.Flag, flag)
		exist(Etcd, kubefacts.Gate, gate)
	}
	exist(Etcd, kubefacts.Flag, slices.Concat(etcdLists, listenFlags)...)
	for flag := range configFields {
		exist(Kubelet, kubefacts.Flag, flag)
	}
	for old, renamed := range renamedGates {
		exist("", kubefacts.Gate, old, renamed)
	}
	for gate := range backportedGates {
		exist("", kubefacts.Gate, gate)
	}
	for plugin := range pluginSuccessors {
		exist(APIServer, kubefacts.Plugin, plugin)
	}
}
