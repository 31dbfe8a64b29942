package configfile

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components/internal/kubeflags"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

const lenient = `The kubelet and kube-proxy log such a key and go on without it, so in a file of their own this is a warning. ` +
	`In a kubeadm file it is an error, because "kubeadm config validate" refuses it. So it is in the files with which the program then does not start.`

var (
	ruleUnknownField = rules.Add(errtypes.RuleInfo{
		Rule: "components/unknown-field", Reason: errtypes.UnknownField,
		Summary: "A component's config has a key that no known release reads.",
		Detail:  lenient,
		Bad:     kubeletWith("maxPod: 200"),
		Good:    kubeletWith("maxPods: 200"),
	})
	ruleRemovedField = rules.Add(errtypes.RuleInfo{
		Rule: "components/removed-field", Reason: errtypes.UnknownField,
		Summary: "A component's config has a field that this release no longer has.",
		Detail:  lenient,
		Bad:     proxyWith("mode: ipvs\nudpIdleTimeout: 250ms"),
		Good:    proxyWith("mode: ipvs"),
	})
	ruleTooNewField = rules.Add(errtypes.RuleInfo{
		Rule: "components/field-too-new", Reason: errtypes.UnknownField,
		Summary: "A component's config has a field that only a later release has.",
		Detail:  lenient,
		Bad:     kubeletWith("maxPods: 200\nsingleProcessOOMKill: true"),
		Good:    kubeletWith("maxPods: 200"),
	})
)

// Options say who reads a config, and what else that reader is given.
type Options struct {
	// Release is the program's release. With 0, only what no release accepts is an error.
	Release cluster.Release
	// Kubeadm is for a document that kubeadm reads first and then writes out for
	// the program. kubeadm refuses the keys that the program only logs.
	Kubeadm bool
	// Partial is for a document that is merged with others, such as a patch or a
	// drop-in file. A field that it leaves out is then not known to have its default.
	Partial bool
	// Flags are the program's flags. A flag overrides the field that it stands for.
	Flags []kubeflags.Arg
	// AllFlags says that the program gets no other flags. For the kubelet and
	// kube-proxy, whose files hold their feature gates, that is assumed.
	AllFlags bool
	// Singly judges only values, each by itself, and makes no fixes.
	Singly bool
	// Unused is for a document that kubeadm reads, but gives to no program. Only
	// its names and types then matter.
	Unused bool
	// Elsewhere, if set, names the other kind of document that has a key, or returns "".
	Elsewhere func(key string) string
}

// Check judges the document at a place as one of the given kind. The caller checks
// its apiVersion and kind, its duplicate keys, and the names of its feature gates.
func Check(at yamltree.Place, kind Kind, opts Options) errtypes.Report {
	c := &check{Options: opts, format: kind.format(), root: at}
	c.readFlags()
	switch {
	case c.group != "":
		if c.shape = c.version(); c.shape == nil {
			return c.found.Report()
		}
	case opts.Release == 0:
		c.shape = c.facts().anyRelease()
	default:
		c.shape = c.facts().shapeIn(opts.Release)
	}
	if !opts.Singly {
		c.fields(at, c.shape)
	}
	if at.Node().Kind() == yamltree.KindMapping && !opts.Unused {
		c.values()
		if c.nested != nil {
			c.nested(c)
		}
	}
	return c.found.Report()
}

// fields checks names and types.
func (c *check) fields(at yamltree.Place, shape *schema.Shape) {
	c.found.Merge(schema.Checker{
		Program: string(c.component), Release: c.Release, Newest: c.facts().newest(), Key: c.unread, Patch: c.Partial,
		Rules: schema.Rules{UnknownField: ruleUnknownField.Rule, RemovedField: ruleRemovedField.Rule, TooNewField: ruleTooNewField.Rule, InvalidValue: ruleInvalidField.Rule},
	}.Check(at, shape))
}

// A check is one call of Check.
type check struct {
	Options
	*format
	found collect.Collector
	root  yamltree.Place
	shape *schema.Shape

	argsShapes map[string]*schema.Shape // of scheduler plugins, once built

	overridden map[string]bool    // the paths of the fields that flags override
	flagGates  map[string]setting // what --feature-gates sets; nil if that is not known
}

