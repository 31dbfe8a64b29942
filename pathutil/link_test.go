//go:build unix

package pathutil_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/pathutil"
)

func TestEnsureLinkMakesNoLoop(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.MkdirAll(dir+"/v1/bin", 0o700))
	require.NoError(t, os.Symlink("v1", dir+"/current"))

	changed, err := pathutil.EnsureLink("current/bin", dir+"/current")
	assert.False(t, changed)
	assert.ErrorIs(t, err, errtypes.Cycle)
	assert.Equal(t, errtypes.Rejected, errtypes.ClassOf(err))
	target, err := os.Readlink(dir + "/current")
	require.NoError(t, err)
	assert.Equal(t, "v1", target)
}
