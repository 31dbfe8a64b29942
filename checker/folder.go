package checker

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/source"
)

// A folder knows the .clustercfg.yaml that applies in it.
type folder struct {
	path, name string
	config     *config // the nearest, or nil
	// badConfig says that the nearest config has an error, so that nobody knows what it excludes.
	badConfig bool
}

// folderAt returns the folder of an input, with those above it.
func (t *tree) folderAt(dirPath, name string) *folder {
	if t.fsys == nil {
		return &folder{path: dirPath, name: name}
	}
	if dir := t.folders[dirPath]; dir != nil {
		again := *dir
		again.name = name
		return &again
	}
	var parent *folder
	if !t.isRepository(dirPath) && dirPath != "." && fs.ValidPath(dirPath) {
		parent = t.folderAt(path.Dir(dirPath), path.Join(name, ".."))
	}
	dir := t.enter(parent, dirPath, name)
	t.folders[dirPath] = dir
	return dir
}

func (t *tree) enter(parent *folder, dirPath, name string) *folder {
	if dir := t.folders[dirPath]; dir != nil {
		return t.folderAt(dirPath, name)
	}
	dir := &folder{path: dirPath, name: name}
	if parent != nil {
		dir.config, dir.badConfig = parent.config, parent.badConfig
	}
	name = path.Join(name, configName)
	if _, err := fs.Stat(t.fsys, path.Join(dirPath, configName)); err != nil {
		return dir
	}
	switch src, err := readSource(t.fsys, path.Join(dirPath, configName), name); {
	case err == nil:
		dir.config = t.readConfig(src, dir)
	case errtypes.ClassOf(err) == errtypes.Rejected:
		dir.config, t.report.Findings = nil, append(t.report.Findings, errtypes.FindingsOf(err)...)
	default:
		dir.config, t.report.Findings = nil, append(t.report.Findings, *cannotRead(name, err))
	}
	if dir.badConfig = dir.config == nil; !dir.badConfig {
		t.configs = append(t.configs, dir.config)
	}
	t.folders[dirPath] = dir // so that a later input does not read it again
	return dir
}

func (t *tree) isRepository(dirPath string) bool {
	_, err := fs.Stat(t.fsys, path.Join(dirPath, ".git"))
	return err == nil
}

// readSource reads a regular file. Opening a pipe would wait for its writer.
func readSource(fsys fs.FS, filePath, name string) (*source.Text, error) {
	if info, err := fs.Stat(fsys, filePath); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "read", Path: name, Err: errors.New("not a regular file")}
	}
	f, err := fsys.Open(filePath)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return source.ReadNamed(name, f)
}

// relative returns the path from d to something below it.
func (d *folder) relative(full string) string {
	if d.path == "." {
		return full
	}
	return strings.TrimPrefix(full, d.path+"/")
}

// excludesEntry reports whether the config makes a walk pass over an entry of d.
func (d *folder) excludesEntry(full string, isDir bool) bool {
	return d.config != nil && d.config.exclude.Match(d.config.folder.relative(full), isDir)
}

// excludes reports whether the config rules out a file of d. That holds for a file
// that is named too, since a hook may name every changed file.
func (d *folder) excludes(full string) bool {
	return d.config != nil && d.config.exclude.Covers(d.config.folder.relative(full))
}
