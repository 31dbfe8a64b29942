package components

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/clustercfg/clustercfg/components/internal/configfile"
	"github.com/clustercfg/clustercfg/components/internal/kubeflags"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// A ConfigKind is a kind of config file that can be checked.
type ConfigKind struct {
	Component Component // that reads it
	// APIVersion is the newest that has the kind.
	APIVersion, Kind string
	// Flag is the component's flag that names the file. It is empty for the kind that
	// another file names: PodSecurityConfiguration.
	Flag string
}

// Matches reports whether a document with that apiVersion and kind is meant to be of
// this kind, even if they have a slip.
func (k ConfigKind) Matches(apiVersion, kind string) bool {
	return configfile.Kind(k.Kind).Matches(apiVersion, kind)
}

// ConfigKinds returns the kinds of config file that can be checked.
func ConfigKinds() []ConfigKind {
	var kinds []ConfigKind
	for _, k := range configfile.Kinds() {
		kinds = append(kinds, ConfigKind{k.Component(), k.APIVersion(), string(k), k.Flag()})
	}
	return kinds
}

// configKind returns the kind of the program's config that another format may hold, or "".
func (p Program) configKind() configfile.Kind {
	return map[Component]configfile.Kind{Kubelet: configfile.Kubelet, KubeProxy: configfile.Proxy}[p.Component]
}

// ConfigOptions say what else the program is given, besides the config file.
type ConfigOptions struct {
	// Kind is the kind that the file must have, as [ConfigKinds] names it. By default it
	// may have any that the program reads.
	Kind string
	// CommandLine holds the words after the program's name. A field that one of
	// its flags overrides is not checked. The flags themselves are not checked
	// either: use [Program.CheckCommandLine].
	CommandLine []string
	// Args is like CommandLine, for arguments that have been read already.
	Args *Args
	// Partial is for a file that is merged with others, such as a drop-in of the
	// kubelet's --config-dir. A field that it leaves out may be set elsewhere, so
	// nothing is reported that depends on such a field.
	Partial bool
}

// CheckConfig checks a file of one of the [ConfigKinds], in YAML or JSON. If the
// Program has no Component, the file's kind tells which it is.
//
// An error among the findings means that the program will not start. A key that the
// program does not read is only a warning, if it goes on without the key. The
// returned error is for input that cannot be read, or is not a config file of this program.
func (p Program) CheckConfig(r io.Reader, opts ConfigOptions) (errtypes.Report, error) {
	text, err := source.Read(r)
	if err != nil {
		return errtypes.Report{}, err
	}
	return p.CheckConfigText(text, opts)
}

// CheckConfigText is [Program.CheckConfig] for text that has a name, or is inside other text.
func (p Program) CheckConfigText(text *source.Text, opts ConfigOptions) (errtypes.Report, error) {
	kinds := slices.DeleteFunc(configfile.Kinds(), func(k configfile.Kind) bool {
		return p.Component != "" && p.Component != k.Component() || opts.Kind != "" && opts.Kind != string(k)
	})
	switch {
	case text == nil:
		return errtypes.Report{}, &errtypes.Finding{Reason: errtypes.Required, Message: "there is no text to check"}
	case len(kinds) == 0:
		return errtypes.Report{}, &errtypes.Finding{Reason: errtypes.Unsupported, Message: "the program has no such config file that can be checked"}
	}
	at, kind, findings, err := configfile.ReadFile(text, kinds, p.Release)
	if f := (*errtypes.Finding)(nil); opts.Kind != "" && errors.As(err, &f) && f.Reason == errtypes.Empty {
		f.Message, f.Hint = fmt.Sprintf("the file holds no %s, so %s does not start", opts.Kind, kinds[0].Component()), "write one, or stop naming the file"
	}
	if err != nil {
		return errtypes.Report{}, err
	}
	p.Component = kind.Component()
	var found collect.Collector
	found.Merge(ConfigDocument{Program: p, At: Place(at)}.check(kind, opts))
	found.Add(findings...)
	return found.Report(), nil
}

const onlySomeConfigs = "only the config of the kubelet or of kube-proxy can be part of another file"

// A ConfigDocument is a program's config inside a file of another format, such as
// kubeadm's. That format checks its apiVersion, its kind and its duplicate keys.
type ConfigDocument struct {
	Program Program
	At      Place
	// Kubeadm says that kubeadm reads the document first, and then writes it out for the
	// program. kubeadm refuses the keys that the program only logs.
	Kubeadm bool
	// Unused says that no program gets the document, so that only names and types matter.
	Unused bool
	// Elsewhere, if it is set, names the kind of document to which a key belongs that is
	// like none of the program's. It returns "" if there is none.
	Elsewhere func(key string) string
}

func (d ConfigDocument) root() yamltree.Place { return yamltree.Place(d.At) }

func (d ConfigDocument) known() bool { return d.Program.configKind() != "" && d.root().Stream() != nil }

func (d ConfigDocument) gates(open bool) *Args {
	return d.Program.Args(Holder{Form: GateMap, Open: open}, Place(d.root().Key("featureGates")))
}

// Check is [Program.CheckConfig] for the document.
func (d ConfigDocument) Check(opts ConfigOptions) errtypes.Report {
	var found collect.Collector
	if !d.known() {
		found.Skip(errtypes.Position{}, "a config", onlySomeConfigs)
		return found.Report()
	}
	return d.check(d.Program.configKind(), opts)
}

func (d ConfigDocument) check(kind configfile.Kind, opts ConfigOptions) errtypes.Report {
	var found collect.Collector
	flags := d.Program.CommandLine(opts.CommandLine).entries()
	allFlags := opts.CommandLine != nil
	if opts.Args != nil {
		flags, allFlags = append(flags, opts.Args.entries()...), !opts.Args.holder.Open
	}
	found.Merge(configfile.Check(d.root(), kind, configfile.Options{
		Release: d.Program.Release, Kubeadm: d.Kubeadm, Unused: d.Unused, Elsewhere: d.Elsewhere, Partial: opts.Partial, Flags: plain(flags),
		AllFlags: allFlags && kubeflags.AllNamed(plain(flags)),
	}))
	if !d.Unused && kind == d.Program.configKind() {
		found.Merge(d.gates(opts.Partial).Check())
	}
	return found.Report()
}

// Validate returns an error for each value and feature gate that the program refuses
// whatever the other fields hold.
func (d ConfigDocument) Validate() error {
	if !d.known() {
		return nil
	}
	opts := configfile.Options{Release: d.Program.Release, Kubeadm: d.Kubeadm, Partial: true, Singly: true}
	return errors.Join(configfile.Check(d.root(), d.Program.configKind(), opts).Err(), d.gates(true).Validate())
}

// Upgrade plans the move of the document from an earlier release to its program's. It
// covers the feature gates, and the fields that had no effect when they were removed.
func (d ConfigDocument) Upgrade() Upgrade {
	if !d.known() {
		return Upgrade{}
	}
	u := d.gates(false).Upgrade()
	fields, findings := configfile.DeadFields(d.root(), d.Program.configKind(), d.Program.Release)
	for _, field := range fields {
		u.edits = append(u.edits, field.Delete)
	}
	u.Changes = append(u.Changes, findings...)
	return u
}

// Fields are the names and types in a config. Like a [Place], they are for the packages of this module.
type Fields schema.Shape

// ConfigFields returns those of the kubelet or kube-proxy in every release, and nil for another component.
func ConfigFields(c Component) *Fields {
	if kind := (Program{Component: c}).configKind(); kind != "" {
		return (*Fields)(kind.Shape())
	}
	return nil
}
