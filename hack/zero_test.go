package hack_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// zeroProgram calls each function, and each method of a zero value, with zero arguments.
const zeroProgram = `package main

import (
	"fmt"
	"os"
	"reflect"
%s)

var failed bool

func call(name string, f reflect.Value) {
	defer func() {
		if r := recover(); r != nil {
			fmt.Println(name, "panics:", r)
			failed = true
		}
	}()
	var args []reflect.Value
	for i := range f.Type().NumIn() {
		if !f.Type().IsVariadic() || i < f.Type().NumIn()-1 {
			args = append(args, reflect.Zero(f.Type().In(i)))
		}
	}
	f.Call(args)
}

// discard is the State that fmt always gives a Format method.
type discard struct{ fmt.State }

func (discard) Write(p []byte) (int, error) { return len(p), nil }
func (discard) Flag(int) bool               { return false }
func (discard) Width() (int, bool)          { return 0, false }
func (discard) Precision() (int, bool)      { return 0, false }

func methods[T any](name string) {
	for i := range reflect.TypeFor[*T]().NumMethod() {
		if reflect.TypeFor[*T]().Method(i).Name == "Format" && reflect.TypeFor[*T]().Implements(reflect.TypeFor[fmt.Formatter]()) {
			call(name+".Format", reflect.ValueOf(func() { any(new(T)).(fmt.Formatter).Format(discard{}, 'v') }))
			continue
		}
		call(name+"."+reflect.TypeFor[*T]().Method(i).Name, reflect.ValueOf(new(T)).Method(i))
	}
}

func main() {
%s
	if failed {
		os.Exit(1)
	}
}
`

func TestZeroValuesAndNilArgumentsNeverPanic(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{if ne .Name "main"}}{{.ImportPath}}|{{.Dir}}|{{join .GoFiles " "}}{{end}}`, module+"/...").Output()
	require.NoError(t, err)
	var imports, calls strings.Builder
	for i, line := range strings.Split(strings.TrimSpace(string(out)), "\n") {
		parts := strings.Split(line, "|")
		if len(parts) < 3 || strings.Contains(parts[0], "/internal/") || strings.HasSuffix(parts[0], "/clustercfgtest") { // The kit needs a real test to fail.
			continue
		}
		before := calls.Len()
		for _, name := range strings.Fields(parts[2]) {
			file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(parts[1], name), nil, parser.SkipObjectResolution)
			require.NoError(t, err)
			writeCalls(&calls, file, fmt.Sprint("p", i))
		}
		if calls.Len() > before {
			fmt.Fprintf(&imports, "p%d %q\n", i, parts[0])
		}
	}
	require.Contains(t, calls.String(), `"kubeconfig.Parse"`)

	program := filepath.Join(t.TempDir(), "main.go")
	require.NoError(t, os.WriteFile(program, fmt.Appendf(nil, zeroProgram, &imports, &calls), 0o600))
	out, err = exec.Command("go", "run", program).CombinedOutput()
	require.NoError(t, err, "%s", out)
}

func writeCalls(calls *strings.Builder, file *ast.File, alias string) {
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			if n.Recv == nil && n.Name.IsExported() && n.Type.TypeParams == nil && !strings.HasPrefix(n.Name.Name, "Must") {
				fmt.Fprintf(calls, "call(\"%s.%s\", reflect.ValueOf(%s.%[2]s))\n", file.Name, n.Name, alias)
			}
			return false
		case *ast.TypeSpec:
			if n.Name.IsExported() && n.TypeParams == nil {
				fmt.Fprintf(calls, "methods[%s.%s](\"%s.%[2]s\")\n", alias, n.Name, file.Name)
			}
		}
		return true
	})
}
