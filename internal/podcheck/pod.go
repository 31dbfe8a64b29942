// Package podcheck judges the pod around a Kubernetes program: whether the files
// that its flags name are on its volumes, and whether it can pass its probes.
package podcheck

import (
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/kubeflags"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

const (
	ruleFailingProbe  errtypes.Rule = "pod/failing-probe"
	ruleIgnoredKey    errtypes.Rule = "pod/ignored-key"
	ruleInvalidVolume errtypes.Rule = "pod/invalid-volume"
	ruleUnmountedPath errtypes.Rule = "pod/unmounted-path"
)

// Rules describes the rules of the findings.
func Rules() []errtypes.RuleInfo {
	return []errtypes.RuleInfo{
		{
			Rule: ruleFailingProbe, Summary: "A health probe cannot pass with the program's flags.",
			Detail: "A probe of another port is only a warning, because a proxy on the node may answer there.",
		},
		{Rule: ruleIgnoredKey, Summary: "A volume or a mount has a key that Kubernetes does not read."},
		{
			Rule: ruleInvalidVolume, Summary: "A volume or a mount is not valid.",
			Detail: "The kubelet does not start such a static pod, and says why only in its own log.",
		},
		{
			Rule: ruleUnmountedPath, Summary: "A flag names a file that is on none of the container's volumes, or a log on a read-only one.",
			Detail: "It is only a warning if the image is not the program's own, and so may hold the file.",
		},
	}
}

// A Pod is what the containers of a pod share.
type Pod struct {
	volumes table[yamltree.Place]
	// alone is true if there is one container. Another could fill a volume, or answer a probe.
	alone bool
}

// Read returns the pod with the given spec, and what is wrong with its volumes.
func Read(spec yamltree.Place) (Pod, errtypes.Report) {
	r := run{tally: limits.Tally{}}
	containers := spec.Key("containers").Node().Len() + spec.Key("initContainers").Node().Len()
	pod := Pod{r.readVolumes(spec.Key("volumes")), containers == 1}
	return pod, r.Report
}

// A Container is an item of a pod's containers, and the program that it runs.
type Container struct {
	Place yamltree.Place
	kubeflags.Program
	Args []kubeflags.Arg
	// OwnImage says that the image is the program's own, which holds no config files.
	OwnImage bool
}

// Check judges the mounts and probes of one of the pod's containers.
func (p Pod) Check(c Container) errtypes.Report {
	r := run{Pod: p, Container: c, tally: limits.Tally{}}
	r.paths(r.readMounts())
	r.probes()
	return r.Report
}

// A run is one call of Read or Check.
type run struct {
	Pod
	Container
	errtypes.Report
	tally limits.Tally
}

func (r *run) add(f *errtypes.Finding, severity errtypes.Severity) {
	if !r.tally.Full(f.Rule) {
		r.tally[f.Rule]++
		f.Severity = severity
		r.Findings = append(r.Findings, *f)
	}
}

func errorIf(certain bool) errtypes.Severity {
	if certain {
		return errtypes.Error
	}
	return errtypes.Warning
}
