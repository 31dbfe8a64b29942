package kubeadmcfg

import (
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// fields checks each field of a document by itself: its name, type and value.
func (c *checker) fields(d document) { c.value(d.Place, d.kind.shape(), d.apiVersion) }

// valueFaults checks one value that is about to be used as it stands.
func valueFaults(at yamltree.Place, s *schema.Shape, apiVersion string) errtypes.Findings {
	c := checker{literal: true}
	c.value(at, s, apiVersion)
	return c.Findings
}

func (c *checker) value(at yamltree.Place, s *schema.Shape, apiVersion string) {
	engine := schema.Checker{
		Program: "kubeadm", Version: apiVersion, Release: c.target, Newest: newestRelease,
		Rules:   schema.Rules{UnknownField: ruleUnknownField, InvalidValue: ruleInvalidValue},
		Literal: c.literal, NoFixes: c.editing || c.literal, Most: c.room(), Key: c.unread,
		Visit: func(at yamltree.Place, s *schema.Shape) bool {
			return s != extraArgs && s != argMapping || c.argList(argList{at, s == argMapping})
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
	for _, kind := range []Kind{ClusterConfiguration, InitConfiguration, JoinConfiguration, KubeletConfiguration, KubeProxyConfiguration} {
		if key.Cause == schema.Foreign && kind.shape().Has(key.Name) {
			f.Severity, f.Hint = errtypes.Error, "it belongs in the "+string(kind)
			return true
		}
	}
	return false
}

// argList checks what holds for the arguments of any component, and reports
// whether they are in the form of their API version.
func (c *checker) argList(args argList) bool {
	if f := args.formFault(); f != nil {
		c.add(f)
		return false
	}
	previous := map[string]string{}
	for _, a := range args.all() {
		if c.full() {
			break
		}
		if (args.mapping || a.whole.Expect(yamltree.KindMapping) == nil) && !placeholder.In(a.name) {
			c.addAt(a.whole, ruled(ruleInvalidArgName, argNameRule(a.name)))
		}
		value := a.value.Node()
		if before, again := previous[a.name]; again && value.Text() < before && a.name != gatesFlag {
			c.addAt(a.value, warn(ruleReorderedArg, ReasonReordered,
				"some kubeadm releases, 1.34.3 among them, sort a repeated flag by value and so put this one earlier",
				"if it is meant to override the other, remove that one"))
		}
		previous[a.name] = value.Text()
		if value.Kind() == yamltree.KindString && !schema.Unfilled(value) {
			c.addAt(a.value, ruled(ruleInvalidValue, argValueFault(a.name, value.Text())))
		}
	}
	return true
}
