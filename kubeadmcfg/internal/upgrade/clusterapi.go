package upgrade

import (
	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// upgradeObject is [File.Upgrade] for a File from [File.within].
func upgradeObject(f *document.Config, u *upgrader, asked, full string) error {
	at, err := f.Object.VersionPlace()
	if err != nil {
		return err
	}
	current := at.Node().Text()
	if err := u.start(cluster.ReleaseOf(current), at); err != nil {
		return err
	}
	if !spec.IsFullVersion(asked) && spec.IsFullVersion(current) && cluster.ReleaseOf(current) == u.target {
		full = current
	}
	u.edits = append(u.edits, func() error { return document.SetScalar(at, yamltree.String(full)) })
	return adapt(f, u, f.Documents(), full)
}
