package check

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// FieldFaults returns the errors in single fields of d. An unknown key counts
// only if it is a known one mistyped, misplaced or from another API version.
func FieldFaults(d document.Document) errtypes.Findings {
	c := checker{editing: true}
	c.fields(d)
	return slices.DeleteFunc(c.Report().Findings, func(f errtypes.Finding) bool { return f.Severity != errtypes.Error })
}

// FaultsAt returns the errors in what has just been written at a place. They
// have no position, because the file is not at fault.
func FaultsAt(d document.Document, at yamltree.Place, target cluster.Release) errtypes.Findings {
	c := checker{target: target, literal: true}
	c.fields(d)
	within := func(inner, outer string) bool {
		rest, ok := strings.CutPrefix(inner, outer)
		return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
	}
	var faults errtypes.Findings
	for _, f := range c.Report().Findings {
		if f.Severity == errtypes.Error && (within(f.Field, at.Path()) || f.Reason == errtypes.UnknownField && within(at.Path(), f.Field)) {
			faults = append(faults, errtypes.Finding{Reason: f.Reason, Rule: f.Rule, Field: f.Field, Message: f.Message, Hint: f.Hint})
		}
	}
	return faults
}

// Read returns the place of a field whose value kubeadm accepts.
func Read(d document.Document, keys ...string) (yamltree.Place, error) {
	at, s := d.Place, spec.ShapeOf(d.Kind)
	for _, key := range keys {
		if err := at.Expect(yamltree.KindMapping); err != nil {
			return at, err
		}
		at = at.Key(key)
		s, _ = s.Field(key, d.APIVersion)
	}
	return at, ValueFaults(at, s, d.APIVersion).Err()
}

// VolumeFaults returns the errors in the volumes of a component's pod, if kubeadm
// writes that pod unpatched.
func VolumeFaults(d document.Document, component components.Component) errtypes.Findings {
	c := checker{setup: document.Setup{Cluster: d, Init: d}}
	c.Merge(c.volumes(c.setup, staticPods[component]).Check())
	return slices.DeleteFunc(c.Report().Findings, func(f errtypes.Finding) bool { return f.Severity != errtypes.Error })
}

// BroughtIn returns the findings that an edit which is still under way has added.
func BroughtIn(before, after errtypes.Findings) errtypes.Findings {
	return gate.BroughtIn(gate.State{Findings: before}, gate.State{Findings: after})
}
