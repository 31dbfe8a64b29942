package components

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components/internal/kubefacts"
	"github.com/clustercfg/clustercfg/components/internal/kubeflags"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/factfile"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// A Component is the name of a program that a cluster runs.
type Component = cluster.Component

// The components. Etcd stands for the version of it that a Kubernetes release ships. The
// arguments of CloudControllerManager can be read and edited, but its flags are not known.
const (
	APIServer              = cluster.APIServer
	ControllerManager      = cluster.ControllerManager
	Scheduler              = cluster.Scheduler
	Kubelet                = cluster.Kubelet
	KubeProxy              = cluster.KubeProxy
	Etcd                   = cluster.Etcd
	CloudControllerManager = cluster.CloudControllerManager
)

// A Program is a component in one Kubernetes release. The zero Program lists all flags
// and gates as not checked.
type Program struct {
	Component Component
	// Release may be zero. A setting is then an error only if every known release refuses it.
	Release cluster.Release
}

// New returns the Program for a component and a Kubernetes version, such as "1.34"
// or "v1.34.3+k3s1". The patch number is ignored, and the version may be empty. It
// fails for a component whose flags are not known.
func New(component Component, version string) (Program, error) {
	p := Program{component, cluster.ReleaseOf(version)}
	if all := append(factfile.Components(), cluster.Etcd); !p.flags().Known() {
		return Program{}, &errtypes.Finding{
			Reason: errtypes.InvalidValue, Field: "component",
			Message: fmt.Sprintf("%s is not a known component", phrase.Quote(string(component))),
			Hint:    "use one of " + phrase.List(all, len(all)),
		}
	}
	if version != "" && p.Release == 0 {
		return Program{}, &errtypes.Finding{
			Reason: errtypes.InvalidValue, Field: "version",
			Message: fmt.Sprintf("%s is not a Kubernetes version", phrase.Quote(version)),
			Hint:    "write it like 1.34 or v1.34.3",
		}
	}
	return p, nil
}

func (p Program) flags() kubeflags.Program { return kubeflags.Program(p) }

// String returns a name such as "kubelet 1.34".
func (p Program) String() string { return p.flags().String() }

// An Arg is the argument --Name=Value. In JSON it has the form of kubeadm's extraArgs.
type Arg struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// CheckArgs is [Args.Check] for names and values. The field of a finding is the flag,
// such as "--feature-gates".
func (p Program) CheckArgs(args []Arg) errtypes.Report {
	a := p.Args(Holder{})
	return a.check(a.unwritten(args))
}

// CheckCommandLine is [Args.Check] for the words that follow the program's name, such
// as "--v=2", or "--v" and then "2".
func (p Program) CheckCommandLine(words []string) errtypes.Report {
	return p.CommandLine(words).Check()
}

// CheckGates checks feature gates, such as the featureGates of a config file. The
// field of a finding is the gate's name.
func (p Program) CheckGates(gates map[string]bool) errtypes.Report {
	a := p.Args(Holder{Form: GateMap})
	return a.check(a.unwritten(gateArgs(gates)))
}

// gateArgs returns gates as names and values, in the order of their names.
func gateArgs(gates map[string]bool) []Arg {
	var args []Arg
	for _, name := range slices.Sorted(maps.Keys(gates)) {
		args = append(args, Arg{name, strconv.FormatBool(gates[name])})
	}
	return args
}

// Validate returns an error if the program refuses the argument whatever the others are.
func (p Program) Validate(arg Arg) error { return p.Args(Holder{}).refusal(nil, []Arg{arg}) }

// A Release is a Kubernetes release whose flags, feature gates and admission
// plugins this package knows.
type Release struct {
	// Version is the minor release, such as "1.34".
	Version string
	// FromPrograms is true if the release's flags, gates and plugins were read from
	// the real programs. Otherwise they come from its documentation or source, and an
	// unknown name is only a warning.
	FromPrograms bool
}

// Releases returns the known releases, oldest first. For an older one, flags and
// gates are not checked, and of a config file only the keys and their types are. A
// newer one is checked like the newest, but an unknown name is only a warning.
func Releases() []Release {
	var releases []Release
	for _, m := range kubefacts.Minors() {
		if source := kubefacts.Of(m).Source; source != factfile.Archive {
			releases = append(releases, Release{m.String(), source == factfile.Programs})
		}
	}
	return releases
}

// ReleaseWithEtcd returns the release by which to check a version of etcd, such as the tag
// "3.6.5-0": the first that ships it. It is 0 for text that is no version.
func ReleaseWithEtcd(version string) cluster.Release { return kubefacts.ReleaseWithEtcd(version) }
