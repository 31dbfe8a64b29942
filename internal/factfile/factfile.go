// Package factfile is the format of the files that list a release's flags, feature gates
// and admission plugins. The generators in conformance write them, and package components,
// which holds them, reads them.
package factfile

import (
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
)

// Components returns the five programs of Kubernetes itself, and so not etcd.
func Components() []cluster.Component {
	return []cluster.Component{cluster.APIServer, cluster.ControllerManager, cluster.Scheduler, cluster.Kubelet, cluster.KubeProxy}
}

// A Kind is a kind of name that a program knows.
type Kind string

// The kinds of name.
const (
	Flag   Kind = "flag"
	Gate   Kind = "gate"
	Plugin Kind = "plugin"
)

// A Source says where the facts of a release were taken from.
type Source string

// The sources of facts.
const (
	// Programs means that the real programs were asked, so the lists are complete.
	Programs Source = "programs"
	// References means the published references, which may leave a name out.
	References Source = "references"
	// Archive means every name that the references of this or any earlier
	// release list. It describes no single release.
	Archive Source = "archive"
)

// The stages of a feature gate.
const (
	Alpha      = "alpha"
	Beta       = "beta"
	GA         = "ga"
	Deprecated = "deprecated"
)

// A Fact is what one program of one release knows about one name.
type Fact struct {
	Kind Kind
	Name string
	// Class is a flag's type as --help names it, or a gate's stage.
	Class string
	// On and Off give the default of a gate or plugin. If it is not known, both are false.
	On, Off bool
	// Locked means that a gate refuses any value but its default.
	Locked bool
	// Deprecated marks a flag that is due to be removed.
	Deprecated bool
	// InConfig marks a flag that is deprecated in favour of the config file.
	InConfig bool
	// Until is the last release that had a name in the archive, if that is known.
	Until cluster.Release
}

// Default returns the default of a gate or plugin, and whether it is known.
func (f Fact) Default() (on, known bool) { return f.On, f.On || f.Off }

// A Release is the facts of one Kubernetes release.
type Release struct {
	Minor  cluster.Release
	Source Source
	// Detail names the exact version of the programs, or the references.
	Detail string

	facts map[key][]held
}

type key struct {
	kind Kind
	name string
}

// held is a fact with the programs that it is true of.
type held struct {
	Fact
	by []cluster.Component
}

// Lookup returns what a program knows about a name.
func (r *Release) Lookup(c cluster.Component, kind Kind, name string) (Fact, bool) {
	for _, h := range r.facts[key{kind, name}] {
		if slices.Contains(h.by, c) {
			return h.Fact, true
		}
	}
	return Fact{}, false
}

// Names returns the names of one kind that a program knows, in order.
func (r *Release) Names(c cluster.Component, kind Kind) []string {
	var names []string
	for k := range r.facts {
		if _, ok := r.Lookup(c, kind, k.name); ok && k.kind == kind {
			names = append(names, k.name)
		}
	}
	slices.Sort(names)
	return names
}

// Add records a fact about a program, unless the program has that name already.
func (r *Release) Add(c cluster.Component, f Fact) {
	if _, ok := r.Lookup(c, f.Kind, f.Name); ok {
		return
	}
	k := key{f.Kind, f.Name}
	if i := slices.IndexFunc(r.facts[k], func(h held) bool { return h.Fact == f }); i >= 0 {
		r.facts[k][i].by = append(slices.Clip(r.facts[k][i].by), c)
		return
	}
	r.hold(held{f, []cluster.Component{c}})
}

func (r *Release) hold(h held) {
	if r.facts == nil {
		r.facts = map[key][]held{}
	}
	k := key{h.Kind, h.Name}
	r.facts[k] = append(r.facts[k], h)
}
