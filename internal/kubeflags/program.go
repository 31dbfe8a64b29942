// Package kubeflags judges the arguments, feature gates and admission plugins of a
// Kubernetes program. Package components is its public face. The readers here take
// arguments from YAML, so that findings have their place and their fixes.
//
// The arguments are taken to be only some of the program's: kubeadm, k3s or a
// config file supply the rest. So a flag that those supply is never missing.
package kubeflags

import (
	"fmt"
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/kubefacts"
	"github.com/clustercfg/clustercfg/internal/limits"
)

// A Component is the name of a program.
type Component = kubefacts.Component

// The programs that can be judged.
const (
	APIServer         = kubefacts.APIServer
	ControllerManager = kubefacts.ControllerManager
	Scheduler         = kubefacts.Scheduler
	Kubelet           = kubefacts.Kubelet
	Proxy             = kubefacts.Proxy
)

// A Program is a component in one release. If the release is 0, only what no
// release accepts is an error.
type Program struct {
	Component Component
	Release   cluster.Release
}

// String returns a name such as "kubelet 1.34".
func (p Program) String() string {
	if p.Release == 0 {
		return string(p.Component)
	}
	return fmt.Sprintf("%s %s", p.Component, p.Release)
}

// Check judges arguments.
func (p Program) Check(args []Arg) errtypes.Report { return p.judge(args, (*judge).flags).report() }

// CheckGates judges the entries of a featureGates map.
func (p Program) CheckGates(gates []Arg) errtypes.Report {
	return p.judge(gates, (*judge).gateMap).report()
}

// GateEnabled returns the default of a gate, and whether that is known. A gate
// that has been removed stays as it last was.
func (p Program) GateEnabled(name string) (on, known bool) {
	if p.Release == 0 {
		return false, false
	}
	switch h := p.history(kubefacts.Gate, name); h.status {
	case present, removed:
		return h.fact.Default()
	case tooNew:
		return false, true
	default:
		return false, false
	}
}

// A judge gathers what is wrong with one list of arguments.
type judge struct {
	Program
	args     []Arg
	problems []problem
	skipped  []errtypes.Skip
	// given holds the index of the last use of each flag.
	given map[string]int
	// gates holds the last setting of each gate in the arguments. It is nil if
	// they cannot be told.
	gates map[string]bool
	// contested holds the gates that are set both ways.
	contested map[string]bool
}

// A problem is a finding before it has its place.
type problem struct {
	arg           int
	rule          errtypes.Rule
	reason        errtypes.Reason
	severity      errtypes.Severity
	message, hint string
	// ofName is true if the argument's name is at fault, and not its value.
	ofName bool
	// related is the other argument of a conflict.
	related *Arg
	// remedy is nil unless there is one that keeps the behaviour.
	remedy *remedy
}

func (p Program) judge(args []Arg, run func(*judge)) *judge {
	j := &judge{Program: p, args: args}
	if len(args) == 0 {
		return j
	}
	minors := kubefacts.Minors()
	oldest, newest := minors[1], minors[len(minors)-1]
	what := fmt.Sprintf("%s's flags and feature gates", p.Component)
	switch {
	case !slices.Contains(kubefacts.Components(), p.Component):
		j.skip(0, "flags and feature gates", "the program is not a known Kubernetes component")
		return j
	case p.Release == 0:
		j.skip(0, "whether the cluster's release of "+string(p.Component)+" has these flags and feature gates", "no Kubernetes version was given")
	case p.Release < oldest:
		j.skip(0, what, fmt.Sprintf("releases before %s are not known", oldest))
		return j
	case p.Release > newest:
		j.skip(0, "what has changed in "+what, fmt.Sprintf("releases after %s are not known", newest))
	}
	run(j)
	return j
}

func (j *judge) add(p problem) { j.problems = append(j.problems, p) }

func (j *judge) skip(arg int, what, why string) {
	j.skipped = append(j.skipped, errtypes.Skip{Position: j.args[arg].Position(), What: what, Why: why})
}

// maxFixes bounds the work on a huge list, because each fix is a trial edit.
const maxFixes = 50

func (j *judge) report() errtypes.Report {
	report := errtypes.Report{Skipped: j.skipped}
	slices.SortStableFunc(j.problems, func(a, b problem) int { return a.arg - b.arg })
	fixes, tally := 0, limits.Tally{}
	for _, p := range j.problems {
		if tally.Full(p.rule) {
			continue
		}
		tally[p.rule]++
		f, a := j.finding(p), j.args[p.arg]
		if p.remedy != nil && a.placed && fixes < maxFixes {
			fixes++
			f.Fixes = a.entry.Fix(p.remedy.message, func() error { return a.apply([]*remedy{p.remedy}) })
		}
		report.Findings = append(report.Findings, f)
	}
	limits.NoteFullRule(&report)
	return report
}

func (j *judge) finding(p problem) errtypes.Finding {
	a := j.args[p.arg]
	f := a.Finding(p.rule, p.reason, p.message, p.hint)
	f.Severity = p.severity
	if p.ofName {
		a.atName(f)
	}
	if p.related != nil && p.related.placed {
		f.Related = []errtypes.Position{p.related.Position()}
	}
	return *f
}
