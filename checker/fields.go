package checker

import (
	"io"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/duration"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/manifest"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamlpath"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/objref"
	"github.com/clustercfg/clustercfg/source"
)

const (
	ruleNoSuchField errtypes.Rule = "clustercfg/no-such-field"
	ruleStrayRefKey errtypes.Rule = "ref/mistyped-key"
)

// CheckDurations checks each value at path in YAML or JSON, such as a chart's
// values or a stream of manifests. The path has the syntax of package yamledit,
// and where it meets a list, it leads into every item. Unless the rule is
// Optional, it is a finding if no document has the value.
//
// The error is for a wrong path, and for input that cannot be read or parsed.
func CheckDurations(r io.Reader, path string, rule duration.Rule) (errtypes.Report, error) {
	return checkFile(r, path, durationCheck(rule))
}

// CheckReferences is like [CheckDurations], for references to objects. With the
// path ".", each whole document is a reference.
func CheckReferences(r io.Reader, path string, rule objref.Rule) (errtypes.Report, error) {
	return checkFile(r, path, referenceCheck(rule))
}

// A fieldCheck judges the values of one field.
type fieldCheck struct {
	noun     string
	optional bool
	judge    func(yamltree.Place) errtypes.Report
}

func checkFile(r io.Reader, text string, check fieldCheck) (errtypes.Report, error) {
	var report errtypes.Report
	path, err := yamlpath.Parse(text)
	if err != nil {
		return report, err
	}
	src, err := source.Read(r)
	if err != nil {
		return report, err
	}
	stream, err := yamltree.Parse(src, yamltree.Options{Manifest: true})
	if err != nil {
		return report, err
	}
	values, empty := collector{seen: map[visit]bool{}}, true
	for object := range manifest.Objects(stream) {
		if object.Node().Kind() != yamltree.KindNull {
			values.collect(object, path)
		}
	}
	for _, doc := range stream.Documents() {
		empty = empty && doc.Node().Kind() == yamltree.KindNull
		report.Findings = append(report.Findings, doc.Duplicates()...) // A duplicated key hides what stands under its first use.
	}
	if empty {
		return report, &errtypes.Finding{Reason: errtypes.Empty, Rule: input.Empty.Rule, Position: src.At(0, 0), Message: "the file is empty"}
	}
	limits.NoteFullRule(&report)
	for _, at := range values.found {
		report.Add(check.value(at))
	}
	switch missing := "no document has " + check.noun + " to check"; {
	case len(values.found) > 0:
	case check.optional:
		report.Skipped = append(report.Skipped, errtypes.Skip{Position: src.At(0, 0), What: text, Why: missing})
	default:
		report.Findings = append(report.Findings, errtypes.Finding{
			Reason: errtypes.NotFound, Rule: ruleNoSuchField, Position: src.At(0, 0), Field: strings.TrimPrefix(text, "."), Message: missing, Hint: "check --path",
		})
	}
	return report, nil
}

func (c fieldCheck) value(at yamltree.Place) errtypes.Report {
	if schema.Unfilled(at.Node()) {
		return errtypes.Report{Skipped: []errtypes.Skip{schema.Skip(at)}}
	}
	return c.judge(at)
}

// A collector finds the values at a path. It takes each place in the text once,
// so that aliases of aliases cannot multiply the findings.
type collector struct {
	found []yamltree.Place
	seen  map[visit]bool
}

type visit struct {
	node      *yamltree.Node
	stepsLeft int
}

func (c *collector) collect(at yamltree.Place, path yamlpath.Path) {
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

func durationCheck(rule duration.Rule) fieldCheck {
	return fieldCheck{noun: "a duration", optional: rule.Optional, judge: func(at yamltree.Place) errtypes.Report {
		wrongType := at.Expect(yamltree.KindString)
		// For a number, "add a unit" helps more than "put it in quotes".
		_, err := rule.Parse("", at.Node().Text())
		if err == nil || wrongType != nil && at.Node().Kind() != yamltree.KindNumber {
			return errtypes.Report{Findings: errtypes.FindingsOf(wrongType)}
		}
		f := errtypes.FindingsOf(err)[0]
		return errtypes.Report{Findings: errtypes.Findings{*at.Broken(f.Rule, f.Reason, f.Message, f.Hint)}}
	}}
}

func referenceCheck(rule objref.Rule) fieldCheck {
	return fieldCheck{noun: "a reference", judge: func(at yamltree.Place) errtypes.Report { return checkReference(rule, at) }}
}

func checkReference(rule objref.Rule, at yamltree.Place) (report errtypes.Report) {
	n := at.Node()
	if err := at.Expect(yamltree.KindMapping); err != nil {
		return errtypes.Report{Findings: errtypes.FindingsOf(err)}
	}
	if isObject := n.Get("metadata") != nil || n.Get("spec") != nil; isObject && n.Get("name") == nil {
		return errtypes.Report{Findings: errtypes.Findings{*at.Broken(input.WrongKind.Rule, errtypes.WrongKind, "this is a whole object, not a reference",
			"say where its reference is with --path, as in --path spec.nodeClassRef")}}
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

	report.Findings = mistypedKeys(at, keys)
	for _, key := range keys {
		part := at.Key(key)
		i := slices.IndexFunc(refusals, func(f errtypes.Finding) bool { return f.Field == key })
		if err := part.Expect(yamltree.KindString); err != nil {
			report.Findings = append(report.Findings, errtypes.FindingsOf(err)...)
		} else if i >= 0 && schema.Unfilled(part.Node()) {
			report.Skipped = append(report.Skipped, schema.Skip(part))
		} else if i >= 0 {
			report.Findings = append(report.Findings, *part.Broken(refusals[i].Rule, refusals[i].Reason, refusals[i].Message, refusals[i].Hint))
		}
	}
	return report
}

// mistypedKeys warns of keys that were meant as a part. Without that, a group
// under the wrong key would pass as the core group. Other keys, such as
// namespace, are for the object's own schema to judge.
func mistypedKeys(at yamltree.Place, parts []string) errtypes.Findings {
	var findings errtypes.Findings
	for key := range at.Node().Fields() {
		want := phrase.Closest(key, parts)
		if want == "" && strings.HasPrefix(strings.ToLower(key), "api") {
			want = phrase.Closest(key[len("api"):], parts)
		}
		if want != "" && !slices.Contains(parts, key) {
			f := at.Key(key).KeyFinding(errtypes.UnknownField, "this key is not checked", "did you mean "+want+"?")
			f.Severity, f.Rule = errtypes.Warning, ruleStrayRefKey
			findings = append(findings, *f)
		}
	}
	return findings
}
