//go:build unix

package atomicfile_test

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/internal/atomicfile"
)

const (
	childVar = "ATOMICFILE_TEST_CHILD"
	nobody   = 65534
)

// children are the jobs that need a process of their own. They take a path.
var children = map[string]func(path string) error{
	"unprivileged": func(path string) error {
		if os.Geteuid() == 0 {
			if err := syscall.Setuid(nobody); err != nil {
				return err
			}
		}
		return write(path, []byte("new"))
	},
	"forever": func(path string) error {
		for i := 0; ; i++ {
			if err := write(path, bigVersions[i%2]); err != nil {
				return err
			}
			fmt.Println()
		}
	},
	"out of space": func(path string) error {
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1000, Max: 1000}); err != nil {
			return err
		}
		return write(path, bigVersions[0])
	},
}

var bigVersions = [2][]byte{bytes.Repeat([]byte("a"), 1<<20), bytes.Repeat([]byte("b"), 2<<20)}

func TestMain(m *testing.M) {
	job, ok := children[os.Getenv(childVar)]
	if !ok {
		os.Exit(m.Run())
	}
	if err := job(os.Args[1]); err != nil {
		log.Fatal(err)
	}
	syscall.Exit(0) // Skips the race detector's sleep, and a coverage report that the job may not write.
}

// child runs in the file's directory, so that it needs no right to those above.
func child(t *testing.T, job, path string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.Command(self, filepath.Base(path))
	cmd.Dir = filepath.Dir(path)
	cmd.Env = append(os.Environ(), childVar+"="+job)
	return cmd
}

func oldFile(t *testing.T, mode fs.FileMode) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config")
	require.NoError(t, os.WriteFile(path, []byte("old content"), 0o600))
	require.NoError(t, os.Chmod(path, mode))
	return path
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func lstat(t *testing.T, path string) fs.FileInfo {
	t.Helper()
	info, err := os.Lstat(path)
	require.NoError(t, err)
	return info
}

func owner(info fs.FileInfo) [2]uint32 {
	stat := info.Sys().(*syscall.Stat_t)
	return [2]uint32{stat.Uid, stat.Gid}
}

func assertAlone(t *testing.T, path string) {
	t.Helper()
	entries, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	assert.Len(t, entries, 1, "a temporary file was left")
}

func TestNewFileIsPrivate(t *testing.T) {
	path := filepath.Join(t.TempDir(), strings.Repeat("n", 255))
	require.NoError(t, write(path, []byte("new")))
	assert.Equal(t, "new", read(t, path))
	assert.Equal(t, fs.FileMode(0o600), lstat(t, path).Mode())
	assertAlone(t, path)
}

func TestKeepsModeAndOwner(t *testing.T) {
	for _, mode := range []fs.FileMode{0o600, 0o640, 0o666, 0o755 | fs.ModeSetuid} {
		path := oldFile(t, mode)
		if os.Geteuid() == 0 {
			require.NoError(t, os.Chown(path, nobody, nobody-1))
			require.NoError(t, os.Chmod(path, mode))
		}
		before := lstat(t, path)
		require.NoError(t, write(path, []byte("new")))
		after := lstat(t, path)
		assert.Equal(t, "new", read(t, path))
		assert.Equal(t, mode, after.Mode())
		assert.Equal(t, owner(before), owner(after))
		assert.False(t, os.SameFile(before, after), "written in place")
		assertAlone(t, path)
	}
}

func TestWritesThroughLinks(t *testing.T) {
	for link, file := range map[string]string{
		"absolute": "a/file", "relative": "a/file", "chain": "a/file", "dangling": "a/missing", "to-b/up": "a/file",
	} {
		dir := t.TempDir() + "/"
		require.NoError(t, os.MkdirAll(dir+"a/b", 0o755))
		require.NoError(t, os.WriteFile(dir+"a/file", []byte("old content"), 0o600))
		for name, target := range map[string]string{
			"absolute": dir + "a/file", "relative": "a/file", "chain": "relative", "dangling": "a/missing",
			"to-b": "a/b", "a/b/up": "../file",
		} {
			require.NoError(t, os.Symlink(target, dir+name))
		}
		require.NoError(t, write(dir+link, []byte("new")), link)
		assert.Equal(t, "new", read(t, dir+file), link)
		assert.Equal(t, fs.ModeSymlink, lstat(t, dir+link).Mode().Type(), link)
	}
}

