package pods

import (
	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// CheckOptions are the options of [File.Check].
type CheckOptions struct {
	// Kubernetes is the release that the components run, such as "1.34". The default is
	// the one in the tag of each container's image.
	Kubernetes string
	// Open says that something else will add to the manifest, as to a patch. Its volumes,
	// probes and required flags are then not checked. A pod without a name, and a
	// container without an image or a command, are taken for patches anyway.
	Open bool
}

// Check checks each container that runs a Kubernetes component: its arguments, that the
// files which they name are on its volumes, and that it can pass its probes.
func (f *File) Check(opts CheckOptions) errtypes.Report {
	var found collect.Collector
	release, err := cluster.ParseRelease(opts.Kubernetes)
	if err != nil {
		found.Add(errtypes.FindingsOf(err)...)
		return found.Report()
	}
	for _, p := range f.pods() {
		found.Add(p.object.Duplicates()...)
		var volumes *volumeTable
		for _, c := range p.containers() {
			if c.component == "" {
				continue
			}
			if c.start == byScript {
				found.Skip(c.Position(), "the arguments of "+string(c.component), "another program starts it")
				continue
			}
			args := c.args(release, opts.Open)
			found.Merge(args.Check())
			c.checkWords(&found)
			if opts.Open || c.mayBePatch() {
				found.Skip(c.Position(), "the volumes, probes and required flags of "+string(c.component), "the manifest may be a patch, with only a part of the pod")
				continue
			}
			if volumes == nil {
				table := readVolumes(&found, p.spec.Key("volumes"))
				volumes = &table
			}
			c.readMounts(&found, *volumes).checkPaths(&found, args, true)
			c.checkProbes(&found, args)
		}
	}
	return found.Report()
}

// checkWords reports words that YAML does not read as text.
func (c container) checkWords(found *collect.Collector) {
	for _, key := range []string{"command", "args"} {
		for _, word := range c.Key(key).Items() {
			found.Add(errtypes.FindingsOf(word.Expect(yamltree.KindString))...)
		}
	}
}
