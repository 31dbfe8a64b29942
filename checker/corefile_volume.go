package checker

import (
	"path"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// compareVolumes compares the files that each Corefile names with the volumes of its workload.
func (g *group) compareVolumes() {
	for _, f := range kept[*corefile.File](g) {
		configMap := f.configMap()
		if configMap == nil {
			continue
		}
		for _, s := range near(kept[dnsServer](g), f.document) {
			runsIt := slices.ContainsFunc(s.value.mounts, func(m mount) bool { return m.configMap == nameOf(configMap.object) })
			if runsIt && !s.open && sameNamespace(s.document, configMap) {
				pod := s.object.Key(podSpec(s.object.Node())...)
				g.add(f.document, f.value.CheckVolumes(func(file string) (errtypes.Position, bool) { return unlisted(pod, file) }))
			}
		}
	}
}

// unlisted returns the items of the ConfigMap's volume that holds a path, if they lack it.
func unlisted(pod yamltree.Place, file string) (errtypes.Position, bool) {
	var innermost *yamltree.Node
	dirOf := func(mount *yamltree.Node) string { return path.Clean(mount.Get("mountPath").Text()) + "/" }
	for _, container := range pod.Node().Get("containers").Items() {
		for _, mount := range container.Get("volumeMounts").Items() {
			if strings.HasPrefix(file+"/", dirOf(mount)) && (innermost == nil || len(dirOf(mount)) > len(dirOf(innermost))) {
				innermost = mount
			}
		}
	}
	for _, volume := range pod.Key("volumes").Items() {
		items := volume.Key("configMap", "items")
		if innermost == nil || innermost.Get("subPath") != nil || volume.Key("name").Node().Text() != innermost.Get("name").Text() {
			continue
		}
		for _, item := range items.Node().Items() {
			if name := item.Get("path").Text(); placeholder.In(name) || path.Join(dirOf(innermost), name) == file {
				return errtypes.Position{}, false
			}
		}
		return items.Position(), items.Node().Len() > 0
	}
	return errtypes.Position{}, false
}
