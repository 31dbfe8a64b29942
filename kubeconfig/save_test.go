package kubeconfig_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

var (
	background = context.Background()
	repoint    = setServer(kubeconfig.Current(), "https://203.0.113.7:6443")
)

func stat(t *testing.T, path string) fs.FileInfo {
	info, err := os.Lstat(path)
	require.NoError(t, err)
	return info
}

func TestEditFileWaitsForTheLockBeforeReading(t *testing.T) {
	path := write(t, filepath.Join(t.TempDir(), "config"), "half written: [")
	write(t, path+".lock", "")

	ctx, cancel := context.WithTimeout(background, 30*time.Millisecond)
	defer cancel()
	err := kubeconfig.EditFile(ctx, path, repoint)
	require.ErrorIs(t, err, errtypes.Locked)
	assert.Equal(t, errtypes.Transient, errtypes.ClassOf(err))
	assert.FileExists(t, path+".lock")

	done := make(chan error)
	go func() { done <- kubeconfig.EditFile(background, path, repoint) }()
	time.Sleep(30 * time.Millisecond)
	write(t, path, sample(t, "lock/input"))
	require.NoError(t, os.Remove(path+".lock"))
	require.NoError(t, <-done)
	assert.Equal(t, sample(t, "lock/want"), read(t, path))
}

func TestParallelEditsLoseNothing(t *testing.T) {
	dir := t.TempDir()
	paths := []string{write(t, filepath.Join(dir, "real"), sample(t, "lock/input")), filepath.Join(dir, "link")}
	require.NoError(t, os.Symlink("real", paths[1]))
	var wg sync.WaitGroup
	for i := range 20 {
		wg.Add(1)
		go func() {
			defer wg.Done()
			assert.NoError(t, kubeconfig.EditFile(background, paths[i%2], func(f *kubeconfig.File) error {
				return f.SetCluster(kubeconfig.ClusterEntry{Name: fmt.Sprint("c", i), Server: "https://c"})
			}))
		}()
	}
	wg.Wait()
	assert.Len(t, parse(t, read(t, paths[0])).Clusters(), 21)
}

func TestEditFileThroughALink(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	target, link := write(t, filepath.Join(home, "store", "real"), sample(t, "lock/input")), filepath.Join(home, "config")
	require.NoError(t, os.Chmod(target, 0o640))
	require.NoError(t, os.Symlink(filepath.Join("store", "real"), link))

	require.NoError(t, kubeconfig.EditFile(background, "~/config", func(f *kubeconfig.File) error {
		assert.FileExists(t, link+".lock")
		return repoint(f)
	}))
	assert.Equal(t, sample(t, "lock/want"), read(t, target))
	assert.Equal(t, fs.ModeSymlink, stat(t, link).Mode().Type())
	assert.Equal(t, fs.FileMode(0o640), stat(t, target).Mode())

	saved := stat(t, target)
	require.NoError(t, kubeconfig.EditFile(background, link, repoint))
	assert.True(t, os.SameFile(saved, stat(t, target)), "a no-op was written")
}

func TestEditFileSavesNothingOnFailure(t *testing.T) {
	path := write(t, filepath.Join(t.TempDir(), "config"), twoClusters)
	failure := errors.New("no")
	require.ErrorIs(t, kubeconfig.EditFile(background, path, func(f *kubeconfig.File) error { return errors.Join(repoint(f), failure) }), failure)
	assert.Panics(t, func() { _ = kubeconfig.EditFile(background, path, func(*kubeconfig.File) error { panic(failure) }) })
	assert.Equal(t, twoClusters, read(t, path))
	assert.NoFileExists(t, path+".lock")
}

func TestEditMissingFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), ".kube", "config")
	require.ErrorIs(t, kubeconfig.EditFile(background, path, repoint), fs.ErrNotExist)
	assert.NoFileExists(t, path)

	require.NoError(t, kubeconfig.EditFile(background, path, func(f *kubeconfig.File) error {
		return f.Merge(parse(t, twoClusters), kubeconfig.MergeOptions{})
	}))
	assert.Equal(t, fs.FileMode(0o600), stat(t, path).Mode())
	assert.Equal(t, "admin@prod", parse(t, read(t, path)).CurrentContext())
}

func TestEditList(t *testing.T) {
	a, b, c := sample(t, "kubeconfig-list/input-a"), sample(t, "kubeconfig-list/input-b"), sample(t, "kubeconfig-list/input-c")
	for name, tc := range map[string]struct {
		edit func(*kubeconfig.List) error
		want [3]string
	}{
		"the owner is edited": {
			func(l *kubeconfig.List) error { return l.SetServer(kubeconfig.All(), "https://203.0.113.7:6443") },
			[3]string{a, sample(t, "kubeconfig-list/want-b"), c},
		},
		"the first file gets what is new": {
			func(l *kubeconfig.List) error { return l.SetUser(kubeconfig.UserEntry{Name: "new"}) },
			[3]string{a + "users:\n- name: new\n  user: {}\n", b, c},
		},
		"references follow across files": {
			func(l *kubeconfig.List) error { return l.RenameContext("lab", "x") },
			[3]string{replaced(a, "lab", "x"), replaced(b, "lab\n  context", "x\n  context"), c},
		},
		"shadowed references stay": {
			func(l *kubeconfig.List) error { return l.RenameUser("admin", "x") },
			[3]string{a, replaced(b, "admin", "x"), c},
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			in := func(name string) string { return filepath.Join(dir, name) }
			paths := kubeconfig.Paths(strings.Join([]string{
				in("no/dir"), in("absent"), write(t, in("a"), a), "", write(t, in("b"), b), dir + "/./b", write(t, in("c"), c),
			}, string(filepath.ListSeparator)))
			require.NoError(t, kubeconfig.EditList(background, paths, func(l *kubeconfig.List) error {
				assert.Empty(t, l.Check(kubeconfig.CheckOptions{}).Findings)
				assert.FileExists(t, in("c.lock"))
				return tc.edit(l)
			}))
			assert.Equal(t, tc.want, [3]string{read(t, in("a")), read(t, in("b")), read(t, in("c"))})
			left, err := os.ReadDir(dir)
			require.NoError(t, err)
			assert.Len(t, left, 3)
		})
	}
}

func TestListWithNoFileCreatesTheLast(t *testing.T) {
	first, last := filepath.Join(t.TempDir(), "a"), filepath.Join(t.TempDir(), "new", "b")
	require.NoError(t, kubeconfig.EditList(background, []string{first, last}, func(l *kubeconfig.List) error {
		return l.SetUser(kubeconfig.UserEntry{Name: "u"})
	}))
	assert.NoFileExists(t, first)
	assert.FileExists(t, last)
	assert.Equal(t, []string{filepath.Join("~", ".kube", "config")}, kubeconfig.Paths(""))
}
