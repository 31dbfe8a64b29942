package kubeadmcfg

import (
	"regexp"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamlpatch"
)

// fieldFaults returns the errors in single fields of d. An unknown key counts
// only if it is a known one mistyped, misplaced or from another API version.
func fieldFaults(d document) errtypes.Findings {
	c := checker{editing: true}
	c.fields(d)
	return slices.DeleteFunc(c.Findings, func(f errtypes.Finding) bool { return f.Severity != errtypes.Error })
}

var listIndex = regexp.MustCompile(`\[\d+\]`)

// A faultKey is the same for a fault before and after its list has shifted.
type faultKey struct {
	field  string
	rule   errtypes.Rule
	reason errtypes.Reason
}

func keyOf(f errtypes.Finding) faultKey {
	return faultKey{listIndex.ReplaceAllString(f.Field, "[]"), f.Rule, f.Reason}
}

// newFaults refuses a result that has faults which the file had not.
func (p *patcher) newFaults() error {
	var added errtypes.Findings
	for _, t := range p.targets {
		d := documentAt(p.file.stream, t.index)
		if d.kind != t.kind || d.headerFault() != nil {
			return &errtypes.Finding{
				Reason: errtypes.Unsupported, Position: p.source.At(0, 0),
				Message: "the patch would change the kind of the " + string(t.kind) + ", or give it an API version that kubeadm does not have",
			}
		}
		for _, f := range fieldFaults(d) {
			if t.faults[keyOf(f)]--; t.faults[keyOf(f)] < 0 {
				added = append(added, errtypes.Finding{
					Reason: f.Reason, Rule: f.Rule, Field: f.Field, Position: t.origin(f.Field),
					Message: "after the patch: " + f.Message, Hint: f.Hint,
				})
			}
		}
		if err := d.mistypedAlong(t.written); err != nil && len(added) == 0 {
			return err
		}
	}
	return added.Err()
}

// origin returns where the patch wrote a field, or the nearest value that holds it.
func (t *patched) origin(field string) errtypes.Position {
	for {
		if position, ok := t.origins[field]; ok {
			return position
		}
		field = field[:max(strings.LastIndexAny(field, ".["), 0)]
	}
}

// mistypedAlong reports a key that is a mistyping of one on any of the paths.
func (d document) mistypedAlong(paths [][]string) error {
	seen := map[string]bool{}
	for _, path := range paths {
		at, s := d.Place, d.kind.shape()
		for i := 0; i < len(path) && s != nil; i++ {
			if index, ok := yamlpatch.ListPosition(at, path[i]); ok {
				at, s = at.Index(index), s.Item()
				continue
			}
			next := at.Key(path[i])
			if field := next.Path(); !seen[field] {
				seen[field] = true
				if err := mistyped(at, s, path[i]); err != nil {
					return err
				}
			}
			at = next
			s, _ = s.Field(path[i], d.apiVersion)
		}
	}
	return nil
}
