package components

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/kubefacts"
	"github.com/clustercfg/clustercfg/internal/kubeflags"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// A Component is the name of a Kubernetes program.
type Component string

// The components.
const (
	APIServer              Component = "kube-apiserver"
	ControllerManager      Component = "kube-controller-manager"
	Scheduler              Component = "kube-scheduler"
	Kubelet                Component = "kubelet"
	KubeProxy              Component = "kube-proxy"
	Etcd                   Component = "etcd"
	CloudControllerManager Component = "kube-cloud-controller-manager"
)

// A Program is a component in one Kubernetes release. It is safe for concurrent
// use. The zero Program lists all flags and gates as not checked, and fails to
// check a config.
type Program struct {
	flags kubeflags.Program
}

// New returns the Program for a component and a Kubernetes version, such as "1.34"
// or "v1.34.3+k3s1". The patch number is ignored. If the version is empty, a
// setting is an error only if every known release refuses it.
func New(component Component, version string) (Program, error) {
	p := kubeflags.Program{Component: kubeflags.Component(component), Release: cluster.ReleaseOf(version)}
	if all := kubefacts.Components(); !slices.Contains(all, p.Component) {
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
	return Program{p}, nil
}

// String returns a name such as "kubelet 1.34".
func (p Program) String() string { return p.flags.String() }

// An Arg is the argument --Name=Value.
type Arg struct {
	Name, Value string
}

// CheckArgs checks arguments: their names, their values, the feature gates and
// admission plugins that they list, and how they go together. The field of a
// finding is the flag, such as "--feature-gates".
func (p Program) CheckArgs(args []Arg) errtypes.Report {
	read := make([]kubeflags.Arg, len(args))
	for i, a := range args {
		read[i] = kubeflags.Plain(a.Name, a.Value)
	}
	return p.flags.Check(read)
}

// CheckCommandLine is [Program.CheckArgs] for the words that follow the program's
// name, such as "--v=2", or "--v" and then "2".
func (p Program) CheckCommandLine(words []string) errtypes.Report {
	return p.flags.Check(kubeflags.Words(words))
}

// CheckGates checks feature gates, such as the featureGates of a config file. The
// field of a finding is the gate's name.
func (p Program) CheckGates(gates map[string]bool) errtypes.Report {
	var read []kubeflags.Arg
	for _, name := range slices.Sorted(maps.Keys(gates)) {
		read = append(read, kubeflags.Arg{Name: name, Value: strconv.FormatBool(gates[name]), Field: name})
	}
	return p.flags.CheckGates(read)
}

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
		if source := kubefacts.Of(m).Source; source != kubefacts.Archive {
			releases = append(releases, Release{m.String(), source == kubefacts.Programs})
		}
	}
	return releases
}
