package components

import (
	"io"

	"github.com/clustercfg/clustercfg/components/internal/configfile"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// A ConfigKind is a kind of config file that can be checked.
type ConfigKind struct {
	Component        Component // that reads it
	APIVersion, Kind string
}

// ConfigKinds returns the kinds of config file that can be checked.
func ConfigKinds() []ConfigKind {
	var kinds []ConfigKind
	for _, k := range configfile.Kinds() {
		kinds = append(kinds, ConfigKind{Component(k.Component()), k.APIVersion(), string(k)})
	}
	return kinds
}

// configKind returns the kind of the program's config file, or "".
func (p Program) configKind() configfile.Kind {
	for _, k := range configfile.Kinds() {
		if Component(k.Component()) == p.Component {
			return k
		}
	}
	return ""
}

// ConfigOptions say what else the program is given, besides the config file.
type ConfigOptions struct {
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

// CheckConfig checks the KubeletConfiguration of a [Kubelet], or the
// KubeProxyConfiguration of a [KubeProxy], in YAML or JSON. If the Program has no
// Component, the file's kind tells which it is.
//
// An error among the findings means that the program will not start. A key that the
// program does not read is only a warning, because it logs the key and goes on. The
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
	switch {
	case text == nil:
		return errtypes.Report{}, &errtypes.Finding{Reason: errtypes.Required, Message: "there is no text to check"}
	case p.Component != "" && p.configKind() == "":
		return errtypes.Report{}, &errtypes.Finding{Reason: errtypes.Unsupported, Message: onlySomeConfigs}
	}
	at, kind, findings, err := configfile.ReadFile(text, p.configKind(), p.Release)
	if err != nil {
		return errtypes.Report{}, err
	}
	p.Component = Component(kind.Component())
	var found collect.Collector
	found.Merge(ConfigDocument{Program: p, At: at}.Check(opts))
	found.Add(findings...)
	return found.Report(), nil
}

const onlySomeConfigs = "only the config files of the kubelet and of kube-proxy can be checked"

// A ConfigDocument is a program's config inside a file of another format, such as
// kubeadm's. That format checks its apiVersion, its kind and its duplicate keys.
type ConfigDocument struct {
	Program Program
	At      yamltree.Place
	// Kubeadm says that kubeadm reads the document first, and then writes it out for the
	// program. kubeadm refuses the keys that the program only logs.
	Kubeadm bool
	// Unused says that no program gets the document, so that only names and types matter.
	Unused bool
	// Key, if it is set, may reword the finding about a key that the program does not read.
	Key func(schema.Key, *errtypes.Finding) *errtypes.Finding
}

func (d ConfigDocument) known() bool { return d.Program.configKind() != "" && d.At.Stream() != nil }

func (d ConfigDocument) gates() *Args {
	return d.Program.Args(Holder{Form: GateMap}, d.At.Key("featureGates"))
}

// Check is [Program.CheckConfig] for the document.
func (d ConfigDocument) Check(opts ConfigOptions) errtypes.Report {
	var found collect.Collector
	if !d.known() {
		found.Skip(errtypes.Position{}, "a config", onlySomeConfigs)
		return found.Report()
	}
	flags := d.Program.CommandLine(opts.CommandLine).entries()
	if opts.Args != nil {
		flags = append(flags, opts.Args.entries()...)
	}
	found.Merge(configfile.Check(d.At, d.Program.configKind(), configfile.Options{
		Release: d.Program.Release, Kubeadm: d.Kubeadm, Unused: d.Unused, Key: d.Key, Partial: opts.Partial, Flags: plain(flags),
	}))
	if !d.Unused {
		found.Merge(d.gates().Check())
	}
	return found.Report()
}

// Upgrade plans the move of the document from an earlier release to its program's. It
// covers the feature gates, and the fields that had no effect when they were removed.
func (d ConfigDocument) Upgrade() Upgrade {
	if !d.known() {
		return Upgrade{}
	}
	u := d.gates().Upgrade()
	fields, findings := configfile.DeadFields(d.At, d.Program.configKind(), d.Program.Release)
	for _, field := range fields {
		u.edits = append(u.edits, field.Delete)
	}
	u.Changes = append(u.Changes, findings...)
	return u
}

// Shape describes the fields of every release, for the format that edits the document.
// It is nil for a program whose config is not known.
func (d ConfigDocument) Shape() *schema.Shape {
	if kind := d.Program.configKind(); kind != "" {
		return kind.Shape()
	}
	return nil
}
