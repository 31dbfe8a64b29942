package checker

import (
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/cni"
)

// pluginFormat is the configs of network plugins, which are only compared with the cluster's.
func pluginFormat() *format {
	return &format{
		marks:    cni.Marks(),
		isObject: cni.Recognize,
		read: func(g *group, d *document) (func() errtypes.Report, error) {
			if d.outer == nil || d.outer.format != d.format { // The values in a chart's object were read with it.
				g.tellFacts(d, cni.Facts(d.object), false)
			}
			return nil, nil
		},
	}
}

func isPluginConfig(d *document) bool {
	return d.isContext() && d.isObject() && cni.Recognize(d.object.Node())
}
