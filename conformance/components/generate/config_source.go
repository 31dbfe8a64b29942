package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
)

// fieldsOfSource reads a config type from its published Go source. dir holds the
// k8s.io modules side by side, as staging/src/k8s.io does in the Kubernetes repository.
func fieldsOfSource(dir string, t configType) (configFields, error) {
	s := sourceTree{dir: dir, fields: configFields{}, packages: map[string][]*ast.File{}}
	return s.fields, s.named(t.root, t.pkg, t.name, false)
}

type sourceTree struct {
	dir      string
	fields   configFields
	packages map[string][]*ast.File // by import path
}

func (s sourceTree) files(pkg string) ([]*ast.File, error) {
	if files, ok := s.packages[pkg]; ok {
		return files, nil
	}
	names, err := filepath.Glob(filepath.Join(s.dir, strings.TrimPrefix(pkg, "k8s.io/"), "*types*.go"))
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		s.packages[pkg] = append(s.packages[pkg], file)
	}
	return s.packages[pkg], nil
}

// named describes the field at a path that has the type pkg.name.
func (s sourceTree) named(at, pkg, name string, pointer bool) error {
	if s.fields.setSelfDecoding(at, pkg+"."+name, pointer) {
		return nil
	}
	if types.Universe.Lookup(name) != nil {
		s.fields[at] = name
		return nil
	}
	files, err := s.files(pkg)
	if err != nil {
		return err
	}
	for _, file := range files {
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.TypeSpec); ok && spec.Name.Name == name {
				return s.describe(at, pkg, file, spec.Type, pointer)
			}
		}
	}
	if len(s.fields) == 0 {
		return errNoType
	}
	return fmt.Errorf("%s has no type %s.%s", s.dir, pkg, name)
}

func (s sourceTree) describe(at, pkg string, file *ast.File, expr ast.Expr, pointer bool) error {
	switch t := expr.(type) {
	case *ast.Ident:
		return s.named(at, pkg, t.Name, pointer)
	case *ast.SelectorExpr:
		return s.named(at, importedAs(file, types.ExprString(t.X)), t.Sel.Name, pointer)
	case *ast.StarExpr:
		return s.describe(at, pkg, file, t.X, true)
	case *ast.ArrayType:
		s.fields[at] = "list"
		return s.describe(at+"[]", pkg, file, t.Elt, false)
	case *ast.MapType:
		s.fields[at] = "map"
		return s.describe(at+"[]", pkg, file, t.Value, false)
	case *ast.StructType:
		if at != "" {
			s.fields[at] = "object"
		}
		for _, field := range t.Fields.List {
			var name, tag string
			if field.Names != nil {
				name = field.Names[0].Name
			}
			if field.Tag != nil {
				tag, _ = strconv.Unquote(field.Tag.Value)
			}
			if err := s.describe(fieldPath(at, name, reflect.StructTag(tag).Get("json"), name == ""), pkg, file, field.Type, false); err != nil {
				return err
			}
		}
		return nil
	}
	return fmt.Errorf("%s has the type %s, which JSON does not", at, types.ExprString(expr))
}

// importedAs returns the path of the package that file calls name.
func importedAs(file *ast.File, name string) string {
	for _, spec := range file.Imports {
		pkg, _ := strconv.Unquote(spec.Path.Value)
		if spec.Name != nil && spec.Name.Name == name || spec.Name == nil && path.Base(pkg) == name {
			return pkg
		}
	}
	return name
}
