package checker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// walk reads the files in and below dir. top is the folder that was named, and ignored
// holds the paths that git ignores. Some may be left for [tree.flush].
func (t *tree) walk(ctx context.Context, dir *folder, top string, ignored map[string]bool) error {
	entries, err := fs.ReadDir(t.fsys, dir.path)
	if err != nil {
		return err
	}
	var below []string
	for _, e := range entries {
		switch full := path.Join(dir.path, e.Name()); {
		case ctx.Err() != nil:
			return ctx.Err()
		case e.Name() == ".git", e.Name() == configName, ignored[full], dir.excludesEntry(full, e.IsDir()):
		case e.IsDir():
			below = append(below, e.Name())
		case !isProseOrCode(full), slices.Contains(codeEndings, path.Ext(full)):
			t.visit(&file{path: full, name: path.Join(dir.name, e.Name()), folder: dir, top: top}, e.Type())
		}
	}
	for _, name := range below {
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

// flush considers the files that wait. All cores first sort out those that hold nothing.
func (t *tree) flush() {
	waiting := t.waiting
	t.waiting = nil
	for i, promising := range onAllCores(waiting, func(f *file) (promising bool) {
		err := t.read(f, batchBytes, func([]byte) { promising = true })
		return promising || err != nil
	}) {
		if promising {
			t.unreadable(waiting[i], t.consider(waiting[i]))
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
		if t.waiting = append(t.waiting, f); len(t.waiting) == 1024 {
			t.flush()
		}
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
