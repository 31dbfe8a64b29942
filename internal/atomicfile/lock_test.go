//go:build unix

package atomicfile_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/atomicfile"
)

func TestLockIsBesideTheLink(t *testing.T) {
	link := t.TempDir() + "/link"
	require.NoError(t, os.Symlink(oldFile(t, 0o600), link))
	unlock, err := atomicfile.Lock(context.Background(), link)
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0), lstat(t, link+".lock").Mode())
	require.NoError(t, unlock())
	assert.NoFileExists(t, link+".lock")

	require.NoError(t, os.WriteFile(link+".lock", nil, 0))
	require.NoError(t, unlock())
	assert.FileExists(t, link+".lock", "a second unlock removed another writer's lock")
}

func TestLockIsNeverBroken(t *testing.T) {
	path := oldFile(t, 0o600)
	require.NoError(t, os.WriteFile(path+".lock", nil, 0))
	require.NoError(t, os.Chtimes(path+".lock", time.Unix(1, 0), time.Unix(1, 0)))
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Millisecond)
	defer cancel()

	_, err := atomicfile.Lock(ctx, path)
	assert.ErrorIs(t, err, errtypes.Locked)
	assert.ErrorIs(t, err, context.DeadlineExceeded)
	assert.ErrorContains(t, err, "remove "+path+".lock")
	assert.Equal(t, errtypes.Transient, errtypes.ClassOf(err))
	assert.FileExists(t, path+".lock")
}

func TestLockDoesNotWaitForOtherErrors(t *testing.T) {
	_, err := atomicfile.Lock(context.Background(), t.TempDir()+"/missing/config")
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestParallelWritersLoseNothing(t *testing.T) {
	const writers = 20
	path := oldFile(t, 0o600)
	appendDot := func() error {
		unlock, err := atomicfile.Lock(context.Background(), path)
		if err != nil {
			return err
		}
		data, err := os.ReadFile(path)
		return errors.Join(err, atomicfile.Write(path, append(data, '.')), unlock())
	}
	results := make(chan error)
	for range writers {
		go func() { results <- appendDot() }()
	}
	for range writers {
		assert.NoError(t, <-results)
	}
	assert.Equal(t, "old content"+strings.Repeat(".", writers), read(t, path))
	assertAlone(t, path)
}
