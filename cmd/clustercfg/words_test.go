package main

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/checker"
)

// A command is named in quotes, in backquotes, or at the start of a line of an example.
var mention = regexp.MustCompile("(?m)(?:[\"`]|^ *|\\| )clustercfg ((?:kube|core|containerd|schema|check|sg|ref|name|dur|yaml|k3s|rules)[^\"`|#\n]*)")

// hack/apidiff.sh runs this on the docs of the last release too.
func TestEveryCommandAndFlagThatIsNamedExists(t *testing.T) {
	mentions := 0
	require.NoError(t, filepath.WalkDir(cmp.Or(os.Getenv("CLUSTERCFG_RELEASED_DOCS"), filepath.Join("..", "..")), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || strings.HasSuffix(path, "_test.go") || filepath.Ext(path) != ".go" && filepath.Ext(path) != ".md" {
			return err
		}
		text, err := os.ReadFile(path)
		for _, m := range mention.FindAllStringSubmatch(strings.ReplaceAll(string(text), " \\\n", " "), -1) {
			mentions++
			cmd, rest, err := root().Find(strings.Fields(strings.TrimRight(m[1], `\`)))
			if !assert.NoError(t, err, "%s: %s", path, m[0]) {
				continue
			}
			assert.False(t, cmd.HasSubCommands() && len(rest) > 0 && regexp.MustCompile(`^[a-z]`).MatchString(rest[0]), "%s: no such command: %s", path, m[0])
			for _, word := range rest {
				if word == "--" {
					break
				}
				if name, ok := strings.CutPrefix(word, "--"); ok && name != "help" {
					name, _, _ = strings.Cut(name, "=")
					assert.NotNil(t, cmd.Flags().Lookup(name), "%s: no flag %s in: %s", path, word, m[0])
				}
			}
		}
		return err
	}))
	assert.Greater(t, mentions, 50)
}

// eachLibraryString visits the string literals of the library, but for those that declare a rule or its examples.
func eachLibraryString(t *testing.T, visit func(at token.Position, text string)) {
	files, top := token.NewFileSet(), filepath.Join("..", "..")
	require.NoError(t, filepath.WalkDir(top, func(path string, e fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case e.IsDir() && slices.Contains([]string{".git", "adapters", "cmd", "conformance", "examples", "hack", "testdata"}, e.Name()):
			return fs.SkipDir
		case filepath.Ext(path) != ".go", strings.HasSuffix(path, "_test.go"), e.Name() == "examples.go":
			return nil
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		ast.Inspect(file, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.KeyValueExpr:
				key, ok := n.Key.(*ast.Ident)
				return !ok || !slices.Contains([]string{"Rule", "Former", "Bad", "Good"}, key.Name)
			case *ast.BasicLit:
				if text, err := strconv.Unquote(n.Value); err == nil {
					visit(files.Position(n.Pos()), text)
				}
			}
			return true
		})
		return nil
	}))
}

func hasFlag(cmd *cobra.Command, name string) bool {
	return cmd.LocalFlags().Lookup(name) != nil || slices.ContainsFunc(cmd.Commands(), func(sub *cobra.Command) bool { return hasFlag(sub, name) })
}

// A program that imports the library has none of the command's flags.
func TestTheLibraryNamesNoFlagOfTheCommand(t *testing.T) {
	// nft, iptables, curl, Kubernetes and its distributions have flags of these names too.
	shared := []string{"json", "name", "nodeport-range", "config", "kubeconfig", "cluster-dns", "pod-cidr", "control-plane", "server", "token", "to", "user"}
	command, flag, flags := root(), regexp.MustCompile(`--([a-z][a-z\d-]*)`), 0
	require.True(t, hasFlag(command, "force"))
	eachLibraryString(t, func(at token.Position, text string) {
		for _, m := range flag.FindAllStringSubmatch(text, -1) {
			flags++
			assert.False(t, hasFlag(command, m[1]) && !slices.Contains(shared, m[1]), "%s: %s", at, m[0])
		}
	})
	assert.Greater(t, flags, 20)
}

// Code that spelled a rule's name would stop matching, in silence, when the rule is renamed.
func TestTheLibrarySpellsARuleOnlyWhereItIsDeclared(t *testing.T) {
	isRule := map[string]bool{}
	for _, rule := range checker.Rules() {
		isRule[string(rule.Rule)] = true
	}
	require.NotEmpty(t, isRule)
	eachLibraryString(t, func(at token.Position, text string) { assert.False(t, isRule[text], "%s: %s", at, text) })
}
