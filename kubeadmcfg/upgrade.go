package kubeadmcfg

import (
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/upgrade"
)

// Migrate converts each v1beta3 document to v1beta4, which kubeadm reads from
// Kubernetes 1.31. Unlike "kubeadm config migrate", it keeps comments, order and
// all other documents, and adds no default.
//
//   - Extra arguments become a list of names and values.
//   - discovery.timeout becomes timeouts.discovery.
//   - apiServer.timeoutForControlPlane becomes
//     timeouts.controlPlaneComponentHealthCheck of the InitConfiguration and the
//     JoinConfiguration. If there is no InitConfiguration, one is added for it,
//     unless the value is kubeadm's default of 4 minutes. A lone ClusterConfiguration
//     that was not read from a file may be a ConfigMap's, which holds one document.
//     That is refused instead.
//
// It refuses v1beta2 and older, a v1beta3 document of an unknown kind, and a key
// that v1beta3 ignores and v1beta4 would act on. It leaves kubernetesVersion as
// it is, and so refuses a file for 1.29 or earlier: see [File.Upgrade].
func (f *File) Migrate() error {
	return upgrade.Migrate(f.docs())
}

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
// such place. It refuses an earlier minor release.
//
// The file can skip releases, but a cluster must be upgraded one minor release at a
// time. If the file skips one, Upgrade warns with [ReasonSkippedRelease]. It warns
// with [errtypes.UnsupportedVersion] if the release is newer than any that package
// components knows.
func (f *File) Upgrade(version string) (errtypes.Findings, error) {
	return upgrade.Config(f.docs(), version)
}
