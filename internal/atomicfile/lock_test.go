//go:build unix

package atomicfile_test

import (
	"context"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/atomicfile"
	"github.com/clustercfg/clustercfg/source"
)

var clientGo = atomicfile.Options{ClientGo: true}

// whileLocked runs do under the lock of path, and saves nothing.
func whileLocked(ctx context.Context, path string, opts atomicfile.Options, do func()) error {
	return source.File(path).Update(opts.With(ctx), func(*source.Text) ([]byte, error) {
		do()
		return nil, nil
	})
}

func TestClientGoLockIsBesideTheLink(t *testing.T) {
	link := t.TempDir() + "/link"
	require.NoError(t, os.Symlink(oldFile(t, 0o600), link))
	require.NoError(t, whileLocked(context.Background(), link, clientGo, func() {
		assert.Equal(t, fs.FileMode(0), lstat(t, link+".lock").Mode())
	}))
	assert.NoFileExists(t, link+".lock")
}

func TestClientGoLockIsNeverBroken(t *testing.T) {
	path := oldFile(t, 0o600)
	require.NoError(t, os.WriteFile(path+".lock", nil, 0))
	require.NoError(t, os.Chtimes(path+".lock", time.Unix(1, 0), time.Unix(1, 0)))
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Millisecond)
	defer cancel()

	err := whileLocked(ctx, path, clientGo, func() { t.Error("the lock was broken") })
	assert.ErrorIs(t, err, errtypes.Locked)
	assert.ErrorIs(t, err, context.DeadlineExceeded)
	assert.ErrorContains(t, err, "remove "+atomicfile.RealPath(path)+".lock")
	assert.Equal(t, errtypes.Transient, errtypes.ClassOf(err))
	assert.FileExists(t, path+".lock")
}

func TestLockDoesNotWaitForOtherErrors(t *testing.T) {
	assert.ErrorIs(t, whileLocked(context.Background(), t.TempDir()+"/missing/config", clientGo, func() {}), fs.ErrNotExist)
}

func TestOtherFormatsLockWithoutAFile(t *testing.T) {
	path := oldFile(t, 0o600)
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	require.NoError(t, whileLocked(ended, path, atomicfile.Options{}, func() {
		assertAlone(t, path)
		for _, opts := range []atomicfile.Options{{}, clientGo} {
			assert.ErrorIs(t, whileLocked(ended, path, opts, func() { t.Error("two writers hold the lock") }), errtypes.Locked)
		}
	}))
}

func TestParallelWritersLoseNothing(t *testing.T) {
	const writers = 20
	for _, opts := range []atomicfile.Options{{Create: true}, {Create: true, ClientGo: true}} {
		path := t.TempDir() + "/new/file"
		results := make(chan error)
		for range writers {
			go func() {
				results <- source.File(path).Update(opts.With(context.Background()), func(src *source.Text) ([]byte, error) {
					return append(src.Bytes(), '.'), nil
				})
			}()
		}
		for range writers {
			assert.NoError(t, <-results)
		}
		assert.Equal(t, strings.Repeat(".", writers), read(t, path))
		assertAlone(t, path)
	}
}

func update(paths ...string) error {
	return atomicfile.Update(context.Background(), paths, atomicfile.Options{}, func() (files []atomicfile.File, _ error) {
		for _, path := range paths {
			files = append(files, atomicfile.File{Path: path, Data: []byte("new")})
		}
		return files, nil
	})
}

func TestTwoNamesOfOneFileDoNotDeadlock(t *testing.T) {
	path := oldFile(t, 0o600)
	require.NoError(t, os.Link(path, path+"2"))
	assert.NoError(t, update(path, path+"2"))
}

func TestNothingIsSavedIfOneFileCannotBe(t *testing.T) {
	first := oldFile(t, 0o600)
	assert.ErrorContains(t, update(first, t.TempDir()), "not a regular file")
	assert.Equal(t, "old content", read(t, first))
}

func TestALateFailureNamesWhatWasSaved(t *testing.T) {
	first, dir := oldFile(t, 0o600), t.TempDir()
	err := atomicfile.Update(context.Background(), []string{first, dir + "/b"}, atomicfile.Options{}, func() ([]atomicfile.File, error) {
		return []atomicfile.File{{Path: first, Data: []byte("new")}, {Path: dir + "/b"}}, os.Remove(dir)
	})
	assert.ErrorContains(t, err, "it was saved only in "+first)
	assert.Equal(t, "new", read(t, first))
}

func TestAFIFOIsRefusedWithoutWaitingForAWriter(t *testing.T) {
	fifo := t.TempDir() + "/fifo"
	require.NoError(t, syscall.Mkfifo(fifo, 0o600))
	assert.ErrorContains(t, whileLocked(context.Background(), fifo, clientGo, func() {}), "not a regular file")
}
