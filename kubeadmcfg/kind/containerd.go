package kind

import (
	"slices"

	"github.com/clustercfg/clustercfg/containerdcfg"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// containerdPatches checks what each patch says by itself. Only the node's image has the
// file that it patches.
func (c *checker) containerdPatches(config yamltree.Place) {
	for _, at := range config.Key("containerdConfigPatches").Items() {
		text, err := at.Nested()
		if err != nil {
			continue // The schema reports what is not text.
		}
		var report errtypes.Report
		if patch, err := containerdcfg.Load(text); err != nil {
			report.Findings = errtypes.FindingsOf(err)
		} else {
			report = patch.Check(containerdcfg.CheckOptions{KindPatch: true})
		}
		if placeholder.In(at.Node().Text()) {
			report.Findings = slices.DeleteFunc(report.Findings, func(f errtypes.Finding) bool { return f.Severity == errtypes.Error })
			c.Skips(schema.Skip(at))
		}
		c.Merge(report)
	}
	if at := config.Key("containerdConfigPatchesJSON6902"); at.Node().Len() > 0 {
		c.Skip(at.Position(), "containerdConfigPatchesJSON6902", "only the node's image has the file that they patch")
	}
}
