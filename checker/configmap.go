package checker

import (
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// configMapContainer is the values of a ConfigMap.
func configMapContainer() container {
	return container{inObject: func(r *run, d *document) (found []*document) {
		if !isConfigMap(d.object.Node()) {
			return nil
		}
		for key, value := range d.object.Node().Get("data").Fields() {
			if value.Kind() != yamltree.KindString {
				continue
			}
			at := d.object.Key("data", key)
			src, err := at.Nested()
			if err != nil {
				continue
			}
			if held := r.search(d.holding(src.WithKey(key), key)); held != nil {
				found = append(found, held...)
				r.out.Add(errtypes.FindingsOf(at.Unique())...) // The last use of a key hides the others.
			}
		}
		if kind := d.object.Key("kind"); found != nil && kind.Node().Text() != "ConfigMap" && !d.open {
			r.out.Add(*kind.Breaks(input.WrongKind, "this is written like a ConfigMap, but that is not its kind", "write kind: ConfigMap"))
		}
		return found
	}}
}

// configMapFormat keeps a group's ConfigMaps, whose keys a Corefile may import.
func configMapFormat() *format {
	return &format{
		isObject: isConfigMap,
		read: func(g *group, d *document) (func() errtypes.Report, error) {
			name := nameOf(d.object)
			g.configMaps[name] = append(g.configMaps[name], parsed[*document]{d, d})
			return nil, nil
		},
	}
}

// isConfigMap also takes a slip in the kind or in its key, so that it gets reported.
func isConfigMap(n *yamltree.Node) bool {
	kind := n.Get("kind").Text()
	if kind == "ConfigMap" || n.Get("data") == nil || apiVersionOf(n) != "v1" {
		return kind == "ConfigMap"
	}
	return kind == "" && n.Get("metadata") != nil || phrase.Closest(kind, []string{"ConfigMap"}) != ""
}

// configMap returns the ConfigMap that has d under the key d.name, or nil.
func (d *document) configMap() *document {
	if d.outer != nil && d.outer.isObject() && isConfigMap(d.outer.object.Node()) {
		return d.outer
	}
	return nil
}
