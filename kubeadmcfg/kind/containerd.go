package kind

import (
	"github.com/clustercfg/clustercfg/containerdcfg"
	"github.com/clustercfg/clustercfg/errtypes"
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
		unfilled := schema.Unfilled(at.Node())
		if unfilled {
			c.Skips(schema.Skip(at))
		}
		if patch, err := containerdcfg.Load(text); err == nil {
			c.Merge(patch.Check(containerdcfg.CheckOptions{KindPatch: true}))
		} else if !unfilled { // A placeholder need not be TOML.
			c.Add(errtypes.FindingsOf(err)...)
		}
	}
	if at := config.Key("containerdConfigPatchesJSON6902"); at.Node().Len() > 0 {
		c.Skip(at.Position(), "containerdConfigPatchesJSON6902", "only the node's image has the file that they patch")
	}
}
