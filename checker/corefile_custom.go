package checker

import (
	"path"
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/k3scfg"
)

// checkAsShipped checks the keys of a ConfigMap coredns-custom inside the Corefile that
// imports them. Each comes with what its own check has found.
func (g *group) checkAsShipped(keys []parsed[errtypes.Findings]) errtypes.Report {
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
	opts := corefile.CheckOptions{
		CoreDNSVersion: g.CoreDNS, ExtraPlugins: g.Plugins, Open: d.open,
		Expand: corefile.ExpandOptions{FS: files, Covers: files.covers, Env: g.opts.DNS.Env},
	}
	distro := g.Distro
	if distro == "" && slices.ContainsFunc(kept[*k3scfg.File](g), func(f parsed[*k3scfg.File]) bool { return distroOfPath(f.name) != cluster.RKE2 }) {
		distro = cluster.K3s
	}
	if distro != cluster.K3s {
		g.skip(d, "that coredns-custom repeats nothing of the cluster's Corefile", "that Corefile is known only for the distribution k3s")
	}
	return errtypes.Report{Findings: where(corefile.CheckCustom(distro, opts).Findings, func(f errtypes.Finding) bool { return !known[f.Position] })}
}
