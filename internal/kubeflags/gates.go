package kubeflags

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/kubefacts"
	"github.com/clustercfg/clustercfg/internal/placeholder"
)

const (
	gatesFlag = "feature-gates"
	// gatePrefix may stand before each gate where the flag has the type prefixedGates.
	gatePrefix    = "kube:"
	prefixedGates = "colonSeparatedMultimapStringString"
)

// renamedGates holds the gates that went on under another name.
var renamedGates = map[string]string{
	"PodHasNetworkCondition":             "PodReadyToStartContainersCondition",
	"UserNamespacesStatelessPodsSupport": "UserNamespacesSupport",
}

// backportedGates holds the oldest release that got a gate in a later patch than the
// one whose programs were asked.
var backportedGates = map[string]cluster.Release{"OrderedNamespaceDeletion": 30, "UnauthenticatedHTTP2DOSMitigation": 25}

// A setting is one part of the value of --feature-gates.
type setting struct {
	name     string
	on       bool
	prefixed bool
}

func parseGates(value string) ([]setting, *fault) {
	var settings []setting
	for _, part := range strings.Split(value, ",") {
		if part == "" {
			continue
		}
		_, state, _ := strings.Cut(part, "=")
		on, err := strconv.ParseBool(strings.TrimSpace(state))
		if err != nil {
			return nil, invalid("each feature gate must be set to true or false", "write it like A=true,B=false").in(part)
		}
		settings = append(settings, setting{partName(part), on, strings.HasPrefix(strings.TrimSpace(part), gatePrefix)})
	}
	return settings, nil
}

// readGates notes how the arguments set the gates.
func (j *judge) readGates() {
	j.gates, j.contested = map[string]bool{}, map[string]bool{}
	for _, a := range j.args {
		if a.flag() != gatesFlag {
			continue
		}
		settings, fault := parseGates(a.Value)
		if fault != nil || placeholder.In(a.Value) {
			j.gates = nil
			return
		}
		for _, s := range settings {
			if on, ok := j.gates[s.name]; ok && on != s.on {
				j.contested[s.name] = true
			}
			j.gates[s.name] = s.on
		}
	}
}

// gateOff reports whether a gate is certain to be off.
func (j *judge) gateOff(name string) bool {
	if on, set := j.gates[name]; set || j.gates == nil {
		return set && !on
	}
	on, known := j.GateEnabled(name)
	return known && !on && !j.gates["AllAlpha"] && !j.gates["AllBeta"]
}

// gatesValue judges the value of --feature-gates.
func (j *judge) gatesValue(arg int, f kubefacts.Fact) {
	settings, fault := parseGates(j.args[arg].Value)
	if fault == nil {
		fault = j.prefixFault(settings, f)
	}
	switch {
	case fault != nil:
		j.refuse(arg, fault, errtypes.Error)
	case j.ignoresFlags():
		j.skip(arg, "kube-proxy's --feature-gates", "kube-proxy reads its gates from the file in --config")
	case j.text("emulated-version") != "":
		j.skip(arg, "feature gates", "--emulated-version gives them the stages of another release")
	default:
		seen := map[string]bool{}
		for _, s := range settings {
			// Of two settings of one gate, the later counts.
			if on, ok := j.gates[s.name]; (!ok || on == s.on) && !seen[s.name] {
				seen[s.name] = true
				j.gate(arg, s, s.name)
			}
		}
	}
}

func (j *judge) prefixFault(settings []setting, f kubefacts.Fact) *fault {
	prefixed := slices.ContainsFunc(settings, func(s setting) bool { return s.prefixed })
	switch {
	case prefixed && f.Class != prefixedGates:
		return invalid("this program does not know the prefix kube:", "write the gates without it")
	case prefixed && slices.ContainsFunc(settings, func(s setting) bool { return !s.prefixed }):
		return invalid("only some of the gates have the prefix kube:", "give it to all of them or to none")
	}
	return nil
}

// gateMap judges the entries of a featureGates map. A value that is no boolean is
// left to the schema of the document.
func (j *judge) gateMap() {
	j.gates = map[string]bool{}
	for _, a := range j.args {
		j.gates[a.Name] = a.Value == "true"
	}
	for i, a := range j.args {
		if placeholder.In(a.Name) || placeholder.In(a.Value) {
			j.skip(i, "a feature gate", placeholder.Why)
		} else if on, err := strconv.ParseBool(a.Value); err == nil {
			j.gate(i, setting{name: a.Name, on: on}, "")
		}
	}
}

