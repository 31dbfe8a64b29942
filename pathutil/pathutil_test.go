//go:build unix

package pathutil_test

import (
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/pathutil"
)

func TestExpand(t *testing.T) {
	me, err := user.Current()
	require.NoError(t, err)
	listed := strings.TrimRight(me.HomeDir, "/")

	for _, tc := range []struct{ home, path, want string }{
		{"/h", "~", "/h"},
		{"/h", "~/", "/h/"},
		{"/h", "~/a/", "/h/a/"},
		{"/h", "~//a", "/h/a"},
		{"/h", "~/link/../f", "/h/link/../f"},
		{"/h", "~/a//./b", "/h/a//./b"},
		{"/h", "~/~", "/h/~"},
		{"/h", "~" + me.Username + "/a", listed + "/a"},
		{"/h", "~" + me.Username, me.HomeDir},
		{"/h", "", ""},
		{"/h", "a/~", "a/~"},
		{"/h", "./~", "./~"},
		{"/h", "$HOME/a", "$HOME/a"},
		{"/h/", "~/a", "/h/a"},
		{"/", "~", "/"},
		{"/", "~/a", "/a"},
		{"", "~/a", listed + "/a"},
		{"relative", "/a", "/a"},
	} {
		t.Setenv("HOME", tc.home)
		got, err := pathutil.Expand(tc.path)
		require.NoError(t, err, tc)
		assert.Equal(t, tc.want, got, tc)
	}
}

func TestExpandRefuses(t *testing.T) {
	for _, path := range []string{"~no-such-user", "~no-such-user/a", "~~", "~+", `~\a`, "~.kube/config", "~root\x00x/a"} {
		got, err := pathutil.Expand(path)
		assert.ErrorIs(t, err, pathutil.ReasonUnknownUser, path)
		assert.Empty(t, got, path)
	}
	t.Setenv("HOME", "relative")
	_, err := pathutil.Expand("~/a")
	assert.ErrorIs(t, err, pathutil.ReasonNoHome)
}

// tree enters a directory that holds one of each kind of file.
func tree(t *testing.T) {
	t.Helper()
	previous, err := os.Getwd()
	require.NoError(t, err)
	require.NoError(t, os.Chdir(t.TempDir()))
	t.Cleanup(func() { require.NoError(t, os.Chdir(previous)) })

	require.NoError(t, os.MkdirAll("dir/sub", 0o755))
	require.NoError(t, os.WriteFile("program", []byte("#!/bin/sh\n"), 0o755))
	require.NoError(t, os.WriteFile("text", []byte("precious"), 0o644))
	for link, target := range map[string]string{
		"to-program": "program", "to-text": "text", "to-sub": "dir/sub", "dangling": "gone", "loop": "loop",
	} {
		require.NoError(t, os.Symlink(target, link))
	}
}

func TestValidateExecutable(t *testing.T) {
	tree(t)
	for path, want := range map[string]error{
		"program":    nil,
		"./program":  nil,
		"to-program": nil,
		"":           errtypes.Required,
		"sh":         errtypes.NotFound, // It is on PATH, but not here.
		"dangling":   errtypes.NotFound,
		"text/below": errtypes.NotFound,
		"loop":       errtypes.Cycle,
		"text":       pathutil.ReasonNotExecutable,
		"to-text":    pathutil.ReasonNotExecutable,
		"dir":        pathutil.ReasonNotExecutable,
		"/dev/null":  pathutil.ReasonNotExecutable,
	} {
		assert.ErrorIs(t, pathutil.ValidateExecutable(path), want, path)
	}
	assert.ErrorContains(t, pathutil.ValidateExecutable("dangling"), `is a link to "gone"`)
}

func TestEnsureLink(t *testing.T) {
	for name, tc := range map[string]struct {
		target, link string
		changed      bool
		err          error
	}{
		"new":                        {"program", "new", true, nil},
		"relative to the link":       {"../program", "dir/new", true, nil},
		"through a linked directory": {"../../program", "to-sub/new", true, nil},
		"points elsewhere":           {"program", "to-text", true, nil},
		"points at a directory":      {"program", "to-sub", true, nil},
		"dangling":                   {"program", "dangling", true, nil},
		"loop":                       {"program", "loop", true, nil},
		"already right":              {"./program", "to-program", false, nil},
		"the file itself":            {"program", "program", false, nil},
		"target leads to the link":   {"to-program", "program", false, nil},
		"regular file":               {"program", "text", false, errtypes.Conflict},
		"directory":                  {"program", "dir", false, errtypes.Conflict},
		"missing target":             {"gone", "to-text", false, errtypes.NotFound},
		"relative to the caller":     {"program", "dir/new", false, errtypes.NotFound},
		"missing directory":          {"/dev/null", "gone/new", false, os.ErrNotExist},
		"no target":                  {"", "new", false, errtypes.Required},
		"no link":                    {"program", "", false, errtypes.Required},
	} {
		t.Run(name, func(t *testing.T) {
			tree(t)
			want, _ := os.Readlink(tc.link)
			if tc.changed {
				want = tc.target
			}
			for _, wantChanged := range []bool{tc.changed, false} {
				changed, err := pathutil.EnsureLink(tc.target, tc.link)
				require.ErrorIs(t, err, tc.err)
				assert.Equal(t, wantChanged, changed)
				got, _ := os.Readlink(tc.link)
				assert.Equal(t, want, got)
			}
			text, err := os.ReadFile("text")
			require.NoError(t, err)
			assert.Equal(t, "precious", string(text))
		})
	}
}

func TestEnsureLinkInParallel(t *testing.T) {
	tree(t)
	var wg sync.WaitGroup
	for range 20 {
		wg.Add(1)
		go func() {
			defer wg.Done()
			for _, link := range []string{"new", "to-text"} {
				_, err := pathutil.EnsureLink("program", link)
				assert.NoError(t, err)
				assert.NoError(t, pathutil.ValidateExecutable(link))
			}
		}()
	}
	wg.Wait()
}

func TestContentIsNotRepeated(t *testing.T) {
	const content = "users:\n- user: {token: s3cret}\n"
	_, expandErr := pathutil.Expand("~" + content)
	_, targetErr := pathutil.EnsureLink(content, filepath.Join(t.TempDir(), "link"))
	_, linkErr := pathutil.EnsureLink(t.TempDir(), content)
	for _, err := range []error{expandErr, targetErr, linkErr, pathutil.ValidateExecutable(content)} {
		require.ErrorIs(t, err, errtypes.InvalidValue)
		assert.NotContains(t, err.Error(), "s3cret")
	}
}
