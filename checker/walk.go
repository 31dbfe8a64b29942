package checker

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/source"
)

// A tree is the files of the inputs that may hold a document. Other files are
// read once and forgotten, so that memory does not grow with their number.
type tree struct {
	fsys    fs.FS
	files   []*file
	configs []*config
	first   *config         // that of the first input
	report  errtypes.Report // about folders, configs and files that cannot be read

	folders map[string]*folder // those that are, or are above, an input
	walked  []string           // the folders that are inputs
	kept    map[string]*file   // by path
	buffer  bytes.Buffer
	size    budget // of the files

	// cutShort says that a limit of the run has left something unchecked.
	cutShort bool
}

// A file is a file or a stream that may hold documents.
type file struct {
	path   string // "" for a stream
	name   string // what findings call it
	folder *folder
	src    *source.Text
	format Format // what it must be, if the caller said so
}

func search(ctx context.Context, fsys fs.FS, opts Options) (*tree, error) {
	if ctx == nil {
		return nil, &errtypes.Finding{Reason: errtypes.Required, Message: "the context is nil"}
	}
	if err := opts.validate(); err != nil {
		return nil, err
	}
	t := &tree{fsys: fsys, folders: map[string]*folder{}, kept: map[string]*file{}}
	if opts.Root != "" && !t.isDir(opts.Root) {
		return nil, &errtypes.Finding{Reason: errtypes.NotFound, Field: "root", Message: "there is no such folder"}
	}
	for i, in := range orElse(opts.Inputs, []Input{{}}) {
		dir, err := t.add(ctx, in)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			t.first = dir.config
		}
	}
	t.buffer = bytes.Buffer{}
	return t, nil
}

// add searches one input, and returns the folder whose config applies to it.
func (t *tree) add(ctx context.Context, in Input) (*folder, error) {
	in.Path = cmp.Or(in.Path, ".")
	switch {
	case in.Format == Fields || in.Format != "" && formatNamed(in.Format) == nil:
		return nil, &errtypes.Finding{Reason: errtypes.InvalidValue, Field: "format", Message: "there is no such format"}
	case in.Data != nil:
		dir := t.folderAt(in.Path, ".")
		t.keep(&file{name: cmp.Or(in.Name, "<stream>"), folder: dir, format: in.Format}, in.Data)
		return dir, nil
	case t.fsys == nil:
		return nil, &errtypes.Finding{Reason: errtypes.Required, Message: "the file system is nil"}
	}
	in.Name = cmp.Or(in.Name, in.Path)
	info, err := fs.Stat(t.fsys, in.Path)
	switch {
	case err != nil:
		return nil, renamed(err, in.Name)
	case info.IsDir() && in.Format == "":
		dir := t.folderAt(in.Path, in.Name)
		t.walked = append(t.walked, in.Path)
		return dir, renamed(t.walk(ctx, dir), in.Name)
	case !info.Mode().IsRegular():
		return nil, &fs.PathError{Op: "read", Path: in.Name, Err: errors.New("not a regular file")}
	}
	dir := t.folderAt(path.Dir(in.Path), path.Dir(in.Name))
	if in.Format == "" && (dir.excludes(in.Path) || path.Base(in.Path) == configName) {
		return dir, nil
	}
	if err := t.consider(&file{path: in.Path, name: in.Name, folder: dir, format: in.Format}, true); err != nil {
		return nil, renamed(err, in.Name)
	}
	// k3s and RKE2 read their config together with its drop-ins.
	if dropIns := in.Path + ".d"; path.Base(in.Path) == "config.yaml" && t.isDir(dropIns) {
		return dir, renamed(t.walk(ctx, t.folderAt(dropIns, in.Name+".d")), in.Name+".d")
	}
	return dir, nil
}

// renamed makes an error about a path speak of the name that the user knows.
func renamed(err error, name string) error {
	if pathErr := new(fs.PathError); errors.As(err, &pathErr) {
		return &fs.PathError{Op: pathErr.Op, Path: name, Err: pathErr.Err}
	}
	return err
}

