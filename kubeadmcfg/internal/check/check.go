package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// Options are the options of [File.Check].
type Options struct {
	// Kubernetes is the release of the kubeadm that will read the file, and of the
	// components that it will start. The default is the file's kubernetesVersion. With
	// neither, a setting is an error only if every release since 1.22 refuses it.
	Kubernetes string
	// Open says that something else will add to the file, as to a patch or a template.
	// Only what is written is checked then, and nothing that is missing.
	Open bool
	// KubeletFlags says that the kubelet is configured by flags, as under Cluster API
	// and kind. No finding then advises to move one to the KubeletConfiguration.
	KubeletFlags bool

	KubeadmVersion string // Deprecated: use Kubernetes.
}

// Config reports settings that kubeadm, or a component that kubeadm starts, would
// refuse, ignore or misread.
func Config(f *document.Config, opts Options) errtypes.Report {
	asked, err := cluster.ParseRelease(cmp.Or(opts.Kubernetes, opts.KubeadmVersion))
	if err := cmp.Or(f.Unparsed(), err); err != nil {
		return errtypes.Report{Findings: errtypes.FindingsOf(err)}
	}
	c := checker{target: cmp.Or(asked, f.Release()), most: limits.MaxFindings}
	switch objects, clusters := f.Objects(), f.KindClusters(); {
	case objects != nil:
		c.clusterAPI(objects, asked, agreedRelease(f.Stream))
	case clusters != nil:
		for _, cluster := range clusters {
			c.kindCluster(cluster, asked)
		}
	default:
		c.Findings, c.anyKubeadm = framingFaults(f), asked == 0
		c.documents(f.Documents())
	}
	if c.full() {
		stop := finding.Broken(finding.RuleTooManyFindings, errtypes.TooLarge, "the check stopped early, because there are too many findings", "fix these, and check again")
		stop.Position = f.Stream.Source().At(0, 0)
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
		c.add(finding.At(f, at))
	}
}

func (c *checker) skip(at yamltree.Place, what, why string) {
	c.Skipped = append(c.Skipped, errtypes.Skip{Position: at.Position(), What: what, Why: why})
}

// documents checks the documents of one file, each by itself and then together.
// They may stand anywhere, also inside another object.
func (c *checker) documents(docs []document.Document) {
	first, firstAt := map[spec.Kind]document.Document{}, map[spec.Kind]int{}
	for i, d := range slices.Backward(docs) {
		first[d.Kind], firstAt[d.Kind] = d, i
	}
	s := document.SetupOf(first)
	for i, d := range docs {
		if c.full() {
			return
		}
		if i != firstAt[d.Kind] && d.Kind != "" {
			c.add(document.Repeated(errtypes.Duplicate, first[d.Kind], d))
		}
		c.document(d, s)
	}
	c.together(s)
}

func (c *checker) document(d document.Document, s document.Setup) {
	c.Findings = append(c.Findings, d.DuplicateKeys()...)
	if !d.Embedded {
		c.Findings = append(c.Findings, d.Overrides()...)
	}
	if fault := d.HeaderFault(); fault != nil {
		c.add(fault)
		return
	}
	if !d.Embedded {
		c.addAt(d.Key("apiVersion"), c.apiVersionFault(d.APIVersion))
	}
	if d.Key("kind").Unique() != nil {
		return // Documents have run together, so most fields would seem unknown.
	}
	if spec.OfComponent(d.Kind) {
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
	if f := spec.APIVersionIn(apiVersion, c.target); f != nil {
		return c.unlessNextKubeadm(f, spec.APILifetimes[apiVersion].Added)
	}
	switch {
	case apiVersion == spec.V1beta3 && (c.target == 0 || c.target >= spec.APILifetimes[spec.V1beta4].Added):
		return finding.Warn(finding.RuleDeprecatedAPIVersion, finding.ReasonDeprecated, fmt.Sprintf("%s is removed in %s", spec.V1beta3, spec.APILifetimes[spec.V1beta3].Removed), spec.MigrateHint)
	case apiVersion == spec.V1:
		f := finding.Broken(finding.RuleUnsupportedAPIVersion, errtypes.UnsupportedVersion,
			fmt.Sprintf("%s is experimental in kubeadm %s, which refuses it without --allow-experimental-api", spec.V1, spec.NewestRelease),
			"use "+spec.V1beta4)
		if c.target != spec.NewestRelease {
			return finding.Warning(f)
		}
		return f
	}
	return nil
}
