package kind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/derived"
)

var rules collect.Rules

// CheckRules describes the rules that start with "kind/". [File.Check] also reports
// under those of [kubeadmcfg.File.Check] and of package containerdcfg.
func CheckRules() []errtypes.RuleInfo { return rules.All() }

// example returns a config of one node, with those lines after the node's image.
func example(version string, lines ...string) errtypes.Example {
	return errtypes.Example{"kind.yaml": "kind: Cluster\napiVersion: " + apiVersion +
		"\nnodes:\n- role: control-plane\n  image: kindest/node:" + version + "\n" + strings.Join(lines, "\n") + "\n"}
}

// patchExample is like example, for the lines of a merge patch.
func patchExample(version string, lines ...string) errtypes.Example {
	return example(version, "kubeadmConfigPatches:", "- |\n  "+strings.Join(lines, "\n  "))
}

// CheckOptions are the options of [File.Check].
type CheckOptions struct {
	// Kubernetes is the release of every node. The default is the tag of the node's
	// image. With neither, a patch is an error only if it suits no release.
	Kubernetes string
	// Open says that something else will add to the config, as to a template. Only
	// what is written is checked then, and nothing that is missing.
	Open bool
}

// Check reports what kind, kubeadm or a component would refuse, ignore or misread.
func (f *File) Check(opts CheckOptions) errtypes.Report {
	asked, err := cluster.ParseRelease(opts.Kubernetes)
	if f == nil || f.clusters == nil {
		err = input.Empty.Finding("there is no config", "get a File from Parse or Read")
	}
	if err != nil {
		return errtypes.Report{Findings: errtypes.FindingsOf(err)}
	}
	var all collect.Collector
	for _, at := range f.clusters {
		c := checker{Collector: collect.Collector{Open: opts.Open}}
		if version := at.Key("apiVersion"); version.Node().Text() != apiVersion {
			c.Skip(version.Position(), "a config of kind", "only "+apiVersion+" is known")
		} else {
			c.settings(at)
			c.nodes(c.read(at, asked))
		}
		all.Merge(c.Report())
	}
	return all.Report()
}

// Facts returns what the config says about its cluster, with kind's defaults and every
// patch of the first control-plane node applied.
func (f *File) Facts() cluster.Facts {
	if f == nil || len(f.clusters) != 1 {
		return cluster.Facts{}
	}
	var c checker
	config := c.read(f.clusters[0], 0)
	first := slices.IndexFunc(config.nodes, func(n node) bool { return n.first })
	if first < 0 {
		return cluster.Facts{}
	}
	n := config.nodes[first]
	file, err := derived.Load(config.Stream().Source(), c.build(config, n, config.version(n)).readBy(n)...)
	if err != nil {
		return cluster.Facts{}
	}
	facts := file.Facts(config.Position())
	facts.Words = cluster.Words{Config: "kind config", Reissue: "create the cluster anew"}
	if c.Open {
		return facts.Written()
	}
	return facts
}

// A checker checks one config.
type checker struct{ collect.Collector }

// A config is a document of kind, with its patches read.
type config struct {
	yamltree.Place
	patches []*patch
	nodes   []node
	mixed   bool // the nodes have several releases, and a fix for one may break another
}

// A node is one of a config's, or the one that kind makes if the config lists none.
type node struct {
	yamltree.Place
	controlPlane bool
	first        bool // it runs "kubeadm init", and the others "kubeadm join"
	release      cluster.Release
	patches      []*patch
}

func (c *checker) read(at yamltree.Place, asked cluster.Release) config {
	config, started := config{Place: at, patches: c.readPatches(at)}, false
	for i := range max(at.Node().Get("nodes").Len(), 1) {
		n := node{Place: at.Key("nodes").Index(i)}
		image, _, _ := strings.Cut(n.Node().Get("image").Text(), "@")
		n.release = cmp.Or(asked, cluster.ReleaseOf(image[strings.LastIndex(image, ":")+1:]))
		n.controlPlane = n.Node().Get("role").Text() != "worker"
		n.first, started = n.controlPlane && !started, started || n.controlPlane
		n.patches = c.readPatches(n.Place)
		config.nodes = append(config.nodes, n)
	}
	return config
}

// nodes checks the kubeadm file of each node.
func (c *checker) nodes(config config) {
	type likeness struct {
		controlPlane, first, labelled bool
		release                       cluster.Release
	}
	seen := map[likeness]bool{}
	config.mixed = slices.ContainsFunc(config.nodes, func(n node) bool { return n.release != config.nodes[0].release })
	for _, n := range config.nodes {
		like := likeness{n.controlPlane, n.first, n.Node().Get("labels").Len() > 0, n.release}
		if n.patches == nil && seen[like] {
			continue
		}
		seen[like] = seen[like] || n.patches == nil
		c.Merge(c.node(config, n))
	}
	if len(config.nodes) == 1 {
		c.futureWorker(config)
	}
	c.ignoredPatches(config)
}

// futureWorker warns of what would stop a worker, in a config that has none yet.
func (c *checker) futureWorker(config config) {
	reported := map[errtypes.Position]bool{}
	for _, f := range c.Report().Findings {
		reported[f.Position] = true
	}
	for _, f := range c.node(config, node{Place: config.Key("nodes").Index(1), release: config.nodes[0].release}).Findings {
		if f.Severity = errtypes.Warning; !reported[f.Position] {
			c.Add(f)
		}
	}
}

// node returns the outcome of checking one node's kubeadm file.
func (c *checker) node(config config, n node) errtypes.Report {
	version := config.version(n)
	report := judge(config, n, version, c.Open)
	if n.release != 0 {
		return report
	}
	// A patch that names the other version is for a release that has that one.
	other := map[string]string{v1beta3: v1beta4, v1beta4: v1beta3}[version]
	forOthers := func(p *patch) bool { return p.apiVersion != other }
	config.patches, n.patches = slices.DeleteFunc(slices.Clone(config.patches), forOthers), slices.DeleteFunc(slices.Clone(n.patches), forOthers)
	if len(config.patches)+len(n.patches) > 0 {
		report.Add(judge(config, n, other, true))
	}
	return report
}

// version returns the API version of kubeadm that kind writes for a node. If the
// node's release is not known, it is the one that the patches suit better.
func (c config) version(n node) string {
	if n.release != 0 {
		return versionFor(n.release)
	}
	errors := func(version string) int {
		return len(errtypes.FindingsOf(judge(c, n, version, false).Err()))
	}
	if newer := errors(v1beta4); newer > 0 && errors(v1beta3) < newer {
		return v1beta3
	}
	return v1beta4
}

// judge checks the file that kind writes for a node in an API version of kubeadm.
func judge(config config, n node, version string, open bool) errtypes.Report {
	c := checker{Collector: collect.Collector{Open: open}}
	docs := c.build(config, n, version)
	if n.release != 0 && n.release < oldestRelease {
		c.Skip(n.Position(), "the node's kubeadm config", "releases before "+oldestRelease.String()+" are not known")
		return c.Report()
	}
	if file, err := derived.Load(config.Stream().Source(), docs.readBy(n)...); err != nil {
		c.Add(errtypes.FindingsOf(err)...)
	} else {
		c.Merge(file.Check(derived.Options{Release: n.release, Open: c.Open, NoFixes: config.mixed}))
	}
	return c.Report()
}

// reads reports whether kubeadm uses a kind of document on the node.
func (n node) reads(kind kubeadmcfg.Kind) bool {
	return n.first != (kind == kubeadmcfg.JoinConfiguration)
}
