package kubeflags

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components/internal/kubefacts"
	"github.com/clustercfg/clustercfg/internal/factfile"
)

// A status says whether a program's release has a name.
type status int

const (
	unknown status = iota // no release has it
	present
	removed // only earlier releases have it
	tooNew  // only later releases have it
)

// A history is what is known about a name, as seen from one release.
type history struct {
	status status
	// fact is from the release itself, or else from the nearest that has the name.
	fact factfile.Fact
	// when is such as "in 1.33": the release that removed or added the name.
	when string
	// proven is true if the real program of the release was asked.
	proven bool
}

// facts returns the program's own facts, or else those of the nearest release
// before it. With no release, that is the newest.
func (p Program) facts() *kubefacts.Release {
	minors := kubefacts.Minors()
	for _, m := range slices.Backward(minors) {
		if m <= p.Release || p.Release == 0 {
			return kubefacts.Of(m)
		}
	}
	return kubefacts.Of(minors[0])
}

func (p Program) history(kind factfile.Kind, name string) history {
	own := p.facts()
	h := history{proven: own.Minor == p.Release && (own.Source == factfile.Programs || p.Component == cluster.Etcd)}
	if f, ok := own.Lookup(p.Component, kind, name); ok {
		h.status, h.fact = present, f
		return h
	}
	for _, m := range kubefacts.Minors() {
		r := kubefacts.Of(m)
		f, ok := r.Lookup(p.Component, kind, name)
		switch {
		case !ok:
		case m < own.Minor:
			h.status, h.fact, h.when = removed, f, p.removedWhen(r, f)
		case h.status == removed && !h.proven: // The references left it out for a while.
			h.status = present
			return h
		default:
			h.status, h.fact, h.when = tooNew, f, "in "+p.versionIn(m)
			return h
		}
	}
	return h
}

// removedWhen dates the removal of a name whose last release is r.
func (p Program) removedWhen(r *kubefacts.Release, f factfile.Fact) string {
	if r.Source == factfile.Archive { // The references are often a release late.
		return fmt.Sprintf("in %s or earlier", p.versionIn(cmp.Or(f.Until, r.Minor)+1))
	}
	return "in " + p.versionIn(r.Minor+1)
}

// variants returns the facts about a name in every release that has it.
func (p Program) variants(kind factfile.Kind, name string) []factfile.Fact {
	var facts []factfile.Fact
	for _, m := range kubefacts.Minors() {
		if f, ok := kubefacts.Of(m).Lookup(p.Component, kind, name); ok {
			facts = append(facts, f)
		}
	}
	return facts
}

// lockedSince returns the first release of the run, up to the program's own, in
// which a gate is known to be locked.
func (p Program) lockedSince(name string) cluster.Release {
	since := p.facts().Minor
	for r := kubefacts.Of(since - 1); r != nil; r = kubefacts.Of(since - 1) {
		if f, _ := r.Lookup(p.Component, factfile.Gate, name); !f.Locked {
			break
		}
		since--
	}
	return since
}

// reprieved reports whether the newest release has a flag and does not call it deprecated.
func (p Program) reprieved(flag string) bool {
	f, ok := Program{}.facts().Lookup(p.Component, factfile.Flag, flag)
	return ok && !f.Deprecated && !f.InConfig
}

// owners returns the other programs of the release that have a name.
func (p Program) owners(kind factfile.Kind, name string) []cluster.Component {
	return slices.DeleteFunc(factfile.Components(), func(c cluster.Component) bool {
		_, ok := p.facts().Lookup(c, kind, name)
		return !ok || c == p.Component
	})
}
