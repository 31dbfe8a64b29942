package checker

import (
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/k3scfg"
)

// Registries is the format of the registries.yaml of k3s and RKE2.
const Registries Format = "registries"

func registriesFormat() *format {
	isItsPath := func(name string) bool {
		return strings.HasSuffix("/"+name, "/rancher/k3s/registries.yaml") || strings.HasSuffix("/"+name, "/rancher/rke2/registries.yaml")
	}
	return &format{
		name: Registries, noun: "k3s or RKE2 registries file",
		marks: []string{"mirrors:", `"mirrors"`},
		named: baseMatches("*registries*"),
		isText: func(d *document) bool {
			if !isItsPath(d.name) && !mayHaveTopKey(d.src.Content(), "mirrors") && !mayHaveTopKey(d.src.Content(), "configs") {
				return false
			}
			stream, err := yamltree.Parse(d.src, yamltree.Options{})
			return err == nil && (isItsPath(d.name) || tellsRegistries(stream.Document(0).Node(), strings.Contains(d.base(), "registries")))
		},
		headers:  []string{`(?m)^mirrors:`, `(?m)^\s+endpoint:`},
		ownsName: isItsPath,
		read: func(_ *group, d *document) (func() errtypes.Report, error) {
			report, err := k3scfg.CheckRegistries(d.src, k3scfg.CheckOptions{Open: d.open})
			return func() errtypes.Report { return report }, err
		},
	}
}

// tellsRegistries reports whether a registry has a key that it has in k3s. Unless
// the file's name tells too, there must be nothing else at its top.
func tellsRegistries(root *yamltree.Node, isNamed bool) bool {
	for key := range root.Fields() {
		if !isNamed && key != "mirrors" && key != "configs" {
			return false
		}
	}
	for _, mirror := range root.Get("mirrors").Fields() {
		if mirror.Get("endpoint").Kind() == yamltree.KindSequence || isNamed {
			return true
		}
	}
	for _, config := range root.Get("configs").Fields() {
		if isNamed && (config.Get("auth") != nil || config.Get("tls") != nil) {
			return true
		}
	}
	return false
}
