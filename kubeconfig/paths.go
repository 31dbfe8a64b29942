package kubeconfig

import (
	"path/filepath"
	"strings"

	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// mapPaths returns the entry's body, with each path that is relative to its file
// replaced by what change makes of it.
func (it item) mapPaths(change func(string) string) *yamltree.Node {
	body := it.get()
	for _, keys := range it.paths {
		path := body.Get(keys...).Text()
		// A command without a separator is looked up in PATH instead.
		isCommand := keys[0] == "exec"
		if path == "" || filepath.IsAbs(path) || isCommand && !strings.ContainsRune(path, filepath.Separator) {
			continue
		}
		if path = change(path); isCommand && !strings.ContainsRune(path, filepath.Separator) {
			path = "." + string(filepath.Separator) + path
		}
		body = with(body, yamltree.String(path), keys...)
	}
	return body
}

// absolute returns the entry's body with its relative paths resolved against dir.
func (it item) absolute(dir string) *yamltree.Node {
	return it.mapPaths(func(path string) string { return filepath.Join(dir, path) })
}

// rebased returns the entry's body with its paths rewritten, so that they name
// the same files once the entry is in the file "to".
// As kubectl does, it keeps a path relative only if that needs no "..".
func (it item) rebased(to *document) (*yamltree.Node, error) {
	fromDir, err := it.file.dir()
	if err != nil {
		return nil, err
	}
	toDir, err := to.dir()
	if err != nil || fromDir == toDir && (to.path != "" || it.file.path == "") {
		return it.get(), err
	}
	return it.mapPaths(func(path string) string {
		path = filepath.Join(fromDir, path)
		if rel, err := filepath.Rel(toDir, path); err == nil && to.path != "" && filepath.IsLocal(rel) {
			return rel
		}
		return path
	}), nil
}

// with returns the mapping n with value under keys, or without that field if
// value is nil.
func with(n, value *yamltree.Node, keys ...string) *yamltree.Node {
	if len(keys) == 0 {
		return value
	}
	value = with(n.Get(keys[0]), value, keys[1:]...)
	var fields []yamltree.Field
	for key, old := range n.Fields() {
		if key == keys[0] {
			old = value
		}
		fields = append(fields, yamltree.Field{Key: key, Value: old})
	}
	return yamltree.Mapping(append(fields, yamltree.Field{Key: keys[0], Value: value})...)
}
