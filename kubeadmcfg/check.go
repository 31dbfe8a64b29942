package kubeadmcfg

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// CheckOptions are the options of [File.Check].
type CheckOptions struct {
	// Kubernetes is the release of the kubeadm that will read the file, and of the
	// components that it will start. The default is the file's kubernetesVersion. With
	// neither, a setting is an error only if every release since 1.22 refuses it.
	Kubernetes string
	// Open says that something else will add to the file, as to a patch or a template.
	// Only what is written is checked then, and nothing that is missing.
	Open bool

	KubeadmVersion string // Deprecated: use Kubernetes.
}

// Check reports settings that kubeadm, or a component that kubeadm starts, would
// refuse, ignore or misread. The findings are sorted by line. An error means that
// the setting will not work, and a warning that it probably will not work as meant.
//
// A file without findings can still fail. Check finds only the faults that
// [CheckRules] lists or refers to, and the report lists the parts that it had
// to skip, such as etcd's flags. It reads nothing but the file, so it cannot tell
// whether a path exists on the node.
func (f *File) Check(opts CheckOptions) errtypes.Report {
	return f.docs().Check(opts)
}

// Check reports settings that kubeadm, or a component that kubeadm starts, would
// refuse, ignore or misread.
func (f *Config) Check(opts CheckOptions) errtypes.Report {
	asked, err := cluster.ParseRelease(cmp.Or(opts.Kubernetes, opts.KubeadmVersion))
	if err := cmp.Or(f.unparsed(), err); err != nil {
		return errtypes.Report{Findings: errtypes.FindingsOf(err)}
	}
	c := checker{target: cmp.Or(asked, f.release()), most: limits.MaxFindings}
	switch objects, clusters := f.objects(), f.kindClusters(); {
	case objects != nil:
		c.clusterAPI(objects, asked, agreedRelease(f.stream))
	case clusters != nil:
		for _, cluster := range clusters {
			c.kindCluster(cluster, asked)
		}
	default:
		c.Findings, c.anyKubeadm = f.framingFaults(), asked == 0
		c.documents(f.documents())
	}
	if c.full() {
		stop := broken(ruleTooManyFindings, errtypes.TooLarge, "the check stopped early, because there are too many findings", "fix these, and check again")
		stop.Position = f.stream.Source().At(0, 0)
		c.Findings = append(c.Findings, *stop)
	}
	c.Findings.Sort()
	slices.SortStableFunc(c.Skipped, func(a, b errtypes.Skip) int { return cmp.Compare(a.Line, b.Line) })
	return c.Report
}

// A checker collects findings.
type checker struct {
	errtypes.Report
	target  cluster.Release
	editing bool // an edit is under way: accept keys that resemble none of kubeadm's
	literal bool // a placeholder is a value like any other
	most    int  // how many findings are enough, or 0 for all
	// anyKubeadm says that target is only the file's kubernetesVersion.
	anyKubeadm bool
	// completed is set while the documents are ones that another tool completes. It
	// judges the keys that kubeadm does not read.
	completed func(schema.Key, *errtypes.Finding) *errtypes.Finding
}

func (c *checker) full() bool { return c.most > 0 && len(c.Findings) >= c.most }

// room returns how many more findings are wanted, or 0 for all.
func (c *checker) room() int {
	if c.most == 0 {
		return 0
	}
	return max(1, c.most-len(c.Findings))
}

func (c *checker) add(f *errtypes.Finding) {
	if f != nil && !c.full() {
		c.Findings = append(c.Findings, *f)
	}
}

func (c *checker) addAt(at yamltree.Place, f *errtypes.Finding) {
	if f != nil {
		c.add(placed(f, at))
	}
}

func (c *checker) skip(at yamltree.Place, what, why string) {
	c.Skipped = append(c.Skipped, errtypes.Skip{Position: at.Position(), What: what, Why: why})
}

// documents checks the documents of one file, each by itself and then together.
// They may stand anywhere, also inside another object.
func (c *checker) documents(docs []document) {
	first, firstAt := map[Kind]document{}, map[Kind]int{}
	for i, d := range slices.Backward(docs) {
		first[d.kind], firstAt[d.kind] = d, i
	}
	s := setupOf(first)
	for i, d := range docs {
		if c.full() {
			return
		}
		if i != firstAt[d.kind] && d.kind != "" {
			c.add(repeated(errtypes.Duplicate, first[d.kind], d))
		}
		c.document(d, s)
	}
	c.together(s)
}

func (c *checker) document(d document, s setup) {
	c.Findings = append(c.Findings, d.duplicates()...)
	if !d.embedded {
		c.Findings = append(c.Findings, d.Overrides()...)
	}
	if fault := d.headerFault(); fault != nil {
		c.add(fault)
		return
	}
	if !d.embedded {
		c.addAt(d.Key("apiVersion"), c.apiVersionFault(d.apiVersion))
	}
	if d.Key("kind").Unique() != nil {
		return // Documents have run together, so most fields would seem unknown.
	}
	if d.kind.ofComponent() {
		c.componentConfig(d, s)
	} else {
		c.fields(d)
	}
	c.relations(d)
}

// unlessNextKubeadm makes f a warning if it is about something that the next release of
// kubeadm added, because that one can install the file's release too.
func (c *checker) unlessNextKubeadm(f *errtypes.Finding, added cluster.Release) *errtypes.Finding {
	if f != nil && c.anyKubeadm && added == c.target+1 {
		f.Severity, f.Hint = errtypes.Warning, fmt.Sprintf("use kubeadm %s, which can also install Kubernetes %s", added, c.target)
	}
	return f
}

func (c *checker) apiVersionFault(apiVersion string) *errtypes.Finding {
	if f := apiVersionIn(apiVersion, c.target); f != nil {
		return c.unlessNextKubeadm(f, apiLifetimes[apiVersion].added)
	}
	switch {
	case apiVersion == v1beta3 && (c.target == 0 || c.target >= apiLifetimes[v1beta4].added):
		return warn(ruleDeprecatedAPIVersion, ReasonDeprecated, fmt.Sprintf("%s is removed in %s", v1beta3, apiLifetimes[v1beta3].removed), migrateHint)
	case apiVersion == v1:
		f := broken(ruleUnsupportedAPIVersion, errtypes.UnsupportedVersion,
			fmt.Sprintf("%s is experimental in kubeadm %s, which refuses it without --allow-experimental-api", v1, newestRelease),
			"use "+v1beta4)
		if c.target != newestRelease {
			return warning(f)
		}
		return f
	}
	return nil
}
