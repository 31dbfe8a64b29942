package corefile_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/corefile"
)

func TestBlocksPrintNoCredentials(t *testing.T) {
	f, err := corefile.Parse([]byte(". {\n etcd {\n  credentials root marmalade\n  endpoint https://me:marmalade@etcd.test\n }\n}\n"))
	require.NoError(t, err)
	blocks := f.Blocks()
	var out strings.Builder
	fmt.Fprintf(&out, "%v %+[1]v %#[1]v", blocks)
	slog.New(slog.NewJSONHandler(&out, nil)).Info("", "blocks", blocks)
	assert.Contains(t, out.String(), "etcd.test")
	assert.NotContains(t, out.String(), "marmalade")
	assert.Equal(t, []string{"root", "marmalade"}, blocks[0].Directives[0].Options[0].Args)

	data, err := json.Marshal(blocks)
	require.NoError(t, err)
	assert.ErrorContains(t, json.Unmarshal(data, &blocks), "was hidden")
}
