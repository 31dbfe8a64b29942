package kubeadmcfg

import (
	"cmp"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/check"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
)

// CheckOptions are the options of [File.Check].
type CheckOptions struct {
	// Kubernetes is the release of the kubeadm that will read the file, and of the
	// components that it will start. The default is the file's kubernetesVersion. With
	// neither, a setting is an error only if every release since 1.22 refuses it.
	Kubernetes string
	// Open says that something else will add to the file, as to a patch or a template.
	// Only what is written is checked then, and nothing that is missing.
	Open bool
}

// Check reports settings that kubeadm, or a component that kubeadm starts, would
// refuse, ignore or misread. The findings are sorted by line. An error means that
// the setting will not work, and a warning that it probably will not work as meant.
//
// A file without findings can still fail. Check finds only the faults that
// [CheckRules] lists or refers to, and the report lists the parts that it had
// to skip, such as a placeholder. It reads nothing but the file, so it cannot tell
// whether a path exists on the node.
func (f *File) Check(opts CheckOptions) errtypes.Report {
	release, err := cluster.ParseRelease(opts.Kubernetes)
	if err := cmp.Or(f.docs().Unparsed(), err); err != nil {
		return errtypes.Report{Findings: errtypes.FindingsOf(err)}
	}
	return check.Config(f.docs(), check.Options{Release: release, Open: opts.Open})
}

// CheckRules describes the rules of [File.Check] that start with "kubeadm/". Check
// also reports under the rules of packages components, pods and cluster, and under the shared ones
// that start with "yaml/" or "input/".
func CheckRules() []errtypes.RuleInfo { return finding.Rules.All() }
