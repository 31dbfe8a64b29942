package kubeconfig

import (
	"path/filepath"
	"strings"

	"github.com/clustercfg/clustercfg/internal/yamledit"
)

// mapPaths returns body, the body of an entry of sec, with each path that is
// relative to its file replaced by what change makes of it.
func (sec *section) mapPaths(body *yamledit.Node, change func(string) string) *yamledit.Node {
	for _, keys := range sec.paths {
		path := body.Get(keys...).Text()
		// A command without a separator is looked up in PATH instead.
		isCommand := keys[0] == "exec"
		if path == "" || filepath.IsAbs(path) || isCommand && !strings.ContainsRune(path, filepath.Separator) {
			continue
		}
		if path = change(path); isCommand && !strings.ContainsRune(path, filepath.Separator) {
			path = "." + string(filepath.Separator) + path
		}
		body = with(body, yamledit.String(path), keys...)
	}
	return body
}

// absolute returns body with its relative paths resolved against dir.
func (sec *section) absolute(body *yamledit.Node, dir string) *yamledit.Node {
	return sec.mapPaths(body, func(path string) string { return filepath.Join(dir, path) })
}

// rebased returns the body of it, so that in the file to it names the same
// files. As kubectl does, it keeps a path relative only if that needs no "..".
func (it item) rebased(body *yamledit.Node, to *source) (*yamledit.Node, error) {
	fromDir, err := it.file.dir()
	if err != nil {
		return nil, err
	}
	toDir, err := to.dir()
	if err != nil || fromDir == toDir && (to.path != "" || it.file.path == "") {
		return body, err
	}
	return it.mapPaths(body, func(path string) string {
		path = filepath.Join(fromDir, path)
		if rel, err := filepath.Rel(toDir, path); err == nil && to.path != "" && filepath.IsLocal(rel) {
			return rel
		}
		return path
	}), nil
}

// with returns the mapping n with value under keys, or without that field if
// value is nil.
func with(n, value *yamledit.Node, keys ...string) *yamledit.Node {
	if len(keys) == 0 {
		return value
	}
	value = with(n.Get(keys[0]), value, keys[1:]...)
	var fields []yamledit.Field
	for key, old := range n.Fields() {
		if key == keys[0] {
			old = value
		}
		fields = append(fields, yamledit.Field{Key: key, Value: old})
	}
	return yamledit.Mapping(append(fields, yamledit.Field{Key: keys[0], Value: value})...)
}
