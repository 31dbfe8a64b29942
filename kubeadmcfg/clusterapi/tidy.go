package clusterapi

import "github.com/clustercfg/clustercfg/internal/yamltree"

// tidily makes a change, and then removes each list and mapping that the change has
// emptied, if the schema refuses an empty one.
func (o object) tidily(change func() error) error {
	config, p := o.config(), o.schema().below(configPaths[o.kind]...)
	before := config.Snapshot()
	if err := change(); err != nil {
		return err
	}
	if err := prune(config, before, p); err != nil || !emptied(config, before, p) {
		return err
	}
	if o.kind == controlPlaneKind {
		return config.Delete()
	}
	// A template cannot be empty either, so it gets a field at its default value.
	return config.Key("format").Set(yamltree.String("cloud-config"))
}

// prune removes the emptied values below a place.
func prune(at yamltree.Place, before *yamltree.Node, p *property) error {
	for key, old := range before.Fields() {
		if old.Len() == 0 {
			continue
		}
		inner, field := at.Key(key), p.below(key)
		err := prune(inner, old, field)
		if err == nil && emptied(inner, old, field) {
			err = inner.Delete()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func emptied(at yamltree.Place, before *yamltree.Node, p *property) bool {
	return p != nil && p.least > 0 && !isEmpty(before) && isEmpty(at.Node())
}

// isEmpty reports whether n is no list or mapping with anything in it, once the API
// server has dropped the fields that are null.
func isEmpty(n *yamltree.Node) bool {
	for _, field := range n.Fields() {
		if field.Kind() != yamltree.KindNull {
			return false
		}
	}
	return n.Kind() != yamltree.KindSequence || n.Len() == 0
}
