package upgrade

import (
	"errors"
	"strconv"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// An upgrader collects what documents need for a release.
// Plan all of them, and then apply the plan in one edit.
type upgrader struct {
	target   cluster.Release
	changes  errtypes.Findings // warnings that say what apply does
	blockers errtypes.Findings // errors that a person must decide on
	edits    []func() error
}

func (u *upgrader) plan(d document.Document) {
	for _, c := range spec.ArgsIn(d.Kind) {
		if c != components.Etcd { // Its arguments are left as they are, and only checked.
			u.add(d.Args(c, u.target).Upgrade())
		}
	}
	u.add(d.Config(u.target).Upgrade())
	if d.Kind == spec.ClusterConfiguration {
		for name := range d.Node().Get(spec.GatesField).Fields() {
			u.planKubeadmGate(d, name)
		}
	}
}

func (u *upgrader) apply() error {
	for _, edit := range u.edits {
		if err := edit(); err != nil {
			return err
		}
	}
	return nil
}

func (u *upgrader) add(plan components.Upgrade) {
	u.blockers = append(u.blockers, plan.Blockers...)
	u.change(plan.Apply, plan.Changes...)
}

// change plans an edit. The hint of each finding says what the edit does about it.
func (u *upgrader) change(edit func() error, findings ...errtypes.Finding) {
	u.edits = append(u.edits, edit)
	for _, f := range findings {
		f.Severity, f.Hint = errtypes.Warning, "done: "+f.Hint
		u.changes = append(u.changes, f)
	}
}

// planKubeadmGate plans for one of kubeadm's own gates, if the release has lost it.
func (u *upgrader) planKubeadmGate(d document.Document, name string) {
	life, at := spec.KubeadmGates[name], d.Key(spec.GatesField, name)
	if life.Removed == 0 || u.target < life.Removed {
		return
	}
	f := at.KeyFinding(errtypes.UnsupportedVersion, spec.Lacks(u.target, "the gate "+name, life), "remove "+name)
	f.Rule = spec.RuleUnknownGate.Rule
	// Each became the only behaviour, except the one that brought back an old order.
	always, given := strconv.FormatBool(name != "UpgradeAddonsBeforeControlPlane"), at.Node().Text()
	switch algorithm := d.Key("encryptionAlgorithm"); {
	case name == "PublicKeysECDSA" && (given == "true" || document.IsSet(algorithm)):
		// The gate overrides the field, whether it is on or off.
		value := "RSA-2048"
		if given == "true" {
			value = "ECDSA-P256"
		}
		f.Hint = "replace it by encryptionAlgorithm: " + value
		u.change(func() error { return errors.Join(at.Delete(), document.SetScalar(algorithm, yamltree.String(value))) }, *f)
	case name == "PublicKeysECDSA" || given == always:
		u.change(at.Delete, *f)
	default:
		f.Hint = "kubeadm now always acts as with " + name + ": " + always + "; make sure that suits the cluster, and then remove the gate"
		u.blockers = append(u.blockers, *f)
	}
}
