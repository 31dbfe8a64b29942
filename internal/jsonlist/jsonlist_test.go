package jsonlist_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/internal/jsonlist"
)

func TestWriteGivesWhatTheEncoderDoes(t *testing.T) {
	items := []any{map[string]any{"a": []int{1}, "b": "<[]>"}, "x", []int{}}
	bare := func(list []any) any { return list }
	nested := func(list []any) any { return []any{map[string]any{"first": []int{}, "last": list}} }
	for _, frame := range []func([]any) any{bare, nested} {
		for n := range len(items) + 1 {
			var got strings.Builder
			require.NoError(t, jsonlist.Write(&got, frame(items[:0]), n, func(i int) any { return items[i] }))
			want, err := json.MarshalIndent(frame(items[:n]), "", "  ")
			require.NoError(t, err)
			require.Equal(t, string(want)+"\n", got.String())
		}
	}
}
