package kubeadmcfg

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/internal/kubefacts"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// ReasonSkippedRelease means that an upgrade spans more than one minor release,
// which a cluster cannot do in one step. [File.Upgrade] gives it as a warning.
const ReasonSkippedRelease errtypes.Reason = "SkippedRelease"

// Upgrade prepares the file for a later Kubernetes version, given as for [New].
//
//   - It sets kubernetesVersion, also where an UpgradeConfiguration has one. Given
//     only the release that the file has already, it keeps the patch number.
//   - From 1.31, it converts the file to v1beta4, as [File.Migrate] does.
//   - It removes or renames each flag, feature gate, admission plugin and field
//     that the release no longer has, if the component behaves the same afterwards.
//
// It returns a warning for each such change, at its line before the edit.
//
// If anything else would stop kubeadm or a component, such as a gate that is now
// locked to the other value, Upgrade changes nothing, and its error lists every
// such place. etcd's flags are not checked. It refuses an earlier minor release.
//
// The file can skip releases, but a cluster must be upgraded one minor release at a
// time. If the file skips one, Upgrade warns with [ReasonSkippedRelease]. It warns
// with [errtypes.UnsupportedVersion] if the release is newer than any that package
// components knows.
func (f *File) Upgrade(version string) (errtypes.Findings, error) {
	return f.docs().Upgrade(version)
}

// Upgrade prepares the file for a later Kubernetes version, given as for [New].
func (f *Config) Upgrade(version string) (errtypes.Findings, error) {
	full, apiVersion, err := readVersion(version)
	if err != nil {
		return nil, err
	}
	if f, err = f.within(); err != nil {
		return nil, err
	}
	u := upgrader{target: cluster.ReleaseOf(full)}
	err = f.inSteps(func() error {
		if f.object != nil {
			return f.upgradeObject(&u, version, full)
		}
		docs, err := f.upgradable(&u)
		if err != nil {
			return err
		}
		d, _ := f.orDefaults(ClusterConfiguration)
		if current := d.Node().Get("kubernetesVersion").Text(); !isFullVersion(version) && isFullVersion(current) && cluster.ReleaseOf(current) == u.target {
			full = current
		}
		var old []document
		if apiVersion == v1beta4 {
			if old, err = f.migratable(); err != nil {
				return err
			}
		}
		if err := f.adapt(&u, docs, full); err != nil {
			return err
		}
		return f.migrate(old)
	})
	if err != nil {
		return nil, err
	}
	if newest := slices.Max(kubefacts.Minors()); u.target > newest {
		u.changes = append(u.changes, errtypes.Finding{
			Severity: errtypes.Warning, Reason: errtypes.UnsupportedVersion, Position: f.stream.Source().At(0, 0),
			Message: fmt.Sprintf("the flags and feature gates that were removed after %s are not known, so the file may still have some that %s refuses", newest, u.target),
			Hint:    "read the release notes, or use a newer clustercfg",
		})
	}
	u.changes.Sort()
	return u.changes, nil
}

// upgradable returns the documents, or the reason why the file cannot go to the
// release of u.
func (f *Config) upgradable(u *upgrader) ([]document, error) {
	if err := cmp.Or(f.foreign(), f.hiddenKinds()); err != nil {
		return nil, err
	}
	if f.has(InitConfiguration) && !f.has(ClusterConfiguration) {
		return nil, f.lacks(ClusterConfiguration)
	}
	var docs []document
	for _, kind := range f.Kinds() {
		if !kind.known() {
			continue
		}
		d, err := f.editable(kind)
		if err != nil {
			return nil, err
		}
		if kind == ClusterConfiguration {
			if err := u.start(d.release(), d.Key("kubernetesVersion")); err != nil {
				return nil, err
			}
		}
		if fault := apiVersionIn(d.apiVersion, u.target); fault != nil && d.apiVersion != v1beta3 {
			return nil, placed(fault, d.Key("apiVersion"))
		}
		docs = append(docs, d)
	}
	return docs, nil
}

// start judges the step from the release that is written at a place, if any is.
func (u *upgrader) start(from cluster.Release, at yamltree.Place) error {
	switch {
	case from > u.target:
		return at.Finding(errtypes.UnsupportedVersion, fmt.Sprintf("the file is for %s, which is later than %s", from, u.target),
			"kubeadm cannot downgrade a cluster; for a new cluster, set the version and check the file")
	case from != 0 && u.target > from+1:
		u.changes = append(u.changes, *warning(at.Finding(ReasonSkippedRelease,
			fmt.Sprintf("a running cluster cannot go from %s straight to %s: it must be upgraded one minor release at a time", from, u.target),
			fmt.Sprintf("take the cluster and its file to %s first", from+1))))
	}
	return nil
}

// adapt makes every change of an upgrade but the migration, or lists what is in
// the way.
func (f *Config) adapt(u *upgrader, docs []document, version string) error {
	forTarget := CheckOptions{Kubernetes: version}
	before := gate.State{Findings: f.Check(CheckOptions{}).Findings, Text: f.stream.Source().Outermost()}
	foreseen := f.Check(forTarget).Findings
	for _, d := range docs {
		u.plan(d)
	}
	err := f.edit(func() error {
		for _, d := range docs {
			if err := d.setVersions(version); err != nil {
				return err
			}
		}
		return u.apply()
	})
	if err != nil {
		return err
	}

	// What the release refuses beyond the plan is found by checking the result.
	for _, s := range gate.BroughtIn(before, gate.State{Findings: f.Check(forTarget).Findings, Text: f.stream.Source().Outermost()}) {
		if s.Severity != errtypes.Error || s.Rule == ruleUnsupportedAPIVersion || s.Field == "encryptionAlgorithm" {
			continue // The migration comes next, and brings that field.
		}
		// The edited text is discarded, so the finding needs its place in the original.
		blocker := errtypes.Finding{Reason: s.Reason, Rule: s.Rule, Field: s.Field, Position: f.stream.Source().At(0, 0), Message: s.Message, Hint: s.Hint}
		if i := slices.IndexFunc(foreseen, func(old errtypes.Finding) bool { return old.Rule == s.Rule && old.Message == s.Message }); i >= 0 {
			blocker = foreseen[i]
			foreseen = slices.Delete(foreseen, i, i+1)
		}
		if !slices.ContainsFunc(u.blockers, func(b errtypes.Finding) bool { return b.Rule == blocker.Rule && b.Position == blocker.Position }) {
			u.blockers = append(u.blockers, blocker)
		}
	}
	u.blockers.Sort()
	return u.blockers.Err()
}

func (d document) setVersions(version string) error {
	if d.kind == ClusterConfiguration && (!d.embedded || isSet(d.Key("kubernetesVersion"))) {
		return d.setString(version, "kubernetesVersion")
	}
	for _, step := range []string{"apply", "plan", "diff"} {
		if at := d.Key(step, "kubernetesVersion"); d.kind == UpgradeConfiguration && isSet(at) {
			if err := setScalar(at, yamltree.String(version)); err != nil {
				return err
			}
		}
	}
	return nil
}
