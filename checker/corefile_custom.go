package checker

import (
	"path"
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/k3scfg"
	"github.com/clustercfg/clustercfg/source"
)

const shippedName = "the Corefile of k3s"

// checkAsShipped checks the keys of a ConfigMap coredns-custom inside the Corefile that
// imports them. Each comes with what its own check has found.
func (g *group) checkAsShipped(keys []parsed[errtypes.Findings]) (report errtypes.Report) {
	shipped, err := shippedCorefile(g.runsK3s())
	if err != nil {
		return reportOf(err)
	}
	custom, known := mount{dir: "etc/coredns/custom", items: map[string]string{}}, map[errtypes.Position]bool{}
	for _, key := range keys {
		custom.items[key.name] = key.name
		for _, f := range key.value {
			known[f.Position] = true
		}
	}
	d := keys[0].document
	for key := range d.configMap().object.Node().Get("data").Fields() {
		if ext := path.Ext(key); ext != ".override" && ext != ".server" { // The keys may import it.
			custom.items[key] = key
		}
	}
	files := &podFS{group: g, from: d, files: map[string]configMapKey{}}
	files.add(custom, d.configMap())
	together := shipped.Check(corefile.CheckOptions{
		CoreDNSVersion: g.CoreDNS, ExtraPlugins: g.Plugins, Open: d.open,
		Expand: corefile.ExpandOptions{FS: files, Covers: files.covers, Env: g.opts.DNS.Env},
	})
	isShipped := func(at errtypes.Position) bool { return at.File == shippedName }
	for _, f := range together.Findings {
		switch {
		case isShipped(f.Position), known[f.Position], f.Reason == errtypes.Syntax: // A key's own check has that, unless it is a template.
		case !slices.ContainsFunc(f.Related, isShipped):
			report.Findings = append(report.Findings, f)
		case f.Severity == errtypes.Error && g.runsK3s(): // A warning depends on the order of the plugins, which differs between releases.
			f.Related, f.Fixes, f.Hint = nil, nil, shippedName+" has it already; use a key that ends in .server, with a zone of its own"
			report.Findings = append(report.Findings, f)
		}
	}
	if !g.runsK3s() {
		g.skip(d, "that coredns-custom repeats nothing of the cluster's Corefile", "that Corefile is known only for the distribution k3s")
	}
	return report
}

// shippedCorefile returns that of k3s. For another cluster, such as one of AKS, it leaves
// out the plugin that only k3s has.
func shippedCorefile(k3s bool) (*corefile.File, error) {
	f, err := corefile.RenderCluster(cluster.K3s, corefile.RenderClusterOptions{})
	if err == nil && !k3s {
		err = f.RemovePlugin(".", "hosts")
	}
	if err != nil {
		return nil, err
	}
	src, err := source.New(shippedName, f.Bytes())
	if err != nil {
		return nil, err
	}
	return corefile.Load(src)
}

func (g *group) runsK3s() bool {
	isK3s := func(f parsed[*k3scfg.File]) bool { return distroOfPath(f.name) != cluster.RKE2 }
	return g.Distro == cluster.K3s || g.Distro == "" && slices.ContainsFunc(kept[*k3scfg.File](g), isK3s)
}
