package pods

import (
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// Generated describes a pod that an installer such as kubeadm will write, so that it can
// be checked before it exists.
type Generated struct {
	// Args are the arguments that the user adds to the installer's own.
	Args *components.Args
	// Mounts are all that the pod ends up with.
	Mounts []Mount
	// MoreMounts says that there may be others, which cannot be told.
	MoreMounts bool
	// MountHint says how the user adds a mount.
	MountHint string
	// ExtraVolumes, if it is set, is a list of volumes in kubeadm's form.
	ExtraVolumes components.Place
	// Probe is the pod's anonymous HTTPS probe, if it has one.
	Probe Probe
	// Uncertain says that something may yet change the pod, so that all findings are warnings.
	Uncertain bool
}

// Check reports volumes that the kubelet refuses, files that flags name and no volume
// holds, and flags with which the program fails its probe. For the flags themselves,
// use [components.Args.Check].
func (g Generated) Check() errtypes.Report {
	var found collect.Collector
	if volumes := yamltree.Place(g.ExtraVolumes); volumes.Stream() != nil {
		for _, volume := range volumes.Items() {
			g.checkVolume(&found, volume)
		}
	}
	if g.Args == nil {
		return found.Report()
	}
	program, fs := g.Args.Program().Component, filesystemOf(g.Mounts)
	fs.unknown, fs.hint = fs.unknown || g.MoreMounts, g.MountHint
	if program == components.Etcd {
		fs.provided = append(fs.provided, "/etc/ssl")
	}
	fs.checkPaths(&found, g.Args, !g.Uncertain)
	if g.Probe == (Probe{}) {
		return found.Report()
	}
	for _, f := range g.Probe.failures(g.Args, "", true) {
		related := map[string]errtypes.Position{"port": g.Probe.PortAt, "host": g.Probe.HostAt}[f.field]
		if f.flag.Set {
			found.Record(ruleFailingProbe, collect.ErrorIf(!g.Uncertain), relate(f.flag.Breaks(ruleFailingProbe, f.cause+restarts(program), f.hint), related))
		}
	}
	return found.Report()
}

// checkVolume reports what the installer copies into the pod unchecked.
func (g Generated) checkVolume(found *collect.Collector, volume yamltree.Place) {
	if volume.Node().Kind() != yamltree.KindMapping {
		return
	}
	for _, key := range []string{"name", "hostPath", "mountPath"} {
		found.Record(ruleInvalidVolume, collect.ErrorIf(!g.Uncertain), lacking(volume, key))
	}
	for key, judge := range map[string]schema.Judge{"name": nameFault, "hostPath": hostPathFault, "pathType": pathTypeFault} {
		if text := volume.Key(key).Node().Text(); text != "" && !placeholder.In(text) {
			if f := judge(text); f != nil {
				found.Record(ruleInvalidVolume, collect.ErrorIf(!g.Uncertain), volume.Key(key).Breaks(ruleInvalidVolume, f.Message, f.Hint))
			}
		}
	}
}