func (t *tree) walk(ctx context.Context, dir *folder) error {
	first := len(t.files)
	var below []string
	err := eachEntry(t.fsys, dir.path, func(e fs.DirEntry) error {
		if t.visit(dir, e) {
			below = append(below, e.Name())
		}
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	slices.SortFunc(t.files[first:], func(a, b *file) int { return cmp.Compare(a.path, b.path) })
	for _, name := range slices.Sorted(slices.Values(below)) {
		sub := t.enter(dir, path.Join(dir.path, name), path.Join(dir.name, name))
		if err := t.walk(ctx, sub); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			t.unreadable(sub.name, "a folder", err)
		}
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

// visit looks at one entry, and reports whether it is a folder to enter.
func (t *tree) visit(dir *folder, e fs.DirEntry) bool {
	full, mode := path.Join(dir.path, e.Name()), e.Type()
	if e.Name() == ".git" || e.Name() == configName || dir.ignores(full, mode.IsDir()) {
		return false
	}
	if mode.IsDir() || isProseOrCode(e.Name()) {
		return mode.IsDir()
	}
	f := file{path: full, name: path.Join(dir.name, e.Name()), folder: dir}
	if mode&fs.ModeSymlink != 0 {
		info, err := fs.Stat(t.fsys, full)
		if err != nil {
			t.unreadable(f.name, "a link", err)
			return false
		}
		if mode = info.Mode(); mode.IsDir() { // Following it could lead in a circle.
			t.report.Skipped = append(t.report.Skipped, errtypes.Skip{
				Position: errtypes.Position{File: f.name}, What: "a link to a folder", Why: "links are followed only when you name them",
			})
		}
	}
	if mode.IsRegular() {
		if err := t.consider(&f, false); err != nil {
			t.unreadable(f.name, "a file", err)
		}
	}
	return false
}

// isProseOrCode reports whether a file's name says that any config in it is only
// quoted, or is a copy that an editor or a merge has left.
func isProseOrCode(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".md", ".markdown", ".mdx", ".rst", ".adoc", ".html", ".txtar", ".diff", ".log", ".ipynb",
		".go", ".py", ".rb", ".rs", ".java", ".js", ".ts", ".c", ".sh", ".bash", ".ps1", ".tf", ".nix", ".cue", ".jsonnet", ".libsonnet",
		".orig", ".rej", ".swp":
		return true
	}
	return false
}

func (t *tree) unreadable(name, what string, err error) {
	if pathErr := new(fs.PathError); errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	t.report.Skipped = append(t.report.Skipped, errtypes.Skip{Position: errtypes.Position{File: name}, What: what, Why: "it cannot be read: " + err.Error()})
}

// consider reads a file, and keeps it if it was named or may hold a document.
func (t *tree) consider(f *file, named bool) error {
	if before := t.kept[f.path]; before != nil && (f.format == "" || f.format == before.format) {
		return nil
	}
	opened, err := t.fsys.Open(f.path)
	if err != nil {
		return err
	}
	defer opened.Close()

	// The head tells a binary file, which may be huge, from text.
	const head = 32 << 10
	t.buffer.Reset()
	n, err := t.buffer.ReadFrom(io.LimitReader(opened, head))
	if err != nil {
		return err
	}
	text := t.buffer.Bytes()
	wide := bytes.IndexByte(text, 0) >= 0
	if wide && !named && !isUTF16(text) {
		return nil
	}
	if n == head {
		if _, err := t.buffer.ReadFrom(io.LimitReader(opened, limits.MaxBytes+1-head)); err != nil {
			return err
		}
	}
	if data := t.buffer.Bytes(); named || wide || isNamedLikeOurs(f.path) || allMarks().in(data) || f.listedFields(data) != nil {
		kept := *f // Only now does it need to outlive the call.
		t.keep(&kept, data)
	}
	return nil
}

func isUTF16(head []byte) bool {
	src, err := source.New("", head[:min(len(head), 64)])
	return err == nil && src.UTF16()
}

func (t *tree) keep(f *file, data []byte) {
	if !t.size.take(len(data), maxFileBytes) {
		t.cutShort = true
		t.report.Skipped = append(t.report.Skipped, errtypes.Skip{Position: errtypes.Position{File: f.name}, What: "a file", Why: tooMuchHeld})
		return
	}
	var err error
	switch f.src, err = source.New(f.name, data); {
	case err == nil:
		t.files = append(t.files, f)
		if f.path != "" {
			t.kept[f.path] = f
		}
	case f.format != "" || f.path == "":
		t.report.Findings = append(t.report.Findings, errtypes.FindingsOf(err)...)
	default:
		t.unreadable(f.name, "a file", errors.New(errtypes.FindingsOf(err)[0].Message))
	}
}
