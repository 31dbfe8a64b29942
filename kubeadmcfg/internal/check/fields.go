package check

import (
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

var ruleReorderedArg = finding.Rules.Add(errtypes.RuleInfo{
	Rule: "kubeadm/reordered-arg", Reason: finding.ReasonReordered,
	Summary: "Some releases of kubeadm, 1.34.3 among them, write the values of a repeated flag sorted, and not in the order of the file.",
	Bad:     finding.InCluster("scheduler:\n  extraArgs:\n  - {name: v, value: \"4\"}\n  - {name: v, value: \"10\"}"),
	Good:    finding.InCluster("scheduler:\n  extraArgs:\n  - {name: v, value: \"10\"}"),
})

// fields checks each field of a document by itself: its name, type and value.
func (c *checker) fields(d document.Document) { c.value(d.Place, spec.ShapeOf(d.Kind), d.APIVersion) }

// ValueFaults checks one value that is about to be used as it stands.
func ValueFaults(at yamltree.Place, s *schema.Shape, apiVersion string) errtypes.Findings {
	c := checker{literal: true}
	c.value(at, s, apiVersion)
	return c.Report().Findings
}

func (c *checker) value(at yamltree.Place, s *schema.Shape, apiVersion string) {
	engine := schema.Checker{
		Program: "kubeadm", Version: apiVersion, Release: c.target, Newest: spec.NewestRelease,
		Rules:   schema.Rules{UnknownField: document.RuleUnknownField.Rule, InvalidValue: spec.RuleInvalidValue.Rule},
		Literal: c.literal, NoFixes: c.editing || c.literal, Key: c.unread,
		Visit: func(at yamltree.Place, s *schema.Shape) bool {
			return s != spec.ExtraArgs && s != spec.ArgMapping || c.argList(at, apiVersion)
		},
	}
	c.Merge(engine.Check(at, s))
}

// unread explains a key that resembles no field of its document.
func (c *checker) unread(key schema.Key, f *errtypes.Finding) *errtypes.Finding {
	switch home := kindWithField(key.Name); {
	case key.Cause == schema.TooNew:
		return c.unlessNextKubeadm(f, key.Added)
	case key.Cause != schema.Foreign:
	case home != "":
		f.Severity, f.Hint = errtypes.Error, "it belongs in the "+home
	case c.editing:
		return nil
	case f.Severity == errtypes.Error:
		f.Hint = `remove it: "kubeadm init" ignores it`
	}
	return f
}

// kindWithField returns the kind of document that has a key at its top, or "".
func kindWithField(key string) string {
	for _, kind := range []spec.Kind{spec.ClusterConfiguration, spec.InitConfiguration, spec.JoinConfiguration, spec.KubeletConfiguration, spec.KubeProxyConfiguration} {
		if spec.ShapeOf(kind).Has(key) {
			return string(kind)
		}
	}
	return ""
}

// argList reports whether arguments are in the form of their API version. It also
// checks what kubeadm does to them, whichever component they are for.
func (c *checker) argList(list yamltree.Place, apiVersion string) bool {
	if f := document.FormFault(list, apiVersion); f != nil {
		c.Add(*f)
		return false
	}
	previous := map[string]string{}
	for _, item := range list.Items() {
		name, value := item.Node().Get("name").Text(), item.Node().Get("value").Text()
		if item.Node().Kind() == yamltree.KindMapping && !document.IsSet(item.Key("name")) {
			c.fail(document.RuleMissingField, item, "the argument has no name", "")
		}
		// Among keys that are all trusted, and among gates, the order does not matter.
		if before, again := previous[name]; again && value < before && name != spec.GatesFlag && name != "service-account-key-file" {
			c.warn(ruleReorderedArg, item.Key("value"), alone,
				"some kubeadm releases sort a repeated flag, and put this one earlier",
				"if it is meant to override the other, remove that one")
		}
		previous[name] = value
	}
	return true
}
