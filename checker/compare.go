package checker

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/crosscheck"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

const (
	comparison = "the comparison with other files"
	sayWhich   = "; say which belong together under \"clusters\" in " + configName
)

// compare runs the checks between a cluster's documents.
func (c *group) compare() {
	configs := where(c.kubeadms, func(k held[*kubeadmcfg.File]) bool {
		return slices.Contains(k.value.Kinds(), kubeadmcfg.ClusterConfiguration)
	})
	if len(configs) == 0 && len(c.kubeadms) == 1 {
		configs = c.kubeadms
	}
	in := crosscheck.Input{
		VPC: c.VPC, Admins: c.Admins, Clients: c.Clients, CNI: c.CNI, Now: c.opts.Now, PrefixLists: c.opts.PrefixLists, Nodes: c.checkNodes(),
	}
	if server, ok := c.k3sServer(); ok && len(c.kubeadms) == 0 {
		in.K3s = server.value
	}
	if len(configs) <= 1 {
		c.compareAll(in, configs, func(*document) bool { return true })
		return
	}
	// The documents are those of several clusters. Only those of one file surely belong together.
	in.Nodes = nil
	inFile := map[*file]int{}
	for _, k := range configs {
		inFile[k.file]++
	}
	for _, k := range configs {
		alone := inFile[k.file] == 1
		c.compareAll(in, []held[*kubeadmcfg.File]{k}, func(d *document) bool { return alone && d.file == k.file })
	}
	if len(c.kubeconfigs)+len(c.certificates)+len(c.corefiles)+len(c.groups)+len(c.firewalls) > 0 {
		c.skip(configs[0].position, comparison, "the configs of several clusters are in one folder or stream"+sayWhich)
	}
}

// compareAll compares in.K3s, or at most one kubeadm config, with the documents that belong to it.
func (c *group) compareAll(in crosscheck.Input, config []held[*kubeadmcfg.File], belongs func(*document) bool) {
	kubeconfigs := c.comparableKubeconfigs(belongs)
	var at errtypes.Position
	switch {
	case len(config) == 1:
		in.Kubeadm, in.Names.Kubeadm, at = config[0].value, config[0].file.name, config[0].position
	case in.K3s != nil:
		at = c.k3sNodes[0].position
	case len(kubeconfigs) > 0:
		at = kubeconfigs[0].position
	default:
		return
	}
	if certificate, ok := sole(c, c.certificates, belongs, "serving certificates"); ok {
		in.Certificate, in.Intermediates, in.Names.Certificate = certificate.value[0], certificate.value[1:], certificate.file.name
	}
	configs := len(config)
	if in.K3s != nil {
		configs++
	}
	if configs > 0 {
		corefiles := where(c.corefiles, func(f held[*corefile.File]) bool { return belongs(f.document) })
		main, _ := sole(c, where(corefiles, servesCluster), belongs, "Corefiles with the kubernetes plugin")
		cache, _ := sole(c, where(corefiles, func(f held[*corefile.File]) bool { return !servesCluster(f) && c.mayBeCache(f) }), belongs, "node-local Corefiles")
		in.Corefile, in.NodeLocalCorefile = main.value, cache.value
	}
	if c.Context != "" {
		in.Cluster = kubeconfig.Context(c.Context)
	}
	alone := !c.stated && configs+len(kubeconfigs) == 1 && in.Certificate == nil && in.Corefile == nil && in.NodeLocalCorefile == nil && len(in.Nodes) == 0
	var skipped []crosscheck.Skip
	for _, k := range orElse(kubeconfigs, []held[*kubeconfig.File]{{}}) {
		if in.Kubeconfig = k.value; k.value != nil {
			in.ReadFile = c.filesNamedBy(k.document)
		}
		report := crosscheck.Check(in)
		c.addComparisons(report.Findings)
		skipped = append(skipped, report.Skipped...)
	}
	if alone {
		c.skip(at, comparison, "no other file of the cluster was found beside it")
	} else {
		c.skipComparisons(at, skipped)
	}
}

// skipComparisons lists each comparison that was not made if the user has put the
// files together. For files that were only found together, one line is enough.
func (c *group) skipComparisons(at errtypes.Position, skipped []crosscheck.Skip) {
	var needs []string
	for _, s := range skipped {
		if c.stated {
			c.skip(errtypes.Position{}, s.Check, "needs "+s.Needs)
			continue
		}
		for _, need := range strings.Split(s.Needs, " and ") {
			if !slices.Contains(needs, need) {
				needs = append(needs, need)
			}
		}
	}
	if needs != nil {
		c.skip(at, "some comparisons between files", "they need "+strings.Join(needs, "; "))
	}
}

// sole returns the only value that belongs. If there are several, it notes that.
func sole[T any](c *group, values []held[T], belongs func(*document) bool, plural string) (held[T], bool) {
	values = where(values, func(h held[T]) bool { return belongs(h.document) })
	if len(values) > 1 {
		c.skip(values[0].position, comparison, "several "+plural+" are in one folder or stream"+sayWhich)
	}
	if len(values) != 1 {
		return held[T]{}, false
	}
	return values[0], true
}

func servesCluster(f held[*corefile.File]) bool {
	return slices.ContainsFunc(f.value.Blocks(), func(b corefile.Block) bool { return len(b.Find("kubernetes")) > 0 })
}

// mayBeCache tells a node-local cache from a DNS server that has nothing to do
// with the cluster.
func (c *group) mayBeCache(f held[*corefile.File]) bool {
	return c.stated || slices.ContainsFunc(f.value.Blocks(), func(b corefile.Block) bool { return len(b.Find("bind")) > 0 }) &&
		len(f.value.ClusterDomains()) > 0
}

// addComparisons adds the findings that are not just one file's own. Those have
// been reported by its own check, which also knows a placeholder from a fault.
func (c *group) addComparisons(findings errtypes.Findings) {
	between := []errtypes.Reason{crosscheck.ReasonDomainMismatch, crosscheck.ReasonOutsideSubnet, crosscheck.ReasonWrongFamily, crosscheck.ReasonOverlap}
	findings = where(findings, func(f errtypes.Finding) bool {
		return strings.HasPrefix(string(f.Rule), "cluster/") || slices.Contains(between, f.Reason)
	})
	if findings == nil {
		return
	}
	// A kubeadm config's own check reports some of these too, but knows less.
	c.report.Findings = slices.DeleteFunc(c.report.Findings, func(own errtypes.Finding) bool {
		return strings.HasPrefix(string(own.Rule), "kubeadm/") && slices.ContainsFunc(findings, func(f errtypes.Finding) bool {
			return own.Rule == f.Rule && own.Position == f.Position && (own.Severity == errtypes.Warning || f.Severity == errtypes.Error)
		})
	})
	c.report.Findings = append(c.report.Findings, findings...)
}
