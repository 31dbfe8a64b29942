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

// checkAsShipped checks the keys of a ConfigMap coredns-custom inside the Corefile that
// imports them. Each comes with what its own check has found.
func (g *group) checkAsShipped(keys []parsed[errtypes.Findings]) errtypes.Report {
	var entries []*source.Text
	known := map[errtypes.Position]bool{}
	for _, key := range keys {
		entries = append(entries, key.src.WithKey(key.name))
		for _, f := range key.value {
			known[f.Position] = true
		}
	}
	d := keys[0].document
	data := d.configMap().object.Key("data")
	for key := range data.Node().Fields() {
		if entry, err := data.Key(key).Nested(); err == nil && path.Ext(key) != ".override" && path.Ext(key) != ".server" { // The keys may import it.
			entries = append(entries, entry.WithKey(key))
		}
	}
	opts := corefile.CheckOptions{CoreDNSVersion: g.CoreDNS, ExtraPlugins: g.Plugins, Open: d.open, Expand: corefile.ExpandOptions{Env: g.opts.DNS.Env}}
	distro := g.Distro
	if distro == "" && slices.ContainsFunc(kept[*k3scfg.File](g), func(f parsed[*k3scfg.File]) bool { return distroOfPath(f.name) != cluster.RKE2 }) {
		distro = cluster.K3s
	}
	if distro != cluster.K3s {
		g.skip(d, "whether coredns-custom repeats a plugin of the main Corefile", "only that of k3s is known; if this is k3s, set distro in "+configName)
	}
	return errtypes.Report{Findings: where(corefile.CheckCustom(distro, opts, entries...).Findings, func(f errtypes.Finding) bool { return !known[f.Position] })}
}
