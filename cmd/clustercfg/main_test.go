package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"clustercfg": main}) }

// clustercfg runs the program in dir.
func clustercfg(dir string, args ...string) (stdout, stderr string, code int) {
	var out, errs strings.Builder
	cmd := exec.Command("clustercfg", args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.Env = dir, &out, &errs, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		return "", err.Error(), -1
	}
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

// In each case.txt, "run:" gives the arguments, and "want:" the result: pass,
// or an error or any finding that matches a pattern, or quiet about one.
func TestCases(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join("testdata", "cases", "*", "case.txt"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		for _, m := range regexp.MustCompile(`(?m)^run: (.*)\nwant: (\w+) ?(.*)`).FindAllStringSubmatch(string(text), -1) {
			stdout, stderr, code := clustercfg(filepath.Dir(path), append(strings.Fields(m[1]), "--json")...)
			var findings errtypes.Findings
			require.NoError(t, json.Unmarshal([]byte(stdout), &findings), stderr)
			findings = slices.DeleteFunc(findings, func(f errtypes.Finding) bool {
				return !regexp.MustCompile(m[3]).MatchString(f.Field + " " + f.Message + " " + f.Hint)
			})
			ok := map[string]bool{
				"pass": code == 0, "quiet": code == 0 && len(findings) == 0, "finding": len(findings) > 0, "error": code == 1 && findings.Err() != nil,
			}[m[2]]
			assert.True(t, ok, "%s: %s\n%s%s", path, m[0], stdout, stderr)
		}
	}
}

func TestTwentyParallelWritersKeepTwentyEdits(t *testing.T) {
	for _, tc := range []struct{ text, edit string }{
		{"apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n", "kubeadm add-san NAME"},
		{".:53 {\n    forward . 10.0.0.2\n}\n", "corefile add-host 10.0.0.7 NAME"},
		{"kind: ConfigMap\ndata:\n  Corefile: |\n    .:53 {\n        log\n    }\n", "corefile add-stub NAME 10.0.0.2 --key Corefile"},
		{"contexts:\n" + repeat("- {name: old-#, context: {}}\n"), "kubeconfig rename context old-# NAME"},
		{"a: b\n", "yaml set key# NAME"},
	} {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, "f"), []byte(tc.text), 0o600))
		commands := strings.Split(strings.TrimSpace(repeat(strings.Replace(tc.edit, "NAME", "name-#.test", 1)+" -f f -w --lock-timeout 5m\n")), "\n")
		failures := make(chan string)
		for _, command := range commands {
			go func() {
				_, stderr, code := clustercfg(dir, strings.Fields(command)...)
				if code == 0 {
					stderr = ""
				}
				failures <- stderr
			}()
		}
		for range commands {
			assert.Empty(t, <-failures)
		}
		saved, err := os.ReadFile(filepath.Join(dir, "f"))
		require.NoError(t, err)
		assert.Equal(t, 20, strings.Count(string(saved), "name-"), "%s:\n%s", tc.edit, saved)
		left, err := os.ReadDir(dir)
		require.NoError(t, err)
		assert.Len(t, left, 1, tc.edit)
	}
}

// repeat gives text 20 times, with its number in place of each #.
func repeat(text string) (all string) {
	for i := range 20 {
		all += strings.ReplaceAll(text, "#", fmt.Sprint(i))
	}
	return all
}

func eachCommand(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, sub := range cmd.Commands() {
		eachCommand(sub, visit)
	}
}

func TestNoFlagDropsAnInput(t *testing.T) {
	namesInput := regexp.MustCompile("`[^`]*(FILE|DIR|PATH|KEY)[^`]*`")
	eachCommand(root(), func(cmd *cobra.Command) {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if _, isList := flag.Value.(pflag.SliceValue); !isList && namesInput.MatchString(flag.Usage) && flag.Value.Type() == "string" {
				args := slices.Concat(strings.Fields(cmd.CommandPath())[1:], []string{"--" + flag.Name + "=a", "--" + flag.Name + "=b"})
				_, stderr, code := clustercfg("", args...)
				assert.Equal(t, 2, code, args)
				assert.Contains(t, stderr, "given twice", args)
			}
		})
	})
}
