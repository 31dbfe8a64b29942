package components

import (
	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// A Place is where a value stands in a YAML or JSON document. Only the packages of this
// module that read a format can make one. The zero Place is in no document.
type Place yamltree.Place

// A Form is a way to write a list of arguments.
type Form int

// The forms.
const (
	Words      Form = iota // --v=2, or --v and then 2, as in a container's command and args
	Mapping                // v: "2", as in kubeadm's v1beta3
	NameValues             // - {name: v, value: "2"}, as in kubeadm's v1beta4
	Pairs                  // - v=2, as in k3s, where v+=2 adds to the default
	GateMap                // ImageVolume: true, as in a config file's featureGates
)

// A Holder describes a kind of document that holds a program's arguments.
type Holder struct {
	Form Form
	// Distro is the distribution that starts the program, if that is known.
	Distro cluster.Distro
	// Defaults are the flags that the distribution passes by itself. An argument of the
	// same name takes the place of one.
	Defaults []Arg
	// Consumed names the flags that the distribution takes out for itself, so that the
	// program never sees them.
	Consumed []string
	// Open says that something else adds to the list, as to a patch or a template.
	// Nothing is then reported as missing.
	Open bool
	// Complete says that the list is the whole command line. Otherwise a flag that every
	// installer supplies, such as --etcd-servers, is not reported as missing.
	Complete bool
	// FlagsAreUsual says that the holder's users configure the kubelet with flags, and so
	// need no advice to use its config file.
	FlagsAreUsual bool
	// UniqueNames says that the holder refuses two arguments of one name.
	UniqueNames bool
}

// Args returns the program's arguments that a document holds. Nothing needs to be at
// the places yet. It is for the packages of this module that read a format, such as
// kubeadmcfg, k3scfg and pods. Other programs go through those, or use [Program.CommandLine].
//
// The form Words takes a container's command and then its args. Pairs takes any number
// of strings and lists of them. The other forms take one place.
func (p Program) Args(h Holder, places ...Place) *Args {
	a := &Args{program: p, holder: h}
	for _, at := range places {
		if at := yamltree.Place(at); at.Stream() != nil {
			a.places = append(a.places, at)
		}
	}
	return a
}
