package kubeflags

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
)

// A remedy is an edit of one argument that keeps the program's behaviour.
type remedy struct {
	message string
	// part is the gate or plugin in the argument's list that is edited. If it is
	// empty, the argument itself is.
	part string
	// rename is the new name. If it is empty, the argument or part is dropped.
	rename string
}

func dropping(name string) *remedy { return &remedy{message: "remove " + name} }

func renaming(name string) *remedy { return &remedy{message: "rename it to " + name, rename: name} }

// of makes the remedy one for a part of a list.
func (r *remedy) of(part string) *remedy {
	if r != nil {
		r.part = part
	}
	return r
}

// apply makes the remedies of one argument, as part of an edit of its stream.
func (a Arg) apply(remedies []*remedy) error {
	name, parts := a.Name, strings.Split(a.Value, ",")
	for _, r := range remedies {
		switch {
		case r.part == "" && r.rename == "":
			return a.drop()
		case r.part == "":
			name = r.rename
		case r.rename == "":
			parts = slices.DeleteFunc(parts, func(part string) bool { return partName(part) == r.part })
		default:
			for i, part := range parts {
				if partName(part) == r.part {
					parts[i] = strings.Replace(part, r.part, r.rename, 1)
				}
			}
		}
	}
	value := strings.Join(parts, ",")
	if a.flag() == "feature-gates" && !strings.HasPrefix(a.Value, " ") {
		value = strings.TrimLeft(value, " ") // The space followed the comma of a removed gate.
	}
	// An empty list of plugins to enable still overrides the one that kubeadm gives.
	if value != a.Value && strings.Trim(value, ", ") == "" && a.flag() != enablePlugins {
		return a.drop()
	}
	return a.rewrite(name, value)
}

// partName returns the name in a part of a list, such as "kube:Name=true".
func partName(part string) string {
	name, _, _ := strings.Cut(part, "=")
	return strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(name), gatePrefix))
}

// A Plan says what arguments need for a program to start.
type Plan struct {
	// Changes are the errors that Apply removes without changing the behaviour.
	// The hint of each says what is done.
	Changes errtypes.Findings
	// Blockers are the errors that need a person to decide.
	Blockers errtypes.Findings

	args     []Arg
	remedies map[int][]*remedy
}

// Upgrade plans the move of arguments from an earlier release to the program's.
func (p Program) Upgrade(args []Arg) Plan { return p.judge(args, (*judge).flags).plan() }

// UpgradeGates is [Program.Upgrade] for the entries of a featureGates map.
func (p Program) UpgradeGates(gates []Arg) Plan { return p.judge(gates, (*judge).gateMap).plan() }

func (j *judge) plan() Plan {
	plan := Plan{args: j.args, remedies: map[int][]*remedy{}}
	for _, p := range j.problems {
		switch f := j.finding(p); {
		case p.severity != errtypes.Error:
		case p.remedy == nil || !j.args[p.arg].placed:
			plan.Blockers = append(plan.Blockers, f)
		default:
			f.Hint = p.remedy.message
			plan.Changes = append(plan.Changes, f)
			plan.remedies[p.arg] = append(plan.remedies[p.arg], p.remedy)
		}
	}
	return plan
}

// Apply makes the changes. Call it once, inside an Edit of the arguments' stream,
// and before any other edit of their list.
func (p Plan) Apply() error {
	// From the end, so that a removal does not move the items that are yet to do.
	for i, a := range slices.Backward(p.args) {
		if remedies := p.remedies[i]; remedies != nil {
			if err := a.apply(remedies); err != nil {
				return err
			}
		}
	}
	return nil
}
