package manifest

import (
	"cmp"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// ClusterAPIRelease returns the Kubernetes release that an object of Cluster API
// asks for, or 0. A control plane, a Machine, a set of machines and a Cluster with
// a topology each have one.
func ClusterAPIRelease(object *yamltree.Node) cluster.Release {
	if !strings.Contains(object.Get("apiVersion").Text(), "cluster.x-k8s.io/") {
		return 0
	}
	spec := object.Get("spec")
	return cluster.ReleaseOf(cmp.Or(spec.Get("version").Text(), spec.Get("template", "spec", "version").Text(), spec.Get("topology", "version").Text()))
}
