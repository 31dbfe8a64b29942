package checker

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/duration"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/gitignore"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamlpath"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/objref"
)

// A configField is an entry of "durations" or "references" in a config.
type configField struct {
	fieldCheck
	path  yamlpath.Path
	mark  []byte         // a key of the path, which a file must hold
	paths gitignore.List // nil for all YAML and JSON
	kind  string         // of the objects that have it, or "" for any document
	at    errtypes.Position
}

func fieldEntryShape(own schema.Fields) *schema.Shape {
	return schema.Object(own, schema.Fields{"field kind": schema.Text, "paths": schema.ListOf(schema.Text.NeverEmpty())})
}

func durationEntryShape() *schema.Shape {
	bound := schema.Text.That(func(text string) *errtypes.Finding {
		if _, err := (duration.Rule{}).Parse("", text); err != nil {
			return &errtypes.FindingsOf(err)[0]
		}
		return nil
	})
	return fieldEntryShape(schema.Fields{"positive optional": schema.Bool, "min max": bound, "keywords": schema.ListOf(schema.Text.NeverEmpty())})
}

func nameFormats() map[string]objref.NameFormat {
	return map[string]objref.NameFormat{"dns-subdomain": objref.DNSSubdomain, "dns-label": objref.DNSLabel, "path-segment": objref.PathSegment}
}

func referenceEntryShape() *schema.Shape {
	return fieldEntryShape(schema.Fields{
		"versioned customOnly": schema.Bool, "defaultGroup defaultKind": schema.Text, "kinds": schema.ListOf(schema.Text.NeverEmpty()),
		"groupKey": schema.Text.That(oneOf("group", "apiGroup")), "names": schema.Text.That(oneOf(slices.Sorted(maps.Keys(nameFormats()))...)),
	})
}

// readFieldEntries reads entries whose shape has been checked.
func readFieldEntries(root yamltree.Place, refuse func(at yamltree.Place, message, hint string)) []*configField {
	var fields []*configField
	add := func(entry yamltree.Place, check fieldCheck) {
		n := entry.Node()
		f := &configField{fieldCheck: check, paths: patterns(n.Get("paths")), kind: n.Get("kind").Text(), at: entry.Key("field").Position()}
		f.path, _ = yamlpath.Parse(check.field) // A wrong path is an empty one.
		for _, step := range f.path {
			if step.Kind == yamlpath.Key {
				f.mark = []byte(step.Key)
			}
		}
		if f.mark == nil {
			refuse(entry.Key("field"), "this is not the path of a field", "write it like spec.template.spec.expireAfter")
		}
		fields = append(fields, f)
	}
	for _, entry := range root.Key("durations").Items() {
		n := entry.Node()
		rule := duration.Rule{Positive: n.Get("positive").Text() == "true", Optional: n.Get("optional").Text() == "true"}
		rule.Min, _ = duration.Rule{}.Parse("", cmp.Or(n.Get("min").Text(), "0"))
		rule.Max, _ = duration.Rule{}.Parse("", cmp.Or(n.Get("max").Text(), "0"))
		for _, word := range texts(n.Get("keywords")) {
			rule = rule.WithKeyword(word, duration.Forever)
		}
		add(entry, durationCheck(n.Get("field").Text(), rule))
	}
	for _, entry := range root.Key("references").Items() {
		rule := referenceRuleOf(entry.Node())
		_, err := rule.CRDSchema()
		for _, f := range errtypes.FindingsOf(err) {
			refuse(entry, f.Field+": "+f.Message, f.Hint)
		}
		add(entry, referenceCheck(entry.Node().Get("field").Text(), rule))
	}
	return fields
}

func referenceRuleOf(n *yamltree.Node) objref.Rule {
	rule := objref.Rule{
		Versioned: n.Get("versioned").Text() == "true", CustomOnly: n.Get("customOnly").Text() == "true", APIGroupKey: n.Get("groupKey").Text() == "apiGroup",
		DefaultGroup: n.Get("defaultGroup").Text(), DefaultKind: n.Get("defaultKind").Text(), Names: nameFormats()[n.Get("names").Text()],
	}
	for _, name := range texts(n.Get("kinds")) {
		kind, group, _ := strings.Cut(name, ".")
		rule.Kinds = append(rule.Kinds, objref.GroupKind{Group: group, Kind: kind})
	}
	return rule
}

// listedFields returns the entries of the config that may apply to a file with this text.
func (f *file) listedFields(text []byte) []*configField {
	c := f.folder.config
	if c == nil {
		return nil
	}
	var fields []*configField
	for _, field := range c.fields {
		applies := field.paths == nil && (f.path == "" || hasYAMLName(f.path)) ||
			f.path != "" && field.paths.Covers(c.folder.relative(f.path))
		if applies && bytes.Contains(text, field.mark) {
			fields = append(fields, field)
		}
	}
	return fields
}

// checkListedFields checks the fields that the config lists, and returns the file as a
// document if it has any.
func (r *run) checkListedFields(whole *document) (found []*document) {
	if whole.file.listedFields(whole.src.Content()) == nil {
		return nil
	}
	d, has := whole.as(formatNamed(Fields)), false
	for _, p := range split(whole.src) {
		fields := whole.file.listedFields(p.src.Content())
		if fields == nil {
			continue
		}
		stream, err := yamltree.Parse(p.src, yamltree.Options{Manifest: true})
		if err != nil {
			found = append(found, d.part(p.src).notRead(d.format, "a document that may have a listed field", "it is a template, or is not well-formed YAML")...)
			continue
		}
		for _, field := range fields {
			for _, at := range valuesAt(stream, field.path, field.kind) {
				r.matched[field], has = true, true
				r.add(d, reportOf(at.Unique()))
				r.add(d, field.value(at))
			}
		}
	}
	if has {
		found = append(found, d)
	}
	return found
}

// reportUnmatchedFields warns of an entry that checks nothing, which is usually
// a mistyped path. One without paths may be meant for a stream.
func (r *run) reportUnmatchedFields() {
	for _, c := range r.configs {
		for _, field := range c.fields {
			switch {
			case r.matched[field] || !r.walkedWhole(c.folder):
			case field.optional || field.paths == nil:
				r.out.Skip(field.at, "a listed field", "no document has it")
			default:
				r.out.Warn(ruleNoSuchField, &errtypes.Finding{
					Position: field.at, Message: "no document in these paths has this field", Hint: "correct the entry, or remove it",
				})
			}
		}
	}
}
