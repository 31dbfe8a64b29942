package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/yamledit"
)

// pre-commit runs "go install ./..." at the top of this repository, and then the
// hook's entry, followed by the user's args, at the top of the user's.
func TestPreCommitHook(t *testing.T) {
	top := filepath.Join("..", "..")
	data, err := os.ReadFile(filepath.Join(top, ".pre-commit-hooks.yaml"))
	require.NoError(t, err)
	file, err := yamledit.Parse(data)
	require.NoError(t, err)
	value, err := file.Documents()[0].Get("[id=clustercfg]")
	require.NoError(t, err)
	var hook struct {
		Entry, Language string
		PassFilenames   *bool `json:"pass_filenames"`
		AlwaysRun       bool  `json:"always_run"`
	}
	require.NoError(t, value.Decode(&hook))
	assert.Equal(t, "golang", hook.Language)
	assert.Equal(t, new(bool), hook.PassFilenames, "a file that is named is checked apart from its cluster")
	assert.True(t, hook.AlwaysRun, "otherwise a commit that only deletes files is not checked")

	words := strings.Fields(hook.Entry)
	require.DirExists(t, filepath.Join(top, "cmd", words[0]))
	stdout, _, code := clustercfg(filepath.Join(top, "examples", "repository"), words[1:]...)
	assert.Equal(t, 1, code)
	assert.Contains(t, stdout, "[components/removed-flag]")

	sound := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(sound, "Corefile"), []byte(".:53 {\n    forward . 10.0.0.2\n}\n"), 0o600))
	_, stderr, code := clustercfg(sound, append(words[1:], "--strict")...)
	assert.Equal(t, 0, code, stderr)
}
