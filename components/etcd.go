package components

import (
	"github.com/clustercfg/clustercfg/components/internal/kubeflags"
	"github.com/clustercfg/clustercfg/errtypes"
)

// CompareEtcdMembers warns of members of etcd that are to found one cluster, and disagree
// on its members or its token. It returns the findings of each list of arguments, and
// passes over those of other programs.
func CompareEtcdMembers(members ...*Args) []errtypes.Findings {
	founders, entries := make([]*kubeflags.Founder, len(members)), make([][]entry, len(members))
	for i, a := range members {
		if a != nil && a.program.Component == Etcd {
			entries[i] = a.entries()
			founders[i] = a.program.flags().Founder(plain(entries[i]), kubeflags.Options{Complete: a.holder.Complete})
		}
	}
	found := make([]errtypes.Findings, len(members))
	for _, d := range kubeflags.Disputes(founders) {
		f := members[d.Founder].finding(entries[d.Founder], d.Problem)
		if other := entries[d.Other][d.OtherArg]; other.inYAML() {
			f.Related = append(f.Related, other.value.Position())
		}
		found[d.Founder] = append(found[d.Founder], f)
	}
	return found
}
