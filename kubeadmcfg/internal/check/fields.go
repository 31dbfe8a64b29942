package check

import (
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// fields checks each field of a document by itself: its name, type and value.
func (c *checker) fields(d document.Document) { c.value(d.Place, spec.ShapeOf(d.Kind), d.APIVersion) }

// ValueFaults checks one value that is about to be used as it stands.
func ValueFaults(at yamltree.Place, s *schema.Shape, apiVersion string) errtypes.Findings {
	c := checker{literal: true}
	c.value(at, s, apiVersion)
	return c.Findings
}

func (c *checker) value(at yamltree.Place, s *schema.Shape, apiVersion string) {
	engine := schema.Checker{
		Program: "kubeadm", Version: apiVersion, Release: c.target, Newest: spec.NewestRelease,
		Rules:   schema.Rules{UnknownField: finding.RuleUnknownField, InvalidValue: finding.RuleInvalidValue},
		Literal: c.literal, NoFixes: c.editing || c.literal, Most: c.room(), Key: c.unread,
		Visit: func(at yamltree.Place, s *schema.Shape) bool {
			return s != spec.ExtraArgs && s != spec.ArgMapping || c.argList(document.ArgList{at, s == spec.ArgMapping})
		},
	}
	c.Add(engine.Check(at, s))
}

// unread explains a key that resembles no field of its document.
func (c *checker) unread(key schema.Key, f *errtypes.Finding) *errtypes.Finding {
	if c.completed != nil {
		return c.completed(key, f)
	}
	if key.Cause == schema.TooNew {
		return c.unlessNextKubeadm(f, key.Added)
	}
	if key.Cause != schema.Foreign || belongsElsewhere(key, f) {
		return f
	}
	if c.editing {
		return nil
	}
	if f.Severity == errtypes.Error {
		f.Hint = `"kubeadm init" ignores it, and "kubeadm config validate" refuses it`
	}
	return f
}

// belongsElsewhere reports whether an unknown key is a field of another kind of
// document. If so, it makes f say that.
func belongsElsewhere(key schema.Key, f *errtypes.Finding) bool {
	for _, kind := range []spec.Kind{spec.ClusterConfiguration, spec.InitConfiguration, spec.JoinConfiguration, spec.KubeletConfiguration, spec.KubeProxyConfiguration} {
		if key.Cause == schema.Foreign && spec.ShapeOf(kind).Has(key.Name) {
			f.Severity, f.Hint = errtypes.Error, "it belongs in the "+string(kind)
			return true
		}
	}
	return false
}

// argList checks what holds for the arguments of any component, and reports
// whether they are in the form of their API version.
func (c *checker) argList(args document.ArgList) bool {
	if f := args.FormFault(); f != nil {
		c.add(f)
		return false
	}
	previous := map[string]string{}
	for _, a := range args.All() {
		if c.full() {
			break
		}
		if (args.Mapping || a.Whole.Expect(yamltree.KindMapping) == nil) && !placeholder.In(a.Name) {
			c.addAt(a.Whole, finding.Ruled(finding.RuleInvalidArgName, spec.ArgNameRule(a.Name)))
		}
		value := a.Value.Node()
		if before, again := previous[a.Name]; again && value.Text() < before && a.Name != spec.GatesFlag {
			c.addAt(a.Value, finding.Warn(finding.RuleReorderedArg, finding.ReasonReordered,
				"some kubeadm releases, 1.34.3 among them, sort a repeated flag by value and so put this one earlier",
				"if it is meant to override the other, remove that one"))
		}
		previous[a.Name] = value.Text()
		if value.Kind() == yamltree.KindString && !schema.Unfilled(value) {
			c.addAt(a.Value, finding.Ruled(finding.RuleInvalidValue, spec.ArgValueFault(a.Name, value.Text())))
		}
	}
	return true
}
