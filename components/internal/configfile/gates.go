package configfile

import (
	"fmt"

	"github.com/clustercfg/clustercfg/components/internal/kubefacts"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/factfile"
)

var ruleFieldNeedsGate = rules.Add(errtypes.RuleInfo{
	Rule: "components/field-needs-gate", Reason: errtypes.Required,
	Summary: "A config field needs a feature gate that is off in this release.",
	Detail:  "Turn the gate on under featureGates in the same file, or remove the field.",
	Bad:     kubeletWith("cpuCFSQuotaPeriod: 50ms"),
	Good:    kubeletWith("cpuCFSQuotaPeriod: 50ms\nfeatureGates: {CustomCPUCFSQuotaPeriod: true}"),
})

// A setting is the state of a feature gate.
type setting uint8

const (
	unset setting = iota // or the release has no such gate
	on
	off
	unsure // its setting cannot be read here, or its default is not known
)

func settingOf(enabled bool) setting {
	if enabled {
		return on
	}
	return off
}

// gate returns the state of a feature gate once flags, file and defaults are applied.
func (r *run) gate(name string) setting {
	facts := kubefacts.Of(r.release)
	if facts == nil {
		return unsure
	}
	fact, exists := facts.Lookup(r.component, factfile.Gate, name)
	if !exists {
		return unset
	}
	group := map[string]string{factfile.Alpha: "AllAlpha", factfile.Beta: "AllBeta"}[fact.Class]
	for _, gate := range []string{name, group} {
		if s := r.explicitGate(gate); s != unset && !fact.Locked {
			return s
		}
	}
	if enabled, ok := fact.Default(); ok {
		return settingOf(enabled)
	}
	return unsure
}

func (r *run) explicitGate(name string) setting {
	if r.flagGates == nil {
		return unsure
	}
	if s := r.flagGates[name]; s != unset || r.group != "" {
		return s
	}
	gates := r.field("featureGates")
	switch v := gates.entry(name); {
	case v.state != plain:
		return unsure
	case gates.node.Get(name) != nil:
		return settingOf(v.boolean(false))
	}
	return unset
}

// needsGate reports v if it is in use and the gate is off. It returns whether it did.
func (v value) needsGate(inUse bool, gate string) bool {
	if !inUse {
		return false
	}
	r := v.run
	s := r.gate(gate)
	if s == unsure && r.Release != 0 {
		r.skip(v, "a field that needs a feature gate", "it is not known whether the gate is on")
	}
	if s != off {
		return false
	}
	f := v.report(ruleFieldNeedsGate, errtypes.Required,
		fmt.Sprintf("this setting needs the feature gate %s, which is off", gate),
		fmt.Sprintf(`add "%s: true" under featureGates, or remove the setting`, gate))
	if r.group != "" {
		f.hint = fmt.Sprintf("add %s=true to --feature-gates, or remove the setting", gate)
		return true
	}
	f.related = []value{r.field("featureGates").key(gate)}
	return true
}
