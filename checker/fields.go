package checker

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/duration"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/manifest"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamlpath"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/objref"
	"github.com/clustercfg/clustercfg/source"
)

var ruleNoSuchField = rules.Add(errtypes.RuleInfo{
	Rule: "clustercfg/no-such-field", Reason: errtypes.NotFound,
	Summary: "No document has the duration or reference that was to be checked.",
	Bad:     errtypes.Example{configName: "durations:\n- {field: timout, paths: [values.yaml]}\n", "values.yaml": "timeout: 30s\n"},
	Good:    errtypes.Example{configName: "durations:\n- {field: timeout, paths: [values.yaml]}\n", "values.yaml": "timeout: 30s\n"},
})

// fieldsFormat is the files with durations or references to check. Nothing recognises
// it: the caller demands it, or [run.checkListedFields] makes its documents.
func fieldsFormat() *format {
	return &format{
		name: Fields, noun: "listed-field file",
		read:  readFields,
		rules: slices.Concat(duration.CheckRules(), objref.CheckRules()),
	}
}

func readFields(g *group, d *document) (func() errtypes.Report, error) {
	if !d.isDemanded() {
		return nil, nil
	}
	var checks []fieldCheck
	for _, path := range slices.Sorted(maps.Keys(g.opts.Fields.Durations)) {
		checks = append(checks, durationCheck(path, g.opts.Fields.Durations[path]))
	}
	for _, path := range slices.Sorted(maps.Keys(g.opts.Fields.References)) {
		checks = append(checks, referenceCheck(path, g.opts.Fields.References[path]))
	}
	report, err := checkFields(d.src, checks...)
	return func() errtypes.Report { return report }, err
}

// CheckDurations checks each value at path in YAML or JSON, such as a chart's
// values or a stream of manifests. The path has the syntax of package yamledit,
// and where it meets a list, it leads into every item. Unless the rule is
// Optional, it is a finding if no document has the value.
//
// The error is for a wrong path, and for input that cannot be read or parsed.
func CheckDurations(r io.Reader, path string, rule duration.Rule) (errtypes.Report, error) {
	return checkFile(r, durationCheck(path, rule))
}

// CheckReferences is like [CheckDurations], for references to objects. With the
// path ".", each whole document is a reference.
func CheckReferences(r io.Reader, path string, rule objref.Rule) (errtypes.Report, error) {
	return checkFile(r, referenceCheck(path, rule))
}

// A fieldCheck judges the values of one field.
type fieldCheck struct {
	field    string // its path
	noun     string
	optional bool
	judge    func(yamltree.Place) errtypes.Report
}

func checkFile(r io.Reader, check fieldCheck) (errtypes.Report, error) {
	src, err := source.Read(r)
	if err != nil {
		return errtypes.Report{}, err
	}
	return checkFields(src, check)
}

func checkFields(src *source.Text, checks ...fieldCheck) (errtypes.Report, error) {
	stream, err := yamltree.Parse(src, yamltree.Options{Manifest: true})
	if err != nil {
		return errtypes.Report{}, err
	}
	var out collect.Collector
	empty := true
	for _, doc := range stream.Documents() {
		empty = empty && doc.Node().Kind() == yamltree.KindNull
		out.Add(doc.Duplicates()...) // A duplicated key hides what stands under its first use.
	}
	if empty {
		f := input.Empty.Finding("the file is empty", "")
		f.Position = src.At(0, 0)
		return errtypes.Report{}, f
	}
	for _, check := range checks {
		path, err := yamlpath.Parse(check.field)
		if err != nil {
			return errtypes.Report{}, err
		}
		values := valuesAt(stream, path, "")
		for _, at := range values {
			out.Merge(check.value(at))
		}
		switch missing := "no document has " + check.noun + " to check"; {
		case len(values) > 0:
		case check.optional:
			out.Skip(src.At(0, 0), check.field, missing)
		default:
			out.Error(ruleNoSuchField, &errtypes.Finding{Position: src.At(0, 0), Field: strings.TrimPrefix(check.field, "."), Message: missing, Hint: "check the path"})
		}
	}
	return out.Report(), nil
}

// valuesAt returns the values at a path in the objects of a kind, or of any if that is "".
func valuesAt(stream *yamltree.Stream, path yamlpath.Path, kind string) []yamltree.Place {
	values := pathWalk{seen: map[visit]bool{}}
	for object := range manifest.Objects(stream) {
		if n := object.Node(); n.Kind() != yamltree.KindNull && (kind == "" || kind == n.Get("kind").Text()) {
			values.collect(object, path)
		}
	}
	return values.found
}

