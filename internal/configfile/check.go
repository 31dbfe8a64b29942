package configfile

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/kubeflags"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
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
	// Unused is for a document that kubeadm reads, but gives to no program. Only
	// its names and types then matter.
	Unused bool
	// NoFixes is for a check in the middle of an edit.
	NoFixes bool
	// Most is how many findings are enough, or 0 for all.
	Most int
	// Key, if set, sees each finding about a key that the program does not read.
	Key func(schema.Key, *errtypes.Finding) *errtypes.Finding
}

// Check judges the document at a place as one of the given kind. The caller checks
// its apiVersion and kind, and its duplicate keys.
func Check(at yamltree.Place, kind Kind, opts Options) errtypes.Report {
	c := &check{Options: opts, format: kind.format(), root: at}
	c.readFlags()
	known := c.facts()
	if c.shape = known.anyRelease(); opts.Release != 0 {
		c.shape = known.shapeIn(opts.Release)
	}
	fields := schema.Checker{
		Program: string(c.component), Release: opts.Release, Newest: known.newest(), NoFixes: opts.NoFixes, Most: opts.Most, Key: c.unread,
		Rules: schema.Rules{UnknownField: ruleUnknownField, RemovedField: ruleRemovedField, TooNewField: ruleTooNewField, InvalidValue: ruleInvalidField},
	}
	c.Report = fields.Check(at, c.shape)
	if at.Node().Kind() == yamltree.KindMapping && !opts.Unused && !c.full() {
		c.Add(kubeflags.Program{Component: c.component, Release: opts.Release}.CheckGates(kubeflags.Gates(at.Key("featureGates"))))
		c.values()
	}
	if c.Most > 0 && len(c.Findings)+len(c.Skipped) >= c.Most {
		c.Skipped = append(c.Skipped, limits.Stopped("the rest of a config", at.Position()))
	}
	c.Findings.Sort()
	c.Skipped = distinct(c.Skipped)
	return c.Report
}

// A check is one call of Check.
type check struct {
	Options
	format
	errtypes.Report
	root  yamltree.Place
	shape *schema.Shape
	fixes int // how many were tried

	overridden map[string]bool    // the paths of the fields that flags override
	flagGates  map[string]setting // what --feature-gates sets; nil if that is not known
}

func (c *check) full() bool { return c.Most > 0 && len(c.Findings) >= c.Most }

// mostFixes bounds the fixes of one check, since each parses the file again.
const mostFixes = 50

func (c *check) fix(at yamltree.Place, message string, change func() error) []errtypes.Fix {
	if c.fixes++; c.NoFixes || c.fixes > mostFixes {
		return nil
	}
	return at.Fix(message, change)
}

// unread gives a finding about a key the severity that its reader gives it.
func (c *check) unread(key schema.Key, f *errtypes.Finding) *errtypes.Finding {
	dated := key.Cause == schema.Removed || key.Cause == schema.TooNew
	proven := dated || c.Release == 0 || slices.Contains(c.facts().measured, c.Release)
	if !c.Kubeadm || !proven {
		f.Severity = errtypes.Warning
	}
	switch {
	case key.Cause == schema.Removed:
		f.Fixes = c.fix(key.Place, "remove the field", key.Place.Delete)
	case f.Hint != "":
	case c.Kubeadm:
		f.Hint = `"kubeadm init" ignores it, and "kubeadm config validate" refuses it`
	default:
		f.Hint = "the program logs a warning and ignores it"
	}
	if c.Key != nil {
		return c.Key(key, f)
	}
	return f
}

// values runs the rules of the kind.
func (c *check) values() {
	known := c.facts()
	releases := []cluster.Release{c.Release}
	switch {
	case c.Release == 0:
		releases = known.releases
	case c.Release < known.oldest():
		c.Skipped = append(c.Skipped, errtypes.Skip{
			Position: c.root.Position(), What: "the values in the config of " + c.program,
			Why: fmt.Sprintf("the rules of releases before %s are not known", known.oldest()),
		})
		return
	}
	runs := make([]*run, len(releases))
	for i, m := range releases {
		runs[i] = &run{check: c, release: m, found: map[faultID]*fault{}}
		c.rules(runs[i])
	}
	c.Skipped = append(c.Skipped, runs[len(runs)-1].skipped...)
	seen := map[faultID]bool{}
	for _, r := range slices.Backward(runs) {
		for _, f := range r.faults {
			switch {
			case seen[f.id()] || c.full():
			case f.inAll(runs):
				c.report(f)
			case f.severity == errtypes.Error:
				c.Skipped = append(c.Skipped, errtypes.Skip{
					Position: f.at.place.Position(), What: "a value that only some releases accept", Why: "the Kubernetes version is not known",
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
	made.Rule, made.Severity = f.rule, f.severity
	for _, other := range f.related {
		if other.given() {
			made.Related = append(made.Related, other.place.Position())
		}
	}
	if f.change != nil {
		made.Fixes = c.fix(f.at.place, f.fix, f.change)
	}
	c.Findings = append(c.Findings, *made)
}

func distinct(skips []errtypes.Skip) []errtypes.Skip {
	seen := map[errtypes.Skip]bool{}
	return slices.DeleteFunc(skips, func(s errtypes.Skip) bool {
		again := seen[s]
		seen[s] = true
		return again
	})
}
