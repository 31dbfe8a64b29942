package upgrade

import (
	"slices"
	"time"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// Migrate converts each v1beta3 document to v1beta4, which kubeadm reads from
// Kubernetes 1.31.
func Migrate(f *document.Config) error {
	return f.InSteps(func() error {
		old, err := migratable(f)
		if err != nil {
			return err
		}
		if release := f.Release(); len(old) > 0 && !f.Gated && release != 0 && release+1 < spec.APILifetimes[spec.V1beta4].Added {
			return old[0].Key("apiVersion").Finding(errtypes.UnsupportedVersion,
				"no kubeadm that installs Kubernetes "+release.String()+" reads v1beta4", "upgrade the file instead")
		}
		return migrateDocuments(f, old)
	})
}

// migrateDocuments converts the documents that [migratable] has returned.
func migrateDocuments(f *document.Config, old []document.Document) error {
	var args []yamltree.Place
	for _, d := range old {
		for _, c := range spec.ArgsIn(d.Kind) {
			args = append(args, d.Args(c, 0).List)
		}
	}
	if err := f.Stream.ListFields(args, "name", "value"); err != nil {
		return err
	}
	for _, d := range old {
		if err := d.Key("apiVersion").Set(yamltree.String(spec.V1beta4)); err != nil {
			return err
		}
	}
	if i := slices.IndexFunc(old, func(d document.Document) bool { return d.Kind == spec.JoinConfiguration }); i >= 0 {
		if err := moveTimeout(f, old[i].Key("discovery", "timeout"), "discovery", spec.JoinConfiguration); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(old, func(d document.Document) bool { return d.Kind == spec.ClusterConfiguration }) {
		return moveControlPlaneTimeout(f)
	}
	return nil
}

// migratable returns the documents in v1beta3, or the reason why the file cannot
// be migrated.
func migratable(f *document.Config) ([]document.Document, error) {
	if err := f.HiddenKinds(); err != nil {
		return nil, err
	}
	var old []document.Document
	var refused errtypes.Findings
	for _, kind := range []spec.Kind{spec.InitConfiguration, spec.ClusterConfiguration, spec.JoinConfiguration, spec.ResetConfiguration, spec.UpgradeConfiguration} {
		if !f.Has(kind) {
			continue
		}
		d, err := f.Editable(kind)
		if err != nil {
			return nil, err
		}
		if d.APIVersion == spec.V1beta3 {
			old, refused = append(old, d), append(refused, dormantKeys(d)...)
		}
	}
	for _, d := range f.Documents() {
		if fault := d.HeaderFault(); d.APIVersion == spec.V1beta3 && fault != nil {
			return nil, fault // It would stay behind in v1beta3.
		}
	}
	return old, refused.Err()
}

// dormantKeys reports the keys of a v1beta3 document that only v1beta4 reads.
func dormantKeys(d document.Document) errtypes.Findings {
	var findings errtypes.Findings
	spec.ShapeOf(d.Kind).Walk(d.Place, spec.V1beta3, func(at yamltree.Place, n *yamltree.Node, s *schema.Shape) {
		for key := range n.Fields() {
			_, before := s.Field(key, spec.V1beta3)
			if _, after := s.Field(key, spec.V1beta4); after && !before {
				f := at.Key(key).Finding(errtypes.UnknownField, "v1beta3 ignores this key, and after the migration it would take effect",
					"remove it, and add it again afterwards if you want it")
				findings = append(findings, *f)
			}
		}
	})
	return findings
}

func moveControlPlaneTimeout(f *document.Config) error {
	const kubeadmDefault = 4 * time.Minute
	timeout := func() yamltree.Place {
		d, _ := f.Find(spec.ClusterConfiguration)
		return d.Key("apiServer", "timeoutForControlPlane")
	}
	heirs := []spec.Kind{spec.InitConfiguration, spec.JoinConfiguration}
	if d, _ := time.ParseDuration(timeout().Node().Text()); d == kubeadmDefault || !document.IsSet(timeout()) {
		heirs = heirs[:1]
	} else if len(f.Documents()) == 1 && f.Stream.Source().Path() == "" {
		// The text may be a ConfigMap's, of which kubeadm reads one document.
		return timeout().Finding(errtypes.Unsupported, "v1beta4 has this timeout in the InitConfiguration, and the text holds only a ClusterConfiguration",
			"remove it here, and set timeouts.controlPlaneComponentHealthCheck in the files for init and join")
	} else if err := f.AddDocuments(spec.InitConfiguration); err != nil {
		return err
	}
	return moveTimeout(f, timeout(), "controlPlaneComponentHealthCheck", heirs...)
}

// moveTimeout moves a field to a key of timeouts, in those of the documents that
// the file has. Its comments go to the first.
func moveTimeout(f *document.Config, from yamltree.Place, key string, kinds ...spec.Kind) error {
	value, heir := from.Node(), from.Key(key) // an heir that is missing
	for _, kind := range slices.Backward(kinds) {
		if !f.Has(kind) || !document.IsSet(from) {
			continue
		}
		d, _ := f.Find(kind)
		to, err := d.Field("timeouts", key)
		if err != nil {
			return err
		}
		if heir = to; !document.IsSet(to) {
			err = to.Set(value)
		} else if !sameDuration(to.Node().Text(), from.Node().Text()) {
			err = from.Finding(errtypes.Conflict, "this field becomes "+to.Path()+" of the "+string(kind)+", which has another value", "remove one of the two")
		}
		if err != nil {
			return err
		}
	}
	if err := from.HandOverComments(heir); err != nil {
		return err
	}
	return from.Delete()
}

func sameDuration(a, b string) bool {
	x, errA := time.ParseDuration(a)
	y, errB := time.ParseDuration(b)
	return a == b || errA == nil && errB == nil && x == y
}
