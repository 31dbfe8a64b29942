package k3scfg

import "github.com/clustercfg/clustercfg/internal/schema"

// JSONSchema returns the keys that any release of k3s or RKE2 reads, as a JSON Schema for
// an editor. With an empty Distro, it has the keys of both.
func JSONSchema(distro Distro) ([]byte, error) {
	// The program makes a flag of any scalar, and repeats the flag for a list.
	scalars := []string{"string", "number", "boolean", "null"}
	value := &schema.JSON{Type: append([]string{"array"}, scalars...), Items: &schema.JSON{Type: scalars}}
	root := schema.JSON{Type: []string{"object", "null"}, Others: false, Properties: map[string]*schema.JSON{}}
	for key, flag := range flags() {
		if distro != "" && flag.only != "" && flag.only != distro {
			continue
		}
		for _, name := range []string{key, otherNames()[key]} {
			if name != "" {
				root.Properties[name], root.Properties[name+"+"] = value, value
			}
		}
	}
	return root.Document("config.yaml of k3s or RKE2")
}
