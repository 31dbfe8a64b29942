package checker

import (
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
)

// compareEtcdMembers compares the pods, units and command lines of etcd in a group.
func compareEtcdMembers(g *group) {
	documents := kept[*components.Args](g)
	members := make([]*components.Args, len(documents))
	for i, d := range documents {
		members[i] = d.value
	}
	for i, findings := range components.CompareEtcdMembers(members...) {
		if findings != nil {
			g.add(documents[i].document, errtypes.Report{Findings: findings})
		}
	}
}
