package upgrade

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/kubeflags"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// An upgrader collects what documents need for a release. The documents may be
// anywhere in a stream. Plan all of them, and then apply the plan in one edit.
type upgrader struct {
	target   cluster.Release
	changes  errtypes.Findings // warnings that say what apply does
	blockers errtypes.Findings // errors that a person must decide on
	edits    []func() error
}

func (u *upgrader) plan(d document.Document) {
	for _, c := range []components.Component{components.APIServer, components.ControllerManager, components.Scheduler, components.Kubelet} {
		if kinds, keys, _ := spec.ArgsHome(c); slices.Contains(kinds, d.Kind) {
			u.add(u.program(c).Upgrade(kubeflags.ExtraArgs(d.Key(keys...))))
		}
	}
	gates := d.Key(spec.GatesField)
	switch d.Kind { //nolint:exhaustive // The other kinds have no gates.
	case spec.ClusterConfiguration:
		for name := range gates.Node().Fields() {
			u.planKubeadmGate(d, name)
		}
	case spec.KubeletConfiguration:
		u.add(u.program(components.Kubelet).UpgradeGates(kubeflags.Gates(gates)))
		if at := d.Key("logging", "sanitization"); at.Node().Text() != "true" {
			u.dropField(at, 24)
		}
	case spec.KubeProxyConfiguration:
		u.add(u.program(components.KubeProxy).UpgradeGates(kubeflags.Gates(gates)))
		u.dropField(d.Key("udpIdleTimeout"), 26) // Only the userspace mode read it, and that went with it.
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

func (u *upgrader) program(c components.Component) kubeflags.Program {
	return kubeflags.Program{Component: kubeflags.Component(c), Release: u.target}
}

func (u *upgrader) add(plan kubeflags.Plan) {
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

// dropField plans to remove a field that had no effect when it was removed.
func (u *upgrader) dropField(at yamltree.Place, removed cluster.Release) {
	if at.Node() != nil && u.target >= removed {
		u.change(at.Delete, *at.KeyFinding(errtypes.UnknownField, fmt.Sprintf("the field was removed in %s", removed), "remove it"))
	}
}

// planKubeadmGate plans for one of kubeadm's own gates, if the release has lost it.
func (u *upgrader) planKubeadmGate(d document.Document, name string) {
	life, at := spec.KubeadmGates[name], d.Key(spec.GatesField, name)
	if life.Removed == 0 || u.target < life.Removed {
		return
	}
	f := at.KeyFinding(errtypes.UnsupportedVersion, life.LackedBy(u.target, "the gate "+name), "remove "+name)
	f.Rule = spec.KubeadmGateFault(name, u.target).Rule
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
