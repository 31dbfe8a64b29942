package checker

import (
	"cmp"
	"crypto/x509"
	"path"
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/k3scfg"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/kubeconfig"
	"github.com/clustercfg/clustercfg/sgrules"
)

// A group is the documents that are read together.
type group struct {
	*run
	Settings
	documents []*document
	// stated says that the user put these documents together, and not their folder.
	stated bool

	// What the documents have told about themselves.
	releases     []held[cluster.Release]
	kubeadms     []held[*kubeadmcfg.File]
	k3sFiles     []held[*k3scfg.File]
	k3sNodes     []k3sNode // made of k3sFiles, once all are read
	kubeconfigs  []held[*kubeconfig.File]
	certificates []held[[]*x509.Certificate] // those that an API server presents
	corefiles    []held[*corefile.File]
	groups       []held[sgrules.Groups]
	firewalls    []*document
	dnsServers   []held[dnsServer]
	configMaps   map[string][]held[*document] // by name
	imported     map[configMapKey]bool        // the fragments that a Corefile has taken in
	agreed       map[*file]cluster.Release
}

// A held is a value with the document that holds it.
type held[T any] struct {
	value T
	*document
}

// clusters groups the run's documents.
func (r *run) clusters() []*group {
	type key struct {
		stated *configCluster
		stream *file
		folder string
	}
	var all []*group
	byKey := map[key]*group{}
	add := func(k key, d *document, settings Settings) {
		if byKey[k] == nil {
			byKey[k] = &group{
				run: r, Settings: r.opts.over(settings), stated: r.opts.OneCluster || k.stated != nil,
				configMaps: map[string][]held[*document]{}, imported: map[configMapKey]bool{}, agreed: map[*file]cluster.Release{},
			}
			all = append(all, byKey[k])
		}
		byKey[k].documents = append(byKey[k].documents, d)
	}
	for _, d := range r.documents {
		config := cmp.Or(d.file.folder.config, new(config))
		stated := slices.DeleteFunc(slices.Clone(config.clusters), func(c *configCluster) bool {
			return d.file.path == "" || !c.paths.Covers(config.folder.relative(d.file.path))
		})
		switch {
		case r.opts.OneCluster:
			add(key{}, d, config.Settings)
		case d.file.path == "":
			add(key{stream: d.file}, d, config.Settings)
		case len(stated) == 0:
			add(key{folder: home(d.file.folder.path)}, d, config.Settings)
		default:
			for _, c := range stated { // Several clusters may share a file.
				add(key{stated: c}, d, c.over(config.Settings))
			}
		}
	}
	for _, config := range r.configs {
		for _, c := range config.clusters {
			if byKey[key{stated: c}] == nil && !r.opts.OneCluster && r.walkedWhole(config.folder) {
				r.report.Findings = append(r.report.Findings, errtypes.Finding{
					Severity: errtypes.Warning, Reason: errtypes.NotFound, Rule: ruleBadConfig, Position: c.at,
					Message: "the paths of this cluster match no document", Hint: "correct its paths, or remove it",
				})
			}
		}
	}
	return all
}

// home returns the folder of the cluster that a folder belongs to. A node keeps
// its static pods, certificates and drop-ins one level down.
func home(dir string) string {
	switch path.Base(dir) {
	case "manifests", "pki", "config.yaml.d":
		return path.Dir(dir)
	}
	return dir
}

func (c *group) check() {
	type step struct {
		*document
		check func() errtypes.Report
	}
	var steps []step
	for _, d := range c.documents {
		if c.tooManyFindings(d) {
			continue
		}
		err := d.err
		var check func() errtypes.Report
		if err == nil {
			check, err = d.format.read(c, d)
		}
		c.report.Findings = append(c.report.Findings, errtypes.FindingsOf(err)...)
		if err == nil && check != nil {
			steps = append(steps, step{d, check})
		}
	}
	c.checkK3s()
	// A fragment goes last, to learn whether a Corefile has imported it.
	for _, fragments := range []bool{false, true} {
		for _, s := range steps {
			if isFragment(s.document) == fragments && !c.tooManyFindings(s.document) {
				c.report.Add(s.check())
			}
		}
	}
	c.compare()
}

// near returns those of the values that are in the file of d, or all of them if none is.
func near[T any](values []held[T], d *document) []held[T] {
	return orElse(where(values, func(h held[T]) bool { return h.file == d.file }), values)
}

func where[T any](values []T, match func(T) bool) []T {
	var found []T
	for _, v := range values {
		if match(v) {
			found = append(found, v)
		}
	}
	return found
}

// tellRelease records the release that a document names, which may be 0.
func (c *group) tellRelease(d *document, own cluster.Release) {
	if own != 0 {
		c.releases = append(c.releases, held[cluster.Release]{own, d})
	}
}

// forRelease runs a check for the release that was asked for, or else the
// document's own, or else the one on which the documents near it agree.
func (c *group) forRelease(d *document, own cluster.Release, check func(cluster.Release) errtypes.Report) errtypes.Report {
	if own == 0 {
		own = c.agreedRelease(d)
	}
	target := cmp.Or(cluster.ReleaseOf(c.Kubernetes), own)
	if own != 0 && target != own {
		return withoutFixes(check(target))
	}
	return check(target)
}

// agreedRelease returns the release that all documents near d name, or 0.
func (c *group) agreedRelease(d *document) cluster.Release {
	agreed, known := c.agreed[d.file]
	if !known {
		others := near(c.releases, d)
		if len(others) > 0 && !slices.ContainsFunc(others, func(h held[cluster.Release]) bool { return h.value != others[0].value }) {
			agreed = others[0].value
		}
		c.agreed[d.file] = agreed
	}
	return agreed
}

// withoutFixes is for a check of another release than the one that runs the
// document now. A fix for the one could break the other.
func withoutFixes(report errtypes.Report) errtypes.Report {
	for i := range report.Findings {
		report.Findings[i].Fixes = nil
	}
	return report
}
