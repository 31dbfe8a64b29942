package checker

import (
	"bytes"
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/template"
)

// A branchedTemplate has conditions or loops. Each of its variants is checked alone, as a
// cluster of its own, and a finding counts only if the variants agree on it.
type branchedTemplate struct {
	document *document
	filling  filling
}

// searchBranches returns documents that stand for those of the variants, one for each place.
func (r *run) searchBranches(d *document, f filling) (all []*document) {
	for outer := f.outer; outer != nil; outer = outer.outer {
		if outer.Template != nil && outer.HasBranches() { // The variants would multiply.
			return d.unreadTemplate()
		}
	}
	type listed struct {
		*document
		lastLine int
	}
	b := &branchedTemplate{d, f}
	var listings [][]listed
	variants := f.Variants()
	// Most templates that have a mark hold no document, and a few variants show that.
	holdsAny := func(v *template.Variant) bool {
		return slices.ContainsFunc(r.fork().searchVariant(d, f, v), func(found *document) bool { return found.format != nil && !found.isContext() })
	}
	if !slices.ContainsFunc(template.Covering(variants), holdsAny) {
		return nil
	}
	for _, v := range variants {
		var listing []listed
		for _, found := range r.fork().searchVariant(d, f, v) {
			if found.format != nil && !found.isContext() {
				end := len(bytes.TrimRight(found.src.Content(), " \t\r\n"))
				listing = append(listing, listed{b.standIn(found), found.src.Position(max(0, end-1)).Line})
			}
		}
		listings = append(listings, listing)
	}
	// The variant with the fewest faults, and then the most documents, shows them best.
	unread := func(listing []listed) int { return len(where(listing, func(l listed) bool { return !l.isRead() })) }
	slices.SortStableFunc(listings, func(a, b []listed) int { return cmp.Or(unread(a)-unread(b), len(b)-len(a)) })
	var chosen []listed
	seen := map[errtypes.Position]bool{}
	for _, listing := range listings {
		earlier := chosen
		for _, l := range where(listing, func(l listed) bool { return !seen[l.position] }) {
			isSame := func(e listed) bool {
				return e.format.name == l.format.name && e.position.Line <= l.lastLine && l.position.Line <= e.lastLine
			}
			if seen[l.position] = true; !slices.ContainsFunc(earlier, isSame) {
				chosen, all = append(chosen, l), append(all, l.document)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b *document) int { return a.position.Line - b.position.Line })
	return all
}

// standIn returns a document to list in place of one of a variant, which need not be kept.
func (b *branchedTemplate) standIn(found *document) *document {
	d := b.document.as(found.format)
	d.position, d.name, d.outer, d.open, d.unread = found.position, found.name, found.outer, true, found.unread
	d.template = &filling{branches: b}
	return d
}

func (d *document) hasBranches() bool { return d.template != nil && d.template.branches != nil }

// A findingID is what makes a finding the same in two variants.
type findingID struct {
	rule errtypes.Rule
	at   errtypes.Position
}

func idOf(f errtypes.Finding) findingID { return findingID{f.Rule, f.Position} }

// An outcome is the result of checking one variant.
type outcome struct {
	*template.Variant
	errtypes.Report
	found map[findingID]errtypes.Finding
	// empty says that it has no document, and broken that one could not be read.
	empty, broken bool
	// byRelease says that what is found may depend on the release of Kubernetes.
	byRelease bool
}

func (o outcome) finds(f errtypes.Finding) bool {
	_, found := o.found[idOf(f)]
	return found
}

// checkVariant checks v for a release, which may be "".
func (g *group) checkVariant(b *branchedTemplate, v *template.Variant, kubernetes string) outcome {
	alone := newGroup(g.fork(), g.Settings)
	alone.Kubernetes, alone.oneFormat = kubernetes, true
	alone.parsed[reflect.TypeFor[cluster.Release]()] = slices.Clone(kept[cluster.Release](g))
	alone.documents = alone.searchVariant(b.document, b.filling, v)
	if demanded := b.document.file.format; demanded != nil {
		alone.documents = where(alone.documents, func(d *document) bool { return d.format == nil || d.isContext() || demanded.accepts(d.format) })
	}
	o := outcome{Variant: v, found: map[findingID]errtypes.Finding{}, empty: !slices.ContainsFunc(alone.documents, func(d *document) bool { return !d.isContext() })}
	alone.checkDocuments()
	for _, d := range alone.documents {
		o.broken = o.broken || !d.isRead()
		o.byRelease = o.byRelease || d.format != nil && !slices.Contains([]Format{"", Corefile, Kubeconfig, Containerd, Registries}, d.format.name)
		o.Add(reportOf(d.err))
	}
	o.Add(alone.out.Report())
	for _, name := range slices.Sorted(maps.Keys(alone.byFile)) {
		o.Add(alone.byFile[name].Report())
	}
	for _, f := range o.Findings {
		o.found[idOf(f)] = f
	}
	return o
}

// checkBranches checks the templates that the documents stand for.
func (g *group) checkBranches(documents []*document) {
	done := map[*branchedTemplate]bool{}
	for _, d := range documents {
		if b := d.template.branches; d.isRead() && !done[b] && !g.tooManyFindings(d) {
			done[b] = true
			g.merge(g.checkVariants(b))
		}
	}
}

func (g *group) checkVariants(b *branchedTemplate) (report errtypes.Report) {
	variants := b.filling.Variants()
	outcomes := make([]outcome, len(variants))
	for i, v := range variants {
		outcomes[i] = g.checkVariant(b, v, g.Kubernetes)
	}
	var sound []*template.Variant
	judged := map[findingID]bool{}
	for _, o := range outcomes {
		if !o.broken || len(o.Findings) > 0 {
			sound = append(sound, o.Variant)
		}
		if o.Stray { // It only has a vote.
			continue
		}
		for _, f := range o.Findings {
			if judged[idOf(f)] {
				continue
			}
			if f, holds := agree(f, outcomes); holds {
				report.Findings = append(report.Findings, f)
			}
		}
		for id := range o.found {
			judged[id] = true
		}
		report.Skipped = append(report.Skipped, o.Skipped...)
	}
	g.softenForOtherReleases(b, outcomes, report.Findings)
	for _, at := range b.filling.Lacking(sound) {
		report.Skipped = append(report.Skipped, errtypes.Skip{Position: at, What: "a branch of a template", Why: b.document.howToRender()})
	}
	return report
}

func allHave(outcomes []outcome, at errtypes.Position) bool {
	return !slices.ContainsFunc(outcomes, func(o outcome) bool { return !o.Has(at) })
}

// agree returns f if each variant that has its lines has it too. It is an error only if
// its own line is enough for that, and no malformed variant leaves a doubt.
func agree(f errtypes.Finding, outcomes []outcome) (errtypes.Finding, bool) {
	certain, needsRelated, apart := true, false, false
	// The first variant has the fewest lines, so what it finds in them is not the fault of a branch.
	unconditional := outcomes[0].finds(f) && allHave(outcomes, f.Position)
	for _, o := range outcomes {
		same, found := o.found[idOf(f)]
		hasRelated := !slices.ContainsFunc(f.Related, func(at errtypes.Position) bool { return !o.Has(at) })
		switch {
		case found:
			certain = certain && same.Severity == errtypes.Error
			if !reflect.DeepEqual(same.Fixes, f.Fixes) && !o.Stray {
				f.Fixes = nil
			}
		case o.empty:
		case !o.Has(f.Position):
			apart = apart || hasRelated
		case o.broken:
			certain = certain && (o.Stray || unconditional)
		case hasRelated:
			return f, false
		default:
			certain, needsRelated = false, true
		}
	}
	// Two lines that each stand without the other may never be printed together.
	if needsRelated && apart {
		return f, false
	}
	if !certain && f.Severity == errtypes.Error {
		f.Severity, f.Fixes = errtypes.Warning, nil
	}
	return f, true
}

// softenForOtherReleases makes a warning of each error under a condition that some release
// lacks. The condition may well ask for that release.
func (g *group) softenForOtherReleases(b *branchedTemplate, outcomes []outcome, findings errtypes.Findings) {
	soften := func(f *errtypes.Finding) { f.Severity, f.Fixes = errtypes.Warning, nil }
	var pending []*errtypes.Finding
	for i, f := range findings {
		switch {
		case f.Severity != errtypes.Error || allHave(outcomes, f.Position):
		case f.Reason == errtypes.UnsupportedVersion:
			soften(&findings[i])
		default:
			pending = append(pending, &findings[i])
		}
	}
	// The variant with the most findings usually settles them all.
	for _, o := range slices.SortedStableFunc(slices.Values(outcomes), func(a, b outcome) int { return len(b.found) - len(a.found) }) {
		here := where(pending, func(f *errtypes.Finding) bool { return o.finds(*f) })
		pending = where(pending, func(f *errtypes.Finding) bool { return !o.finds(*f) })
		for _, release := range components.Releases() {
			if len(here) == 0 || !o.byRelease {
				break
			}
			other := g.checkVariant(b, o.Variant, release.Version)
			for _, f := range here {
				if !other.finds(*f) {
					soften(f)
				}
			}
			here = where(here, func(f *errtypes.Finding) bool { return f.Severity == errtypes.Error })
		}
	}
}
