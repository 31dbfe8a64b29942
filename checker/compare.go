package checker

import (
	"cmp"
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/crosscheck"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeconfig"
	"github.com/clustercfg/clustercfg/sgrules"
)

const (
	comparison      = "the comparison with other files"
	sayWhich        = "; say which belong together under \"clusters\" in " + configName
	severalClusters = "the configs of several clusters are in one folder or stream" + sayWhich
)

// A description is what one config says about its cluster.
type description struct {
	cluster.Facts
	// defines says that the config is that of the whole cluster, and not of a node that joins.
	defines bool
}

// tellFacts records what a document says about its cluster.
func (g *group) tellFacts(d *document, facts cluster.Facts, defines bool) {
	if d.open {
		facts = facts.Written()
	}
	g.tellRelease(d, facts.Kubernetes)
	keep(g, d, description{facts, defines})
}

// clusters returns the description of each cluster that the documents define. Without any,
// the only config of a node stands for its cluster.
func (g *group) clusters() []parsed[description] {
	all := kept[description](g)
	defining := where(all, func(c parsed[description]) bool { return c.value.defines })
	if nodes := where(all, func(c parsed[description]) bool { return c.value.Words.Config != "" }); defining == nil && len(nodes) == 1 {
		return nodes
	}
	return defining
}

// inputFor returns the facts of a config, which may be zero, and of the documents that belong to it.
func (g *group) inputFor(config parsed[description], parts []parsed[description]) crosscheck.Input {
	in := crosscheck.Input{
		Facts: config.value.Facts,
		VPC:   g.VPC, Admins: g.Admins, Clients: g.Clients, CNI: g.CNI, Now: g.opts.Now, PrefixLists: g.opts.Network.PrefixLists,
	}
	in.Facts.Kubernetes = cmp.Or(cluster.ReleaseOf(g.Kubernetes), in.Facts.Kubernetes)
	// A script or playbook that holds one of the files may well edit another before use.
	isHeld := func(d *document) bool {
		return d != nil && !g.stated && (d.template != nil || d.outer != nil && d.configMap() == nil)
	}
	in.Unsure = isHeld(config.document)
	for _, part := range parts {
		if part.document != config.document && !part.value.defines {
			in.Parts, in.Unsure = append(in.Parts, part.value.Facts), in.Unsure || isHeld(part.document)
		}
	}
	in.MoreFiles = g.hasPluginConfig || config.document != nil && config.file.named
	return in
}

// compare runs the checks between a cluster's documents.
func (g *group) compare() {
	g.compareVolumes()
	g.compareStaticPods()
	clusters := g.clusters()
	if len(clusters) <= 1 {
		config, all := append(clusters, parsed[description]{})[0], func(*document) bool { return true }
		in := g.inputFor(config, kept[description](g))
		network := g.networkOf(in.Facts.With(in.Parts...))
		in.Nodes, in.NoPorts = network.nodes, g.checkTraffic(network) || network.hasPools()
		if !network.described {
			in.Traffic = network.Cluster
		}
		g.compareWith(in, config.document, all)
		return
	}
	// Only the documents of one file surely belong together.
	network := g.networkOf(cluster.Facts{})
	g.checkTraffic(network)
	inFile := map[*file]int{}
	for _, c := range clusters {
		inFile[c.file]++
	}
	parts := map[*file][]parsed[description]{}
	for _, d := range kept[description](g) {
		if inFile[d.file] == 1 {
			parts[d.file] = append(parts[d.file], d)
		}
	}
	for _, c := range clusters {
		belongs := func(d *document) bool { return inFile[c.file] == 1 && d.file == c.file }
		g.compareWith(g.inputFor(c, parts[c.file]), c.document, belongs)
	}
	others := len(kept[description](g)) - len(clusters)
	if others+len(kept[*kubeconfig.File](g))+len(kept[servingChain](g))+len(kept[*corefile.File](g))+len(network.nodes) > 0 {
		g.out.Skip(clusters[0].position, comparison, severalClusters)
	}
}

// compareWith compares a config, which may be nil, with the documents that belong to it.
func (g *group) compareWith(in crosscheck.Input, config *document, belongs func(*document) bool) {
	kubeconfigs := g.comparableKubeconfigs(belongs)
	subject := config
	corefiles := where(kept[*corefile.File](g), func(f parsed[*corefile.File]) bool { return belongs(f.document) })
	mains, caches := where(corefiles, servesCluster), where(corefiles, g.mayBeCache)
	if config != nil || len(mains) == 1 && len(caches) == 1 || len(mains)+len(caches) == 1 && len(in.Parts) > 0 {
		main, _ := sole(g, mains, belongs, "Corefiles with the kubernetes plugin")
		cache, _ := sole(g, caches, belongs, "node-local Corefiles")
		in.Corefile, in.NodeLocalCorefile = main.value, cache.value
	}
	switch {
	case config != nil:
	case len(kubeconfigs) > 0:
		subject = kubeconfigs[0].document
	case in.Corefile == nil && len(in.Parts) == 0:
		return
	}
	if chain, ok := sole(g, kept[servingChain](g), belongs, "serving certificates"); ok {
		in.Certificate, in.Intermediates, in.CertificateAt = chain.value[0], chain.value[1:], chain.src.At(0, 0)
	}
	if g.Context != "" {
		in.Cluster = kubeconfig.Context(g.Context)
	}
	in.Complete = !g.stated // Nobody acts on a note that a folder has no certificate or firewall.
	for _, k := range orElse(kubeconfigs, []parsed[*kubeconfig.File]{{}}) {
		if in.Kubeconfig = k.value; k.value != nil {
			in.ReadFile = g.filesNamedBy(k.document)
		}
		report := crosscheck.Check(in)
		in.Traffic = sgrules.Cluster{} // It is the same for each kubeconfig.
		g.merge(errtypes.Report{Findings: report.Findings})
		for _, s := range report.Skipped {
			switch {
			case s.Reason != errtypes.Required:
				g.out.Skips(s)
			case g.oneFormat || subject == nil:
			case g.stated:
				g.out.Skips(s)
			default:
				g.out.Skip(subject.position, s.What, s.Why)
			}
		}
	}
}

// sole returns the only value that belongs. If there are several, it notes that.
func sole[T any](g *group, values []parsed[T], belongs func(*document) bool, plural string) (parsed[T], bool) {
	values = where(values, func(p parsed[T]) bool { return belongs(p.document) })
	if len(values) > 1 {
		g.out.Skip(values[0].position, comparison, "several "+plural+" are in one folder or stream"+sayWhich)
	}
	if len(values) != 1 {
		return parsed[T]{}, false
	}
	return values[0], true
}

func servesCluster(f parsed[*corefile.File]) bool { return hasPlugin(f.value, "kubernetes") }

func hasPlugin(f *corefile.File, name string) bool {
	return slices.ContainsFunc(f.Blocks(), func(b corefile.Block) bool { return len(b.Find(name)) > 0 })
}

// mayBeCache tells a node-local cache from the cluster's DNS, and from a server that
// has nothing to do with the cluster.
func (g *group) mayBeCache(f parsed[*corefile.File]) bool {
	return !servesCluster(f) && (g.stated || isCacheBase(f.value, f.document) || hasPlugin(f.value, "bind") && len(f.value.ClusterDomains()) > 0)
}
