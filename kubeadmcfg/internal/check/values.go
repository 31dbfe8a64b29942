package check

import (
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// NewFaults returns what an edit that is under way has made wrong by itself in d, which was
// before. Unless strict is set, a placeholder passes, and so does a key that is like none of kubeadm's.
func NewFaults(f *document.Config, before *yamltree.Node, d document.Document, strict bool) errtypes.Findings {
	faultsOf := func(d document.Document) errtypes.Findings {
		c := checker{target: f.Target(), editing: !strict, literal: strict, anyKubeadm: !strict && f.Asked == 0}
		c.singly(d, f.Gated)
		return c.errors()
	}
	after := faultsOf(d)
	if len(after) == 0 {
		return nil
	}
	// The edit may have changed the release, so the old faults are found only now.
	old, err := yamltree.ParseBytes(f.Stream.Source().Name(), before.JSON(), yamltree.Options{Manifest: true})
	if err != nil {
		return after
	}
	return gate.BroughtIn(gate.State{Findings: faultsOf(document.At(old, 0))}, gate.State{Findings: after})
}

// singly checks each field, argument and gate of a document by itself.
func (c *checker) singly(d document.Document, checkedLater bool) {
	c.fields(d)
	c.names(d)
	for _, component := range spec.ArgsIn(d.Kind) {
		args := d.Args(component, c.target)
		args.CheckedLater = checkedLater
		c.Add(errtypes.FindingsOf(args.Validate())...)
	}
	c.Add(errtypes.FindingsOf(d.Config(c.target).Validate())...)
}

func (c *checker) errors() errtypes.Findings { return errtypes.FindingsOf(c.Report().Err()) }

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
	return c.errors()
}
