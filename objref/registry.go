package objref

import (
	"encoding/json"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
)

const (
	registryKind    = "KindRegistry"
	registryPlural  = "kindregistries"
	registryVersion = "v1"
)

// A Registry names one cluster-scoped KindRegistry object: the list of kinds that a
// policy accepts. Providers share the object and each owns its entries. (One object
// for each provider would not work, because a request must pass the policy with
// every params object.)
//
// While the API server cannot find a policy's registry, it refuses every create
// and update of the target. So install in this order, and remove in the reverse:
//
//  1. [Registry.CRD], and wait until it is established;
//  2. [Registry.Registration] with no kinds, as the owner of the policy, and then
//     with the kinds of each provider that is already in use;
//  3. [Rule.Policy], the policy before its binding, once the CRD has been
//     established for 35 seconds: the API server looks for new kinds only
//     every 30 seconds.
type Registry struct {
	// Group is the API group to define KindRegistry in: a domain that you control.
	Group string
	// Name is the name of the object, such as "nodeclasses".
	Name string
}

type manifest[Spec any] struct {
	APIVersion string   `json:"apiVersion"`
	Kind       string   `json:"kind"`
	Metadata   metadata `json:"metadata"`
	Spec       Spec     `json:"spec,omitempty"`
}

type metadata struct {
	Name string `json:"name"`
}

type crdSpec struct {
	Group string `json:"group"`
	Scope string `json:"scope"`
	Names struct {
		Kind   string `json:"kind"`
		Plural string `json:"plural"`
	} `json:"names"`
	Versions []crdVersion `json:"versions"`
}

type crdVersion struct {
	Name    string `json:"name"`
	Served  bool   `json:"served"`
	Storage bool   `json:"storage"`
	Schema  struct {
		OpenAPIV3Schema schema `json:"openAPIV3Schema"`
	} `json:"schema"`
}

type registrySpec struct {
	Kinds []GroupKind `json:"kinds"`
}

// CRD returns, as JSON, the CustomResourceDefinition of KindRegistry. It is the
// same for all registries in a group.
func (g Registry) CRD() (json.RawMessage, error) {
	if err := g.check().Err(); err != nil {
		return nil, err
	}
	kinds := schema{
		Description: "The kinds that references may have. Each provider applies its own entries.",
		Type:        "array",
		ListType:    "map",
		ListMapKeys: []string{"group", "kind"},
		Items: &schema{
			Type:       "object",
			Required:   []string{"group", "kind"},
			Properties: map[string]schema{"group": anyGroup.schema(), "kind": anyKind.schema()},
		},
	}
	served := crdVersion{Name: registryVersion, Served: true, Storage: true}
	served.Schema.OpenAPIV3Schema = schema{Type: "object", Properties: map[string]schema{
		"spec": {Type: "object", Properties: map[string]schema{"kinds": kinds}},
	}}
	spec := crdSpec{Group: g.Group, Scope: "Cluster", Versions: []crdVersion{served}}
	spec.Names.Kind, spec.Names.Plural = registryKind, registryPlural
	return encode(manifest[crdSpec]{"apiextensions.k8s.io/v1", "CustomResourceDefinition", metadata{g.crdName()}, spec})
}

// Registration returns, as JSON, the registry object with just the given kinds.
// A provider sends it by server-side apply under a field manager of its own,
// which leaves the entries of others alone. To withdraw, it applies a
// registration with no kinds; deleting the object would remove everyone's.
func (g Registry) Registration(kinds ...GroupKind) (json.RawMessage, error) {
	if err := append(g.check(), checkKinds(kinds, anyGroup)...).Err(); err != nil {
		return nil, err
	}
	object := manifest[*registrySpec]{APIVersion: g.apiVersion(), Kind: registryKind, Metadata: metadata{g.Name}}
	if len(kinds) > 0 {
		object.Spec = &registrySpec{}
	}
	seen := map[GroupKind]bool{}
	for _, gk := range kinds {
		if !seen[gk] { // The server refuses a key twice.
			seen[gk] = true
			object.Spec.Kinds = append(object.Spec.Kinds, gk)
		}
	}
	return encode(object)
}

func (g Registry) apiVersion() string { return g.Group + "/" + registryVersion }

func (g Registry) crdName() string { return registryPlural + "." + g.Group }

func (g Registry) check() errtypes.Findings {
	groups := customGroup
	groups.maxLength -= len(registryPlural + ".") // The CRD's name must fit too.
	group := groups.check("registry.group", g.Group, ReasonInvalidGroup)
	for _, reserved := range []string{"k8s.io", "kubernetes.io"} {
		if group == nil && strings.HasSuffix("."+g.Group, "."+reserved) {
			group = &errtypes.Finding{
				Reason: ReasonInvalidGroup, Field: "registry.group",
				Message: "the API server refuses a CRD under " + reserved + " unless the Kubernetes project has approved it", Hint: "use a domain that you control",
			}
		}
	}
	return appendFound(nil, group, subdomainName.check("registry.name", g.Name, ReasonInvalidName))
}
