package checker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// walk reads the files in and below dir. top is the folder that was named, and ignored
// holds the paths that git ignores.
func (t *tree) walk(ctx context.Context, dir *folder, top string, ignored map[string]bool) error {
	first := len(t.files)
	var below []string
	err := eachEntry(t.fsys, dir.path, func(e fs.DirEntry) error {
		switch full := path.Join(dir.path, e.Name()); {
		case e.Name() == ".git", e.Name() == configName, ignored[full], dir.excludesEntry(full, e.IsDir()):
		case e.IsDir():
			below = append(below, e.Name())
		case !isProseOrCode(full), slices.Contains(codeEndings, path.Ext(full)):
			t.visit(&file{path: full, name: path.Join(dir.name, e.Name()), folder: dir, top: top}, e.Type())
		}
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	slices.SortFunc(t.files[first:], func(a, b *file) int { return cmp.Compare(a.path, b.path) })
	for _, name := range slices.Sorted(slices.Values(below)) {
		sub, ignored := t.enter(dir, path.Join(dir.path, name), path.Join(dir.name, name)), ignored
		if t.isRepository(sub.path) {
			ignored = ignoredByGit(ctx, t.fsys, sub.path)
		}
		err := t.walk(ctx, sub, top, ignored)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		t.unreadable(&file{path: sub.path + "/.", name: sub.name, folder: dir}, err)
	}
	return nil
}

// eachEntry lists a folder a part at a time, in no order.
func eachEntry(fsys fs.FS, name string, visit func(fs.DirEntry) error) error {
	f, err := fsys.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	dir, ok := f.(fs.ReadDirFile)
	if !ok {
		return errors.ErrUnsupported
	}
	for {
		entries, err := dir.ReadDir(256)
		for _, e := range entries {
			if err := visit(e); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// visit looks at an entry that is not a folder.
func (t *tree) visit(f *file, mode fs.FileMode) {
	if f.link = mode&fs.ModeSymlink != 0; f.link {
		switch info, err := fs.Stat(t.fsys, f.path); {
		case err == nil && info.IsDir(): // Following it could lead in a circle.
			t.skip(f.name, "a link to a folder", "links are followed only when you name them")
		case err == nil:
			mode = info.Mode()
		case errors.Is(err, fs.ErrPermission):
			t.unreadable(f, err)
		case formatOwning(f.path) != nil:
			t.unreadable(f, fmt.Errorf("it is a link that leads to no file: %w", cmp.Or(errors.Unwrap(err), err)))
		default: // It leads nowhere, so it hides no config.
			t.skip(f.name, "a link", cannotRead(f.name, err).Message)
		}
	}
	if mode.IsRegular() {
		t.unreadable(f, t.consider(f))
	}
}

func hasYAMLName(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}

// isProseOrCode reports whether a file's name says that any config in it is only
// quoted, or is a copy that an editor or a merge has left.
func isProseOrCode(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".md", ".markdown", ".mdx", ".rst", ".adoc", ".html", ".txtar", ".diff", ".log", ".ipynb",
		".go", ".py", ".rb", ".rs", ".java", ".js", ".ts", ".c", ".ps1", ".nix", ".cue", ".jsonnet", ".libsonnet",
		".rej", ".swp":
		return true
	case ".orig": // Among static pods, the kubelet reads it too.
		return path.Base(path.Dir(name)) != "manifests"
	}
	return false
}
