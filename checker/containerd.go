package checker

import (
	"path"
	"strings"

	"github.com/clustercfg/clustercfg/containerdcfg"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/lazy"
	"github.com/clustercfg/clustercfg/internal/template"
)

// Containerd is the format of containerd's config.toml.
const Containerd Format = "containerd"

func containerdFormat() *format {
	isItsPath := func(name string) bool { return strings.HasSuffix("/"+name, "/containerd/config.toml") }
	return &format{
		name: Containerd, noun: "containerd config",
		marks: []string{"io.containerd.", "[plugins.cri", "disabled_plugins"},
		named: isItsPath,
		isText: func(d *document) bool {
			return isItsPath(d.name) || template.IsTOML(d.name, d.src.Content()) && containerdLine().Match(d.src.Content())
		},
		ownsName: isItsPath,
		read: func(g *group, d *document) (func() errtypes.Report, error) {
			f, err := containerdcfg.Load(d.src)
			// A file in a folder such as conf.d is imported by the main one.
			open := d.open || strings.HasSuffix(path.Dir(d.name), ".d")
			if err == nil {
				g.tellFacts(d, f.Facts(containerdcfg.CheckOptions{Open: open}), false)
			}
			return func() errtypes.Report { return f.Check(containerdcfg.CheckOptions{Open: open}) }, err
		},
		rules: containerdcfg.CheckRules(),
	}
}

// containerdLine matches a section or key that only containerd's config has.
var containerdLine = lazy.Regexp(`(?m)(^|\r)\s*(\[+\s*plugins\.(["']?io\.containerd\.|cri[.\]])|disabled_plugins\s*=.*(cri|io\.containerd\.))`)
