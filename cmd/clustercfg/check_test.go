package main

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/errtypes"
)

func saved(t *testing.T, example errtypes.Example) string {
	dir, fsys := t.TempDir(), fstest.MapFS{}
	for name, text := range example {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	require.NoError(t, os.CopyFS(dir, fsys))
	return dir
}

// A rule that only an edit or a named input can break has a command line in its examples.
func TestRuleExamplesThatAreCommands(t *testing.T) {
	run := func(example errtypes.Example) (output string, code int) {
		stdout, stderr, code := clustercfg(saved(t, example), strings.Fields(strings.TrimPrefix(example["command"], "clustercfg "))...)
		return stdout + stderr, code
	}
	for _, rule := range checker.Rules() {
		if rule.Bad["command"] == "" {
			continue
		}
		output, _ := run(rule.Bad)
		assert.Contains(t, output, "["+string(rule.Rule)+"]")
		output, code := run(rule.Good)
		assert.Zero(t, code, "%s: %s", rule.Rule, output)
		assert.NotContains(t, output, "["+string(rule.Rule)+"]")
	}
}
