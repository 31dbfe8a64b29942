package check

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// The table must have the fields of Kubernetes 1.34's types, and no others. The
// conformance tests give the same file to the real kubeadm.
func TestSchemaHasEveryField(t *testing.T) {
	data, err := os.ReadFile("../../testdata/every-field.yaml")
	require.NoError(t, err)
	stream, err := yamltree.ParseBytes("", data, yamltree.Options{})
	require.NoError(t, err)
	require.Len(t, document.DocumentsOf(stream), 10)

	for _, d := range document.DocumentsOf(stream) {
		assert.NoError(t, ValueFaults(d.Place, spec.ShapeOf(d.Kind), d.APIVersion).Err())
		var compare func(yamltree.Place, *schema.Shape)
		compare = func(at yamltree.Place, s *schema.Shape) {
			if s == nil {
				return
			}
			var want, got []string
			for _, name := range s.Names() {
				if field, ok := s.Field(name, d.APIVersion); ok && (field == nil || field.Life.Has(34)) {
					want = append(want, name)
					compare(at.Key(name), field)
				}
			}
			for name := range at.Node().Fields() {
				got = append(got, name)
			}
			if s.Names() != nil {
				assert.ElementsMatch(t, want, got, "%s %s %s", d.APIVersion, d.Kind, at.Path())
			} else if s.Kind == yamltree.KindSequence {
				compare(at.Index(0), s.Elem)
			}
		}
		compare(d.Place, spec.ShapeOf(d.Kind))
	}
}

func TestKubeadmsTablesEndWhereTheComponentsDo(t *testing.T) {
	releases := components.Releases()
	assert.Equal(t, spec.NewestRelease.String(), releases[len(releases)-1].Version)
}
