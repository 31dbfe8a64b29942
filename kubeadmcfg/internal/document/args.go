package document

import (
	"cmp"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// Args are the extra arguments of one component.
type Args struct {
	*components.Args
	List yamltree.Place
}

// Args returns the arguments that d holds for a component of a release.
func (d Document) Args(c components.Component, release cluster.Release) Args {
	return d.argsWith(c, release, components.Holder{Defaults: OwnFlags(c, d.Place)})
}

func (d Document) argsWith(c components.Component, release cluster.Release, holder components.Holder) Args {
	holder.Form, holder.Distro = components.NameValues, cluster.Kubeadm
	if d.APIVersion == spec.V1beta3 {
		holder.Form = components.Mapping
	}
	if c == components.Etcd {
		release, holder.Defaults = d.etcd(release)
	}
	_, keys, _ := spec.ArgsHome(c) // The callers name a component that has arguments.
	list := Reach(d.Place, keys...)
	return Args{components.Program{Component: c, Release: release}.Args(holder, components.Place(list)), list}
}

// etcd returns the release that ships the version of etcd which d asks for, and those of
// kubeadm's own flags that etcd refuses beside their experimental forms.
func (d Document) etcd(release cluster.Release) (cluster.Release, []components.Arg) {
	const firstWithGates = 34
	if tag := Lookup(d.Place, "etcd", "local", "imageTag"); tag.IsSet || !tag.Known {
		return components.ReleaseWithEtcd(tag.Text), nil
	}
	if release < firstWithGates {
		return release, nil
	}
	return release, []components.Arg{{Name: "feature-gates", Value: "InitialCorruptCheck=true"}, {Name: "watch-progress-notify-interval", Value: "5s"}}
}

// Flag returns what is written for a flag: its last value or, if it takes a list, all.
func (a Args) Flag(name string) Value {
	flag := a.Lookup(name)
	if !flag.Set {
		return Value{Place: a.List, Known: flag.Known}
	}
	return Value{Place: yamltree.Place(a.PlaceOf(name)), Text: flag.Value, IsSet: true, Known: flag.Known}
}

// FormFault reports a list of arguments that is not in the form of its API version.
func FormFault(list yamltree.Place, apiVersion string) *errtypes.Finding {
	kind, hint := yamltree.KindSequence, "in v1beta4, items have a name and a value"
	if apiVersion == spec.V1beta3 {
		kind, hint = yamltree.KindMapping, `in v1beta3, each argument is a "name: value" line`
	}
	f := finding.In(list.Expect(kind))
	if f != nil {
		f.Hint = hint
	}
	return f
}

// EditArgs edits a component's arguments in each document that can have them.
func (f *Config) EditArgs(c components.Component, edit func(Document, Args) error) error {
	kinds, keys, err := spec.ArgsHome(c)
	if err != nil {
		return cmp.Or(f.Unparsed(), err)
	}
	return f.EditEach(kinds, func(d Document) error {
		if _, err := d.Field(keys...); err != nil {
			return err
		}
		args := d.Args(c, f.Target())
		args.Force, args.CheckedLater = f.Force, f.Gated
		return edit(d, args)
	})
}

// Config returns the document as the kubelet or kube-proxy of a release gets it. For
// another kind, that is the config of no program.
func (d Document) Config(release cluster.Release) components.ConfigDocument {
	return components.ConfigDocument{Program: components.Program{Component: spec.ComponentOf(d.Kind), Release: release}, At: components.Place(d.Place), Kubeadm: true}
}
