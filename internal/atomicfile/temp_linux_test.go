package atomicfile

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestANewFileHasNoNameWhileItIsWritten(t *testing.T) {
	dir := t.TempDir()
	f, _, err := createUnnamed(dir)
	if err != nil {
		t.Skip("this file system has no unnamed files:", err)
	}
	require.NoError(t, f.Close())

	name := filepath.Join(dir, "new")
	require.NoError(t, writeNew(dir, name, func(f *os.File) error {
		entries, err := os.ReadDir(dir)
		require.NoError(t, err)
		assert.Empty(t, entries)
		_, err = f.WriteString("whole")
		return err
	}))
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	assert.Equal(t, "whole", string(data))
}
