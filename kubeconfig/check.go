package kubeconfig

import (
	"fmt"
	"slices"
	"time"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// CheckOptions give [Config.Check] what the kubeconfig's text does not hold.
// What it cannot check without them, it lists as skipped.
type CheckOptions struct {
	// Now is the time at which certificates and tokens must be valid. If it is
	// zero, dates are not checked.
	Now time.Time
	// ReadFile reads the certificate, key and token files that the kubeconfig
	// names, as [os.ReadFile] does. A relative path is first joined to the
	// directory of [File.Path], if there is one. If ReadFile is nil, or returns
	// [errors.ErrUnsupported], the file is not checked.
	ReadFile func(path string) ([]byte, error)
	// Context, if not empty, limits the check to that context, its cluster and
	// user, and the faults that stop kubectl from loading the file.
	Context string
}

// Check reports what kubectl would refuse or misread: duplicate keys and names,
// references to entries that do not exist, bad URLs, broken certificates and
// keys, and settings that exclude each other. It contacts no server and runs no
// command. In a [List], entries that an earlier file shadows are not judged.
func (c *Config) Check(opts CheckOptions) errtypes.Report {
	if err := c.emptiness(); err != nil {
		return errtypes.Report{Findings: errtypes.FindingsOf(err)}
	}
	k := checker{config: c, credentials: newCredentials(opts.ReadFile), now: opts.Now}
	for _, file := range c.files {
		k.Findings = slices.Concat(k.Findings, file.duplicateNames, file.duplicateExtensions())
	}
	if opts.Context == "" {
		k.everything()
	} else {
		k.oneContext(opts.Context)
	}
	k.Findings.Sort()
	return k.Report
}

type checker struct {
	errtypes.Report
	config      *Config
	credentials *credentials
	now         time.Time

	// Made when first needed.
	defined         map[*section]map[string]item
	candidates      map[*section]string
	withCredentials map[string]bool // by the cluster's name
}

func (k *checker) add(f *errtypes.Finding) { k.Findings = append(k.Findings, *f) }

func (k *checker) warn(f *errtypes.Finding) {
	f.Severity = errtypes.Warning
	k.add(f)
}

// skip notes what is not checked. Of equal notes, only the first is kept.
func (k *checker) skip(at yamltree.Place, what, why string) {
	if !slices.ContainsFunc(k.Skipped, func(s errtypes.Skip) bool { return s.What == what && s.Why == why }) {
		k.Skipped = append(k.Skipped, errtypes.Skip{Position: at.Position(), What: what, Why: why})
	}
}

func (k *checker) everything() {
	c := k.config
	for _, file := range c.files {
		k.keys(file.root(), fileShape)
		for _, f := range file.ignoredDocuments() {
			k.warn(&f)
		}
	}
	if c.CurrentContext() != "" {
		k.reference(c.current(), contexts)
	}
	named, overTLS := map[reference]bool{}, map[string]bool{}
	for context := range c.all(contexts) {
		named[context.refersTo(clusters)], named[context.refersTo(users)] = true, true
		cluster, ok := k.lookup(context.refersTo(clusters))
		user := context.refersTo(users).name
		overTLS[user] = overTLS[user] || !ok || !cluster.plainHTTP()
	}
	for _, sec := range sections {
		for _, it := range c.effective(sec) {
			used := named[reference{sec, it.name()}]
			k.entry(it)
			if sec != users || !used || overTLS[it.name()] {
				k.secrets(it)
			}
			// A file with no contexts is a part, such as cluster-info or a webhook's users.
			if sec != contexts && !used && len(named) > 0 {
				k.warn(fault(it.place().Key("name"), ruleUnusedEntry, ReasonUnused, "no context uses "+it.String(), "remove it, or add a context for it"))
			}
		}
	}
}

func (k *checker) oneContext(name string) {
	context, ok := k.lookup(reference{contexts, name})
	if !ok {
		k.add(k.missing(k.config.home().root().Key(contexts.list), reference{contexts, name}))
		return
	}
	items := []item{context}
	cluster, hasCluster := k.lookup(context.refersTo(clusters))
	if hasCluster {
		items = append(items, cluster)
	}
	if user, ok := k.lookup(context.refersTo(users)); ok {
		items = append(items, user)
	}
	for _, it := range items {
		k.keys(it.place(), below(fileShape, it.list).Item())
		k.entry(it)
		if !hasCluster || !cluster.plainHTTP() {
			k.secrets(it)
		}
	}
}

// keys reports the keys at or below a place that never reach client-go. Tools
// add keys of their own, so an unknown key is reported only if it resembles a field.
func (k *checker) keys(at yamltree.Place, shape *schema.Shape) {
	k.Findings = append(k.Findings, at.Duplicates()...)
	k.Add(schema.Checker{
		Program: "kubectl", Rules: schema.Rules{UnknownField: ruleUnknownField}, Literal: true, Most: limits.MaxFindings,
		Key: func(key schema.Key, f *errtypes.Finding) *errtypes.Finding {
			inner := slices.IndexFunc(key.Object.Names(), func(name string) bool { return below(key.Object, name).Has(key.Name) })
			switch {
			case inner >= 0:
				f.Hint, f.Fixes = "indent it under "+key.Object.Names()[inner], nil
			case key.Cause != schema.Mistyped:
				return nil
			}
			f.Severity, f.Message = errtypes.Warning, "kubectl ignores this key"
			return f
		},
	}.Check(at, shape))
	limits.NoteFullRule(&k.Report)
}

// lookup is [Config.lookup] with an index.
func (k *checker) lookup(ref reference) (item, bool) {
	if k.defined == nil {
		k.defined, k.candidates = map[*section]map[string]item{}, map[*section]string{}
	}
	if k.defined[ref.section] == nil {
		k.defined[ref.section], k.candidates[ref.section] = k.config.byName(ref.section), k.config.candidates(ref.section)
	}
	it, ok := k.defined[ref.section][ref.name]
	return it, ok
}

// reference reports a name, at a place, that no entry of sec has.
func (k *checker) reference(at yamltree.Place, sec *section) {
	ref := reference{sec, at.Node().Text()}
	if _, ok := k.lookup(ref); !ok {
		k.add(k.missing(at, ref))
	}
}

func (k *checker) missing(at yamltree.Place, ref reference) *errtypes.Finding {
	return fault(at, ruleMissingEntry, errtypes.NotFound, fmt.Sprintf("there is no %s %s", ref.noun, phrase.Quote(ref.name)), k.candidates[ref.section])
}
