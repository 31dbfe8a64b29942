// Package kubeflags judges the arguments, feature gates and admission plugins of a
// Kubernetes program. It does not know how they are written: package components
// reads them, gives each problem its place, and carries out the remedies.
package kubeflags

import (
	"fmt"
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components/internal/kubefacts"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/factfile"
)

// A Program is a component in one release. If the release is 0, only what no
// release accepts is an error.
type Program struct {
	Component cluster.Component
	Release   cluster.Release
}

// String returns a name such as "kubelet 1.34" or "etcd 3.6".
func (p Program) String() string {
	if p.Release == 0 {
		return string(p.Component)
	}
	return fmt.Sprintf("%s %s", p.Component, p.versionIn(p.Release))
}

// versionIn returns the version that the program has in a release of Kubernetes.
func (p Program) versionIn(m cluster.Release) string {
	if p.Component == cluster.Etcd {
		return kubefacts.EtcdVersion(m)
	}
	return m.String()
}

// Known reports whether there are facts about the component.
func (p Program) Known() bool {
	return p.Component == cluster.Etcd || slices.Contains(factfile.Components(), p.Component)
}

// Options say where arguments come from. The fields without a comment are those of
// components.Holder.
type Options struct {
	Distro                        cluster.Distro
	Defaults                      []Arg
	Consumed                      []string
	Open, Complete, FlagsAreUsual bool
	// GateMap says that the arguments are the entries of a featureGates map.
	GateMap bool
	// Singly judges each argument by itself, and not how they go together.
	Singly bool
}

// NoArg is the index of no argument. A problem or skip that has it is about the whole list.
const NoArg = -1

// A Problem is a finding before it has its place.
type Problem struct {
	Arg  int // the index of the argument
	Rule *errtypes.RuleInfo
	// Reason is empty if it is the rule's.
	Reason        errtypes.Reason
	Severity      errtypes.Severity
	Message, Hint string
	// OfName is true if the argument's name is at fault, and not its value.
	OfName bool
	// Related holds the index of the other argument of a conflict.
	Related []int
	// Lost holds each "flag=item" of the distribution's own that the argument leaves out of a list.
	Lost []string
	// Remedy is nil unless there is one that keeps the behaviour.
	Remedy *Remedy
}

// A Skip says what was not judged about an argument.
type Skip struct {
	Arg       int
	What, Why string
	Reason    errtypes.Reason
}

// ReasonNoRelease is the reason of a skip that a release would make unnecessary.
const ReasonNoRelease errtypes.Reason = "NoRelease"

// Judge returns what is wrong with the arguments, in their order.
func (p Program) Judge(args []Arg, opts Options) ([]Problem, []Skip) {
	if len(args) == 0 && !opts.Complete {
		return nil, nil
	}
	j := &judge{Program: p, Options: opts, args: args}
	switch {
	case !j.hasFacts():
		j.syntaxOnly()
	case opts.GateMap:
		j.gateMap()
	default:
		j.flags()
	}
	slices.SortStableFunc(j.problems, func(a, b Problem) int { return a.Arg - b.Arg })
	return j.problems, j.skipped
}

// A judge gathers what is wrong with one list of arguments.
type judge struct {
	Program
	Options
	args     []Arg
	problems []Problem
	skipped  []Skip
	// given holds the index of the last use of each flag.
	given map[string]int
	// gates holds the last setting of each gate in the arguments. It is nil if
	// they cannot be told.
	gates map[string]bool
	// contested holds the gates that are set both ways.
	contested map[string]bool
}

// hasFacts reports whether the program's flags are known, and notes what is not.
func (j *judge) hasFacts() bool {
	minors := kubefacts.Minors()
	oldest, newest := minors[1], minors[len(minors)-1]
	what, first := fmt.Sprintf("%s's flags and feature gates", j.Component), min(0, len(j.args)-1)
	switch {
	case j.Component == "":
		j.skip(first, "flags and feature gates", "the program is not a known Kubernetes component")
		return false
	case !j.Known():
		j.skip(first, fmt.Sprintf("%s's flags", j.Component), "clustercfg has no list of them")
		return false
	case j.Release == 0:
		j.skip(first, "flags and gates that depend on the release", "no Kubernetes version was given")
		j.skipped[len(j.skipped)-1].Reason = ReasonNoRelease
	case j.Release < oldest:
		j.skip(first, what, fmt.Sprintf("releases before %s are not known", j.versionIn(oldest)))
		return false
	case j.Release > newest:
		j.skip(first, "what has changed in "+what, fmt.Sprintf("releases after %s are not known", j.versionIn(newest)))
	}
	return true
}

func (j *judge) add(p Problem) {
	if j.Open && p.Rule.Whole {
		j.skip(p.Arg, "a flag that depends on others", "something else adds to the arguments")
		return
	}
	j.problems = append(j.problems, p)
}

func (j *judge) skip(arg int, what, why string) {
	j.skipped = append(j.skipped, Skip{Arg: arg, What: what, Why: why})
}
