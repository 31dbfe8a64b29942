package validation_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
)

const timerTypes = `// +groupName=test.example.com
package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +kubebuilder:object:root=true
type Timer struct {
	metav1.TypeMeta   ` + "`json:\",inline\"`" + `
	metav1.ObjectMeta ` + "`json:\"metadata\"`" + `
	Spec TimerSpec    ` + "`json:\"spec\"`" + `
}

type TimerSpec struct {
%s}
`

// An objectSchema is the part of an object's OpenAPI schema that is compared.
type objectSchema struct {
	Properties map[string]map[string]json.RawMessage
	Required   []string
}

// generateSpec returns the schema that controller-gen makes for a struct with the given fields.
func generateSpec(t *testing.T, fields string) objectSchema {
	t.Helper()
	conformance, err := filepath.Abs("..")
	require.NoError(t, err)
	cmd := lab.Command(t, "controller-gen", "crd", "paths=.", "output:stdout")
	cmd.Dir = t.TempDir()
	lab.WriteFile(t, cmd.Dir, "types.go", fmt.Sprintf(timerTypes, fields))
	lab.WriteFile(t, cmd.Dir, "go.mod", "module example.com/timer")
	// The workspace lends the new module this one's apimachinery.
	lab.Run(t, lab.Command(t, "go", "-C", cmd.Dir, "work", "init", ".", conformance))

	var crd struct {
		Spec struct {
			Versions []struct {
				Schema struct {
					OpenAPIV3Schema struct{ Properties struct{ Spec objectSchema } }
				}
			}
		}
	}
	require.NoError(t, yaml.Unmarshal([]byte(lab.Run(t, cmd)), &crd))
	require.Len(t, crd.Spec.Versions, 1)
	return crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties.Spec
}

func TestMarkersGenerateTheCRDSchema(t *testing.T) {
	types := map[string]string{"Text": "string", "Value": "metav1.Duration", "Pointer": "*metav1.Duration"}
	var fields strings.Builder
	for key, rule := range durationRules {
		for form, goType := range types {
			fmt.Fprintf(&fields, "// %s\n%s %s `json:%q`\n", strings.Join(rule.Markers(), "\n// "), form+key, goType, form+key)
		}
	}
	spec := generateSpec(t, fields.String())

	for key, rule := range durationRules {
		var want map[string]json.RawMessage
		require.NoError(t, json.Unmarshal(rule.CRDSchema(), &want))
		delete(want, "description") // controller-gen takes it from the field's own comment.
		for form := range types {
			assert.JSONEq(t, string(toJSON(t, want)), string(toJSON(t, spec.Properties[form+key])), form+key)
			assert.Equal(t, !rule.Optional, slices.Contains(spec.Required, form+key), form+key)
		}
	}
}
