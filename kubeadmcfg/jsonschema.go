package kubeadmcfg

import (
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// JSONSchema returns the names and types of the fields that a release reads, as a JSON
// Schema for an editor. It describes one document of any of the kinds, or of all if none
// is given. With the zero Release, it has the fields of every release.
func JSONSchema(release cluster.Release, kinds ...Kind) ([]byte, error) {
	if len(kinds) == 0 {
		kinds = spec.KnownKinds()
	}
	apiVersions, names := &schema.JSON{}, &schema.JSON{}
	root := schema.JSON{Properties: map[string]*schema.JSON{"apiVersion": apiVersions, "kind": names}}
	for _, kind := range kinds {
		if !spec.Known(kind) {
			return nil, document.UnknownKind(kind)
		}
		names.Enum = append(names.Enum, string(kind))
		for _, version := range spec.APIVersions(kind) {
			if !spec.APILifetimes[version].Has(release) {
				continue
			}
			if !slices.Contains(apiVersions.Enum, version) {
				apiVersions.Enum = append(apiVersions.Enum, version)
			}
			fields := spec.ShapeOf(kind).ObjectJSON(string(kind), version, release)
			header := map[string]*schema.JSON{"apiVersion": fields.Properties["apiVersion"], "kind": fields.Properties["kind"]}
			root.AllOf = append(root.AllOf, &schema.JSON{If: &schema.JSON{Required: []string{"apiVersion", "kind"}, Properties: header}, Then: fields})
		}
	}
	if len(kinds) == 1 {
		return root.Document(string(kinds[0]))
	}
	return root.Document("kubeadm config")
}
