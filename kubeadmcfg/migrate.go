package kubeadmcfg

import (
	"cmp"
	"slices"
	"time"

	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// Migrate converts each v1beta3 document to v1beta4, which kubeadm reads from
// Kubernetes 1.31. Unlike "kubeadm config migrate", it keeps comments, order and
// all other documents, and adds no default.
//
//   - Extra arguments become a list of names and values.
//   - discovery.timeout becomes timeouts.discovery.
//   - apiServer.timeoutForControlPlane becomes
//     timeouts.controlPlaneComponentHealthCheck of the InitConfiguration and the
//     JoinConfiguration. If the file has no InitConfiguration, one is added for
//     it, unless the value is kubeadm's default of 4 minutes.
//
// It refuses v1beta2 and older, a v1beta3 document of an unknown kind, and a key
// that v1beta3 ignores and v1beta4 would act on. It leaves kubernetesVersion as
// it is: see [File.Upgrade].
func (f *File) Migrate() error {
	return f.docs().Migrate()
}

// Migrate converts each v1beta3 document to v1beta4, which kubeadm reads from
// Kubernetes 1.31.
func (f *Config) Migrate() error {
	return f.inSteps(func() error {
		old, err := f.migratable()
		if err != nil {
			return err
		}
		return f.migrate(old)
	})
}

// inSteps keeps all the edits that a function makes, or none. Unlike within
// [File.edit], each takes effect at once, and documents can be added.
func (f *Config) inSteps(edits func() error) error {
	if err := f.unparsed(); err != nil {
		return err
	}
	before := *f
	err := f.stream.InSteps(edits)
	if err != nil {
		*f = before
	}
	return err
}

// migrate converts the documents that [File.migratable] has returned.
func (f *Config) migrate(old []document) error {
	var args []yamltree.Place
	for _, d := range old {
		for _, c := range []components.Component{components.APIServer, components.ControllerManager, components.Scheduler, components.Etcd, components.Kubelet} {
			if kinds, keys, _ := argsHome(c); slices.Contains(kinds, d.kind) {
				args = append(args, d.Key(keys...))
			}
		}
	}
	if err := f.stream.ListFields(args, "name", "value"); err != nil {
		return err
	}
	for _, d := range old {
		if err := d.Key("apiVersion").Set(yamltree.String(v1beta4)); err != nil {
			return err
		}
	}
	if i := slices.IndexFunc(old, func(d document) bool { return d.kind == JoinConfiguration }); i >= 0 {
		if err := f.moveTimeout(old[i].Key("discovery", "timeout"), "discovery", JoinConfiguration); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(old, func(d document) bool { return d.kind == ClusterConfiguration }) {
		return f.moveControlPlaneTimeout()
	}
	return nil
}

// migratable returns the documents in v1beta3, or the reason why the file cannot
// be migrated.
func (f *Config) migratable() ([]document, error) {
	if err := cmp.Or(f.foreign(), f.hiddenKinds()); err != nil {
		return nil, err
	}
	var old []document
	var refused errtypes.Findings
	for _, kind := range []Kind{InitConfiguration, ClusterConfiguration, JoinConfiguration, ResetConfiguration, UpgradeConfiguration} {
		if !f.has(kind) {
			continue
		}
		d, err := f.editable(kind)
		if err != nil {
			return nil, err
		}
		if d.apiVersion == v1beta3 {
			old, refused = append(old, d), append(refused, d.dormantKeys()...)
		}
	}
	for _, d := range f.documents() {
		if fault := d.headerFault(); d.apiVersion == v1beta3 && fault != nil {
			return nil, fault // It would stay behind in v1beta3.
		}
	}
	return old, refused.Err()
}

// dormantKeys reports the keys of a v1beta3 document that only v1beta4 reads.
func (d document) dormantKeys() errtypes.Findings {
	var findings errtypes.Findings
	d.kind.shape().Walk(d.Place, v1beta3, func(at yamltree.Place, n *yamltree.Node, s *schema.Shape) {
		for key := range n.Fields() {
			_, before := s.Field(key, v1beta3)
			if _, after := s.Field(key, v1beta4); after && !before {
				f := at.Key(key).Finding(errtypes.UnknownField, "v1beta3 ignores this key, and after the migration it would take effect",
					"remove it, and add it again afterwards if you want it")
				findings = append(findings, *f)
			}
		}
	})
	return findings
}

func (f *Config) moveControlPlaneTimeout() error {
	const kubeadmDefault = 4 * time.Minute
	timeout := func() yamltree.Place {
		d, _ := f.find(ClusterConfiguration)
		return d.Key("apiServer", "timeoutForControlPlane")
	}
	heirs := []Kind{InitConfiguration, JoinConfiguration}
	if d, _ := time.ParseDuration(timeout().Node().Text()); d == kubeadmDefault || !isSet(timeout()) {
		heirs = heirs[:1]
	} else if err := f.AddDocuments(InitConfiguration); err != nil {
		return err
	}
	return f.moveTimeout(timeout(), "controlPlaneComponentHealthCheck", heirs...)
}

// moveTimeout moves a field to a key of timeouts, in those of the documents that
// the file has. Its comments go to the first.
func (f *Config) moveTimeout(from yamltree.Place, key string, kinds ...Kind) error {
	value, heir := from.Node(), from.Key(key) // an heir that is missing
	for _, kind := range slices.Backward(kinds) {
		if !f.has(kind) || !isSet(from) {
			continue
		}
		d, _ := f.find(kind)
		to, err := d.field("timeouts", key)
		if err != nil {
			return err
		}
		if heir = to; !isSet(to) {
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
