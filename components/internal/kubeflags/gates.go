package kubeflags

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/factfile"
	"github.com/clustercfg/clustercfg/internal/placeholder"
)

var (
	ruleDeprecatedGate = rules.Add(errtypes.RuleInfo{
		Rule: "components/deprecated-gate", Reason: ReasonDeprecated,
		Summary: "The feature gate is GA or deprecated, and a later release will refuse it.",
		Detail:  "A gate is removed a few releases after its feature is finished. Remove it before you upgrade.",
		Bad:     apiServerWith("feature-gates=SidecarContainers=true,ImageVolume=true"),
		Good:    apiServerWith("feature-gates=ImageVolume=true"),
	})
	ruleLockedGate = rules.Add(errtypes.RuleInfo{
		Rule: "components/locked-gate", Reason: errtypes.InvalidValue,
		Summary: "The feature gate is locked to the other value.",
		Detail:  "The program exits at start. There is no fix, because removing the gate changes how the cluster behaves.",
		Bad:     apiServerWith("feature-gates=SidecarContainers=false,ImageVolume=true"),
		Good:    apiServerWith("feature-gates=ImageVolume=true"),
	})
)

const (
	// GatesFlag is the flag that sets feature gates.
	GatesFlag = "feature-gates"
	// GatePrefix may stand before each gate where the flag has the type prefixedGates.
	GatePrefix    = "kube:"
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

// A Gate is one part of the value of --feature-gates.
type Gate struct {
	Name     string
	On       bool
	Prefixed bool
	// Part is the index of the setting among the parts between commas.
	Part int
}

// ParseGates reads the value of --feature-gates.
func ParseGates(value string) ([]Gate, *errtypes.Finding) {
	var settings []Gate
	for i, part := range strings.Split(value, ",") {
		if part == "" {
			continue
		}
		_, state, _ := strings.Cut(part, "=")
		on, err := strconv.ParseBool(strings.TrimSpace(state))
		if err != nil {
			return nil, within(part, invalid("each feature gate must be set to true or false", "write it like A=true,B=false"))
		}
		settings = append(settings, Gate{partName(part), on, strings.HasPrefix(strings.TrimSpace(part), GatePrefix), i})
	}
	return settings, nil
}

// gateEnabled returns the default of a gate, and whether that is known. A gate
// that has been removed stays as it last was.
func (p Program) gateEnabled(name string) (on, known bool) {
	if p.Release == 0 {
		return false, false
	}
	switch h := p.history(factfile.Gate, name); h.status {
	case present, removed:
		return h.fact.Default()
	case tooNew:
		return false, true
	default:
		return false, false
	}
}

// readGates notes how the arguments set the gates.
func (j *judge) readGates() {
	j.gates, j.contested = map[string]bool{}, map[string]bool{}
	for _, a := range j.args {
		if a.Flag() != GatesFlag {
			continue
		}
		settings, fault := ParseGates(a.Value)
		if fault != nil || !a.Final() {
			j.gates = nil
			return
		}
		for _, s := range settings {
			if on, ok := j.gates[s.Name]; ok && on != s.On {
				j.contested[s.Name] = true
			}
			j.gates[s.Name] = s.On
		}
	}
}

// gateOff reports whether a gate is certain to be off.
func (j *judge) gateOff(name string) bool {
	if on, set := j.gates[name]; set || j.gates == nil {
		return set && !on
	}
	on, known := j.gateEnabled(name)
	return known && !on && !j.gates["AllAlpha"] && !j.gates["AllBeta"]
}

// gatesValue judges the value of --feature-gates.
func (j *judge) gatesValue(arg int, f factfile.Fact) {
	settings, fault := ParseGates(j.args[arg].Value)
	if fault == nil {
		fault = j.prefixFault(settings, f)
	}
	switch {
	case fault != nil:
		j.refuse(arg, fault, errtypes.Error)
	case j.ignoresFlags() && j.Component == cluster.KubeProxy:
		j.skip(arg, "kube-proxy's --feature-gates", "kube-proxy reads its gates from the file in --config")
	case j.text("emulated-version") != "":
		j.skip(arg, "feature gates", "--emulated-version gives them the stages of another release")
	default:
		seen := map[string]bool{}
		for _, s := range settings {
			// Of two settings of one gate, the later counts.
			if on, ok := j.gates[s.Name]; (!ok || on == s.On) && !seen[s.Name] {
				seen[s.Name] = true
				j.gate(arg, s, s.Name)
			}
		}
	}
}

func (j *judge) prefixFault(settings []Gate, f factfile.Fact) *errtypes.Finding {
	prefixed := slices.ContainsFunc(settings, func(s Gate) bool { return s.Prefixed })
	switch {
	case prefixed && f.Class != prefixedGates:
		return invalid("this program does not know the prefix kube:", "write the gates without it")
	case prefixed && slices.ContainsFunc(settings, func(s Gate) bool { return !s.Prefixed }):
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
		if a.Malformed {
			continue
		}
		if placeholder.In(a.Name) || placeholder.In(a.Value) {
			j.skip(i, "a feature gate", placeholder.Why)
		} else if on, err := strconv.ParseBool(a.Value); err == nil {
			j.gate(i, Gate{Name: a.Name, On: on}, "")
		}
	}
}

// gate judges one setting. It is the given part of the argument, or all of it.
func (j *judge) gate(arg int, s Gate, part string) {
	p, bad := j.gateProblem(arg, s)
	if bad {
		p.OfName = part == "" && p.Rule != ruleLockedGate
		if p.Remedy = p.Remedy.of(part); j.contested[s.Name] {
			p.Remedy = nil // Without this Gate, the other would count.
		}
		j.add(p)
	}
}

func (j *judge) gateProblem(arg int, s Gate) (p Problem, bad bool) {
	h := j.history(factfile.Gate, s.Name)
	if h.status != present {
		return j.absentGate(arg, s, h), true
	}
	g := h.fact
	flipped := s.On && g.Off || !s.On && g.On
	p = Problem{Arg: arg, Rule: ruleDeprecatedGate, Severity: errtypes.Warning}
	switch {
	case g.Locked && flipped:
		p.Rule = ruleLockedGate
		p.Message = fmt.Sprintf("%s refuses %s=%t: it is locked to %t since %s", j.Program, s.Name, s.On, g.On, j.lockedSince(s.Name))
		p.Hint = fmt.Sprintf("remove it once the cluster works with it %s", onOrOff(g.On))
		unlocked := func(f factfile.Fact) bool { return !f.Locked || f.On == s.On }
		if j.Release != 0 || !slices.ContainsFunc(j.variants(factfile.Gate, s.Name), unlocked) {
			p.Severity = errtypes.Error
		}
	case g.Class == factfile.GA && flipped && !j.knowsLocks():
		p.Rule = ruleLockedGate
		p.Message = fmt.Sprintf("the feature gate %s is GA, and %s refuses %s=%t if it is locked", s.Name, j.Program, s.Name, s.On)
	case g.Class == factfile.GA:
		p.Message = fmt.Sprintf("%s is GA; its gate %s", s.Name, j.gateEnd(s.Name))
	case g.Class == factfile.Deprecated:
		p.Message = fmt.Sprintf("the gate %s is deprecated, and %s", s.Name, j.gateEnd(s.Name))
	default:
		return p, false
	}
	if g.Locked && !flipped && j.Release != 0 {
		p.Hint, p.Remedy = "remove it: that changes nothing", dropping(s.Name)
	}
	return p, true
}

// firstFeatureList is the first release without programs whose source lists every lock.
const firstFeatureList cluster.Release = 35

// knowsLocks reports whether a gate that the facts do not call locked is certain not to be.
func (j *judge) knowsLocks() bool {
	facts := j.facts()
	return facts.Minor == j.Release && (facts.Source == factfile.Programs || facts.Minor >= firstFeatureList)
}

// gateEnd says when a gate that the release still has goes.
func (j *judge) gateEnd(name string) string {
	if last := (Program{Component: j.Component}).history(factfile.Gate, name); last.status == removed {
		return "is removed " + last.when
	}
	return "will go"
}

func (j *judge) absentGate(arg int, s Gate, h history) Problem {
	p, meant := j.absent(arg, factfile.Gate, s.Name, h)
	if first, ok := backportedGates[s.Name]; ok && h.status == tooNew && j.Release >= first {
		p.Severity, p.Hint = errtypes.Warning, "make sure that the cluster runs one of them"
		p.Message = fmt.Sprintf("only the later patch releases of %s have the feature gate %s", j.Program, s.Name)
	}
	if h.status == removed {
		last := h.fact
		// What was never finished is taken out. Anything else stays as it last was.
		// Programs before 1.26 do not report the default of a GA or deprecated gate.
		stays := last.On && last.Locked || last.Class == factfile.GA && !last.Off
		off := last.Off || last.Class == factfile.Deprecated && !last.On
		switch meant = renamedGates[s.Name]; {
		case meant != "":
			p.Hint = "it was renamed to " + meant
		case s.On && stays || !s.On && off:
			p.Hint = fmt.Sprintf("remove the gate; it is always %s", onOrOff(s.On))
			p.Remedy = dropping(s.Name)
		case stays || off && last.Class != factfile.Alpha:
			p.Hint = fmt.Sprintf("it is always %s now; remove the gate if that suits the cluster", onOrOff(stays))
		default:
			p.Hint = "see the release notes, and then remove it"
		}
	}
	if _, taken := j.gates[meant]; meant != "" && !taken {
		if h := j.history(factfile.Gate, meant); h.status == present && (!h.fact.Locked || h.fact.On == s.On) {
			p.Remedy = renaming(meant)
		}
	}
	if p.Severity != errtypes.Error {
		p.Remedy = nil
	}
	return p
}

func onOrOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}
