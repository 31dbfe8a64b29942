// Package check finds what kubeadm, or a component that it starts, would refuse,
// ignore or misread in a configuration.
package check

import (
	"cmp"
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// Options say how a file is used.
type Options struct {
	// Release is that of kubeadm. The default is the file's.
	Release cluster.Release
	// Open says that something else will add to the file.
	Open bool
	// KubeletFlags says that the kubelet is configured by flags, as under Cluster API and kind.
	KubeletFlags bool
}

// Config checks the documents of a file, each by itself and then together.
func Config(f *document.Config, opts Options) errtypes.Report {
	opts.Open = opts.Open || slices.ContainsFunc(f.Documents(), unfilledHeader) // That one may be of any kind.
	s := f.Setup()
	s.Release, s.Open, s.KubeletFlags = cmp.Or(opts.Release, s.Release), opts.Open, opts.KubeletFlags
	c := checker{Collector: collect.Collector{Open: opts.Open}, setup: s, target: s.Release, anyKubeadm: opts.Release == 0}
	c.Add(framingFaults(f)...)
	first := map[spec.Kind]document.Document{}
	for _, d := range f.Documents() {
		if earlier, again := first[d.Kind]; !again {
			first[d.Kind] = d
		} else if d.Kind != "" {
			c.Error(document.RuleDuplicateDocument, document.Repeated(errtypes.Duplicate, earlier, d))
		}
		c.document(d)
	}
	c.together()
	return c.Report()
}

func unfilledHeader(d document.Document) bool {
	return placeholder.In(string(d.Kind)) || placeholder.In(d.APIVersion)
}

// A checker is one run of a check.
type checker struct {
	collect.Collector
	setup      document.Setup
	target     cluster.Release
	anyKubeadm bool // target is only the file's kubernetesVersion
	editing    bool // an edit is under way: accept keys that resemble none of kubeadm's
	deprecated bool // the file has its one warning about an old API version
	literal    bool // a placeholder is a value like any other
}

// fail records an error at a place.
func (c *checker) fail(rule *errtypes.RuleInfo, at yamltree.Place, message, hint string) {
	c.Error(rule, at.Breaks(rule, message, hint))
}

// warn records a warning at a place. other is the setting that it conflicts with, if any.
func (c *checker) warn(rule *errtypes.RuleInfo, at yamltree.Place, other document.Value, message, hint string) {
	c.Warn(rule, document.Against(other, at.Breaks(rule, message, hint)))
}

// alone stands for no other setting.
var alone document.Value

// record gives f, unless it is nil, its rule and its place.
func (c *checker) record(rule *errtypes.RuleInfo, at yamltree.Place, f *errtypes.Finding) {
	if f != nil {
		c.Record(rule, f.Severity, finding.At(f, at))
	}
}

func (c *checker) document(d document.Document) {
	c.Add(d.DuplicateKeys()...)
	c.Add(d.Overrides()...)
	switch fault := d.HeaderFault(); {
	case unfilledHeader(d):
		c.Skip(d.Position(), "a document", placeholder.Why)
		return
	case fault != nil && fault.Reason == errtypes.Required && c.Open:
		c.Skip(d.Position(), "a document", "its kind or its apiVersion is not written")
		return
	case fault != nil:
		c.Add(*fault)
		return
	}
	c.apiVersion(d)
	if d.Key("kind").Unique() != nil {
		return // Documents have run together, so most fields would seem unknown.
	}
	if component := spec.ComponentOf(d.Kind); component != "" {
		c.componentConfig(d, component)
	} else {
		c.fields(d)
	}
	c.names(d)
	c.relations(d)
}

// componentConfig checks the config of the kubelet or of kube-proxy, both as kubeadm
// reads it and as that program does.
func (c *checker) componentConfig(d document.Document, component components.Component) {
	s := c.setup
	config := d.Config(c.target)
	config.Elsewhere, config.Unused = kindWithField, s.OnlyJoins // A joining node downloads the cluster's configs.
	opts := components.ConfigOptions{Partial: c.Open || s.Patched()}
	if component == components.Kubelet {
		opts.Args = s.Args(component).Args
	} else if !s.RunsAddon("kube-proxy", "proxy") {
		config.Unused = true
	}
	c.Merge(config.Check(opts))
}

// args checks a component's extra arguments, unless they have the wrong form, which
// is reported with their field.
func (c *checker) args(d document.Document, args document.Args) {
	if args.List.Node() != nil && (schema.Unfilled(args.List.Node()) || document.FormFault(args.List, d.APIVersion) == nil) {
		c.Merge(args.Check())
	}
}

// together checks what depends on more than one document, or on kubeadm's own flags.
func (c *checker) together() {
	s := c.setup
	if s.DecidesCluster && !s.Cluster.Present() && !c.Open {
		f := s.Init.Key("kind").Breaks(spec.RuleUnpinnedVersion, unpinned, "add a ClusterConfiguration with kubernetesVersion")
		f.Field = ""
		c.Warn(spec.RuleUnpinnedVersion, f)
	}
	for _, d := range []document.Document{s.Kubelet, s.Proxy} {
		if d.Present() && s.OnlyJoins {
			c.Warn(document.RuleIgnoredDocument, finding.At(document.Ignored(d.Kind), d.Key("kind")))
		}
	}
	c.leftovers(s)
	c.documentPairs(s)
	if s.DecidesCluster {
		c.network(s)
		c.takenPorts(s)
		c.localEtcd(s)
		c.controlPlane(s)
	}
}
