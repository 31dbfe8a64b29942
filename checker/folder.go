package checker

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/gitignore"
	"github.com/clustercfg/clustercfg/source"
)

// A folder knows the .gitignore and .clustercfg.yaml files that apply in it.
type folder struct {
	path, name string
	parent     *folder // nil at the top of a repository or of the file system
	gitignore  gitignore.List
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
	if _, err := fs.Stat(t.fsys, path.Join(dirPath, ".git")); err != nil && dirPath != "." && fs.ValidPath(dirPath) {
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
	dir := &folder{path: dirPath, name: name, parent: parent}
	if parent != nil {
		dir.config, dir.badConfig = parent.config, parent.badConfig
	}
	if src := t.readIn(dir, ".gitignore"); src != nil {
		dir.gitignore = gitignore.Parse(strings.Split(string(src.Content()), "\n"))
	}
	if src := t.readIn(dir, configName); src != nil {
		dir.config = t.readConfig(src, dir)
		if dir.badConfig = dir.config == nil; !dir.badConfig {
			t.configs = append(t.configs, dir.config)
		}
		t.folders[dirPath] = dir // so that a later input does not read it again
	}
	return dir
}

// readIn returns a file of a folder, or nil.
func (t *tree) readIn(dir *folder, base string) *source.Text {
	src, err := readSource(t.fsys, path.Join(dir.path, base), path.Join(dir.name, base))
	if errtypes.ClassOf(err) == errtypes.Rejected {
		t.report.Findings = append(t.report.Findings, errtypes.FindingsOf(err)...)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.unreadable(path.Join(dir.name, base), "a file", err)
	}
	return src
}

func readSource(fsys fs.FS, filePath, name string) (*source.Text, error) {
	// Opening a pipe would wait for its writer.
	if info, err := fs.Stat(fsys, filePath); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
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

// ignores reports whether a walk passes over an entry of d.
func (d *folder) ignores(full string, isDir bool) bool {
	if c := d.config; c != nil {
		if excluded, _ := c.exclude.Match(c.folder.relative(full), isDir); excluded {
			return true
		}
	}
	for ; d != nil; d = d.parent {
		if ignored, decided := d.gitignore.Match(d.relative(full), isDir); decided {
			return ignored
		}
	}
	return false
}

// excludes reports whether the config rules out a file of d. Unlike .gitignore,
// that holds for a file that is named too, since a hook names every changed file.
func (d *folder) excludes(full string) bool {
	return d.config != nil && d.config.exclude.Covers(d.config.folder.relative(full))
}