func TestRefusesWhatIsNotAFile(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, syscall.Mkfifo(dir+"/fifo", 0o600))
	require.NoError(t, os.Symlink("loop", dir+"/loop"))
	assert.ErrorContains(t, write(dir, nil), "not a regular file")
	assert.ErrorContains(t, write(dir+"/fifo", nil), "not a regular file")
	assert.ErrorIs(t, write(dir+"/loop", nil), syscall.ELOOP)
	assert.ErrorIs(t, write(dir+"/missing/file", nil), fs.ErrNotExist)
}

func TestWithoutPrivileges(t *testing.T) {
	for name, tc := range map[string]struct {
		dirMode, fileMode fs.FileMode
		want              string
	}{
		"read-only file":      {0o777, 0o444, "old content"},
		"read-only directory": {0o555, 0o666, "new"},
		"root's file":         {0o777, 0o666, "new"},
	} {
		t.Run(name, func(t *testing.T) {
			path := oldFile(t, tc.fileMode)
			before := lstat(t, path)
			require.NoError(t, os.Chmod(filepath.Dir(path), tc.dirMode))
			out, err := child(t, "unprivileged", path).CombinedOutput()
			require.NoError(t, os.Chmod(filepath.Dir(path), 0o700))

			if tc.want == "new" {
				assert.NoError(t, err, string(out))
			} else {
				assert.Contains(t, string(out), "permission denied")
			}
			assert.Equal(t, tc.want, read(t, path))
			assert.Equal(t, owner(before), owner(lstat(t, path)))
			assertAlone(t, path)
		})
	}
}

func TestFailedWriteKeepsTheOldFile(t *testing.T) {
	path := oldFile(t, 0o600)
	out, _ := child(t, "out of space", path).CombinedOutput()
	assert.Contains(t, string(out), "file too large")
	assert.Equal(t, "old content", read(t, path))
	assertAlone(t, path)
}

func TestKilledWriterLeavesAWholeFile(t *testing.T) {
	path := oldFile(t, 0o600)
	for round := range 15 {
		cmd := child(t, "forever", path)
		stdout, err := cmd.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		require.True(t, bufio.NewScanner(stdout).Scan(), "the writer did not start")
		time.Sleep(time.Duration(round) * 300 * time.Microsecond)
		require.NoError(t, cmd.Process.Kill())
		require.ErrorContains(t, cmd.Wait(), "killed")

		got := read(t, path)
		require.True(t, got == string(bigVersions[0]) || got == string(bigVersions[1]), "torn: %d bytes", len(got))
	}
}

func TestKeepsHardLinks(t *testing.T) {
	path, link := oldFile(t, 0o600), filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Link(path, link))
	require.NoError(t, write(path, []byte("new")))
	assert.Equal(t, "new", read(t, link))
	assertAlone(t, path)

	out, _ := child(t, "out of space", path).CombinedOutput()
	assert.Contains(t, string(out), "file too large")
	assert.Equal(t, "new", read(t, link))
	assertAlone(t, path)
}

func TestAWriterKilledWhileOverwritingLeavesTheOldContent(t *testing.T) {
	isWhole := func(text string) bool { return text == string(bigVersions[0]) || text == string(bigVersions[1]) }
	for round := range 15 {
		path := oldFile(t, 0o600)
		require.NoError(t, os.Link(path, path+"-link"))
		cmd := child(t, "forever", path)
		stdout, err := cmd.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		require.True(t, bufio.NewScanner(stdout).Scan(), "the writer did not start")
		time.Sleep(time.Duration(round) * 500 * time.Microsecond)
		require.NoError(t, cmd.Process.Kill())
		require.ErrorContains(t, cmd.Wait(), "killed")

		if !isWhole(read(t, path)) {
			require.True(t, isWhole(read(t, filepath.Join(filepath.Dir(path), ".config.clustercfg-old"))))
		}
	}
}

func TestAnInterruptedSaveStopsTheNext(t *testing.T) {
	path := oldFile(t, 0o600)
	backup := filepath.Join(filepath.Dir(path), ".config.clustercfg-old")
	require.NoError(t, os.WriteFile(backup, []byte("older content"), 0o600))
	require.ErrorContains(t, write(path, []byte("new")), "its old content is in")
	assert.Equal(t, "old content", read(t, path))

	require.NoError(t, os.WriteFile(path, []byte("older content"), 0o600))
	require.NoError(t, write(path, []byte("new")))
	assertAlone(t, path)
}

func write(path string, data []byte) error {
	return atomicfile.Update(context.Background(), []string{path}, atomicfile.Options{}, func() ([]atomicfile.File, error) {
		return []atomicfile.File{{Path: path, Data: data}}, nil
	})
}
