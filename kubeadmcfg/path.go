package kubeadmcfg

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamlpath"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/check"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// Get returns any field of the document of a kind. A path is written as findings
// print it, such as "networking.podSubnet", "apiServer.certSANs[0]" or
// `evictionHard["memory.available"]`. An item can also be chosen by a field, as
// in "apiServer.extraArgs[name=profiling].value".
//
// A string is returned as it is, and any other value as JSON, which is the form
// that [File.Set] accepts. A field that is not set has an empty Value and Default
// set: Get does not know kubeadm's defaults. A field that the kind does not have is
// an [errtypes.UnknownField] error.
func (f *File) Get(kind Kind, path string) (cluster.Setting[string], error) {
	steps, err := parsePath(kind, path)
	if err != nil {
		return cluster.Setting[string]{}, err
	}
	d, err := f.docs().Readable(kind)
	if err != nil {
		return cluster.Setting[string]{}, document.WithoutCreateHint(err)
	}
	at, _, err := follow(d, steps)
	if err != nil {
		return cluster.Setting[string]{}, err
	}
	n := at.Node()
	setting := cluster.Setting[string]{Value: n.Text(), Default: n.Kind() == yamltree.KindNull, Field: at.Path(), Position: at.Position()}
	if n.Kind() > yamltree.KindString {
		setting.Value = string(n.JSON())
	}
	return setting, nil
}

// Set writes any field of the document of a kind, with the mappings above it. The
// path is as for [File.Get], and a list item in it must exist.
//
// value is any Go value that marshals as JSON, or a [time.Duration], and replaces the
// whole field. A Go string is read by the field's type. For a string it is the text
// itself, so "1.10" and "true" stay strings. For any other type it is YAML or JSON,
// such as "250" or "[a, b]", and an item of a list of strings needs no quotes.
//
// Set refuses a field that the kind does not have in the file's API version and
// Kubernetes release, and a value that is wrong by itself: one that the field cannot
// have, or an argument or a gate that [File.SetArg] would refuse. Whether the value
// agrees with other fields is left to [File.Edit] and [File.Check].
func (f *File) Set(kind Kind, path string, value any) error {
	return f.editPath(kind, path, func(d document.Document, steps yamlpath.Path) error {
		at, s, err := follow(d, steps)
		if err != nil {
			return err
		}
		n, err := nodeOf(value, at, s, d.APIVersion)
		if err != nil {
			return err
		}
		before := d.Snapshot()
		if err := at.Set(n); err != nil || f.config.Force {
			return err
		}
		// A wrong value may have the same fault as the one that it replaces.
		return finding.OfEdit(cmp.Or(check.NewFaults(f.docs(), before, d, true).Err(), check.ValueFaults(at, s, d.APIVersion).Err()))
	})
}

// Unset removes a field or a list item, whether kubeadm knows it or not. The path
// is as for [File.Get]. A target that is already gone is no error, unless the path
// names a field that the kind does not have, or an index that the list does not
// have. With an index, each call removes one more item.
func (f *File) Unset(kind Kind, path string) error {
	return document.WithoutCreateHint(f.editPath(kind, path, func(d document.Document, steps yamlpath.Path) error {
		if at, err := steps.Existing(d.Place); err == nil {
			return at.Delete()
		}
		_, _, err := follow(d, steps)
		byValue := slices.ContainsFunc(steps, func(s yamlpath.Step) bool { return s.Kind == yamlpath.WithField || s.Kind == yamlpath.WithValue })
		if byValue && errors.Is(err, errtypes.NotFound) {
			return nil
		}
		return err
	}))
}

func parsePath(kind Kind, path string) (yamlpath.Path, error) {
	if !spec.Known(kind) {
		return nil, document.UnknownKind(kind)
	}
	return yamlpath.Parse(path)
}

func (f *File) editPath(kind Kind, path string, edit func(document.Document, yamlpath.Path) error) error {
	steps, err := parsePath(kind, path)
	if err := cmp.Or(f.docs().Unparsed(), err); err != nil {
		return err
	}
	if len(steps) == 0 || steps[0].Key == "kind" || steps[0].Key == "apiVersion" {
		return finding.New(errtypes.Unsupported, "the path must name a field other than kind and apiVersion", "to change the API version, migrate the file")
	}
	return f.docs().EditEach([]Kind{kind}, func(d document.Document) error { return edit(d, steps) })
}

// follow returns the place and the shape of a field that kubeadm has. Like
// [document.Document.Field], it refuses a mistyping of a key on the way.
func follow(d document.Document, path yamlpath.Path) (yamltree.Place, *schema.Shape, error) {
	at, s := d.Place, spec.ShapeOf(d.Kind)
	for i, step := range path {
		next, err := path[i : i+1].Place(at)
		if err != nil {
			return at, s, err
		}
		if step.Kind != yamlpath.Key {
			at, s = next, s.Item()
			continue
		}
		inner, known := s.Field(step.Key, d.APIVersion)
		if !known || s != nil && s.Kind != yamltree.KindNull && s.For(yamltree.KindMapping).Kind != yamltree.KindMapping {
			return at, s, finding.Refusal(noField(d, s, step.Key), next)
		}
		if err := document.Mistyped(at, s, step.Key); err != nil {
			return at, s, err
		}
		at, s = next, inner
	}
	return at, s, nil
}

// noField explains why a value of shape s has no such key.
func noField(d document.Document, s *schema.Shape, key string) *errtypes.Finding {
	var hint string
	switch homes := spec.ShapeOf(d.Kind).HomesOf(key); {
	case s.Kind == yamltree.KindSequence:
		hint = "this is a list: choose an item, as in [0] or [name=x]"
	case s.Kind != yamltree.KindNull && s.Kind <= yamltree.KindString:
		hint = `the path goes on past a single value; write a key with dots in brackets, as in ["memory.available"]`
	case s.Has(key):
		hint = "it is not in " + d.APIVersion
	case s.Meant(key) != "":
		hint = "did you mean " + s.Meant(key) + "?"
	case len(homes) > 0:
		hint = "it belongs under " + strings.Join(homes, " or ")
	}
	return finding.New(errtypes.UnknownField, "the "+string(d.Kind)+" has no such field", hint)
}
