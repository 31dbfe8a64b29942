package components_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNoSignatureNamesAnInternalType(t *testing.T) {
	own, _ := filepath.Glob("*.go")
	pods, _ := filepath.Glob("pods/*.go")
	for _, name := range append(own, pods...) {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, name, nil, 0)
		require.NoError(t, err)
		internal := map[string]bool{}
		for _, spec := range file.Imports {
			internal[path.Base(strings.Trim(spec.Path.Value, `"`))] = strings.Contains(spec.Path.Value, "/internal/")
		}
		ast.FileExports(file)
		ast.Inspect(file, func(n ast.Node) bool {
			if field, ok := n.(*ast.Field); ok {
				ast.Inspect(field.Type, func(n ast.Node) bool {
					if s, ok := n.(*ast.SelectorExpr); ok {
						assert.False(t, internal[s.X.(*ast.Ident).Name], "%s names %s", fset.Position(s.Pos()), s.Sel)
					}
					return true
				})
			}
			_, isBody := n.(*ast.BlockStmt)
			return !isBody
		})
	}
}
