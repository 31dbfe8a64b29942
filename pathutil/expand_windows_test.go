package pathutil_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/pathutil"
)

func TestExpandTakesEitherSeparator(t *testing.T) {
	t.Setenv("USERPROFILE", `C:\Users\me`)
	for path, want := range map[string]string{`~\a`: `C:\Users\me\a`, `~/a`: `C:\Users\me/a`} {
		got, err := pathutil.Expand(path)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}