// gate judges one setting. It is the given part of the argument, or all of it.
func (j *judge) gate(arg int, s setting, part string) {
	p, bad := j.gateProblem(arg, s)
	if bad {
		p.ofName = part == "" && p.rule != ruleLockedGate
		if p.remedy = p.remedy.of(part); j.contested[s.name] {
			p.remedy = nil // Without this setting, the other would count.
		}
		j.add(p)
	}
}

func (j *judge) gateProblem(arg int, s setting) (p problem, bad bool) {
	h := j.history(kubefacts.Gate, s.name)
	if h.status != present {
		return j.absentGate(arg, s, h), true
	}
	g := h.fact
	flipped := s.on && g.Off || !s.on && g.On
	p = problem{arg: arg, rule: ruleDeprecatedGate, reason: reasonDeprecated, severity: errtypes.Warning}
	switch {
	case g.Locked && flipped:
		p.rule, p.reason = ruleLockedGate, errtypes.InvalidValue
		p.message = fmt.Sprintf("%s refuses %s=%t: the feature gate is locked to %t since %s", j.Program, s.name, s.on, g.On, j.lockedSince(s.name))
		p.hint = fmt.Sprintf("make sure that the cluster works with the gate %s, and then remove it", onOrOff(g.On))
		unlocked := func(f kubefacts.Fact) bool { return !f.Locked || f.On == s.on }
		if j.Release != 0 || !slices.ContainsFunc(j.variants(kubefacts.Gate, s.name), unlocked) {
			p.severity = errtypes.Error
		}
	case g.Class == kubefacts.GA && flipped && j.facts().Source != kubefacts.Programs:
		p.rule, p.reason = ruleLockedGate, errtypes.InvalidValue
		p.message = fmt.Sprintf("the feature gate %s is GA, and %s refuses %s=%t if it is locked", s.name, j.Program, s.name, s.on)
	case g.Class == kubefacts.GA:
		p.message = fmt.Sprintf("the feature gate %s is GA, and %s", s.name, j.gateEnd(s.name))
	case g.Class == kubefacts.Deprecated:
		p.message = fmt.Sprintf("the feature gate %s is deprecated, and %s", s.name, j.gateEnd(s.name))
	default:
		return p, false
	}
	if g.Locked && !flipped && j.Release != 0 {
		p.hint, p.remedy = "remove it: that changes nothing", dropping(s.name)
	}
	return p, true
}

// gateEnd says when a gate that the release still has goes.
func (j *judge) gateEnd(name string) string {
	if last := (Program{Component: j.Component}).history(kubefacts.Gate, name); last.status == removed {
		return "is removed " + last.when
	}
	return "a later release will refuse it"
}

func (j *judge) absentGate(arg int, s setting, h history) problem {
	p, meant := j.absent(arg, kubefacts.Gate, s.name, h)
	if first, ok := backportedGates[s.name]; ok && h.status == tooNew && j.Release >= first {
		p.severity, p.hint = errtypes.Warning, "make sure that the cluster runs one of them"
		p.message = fmt.Sprintf("only the later patch releases of %s have the feature gate %s", j.Program, s.name)
	}
	if h.status == removed {
		last := h.fact
		// What was never finished is taken out. Anything else stays as it last was.
		// Programs before 1.26 do not report the default of a GA or deprecated gate.
		stays := last.On && last.Locked || last.Class == kubefacts.GA && !last.Off
		off := last.Off || last.Class == kubefacts.Deprecated && !last.On
		switch meant = renamedGates[s.name]; {
		case meant != "":
			p.hint = "it was renamed to " + meant
		case s.on && stays || !s.on && off:
			p.hint = fmt.Sprintf("remove it: the feature is always %s now", onOrOff(s.on))
			p.remedy = dropping(s.name)
		case stays || off && last.Class != kubefacts.Alpha:
			p.hint = fmt.Sprintf("the feature is always %s now; make sure that the cluster works that way, and then remove the gate", onOrOff(stays))
		default:
			p.hint = "see the release notes for what became of the feature, and then remove the gate"
		}
	}
	if _, taken := j.gates[meant]; meant != "" && !taken {
		if h := j.history(kubefacts.Gate, meant); h.status == present && (!h.fact.Locked || h.fact.On == s.on) {
			p.remedy = renaming(meant)
		}
	}
	if p.severity != errtypes.Error {
		p.remedy = nil
	}
	return p
}

func onOrOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}
