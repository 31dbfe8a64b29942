package corefile

import (
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/source"
)

const shippedName = "the Corefile of k3s"

// CheckCustom checks the keys of a ConfigMap coredns-custom together, inside the Corefile
// that imports them. opts.Expand must have them as the files of /etc/coredns/custom. Only
// for k3s is that Corefile known well enough to report a key that repeats one of its plugins.
// A key's syntax is left to its own [File.Check].
func CheckCustom(distro cluster.Distro, opts CheckOptions) (report errtypes.Report) {
	shipped, err := shippedFor(distro)
	if err != nil {
		return errtypes.Report{Findings: errtypes.FindingsOf(err)}
	}
	isShipped := func(at errtypes.Position) bool { return at.File == shippedName }
	for _, f := range shipped.Check(opts).Findings {
		switch {
		case isShipped(f.Position), f.Reason == errtypes.Syntax:
		case !slices.ContainsFunc(f.Related, isShipped):
			report.Findings = append(report.Findings, f)
		case f.Severity == errtypes.Error && distro == cluster.K3s: // A warning depends on the order of the plugins, which differs between releases.
			f.Related, f.Fixes, f.Hint = nil, nil, shippedName+" has it already; use a key that ends in .server, with a zone of its own"
			report.Findings = append(report.Findings, f)
		}
	}
	return report
}

// shippedFor returns the Corefile of k3s. For another cluster, such as one of AKS, it leaves
// out the plugin that only k3s has.
func shippedFor(distro cluster.Distro) (*File, error) {
	f, err := RenderCluster(cluster.K3s, RenderClusterOptions{})
	if err == nil && distro != cluster.K3s {
		err = f.RemovePlugin(".", "hosts")
	}
	if err != nil {
		return nil, err
	}
	src, err := source.New(shippedName, f.Bytes())
	if err != nil {
		return nil, err
	}
	return Load(src)
}
