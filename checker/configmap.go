package checker

import (
	"github.com/clustercfg/clustercfg/errtypes"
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

func isConfigMap(n *yamltree.Node) bool { return n.Get("kind").Text() == "ConfigMap" }

// configMap returns the ConfigMap that has d under the key d.name, or nil.
func (d *document) configMap() *document {
	if d.outer != nil && d.outer.isObject() && isConfigMap(d.outer.object.Node()) {
		return d.outer
	}
	return nil
}
