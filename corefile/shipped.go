package corefile

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/source"
)

const (
	shippedName  = "the Corefile of k3s"
	customFolder = "etc/coredns/custom"
)

// CheckCustom checks the entries of a ConfigMap coredns-custom together, inside the Corefile
// that imports them. Each text must have its key. Only for k3s is that Corefile known well
// enough to report an entry that repeats one of its plugins. An entry's syntax is left to
// its own [File.Check].
func CheckCustom(distro cluster.Distro, opts CheckOptions, entries ...*source.Text) (report errtypes.Report) {
	files := customFS{}
	for _, entry := range entries {
		if entry != nil {
			files[path.Join(customFolder, entry.Key())] = entry
		}
	}
	opts.Expand.FS, opts.Expand.Covers = files, func(name string) bool { return path.Dir(name) == customFolder }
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

// A customFS is the [TextFS] of the entries of coredns-custom.
type customFS map[string]*source.Text

func (customFS) Open(string) (fs.File, error) { return nil, errors.ErrUnsupported }

func (c customFS) ReadText(name string) (*source.Text, error) {
	if c[name] == nil {
		return nil, fs.ErrNotExist
	}
	return c[name], nil
}

func (c customFS) Glob(pattern string) (names []string, err error) {
	for _, name := range slices.Sorted(maps.Keys(c)) {
		var matches bool
		if matches, err = path.Match(pattern, name); matches {
			names = append(names, name)
		}
	}
	return names, err
}
