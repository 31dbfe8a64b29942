package patch

import (
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/internal/yamlpatch"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/check"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// newFaults refuses a result that has faults which the file had not.
func (p *patcher) newFaults() error {
	var added errtypes.Findings
	for _, t := range p.targets {
		d := document.At(p.file.Stream, t.Number)
		if d.Kind != t.Kind || d.HeaderFault() != nil {
			return &errtypes.Finding{
				Reason: errtypes.Unsupported, Position: p.source.At(0, 0),
				Message: "the patch would change the kind of the " + string(t.Kind) + ", or give it an API version that kubeadm does not have",
			}
		}
		if p.file.Force {
			continue
		}
		for _, f := range check.NewFaults(p.file, t.before, d, false) {
			added = append(added, errtypes.Finding{
				Reason: f.Reason, Rule: f.Rule, Field: f.Field, Position: t.origin(f.Field),
				Message: "after the patch: " + f.Message, Hint: f.Hint,
			})
		}
		if err := mistypedAlong(d, t.written); err != nil && len(added) == 0 {
			return err
		}
	}
	return gate.NeedsForce(added.Err())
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
func mistypedAlong(d document.Document, paths [][]string) error {
	seen := map[string]bool{}
	for _, path := range paths {
		at, s := d.Place, spec.ShapeOf(d.Kind)
		for i := 0; i < len(path) && s != nil; i++ {
			if index, ok := yamlpatch.ListPosition(at, path[i]); ok {
				at, s = at.Index(index), s.Item()
				continue
			}
			next := at.Key(path[i])
			if field := next.Path(); !seen[field] {
				seen[field] = true
				if err := document.Mistyped(at, s, path[i]); err != nil {
					return err
				}
			}
			at = next
			s, _ = s.Field(path[i], d.APIVersion)
		}
	}
	return nil
}
