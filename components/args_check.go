package components

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/clustercfg/clustercfg/components/internal/kubeflags"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/gate"
)

// Check checks the arguments: their names, their values, the feature gates and admission
// plugins that they list, how they go together, and what they take away from the
// distribution's own. An error means that the program does not start.
//
// A finding in a document may have a fix, after which the program does what was asked.
func (a *Args) Check() errtypes.Report { return a.check(a.entries()) }

func (a *Args) judge(entries []entry, singly bool) ([]kubeflags.Problem, []kubeflags.Skip) {
	h := a.holder
	return a.program.flags().Judge(plain(entries), kubeflags.Options{
		Distro: h.Distro, Defaults: plain(a.unwritten(h.Defaults)), Consumed: h.Consumed,
		Open: h.Open, Complete: h.Complete, FlagsAreUsual: h.FlagsAreUsual, GateMap: h.Form == GateMap, Singly: singly,
	})
}

func (a *Args) check(entries []entry) errtypes.Report {
	var found collect.Collector
	problems, skips := a.judge(entries, false)
	for _, s := range skips {
		found.Skips(errtypes.Skip{Position: a.flagAt(a.entryAt(entries, s.Arg)).Position, Reason: s.Reason, What: s.What, Why: s.Why})
	}
	given := map[string]bool{} // Only one argument may get a name, or it would override the other.
	for _, p := range problems {
		if !found.Wants(p.Rule, p.Severity) {
			continue
		}
		f := a.finding(entries, p)
		if p.Remedy != nil && entries[p.Arg].inYAML() && !given[p.Remedy.Rename] {
			given[p.Remedy.Rename] = p.Remedy.Rename != ""
			f.Fixes = entries[p.Arg].whole.Fix(p.Remedy.Message, func() error {
				return a.remedy(entries, map[int][]kubeflags.Remedy{p.Arg: {*p.Remedy}})
			})
		}
		found.Add(f)
	}
	return found.Report()
}

// entryAt returns the entry with an index. [kubeflags.NoArg] stands for the program's
// name, if the words have it, and else for the list.
func (a *Args) entryAt(entries []entry, i int) entry {
	if i != kubeflags.NoArg {
		return entries[i]
	}
	at := a.listPlace()
	if words, places := a.commandLine(); places != nil && a.firstArgument(words) > 0 {
		at = places[a.firstArgument(words)-1]
	}
	return entry{whole: at, value: at}
}

func (a *Args) finding(entries []entry, p kubeflags.Problem) errtypes.Finding {
	at := a.flagAt
	if p.OfName {
		at = a.nameAt
	}
	f := at(a.entryAt(entries, p.Arg)).Breaks(p.Rule, p.Message, p.Hint)
	f.Severity, f.Reason = p.Severity, cmp.Or(p.Reason, f.Reason)
	if p.Lost != nil { // Whoever sets a list has not asked to drop the distribution's items from it.
		f.Cause = gate.ErrNeedsForce
	}
	for _, other := range p.Related {
		if entries[other].inYAML() {
			f.Related = append(f.Related, entries[other].value.Position())
		}
	}
	return *f
}

// refusal returns the errors that new arguments have by themselves. Those that stay
// beside them count only where they change how a value is read.
func (a *Args) refusal(staying []entry, args []Arg) error {
	added := a.unwritten(args)
	for i, arg := range args {
		if f := kubeflags.NameFault(arg.Name); f != nil {
			at := a.flagAt(added[i])
			f.Field, f.Position = at.Field, at.Position
			return f
		}
	}
	if a.Force {
		return nil
	}
	return gate.NeedsForce(a.faults(slices.Concat(staying, added), len(staying)).Err())
}

// faults returns the errors that each entry from an index on has by itself.
func (a *Args) faults(entries []entry, from int) (found errtypes.Findings) {
	problems, _ := a.judge(entries, true)
	for _, p := range problems {
		if p.Arg >= from && p.Severity == errtypes.Error {
			found = append(found, a.finding(entries, p))
		}
	}
	return found
}

// Validate returns what a setter would refuse of the arguments as they stand. It is for a
// caller who has changed the document by other means. How they go together is left to [Args.Check].
func (a *Args) Validate() error {
	entries := a.entries()
	return append(a.faults(entries, 0), a.losses(nil, entries)...).Err()
}

// An Upgrade says what arguments or a config need for their program to start.
type Upgrade struct {
	// Changes are the errors that Apply removes without changing what the program does.
	// The hint of each says what is done.
	Changes errtypes.Findings
	// Blockers are the errors that a person must decide on.
	Blockers errtypes.Findings

	edits []func() error
}

// Upgrade plans the move of the arguments from an earlier release to their program's.
func (a *Args) Upgrade() Upgrade {
	var u Upgrade
	entries, remedies := a.entries(), map[int][]kubeflags.Remedy{}
	problems, _ := a.judge(entries, false)
	for _, p := range problems {
		switch f := a.finding(entries, p); {
		case p.Severity != errtypes.Error:
		case p.Remedy == nil:
			u.Blockers = append(u.Blockers, f)
		default:
			f.Hint = p.Remedy.Message
			u.Changes, remedies[p.Arg] = append(u.Changes, f), append(remedies[p.Arg], *p.Remedy)
		}
	}
	u.edits = append(u.edits, func() error {
		if len(remedies) == 0 {
			return nil
		}
		now := a.entries()
		if !slices.Equal(plain(now), plain(entries)) {
			return &errtypes.Finding{Reason: errtypes.Conflict, Message: "the arguments have changed since the upgrade was planned", Hint: "plan it again"}
		}
		return a.remedy(now, remedies)
	})
	return u
}

// Apply makes the changes, whether or not there are blockers. It fails if the arguments
// have been edited since the plan was made.
func (u Upgrade) Apply() error {
	for _, edit := range u.edits {
		if err := edit(); err != nil {
			return err
		}
	}
	return nil
}

// Equal reports whether two plans have the same changes and blockers.
func (u Upgrade) Equal(other Upgrade) bool {
	return reflect.DeepEqual(u.Changes, other.Changes) && reflect.DeepEqual(u.Blockers, other.Blockers)
}

// remedy carries out remedies, which are given by the index of their entry.
func (a *Args) remedy(entries []entry, remedies map[int][]kubeflags.Remedy) error {
	c := newChanges(entries)
	for i, list := range remedies {
		if after, stays := entries[i].After(list); stays {
			c.rewrite[i] = Arg{after.Name, after.Text()}
		} else {
			c.drop[i] = true
		}
	}
	return a.write(c)
}