func (c fieldCheck) value(at yamltree.Place) errtypes.Report {
	if schema.Unfilled(at.Node()) {
		return errtypes.Report{Skipped: []errtypes.Skip{schema.Skip(at)}}
	}
	return c.judge(at)
}

// A pathWalk finds the values at a path. It takes each place in the text once,
// so that aliases of aliases cannot multiply the findings.
type pathWalk struct {
	found []yamltree.Place
	seen  map[visit]bool
}

type visit struct {
	node      *yamltree.Node
	stepsLeft int
}

func (c *pathWalk) collect(at yamltree.Place, path yamlpath.Path) {
	node := at.Node()
	if node == nil || c.seen[visit{node, len(path)}] {
		return
	}
	c.seen[visit{node, len(path)}] = true
	switch {
	case node.Kind() == yamltree.KindSequence && (len(path) == 0 || path[0].Kind == yamlpath.Key):
		for _, item := range at.Items() {
			c.collect(item, path)
		}
	case len(path) == 0:
		c.found = append(c.found, at)
	default:
		for _, next := range path[:1].All(at) {
			c.collect(next, path[1:])
		}
	}
}

// placed returns the finding about a bare value as one about the value at a place.
func placed(f errtypes.Finding, at yamltree.Place) *errtypes.Finding {
	f.Field = at.Path()
	f.Position, f.End = at.Range()
	return &f
}

func durationCheck(field string, rule duration.Rule) fieldCheck {
	return fieldCheck{field: field, noun: "a duration", optional: rule.Optional, judge: func(at yamltree.Place) errtypes.Report {
		wrongType := at.Expect(yamltree.KindString)
		// For a number, "add a unit" helps more than "put it in quotes".
		_, err := rule.Parse("", at.Node().Text())
		if err == nil || wrongType != nil && at.Node().Kind() != yamltree.KindNumber {
			return reportOf(wrongType)
		}
		return reportOf(placed(errtypes.FindingsOf(err)[0], at))
	}}
}

func referenceCheck(field string, rule objref.Rule) fieldCheck {
	return fieldCheck{field: field, noun: "a reference", judge: func(at yamltree.Place) errtypes.Report { return checkReference(rule, at) }}
}

func checkReference(rule objref.Rule, at yamltree.Place) (report errtypes.Report) {
	n := at.Node()
	if err := at.Expect(yamltree.KindMapping); err != nil {
		return reportOf(err)
	}
	if isObject := n.Get("metadata") != nil || n.Get("spec") != nil; isObject && n.Get("name") == nil {
		return reportOf(at.Breaks(input.WrongKind, "this is a whole object, not a reference", "give the path of its reference, such as spec.nodeClassRef"))
	}
	keys, groupKey := []string{"apiVersion", "group", "kind", "name"}, "group"
	ref := objref.Ref{APIVersion: n.Get("apiVersion").Text(), Group: n.Get("group").Text(), Kind: n.Get("kind").Text(), Name: n.Get("name").Text()}
	if rule.APIGroupKey {
		keys, groupKey, ref.APIGroup = append(keys, "apiGroup"), "apiGroup", n.Get("apiGroup").Text()
	}
	ref.EmptyGroup = n.Get(groupKey).Kind() == yamltree.KindString && n.Get(groupKey).Text() == ""
	if n.Get("kind").Kind() == yamltree.KindString {
		rule.DefaultKind = "" // A default fills only a part that is left out.
	}
	refusals := errtypes.FindingsOf(rule.Validate("", ref))

	for key := range n.Fields() {
		if f := rule.CheckKey(key); f != nil {
			f.Field = at.Key(key).Path()
			f.Position, f.End = at.Key(key).KeyRange()
			report.Findings = append(report.Findings, *f)
		}
	}
	for _, key := range keys {
		part := at.Key(key)
		i := slices.IndexFunc(refusals, func(f errtypes.Finding) bool { return f.Field == key })
		if err := part.Expect(yamltree.KindString); err != nil {
			report.Findings = append(report.Findings, errtypes.FindingsOf(err)...)
		} else if i >= 0 && schema.Unfilled(part.Node()) {
			report.Skipped = append(report.Skipped, schema.Skip(part))
		} else if i >= 0 {
			report.Findings = append(report.Findings, *placed(refusals[i], part))
		}
	}
	return report
}
