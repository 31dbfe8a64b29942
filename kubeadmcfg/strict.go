package kubeadmcfg

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamlpath"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// EditOptions are the options of [File.Edit].
type EditOptions struct {
	// Check holds the options with which the file is checked before and after.
	Check CheckOptions
	// Strict refuses an edit that causes any new finding, even a warning.
	Strict bool
}

// Edit calls edit, keeps all of its changes or none, and returns the new findings:
// those that [File.Check] gives for the result, and did not give before. Their
// positions are in the edited text.
//
// The setters and [File.Patch] do not run the whole of Check. Use Edit to learn,
// for example, that the API server has no such flag, or that no volume mounts the
// file which a flag names.
//
// If edit fails, or if opts.Strict is set and there are such findings, Edit returns
// an error and f stays as it was. edit is called with f itself, not a copy. While
// it runs, [File.Changed] reports only the changes that it has made.
func (f *File) Edit(opts EditOptions, edit func(*File) error) (errtypes.Findings, error) {
	if err := cmp.Or(f.unparsed(), opts.Check.validate()); err != nil {
		return nil, err
	}
	if edit == nil {
		return nil, fault(errtypes.Required, "no edit was given", "")
	}
	stream, err := parseStream(f.stream.Source())
	if err != nil {
		return nil, err
	}
	before := *f
	result := before
	defer func() { *f = result }()
	*f = File{stream: stream}
	if err := edit(f); err != nil || !f.Changed() {
		return nil, err
	}
	findings := broughtIn(before.subjects(before.Check(opts.Check).Findings), f.subjects(f.Check(opts.Check).Findings))
	if opts.Strict && len(findings) > 0 {
		refused := slices.Clone(findings)
		for i := range refused {
			refused[i].Severity, refused[i].Fixes = errtypes.Error, nil // The text that they fit is discarded.
		}
		return findings, refused.Err()
	}
	result = *f
	result.grown = result.grown || before.Changed()
	return findings, nil
}

// A subject is a finding with what it is about, in terms that survive an edit
// elsewhere in the file.
type subject struct {
	errtypes.Finding
	identity
	value string // of a scalar
}

type identity struct {
	rule     errtypes.Rule
	severity errtypes.Severity
	kind     Kind
	path     string // with each list item's name, if it has one, in place of its index
}

func (f *File) subjects(findings errtypes.Findings) []subject {
	docs, subjects := documentsOf(f.stream), make([]subject, len(findings))
	for i, finding := range findings {
		s := subject{Finding: finding, identity: identity{rule: finding.Rule, severity: finding.Severity, path: finding.Field}}
		after := sort.Search(len(docs), func(i int) bool { return docs[i].Position().Line > finding.Line })
		if after > 0 && finding.Field != "" {
			s.kind = docs[after-1].kind
			s.path, s.value = describe(docs[after-1].Node(), finding.Field)
		}
		subjects[i] = s
	}
	return subjects
}

// describe follows a field path down from n. It returns the path with names for
// indexes, and the text at its end.
func describe(n *yamltree.Node, field string) (path, value string) {
	steps, err := yamlpath.Parse(field)
	if err != nil {
		return field, ""
	}
	for _, step := range steps {
		// An argument is the same in a mapping and in a list, so that a migration brings in nothing.
		isArg := strings.HasSuffix(path, ".extraArgs") || strings.HasSuffix(path, ".kubeletExtraArgs")
		if step.Kind == yamlpath.Key && isArg {
			return path + "[" + step.Key + "]", n.Get(step.Key).Text()
		}
		if step.Kind == yamlpath.Key {
			n, path = n.Get(step.Key), path+"."+step.Key
			continue
		}
		var item *yamltree.Node
		for i, candidate := range n.Items() {
			if i == step.Index {
				item = candidate
				break
			}
		}
		n, path = item, path+"["+item.Get("name").Text()+"]"
		if isArg {
			return path, n.Get("value").Text()
		}
	}
	return path, n.Text()
}

// broughtIn returns the findings of after that have no counterpart in before.
func broughtIn(before, after []subject) errtypes.Findings {
	old := map[identity][]string{}
	for _, s := range before {
		old[s.identity] = append(old[s.identity], s.value)
	}
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, grownOrShrunk} {
		after = slices.DeleteFunc(after, func(s subject) bool {
			values := old[s.identity]
			i := slices.IndexFunc(values, func(value string) bool { return same(value, s.value) })
			if i >= 0 {
				old[s.identity] = slices.Delete(values, i, i+1)
			}
			return i >= 0
		})
	}
	var findings errtypes.Findings
	for _, s := range after {
		findings = append(findings, s.Finding)
	}
	return findings
}

// grownOrShrunk reports whether two comma-separated lists, such as of feature
// gates, can hold the same fault: the longer names all that the shorter does.
func grownOrShrunk(a, b string) bool {
	short, long := strings.Split(a, ","), strings.Split(b, ",")
	if len(short) > len(long) {
		short, long = long, short
	}
	names := map[string]bool{}
	for _, item := range long {
		name, _, _ := strings.Cut(item, "=")
		names[name] = true
	}
	return len(long) > 1 && !slices.ContainsFunc(short, func(item string) bool {
		name, _, _ := strings.Cut(item, "=")
		return !names[name]
	})
}
