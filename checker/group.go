package checker

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/source"
)

// A group is the documents of one cluster, which are read together.
type group struct {
	*run
	Settings
	documents []*document
	// stated says that the user put these documents together, and not their folder.
	stated bool
	// oneFormat says that the caller has asked for one format and no other, and so
	// expects no comparison.
	oneFormat bool

	// parsed holds a []parsed[T] for each T that was given to [keep].
	parsed map[reflect.Type]any
	agreed map[*file]cluster.Release
	loaded map[*source.Text]bool // the texts that one document has loaded for all of theirs

	configMaps map[string][]parsed[*document] // by name
	imported   map[configMapKey]bool          // the keys that a Corefile has taken in
}

func newGroup(r *run, settings Settings) *group {
	return &group{
		run: r, Settings: settings,
		parsed: map[reflect.Type]any{}, agreed: map[*file]cluster.Release{}, loaded: map[*source.Text]bool{},
		configMaps: map[string][]parsed[*document]{}, imported: map[configMapKey]bool{},
	}
}

// A parsed pairs a value with the document that it came from.
type parsed[T any] struct {
	value T
	*document
}

// keep records what d has told about itself, for the checks of other documents.
func keep[T any](g *group, d *document, value T) {
	g.parsed[reflect.TypeFor[T]()] = append(kept[T](g), parsed[T]{value, d})
}

// kept returns the values of type T that the group's documents have given to [keep].
func kept[T any](g *group) []parsed[T] {
	values, _ := g.parsed[reflect.TypeFor[T]()].([]parsed[T])
	return values
}

// groups sorts the run's documents by cluster.
func (r *run) groups() []*group {
	type key struct {
		stated *configCluster
		stream *file
		folder string
	}
	var all []*group
	byKey := map[key]*group{}
	add := func(k key, d *document, settings Settings) {
		if byKey[k] == nil {
			byKey[k] = newGroup(r, r.opts.over(settings))
			byKey[k].stated = r.opts.OneCluster || k.stated != nil
			all = append(all, byKey[k])
		}
		byKey[k].documents = append(byKey[k].documents, d)
	}
	besideOutput := templatesBesideOutput(r.documents)
	for _, d := range r.documents {
		config := cmp.Or(d.file.folder.config, new(config))
		stated := slices.DeleteFunc(slices.Clone(config.clusters), func(c *configCluster) bool {
			return d.file.path == "" || !c.paths.Covers(config.folder.relative(d.file.path))
		})
		switch {
		case besideOutput[d.file] && len(stated) > 0:
			add(key{stream: d.file}, d, stated[0].over(config.Settings))
		case besideOutput[d.file], d.file.path == "" && !r.opts.OneCluster:
			add(key{stream: d.file}, d, config.Settings)
		case r.opts.OneCluster:
			add(key{}, d, config.Settings)
		case len(stated) == 0:
			add(key{folder: home(d.file.folder.path)}, d, config.Settings)
		default:
			for _, c := range stated { // Several clusters may share a file.
				add(key{stated: c}, d, c.over(config.Settings))
			}
		}
	}
	for _, config := range r.configs {
		for _, c := range config.clusters {
			if byKey[key{stated: c}] == nil && !r.opts.OneCluster && r.walkedWhole(config.folder) {
				r.out.Warn(ruleBadConfig, &errtypes.Finding{
					Reason: errtypes.NotFound, Position: c.at, Message: "the paths of this cluster match no document", Hint: "correct its paths, or remove it",
				})
			}
		}
	}
	return all
}

func (g *group) check() {
	first := g.documents[0].file.format
	g.oneFormat = first != nil && !slices.ContainsFunc(g.documents, func(d *document) bool { return d.file.format != first })
	branched := where(g.documents, (*document).hasBranches)
	g.documents = slices.DeleteFunc(g.documents, (*document).hasBranches)
	g.checkDocuments()
	g.checkBranches(branched)
}

func (g *group) checkDocuments() {
	checks := make([]func() errtypes.Report, len(g.documents))
	for i, d := range g.documents {
		if d.isRead() && !g.tooManyFindings(d) {
			checks[i], d.err = d.format.read(g, d)
			d.settleFault()
			g.findings += budget(len(errtypes.FindingsOf(d.err)))
		}
	}
	for i, d := range g.documents {
		if !d.isRead() || g.tooManyFindings(d) {
			continue
		}
		if checks[i] != nil {
			g.add(d, checks[i]())
		}
		g.applyRules(d)
	}
	for _, f := range formats() {
		if f.finish != nil {
			f.finish(g)
		}
	}
	g.compare()
}

// near returns those of the values that are in the file of d, or all of them if none is.
func near[T any](values []parsed[T], d *document) []parsed[T] {
	return orElse(where(values, func(p parsed[T]) bool { return p.file == d.file }), values)
}

func where[T any](values []T, match func(T) bool) []T {
	var found []T
	for _, v := range values {
		if match(v) {
			found = append(found, v)
		}
	}
	return found
}

// tellRelease records the release that a document names, which may be 0.
func (g *group) tellRelease(d *document, own cluster.Release) {
	if own != 0 {
		keep(g, d, own)
	}
}

// forRelease runs the check of a document that names the release own, which may be 0.
// It passes the release that was asked for, or "" to keep the document's own, or else
// the one on which the documents near it agree.
func (g *group) forRelease(d *document, own cluster.Release, check func(kubernetes string) errtypes.Report) errtypes.Report {
	running := own
	if running == 0 {
		running = g.agreedRelease(d)
	}
	switch {
	case running == 0:
		return g.forVariables(d, check)
	case g.Kubernetes == "" && running != own:
		return check(running.String())
	case g.Kubernetes != "" && running != cluster.ReleaseOf(g.Kubernetes):
		return withoutFixes(check(g.Kubernetes))
	}
	return check(g.Kubernetes)
}

// agreedRelease returns the release that all documents near d name, or 0.
func (g *group) agreedRelease(d *document) cluster.Release {
	agreed, known := g.agreed[d.file]
	if !known {
		others := near(kept[cluster.Release](g), d)
		if len(others) > 0 && !slices.ContainsFunc(others, func(p parsed[cluster.Release]) bool { return p.value != others[0].value }) {
			agreed = others[0].value
		}
		g.agreed[d.file] = agreed
	}
	return agreed
}

// withoutFixes is for a check of another release than the one that runs the
// document now. A fix for the one could break the other.
func withoutFixes(report errtypes.Report) errtypes.Report {
	for i := range report.Findings {
		report.Findings[i].Fixes = nil
	}
	return report
}