// unread gives a finding about a key the severity that its reader gives it.
func (c *check) unread(key schema.Key, f *errtypes.Finding) *errtypes.Finding {
	dated := key.Cause == schema.Removed || key.Cause == schema.TooNew
	proven := dated || c.Release == 0 || slices.Contains(c.facts().measured, c.Release)
	strict := c.refusesKeys(c.Release)
	if !strict && (!c.Kubeadm || !proven) {
		f.Severity = errtypes.Warning
	}
	if c.kind == Encryption && key.Cause == schema.Foreign { // A slip may have made a key of the secret.
		parent, steps := key.Place.Steps()
		for _, step := range steps[:len(steps)-1] {
			if step.Index < 0 {
				parent = parent.Key(step.Key)
			} else {
				parent = parent.Index(step.Index)
			}
		}
		f.Field = parent.Path()
	}
	switch {
	case key.Cause == schema.Removed:
		f.Fixes = key.Place.Fix("remove the field", key.Place.Delete)
	case key.Cause == schema.Foreign && c.Elsewhere != nil && c.Elsewhere(key.Name) != "":
		f.Severity, f.Hint = errtypes.Error, "it belongs in the "+c.Elsewhere(key.Name)
	case f.Hint != "":
	case strict:
		f.Hint = "remove it: the program does not start with it"
	case c.Release == 0 && c.strictFrom != 0:
		f.Hint = fmt.Sprintf("remove it: from %s, the program does not start with it", c.strictFrom)
	case c.Kubeadm:
		f.Hint = `remove it: "kubeadm init" ignores it`
	default:
		f.Hint = "the program logs a warning and ignores it"
	}
	return f
}

// values runs the rules of the kind.
func (c *check) values() {
	known := c.facts()
	releases := []cluster.Release{c.Release}
	switch {
	case c.Release == 0:
		releases = slices.DeleteFunc(slices.Clone(known.releases), func(m cluster.Release) bool { return !c.shape.Life.Has(m) })
	case c.Release < known.oldest():
		c.found.Skip(c.root.Position(), "the values in the config of "+c.program, fmt.Sprintf("the rules of releases before %s are not known", known.oldest()))
		return
	}
	runs := make([]*run, len(releases))
	for i, m := range releases {
		runs[i] = &run{check: c, release: m, found: map[faultID]*fault{}}
		c.rules(runs[i])
	}
	c.found.Skips(runs[len(runs)-1].skipped...)
	seen := map[faultID]bool{}
	for _, r := range slices.Backward(runs) {
		for _, f := range r.faults {
			switch {
			case seen[f.id()]:
			case f.inAll(runs):
				c.report(f)
			case f.severity == errtypes.Error:
				c.found.Skips(errtypes.Skip{
					Position: f.at.place.Position(), Reason: kubeflags.ReasonNoRelease,
					What: "a value that only some releases accept", Why: "the Kubernetes version is not known",
				})
			}
			seen[f.id()] = true
		}
	}
}

// inAll reports whether every release that reads the field finds the fault. If
// any of them only warns, f becomes a warning.
func (f *fault) inAll(runs []*run) bool {
	for _, r := range runs {
		if other := r.found[f.id()]; other != nil {
			f.severity = max(f.severity, other.severity)
		} else if f.at.life.Has(r.release) {
			return false
		}
	}
	return true
}

func (c *check) report(f *fault) {
	finding := f.at.place.Finding
	if f.onKey {
		finding = f.at.place.KeyFinding
	}
	made := finding(cmp.Or(f.reason, errtypes.InvalidValue), f.message, f.hint)
	for _, other := range f.related {
		if other.given() {
			made.Related = append(made.Related, other.place.Position())
		}
	}
	if f.change != nil && f.severity == errtypes.Error && !c.Singly { // A program that starts would behave differently.
		made.Fixes = f.at.place.Fix(f.fix, f.change)
	}
	c.found.Record(f.rule, f.severity, made)
}
