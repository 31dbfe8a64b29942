// Package upgrade takes a kubeadm configuration to a later API version and a later
// release of Kubernetes.
package upgrade

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/check"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// Config prepares the file for a later Kubernetes version.
func Config(f *document.Config, version string) (errtypes.Findings, error) {
	full, apiVersion, err := spec.ReadVersion(version)
	if err != nil {
		return nil, err
	}
	u := upgrader{target: cluster.ReleaseOf(full)}
	err = f.InSteps(func() error {
		docs, err := upgradable(f, &u)
		if err != nil {
			return err
		}
		d, _ := f.OrDefaults(spec.ClusterConfiguration)
		if current := d.Node().Get("kubernetesVersion").Text(); !spec.IsFullVersion(version) && spec.IsFullVersion(current) && cluster.ReleaseOf(current) == u.target {
			full = current
		}
		var old []document.Document
		if apiVersion == spec.V1beta4 {
			if old, err = migratable(f); err != nil {
				return err
			}
		}
		return u.adapt(f, docs, old, full)
	})
	if err != nil {
		return nil, err
	}
	if newest := spec.NewestRelease; u.target > newest {
		u.changes = append(u.changes, errtypes.Finding{
			Severity: errtypes.Warning, Reason: errtypes.UnsupportedVersion, Position: f.Stream.Source().At(0, 0),
			Message: fmt.Sprintf("the flags and feature gates that were removed after %s are not known, so the file may still have some that %s refuses", newest, u.target),
			Hint:    "read the release notes, or use a newer clustercfg",
		})
	}
	u.changes.Sort()
	return u.changes, nil
}

// upgradable returns the documents, or the reason why the file cannot go to the
// release of u.
func upgradable(f *document.Config, u *upgrader) ([]document.Document, error) {
	if err := f.HiddenKinds(); err != nil {
		return nil, err
	}
	if f.Has(spec.InitConfiguration) && !f.Has(spec.ClusterConfiguration) {
		return nil, f.Lacks(spec.ClusterConfiguration)
	}
	var docs []document.Document
	for _, kind := range f.Kinds() {
		if !spec.Known(kind) {
			continue
		}
		d, err := f.Editable(kind)
		if err != nil {
			return nil, err
		}
		if kind == spec.ClusterConfiguration {
			if err := u.start(d.Release(), d.Key("kubernetesVersion")); err != nil {
				return nil, err
			}
		}
		if fault := spec.APIVersionIn(d.APIVersion, u.target); fault != nil && d.APIVersion != spec.V1beta3 {
			return nil, finding.At(fault, d.Key("apiVersion"))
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
		u.changes = append(u.changes, *finding.Warning(at.Finding(finding.ReasonSkippedRelease,
			fmt.Sprintf("a running cluster cannot go from %s straight to %s: it must be upgraded one minor release at a time", from, u.target),
			fmt.Sprintf("take the cluster and its file to %s first", from+1))))
	}
	return nil
}

// adapt makes the changes of an upgrade, and migrates the old documents, or lists what is
// in the way.
func (u *upgrader) adapt(f *document.Config, docs, old []document.Document, version string) error {
	checked := func(release cluster.Release) gate.State {
		return gate.State{Findings: check.Config(f, check.Options{Release: release}).Findings, Text: f.Stream.Source().Outermost()}
	}
	before, foreseen := checked(0), checked(u.target)
	for _, d := range docs {
		u.plan(d)
	}
	err := f.Edit(func() error {
		for _, d := range docs {
			if err := setVersions(d, version); err != nil {
				return err
			}
		}
		return u.apply()
	})
	if err != nil {
		return err
	}
	if err := migrateDocuments(f, old); err != nil {
		return cmp.Or(u.blockers.Err(), err)
	}
	for _, found := range refused(before, foreseen, checked(u.target)) {
		if found.Severity == errtypes.Error && !slices.ContainsFunc(u.blockers, func(b errtypes.Finding) bool { return b.Rule == found.Rule && b.Position == found.Position }) {
			u.blockers = append(u.blockers, found)
		}
	}
	u.blockers.Sort()
	return u.blockers.Err()
}

// refused returns the findings of the result that the file had not before. foreseen holds
// those of the old text for the new release. They give the positions, since a result that
// is refused is discarded.
func refused(before, foreseen, result gate.State) errtypes.Findings {
	fresh := gate.State{Findings: gate.BroughtIn(before, foreseen), Text: foreseen.Text}
	mended := gate.State{Findings: gate.BroughtIn(result, fresh), Text: foreseen.Text}
	found := gate.BroughtIn(mended, fresh)
	for i := range foreseen.Findings { // A document that the migration adds can make a warning certain.
		foreseen.Findings[i].Severity = errtypes.Error
	}
	for _, caused := range gate.BroughtIn(foreseen, result) {
		caused.Position, caused.End, caused.Related, caused.Fixes = errtypes.Position{File: caused.File}, errtypes.Position{}, nil, nil
		found = append(found, caused)
	}
	return found
}

func setVersions(d document.Document, version string) error {
	if d.Kind == spec.ClusterConfiguration {
		return d.SetString(version, "kubernetesVersion")
	}
	for _, step := range []string{"apply", "plan", "diff"} {
		if at := d.Key(step, "kubernetesVersion"); d.Kind == spec.UpgradeConfiguration && document.IsSet(at) {
			if err := document.SetScalar(at, yamltree.String(version)); err != nil {
				return err
			}
		}
	}
	return nil
}
