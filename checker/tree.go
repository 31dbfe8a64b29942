package checker

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"sync"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/source"
)

// A tree is the files of the inputs that may hold a document. Other files are
// read once and forgotten, so that memory does not grow with their number.
type tree struct {
	fsys    fs.FS
	files   []*file
	configs []*config
	first   *config         // that of the first input
	strict  bool            // the config of some input asks for it
	report  errtypes.Report // about configs and links

	folders map[string]*folder // those that are, or are above, an input
	walked  []string           // the folders that are inputs
	kept    map[string]*file   // by path
	waiting []*file            // those that a walk has come by, and that are not read yet
	buffers sync.Pool
	size    budget // of the files

	releases func() map[releaseScope]cluster.Release // those that variables name
}

// A file is a file or a stream that may hold documents.
type file struct {
	path   string // "" for a stream
	name   string // what findings call it
	folder *folder
	src    *source.Text
	// err is a finding that says why it could not be read. src has only its start then.
	err error

	// named says that it is an input itself. If not, top is the folder in which it was
	// found, and link says that it is a symbolic link.
	named bool
	top   string
	link  bool
	// installedAs is the path that a task of Ansible gives it on a node.
	installedAs string

	// These are from the [Input].
	format *format
	key    string
	roles  []sgrules.Role
}

func readTree(ctx context.Context, fsys fs.FS, opts Options) (*tree, error) {
	if ctx == nil {
		return nil, &errtypes.Finding{Reason: errtypes.Required, Message: "the context is nil"}
	}
	if err := errors.Join(opts.validate(), validateRules(opts.Rules)); err != nil {
		return nil, err
	}
	t := &tree{fsys: fsys, folders: map[string]*folder{}, kept: map[string]*file{}}
	t.buffers.New = func() any { return new(bytes.Buffer) }
	t.releases = sync.OnceValue(t.readReleases)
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
		t.strict = t.strict || dir.config != nil && dir.config.Strict
	}
	t.followCopies()
	return t, nil
}

// add reads one input, and returns the folder whose config applies to it.
func (t *tree) add(ctx context.Context, in Input) (*folder, error) {
	in.Path = cmp.Or(in.Path, ".")
	f := &file{named: true, format: formatNamed(in.Format), key: in.Key, roles: []sgrules.Role{cmp.Or(in.Role, sgrules.AnyNode)}}
	switch {
	case in.Format != "" && f.format == nil:
		return nil, &errtypes.Finding{Reason: errtypes.InvalidValue, Field: "format", Message: "there is no such format"}
	case in.Format == "" && in.Key != "":
		return nil, &errtypes.Finding{Reason: errtypes.Required, Field: "format", Message: "an input with a key needs a format"}
	case in.Data != nil:
		f.name, f.folder = cmp.Or(in.Name, "<stream>"), t.folderAt(in.Path, ".")
		if before := t.sameStream(f, in); before != nil {
			before.roles = append(before.roles, f.roles...)
		} else {
			t.keep(f, in.Data)
		}
		return f.folder, nil
	case t.fsys == nil:
		return nil, &errtypes.Finding{Reason: errtypes.Required, Message: "the file system is nil"}
	}
	f.path, f.name = in.Path, cmp.Or(in.Name, in.Path)
	if f.format == nil && t.isDir(f.path) {
		dir := t.folderAt(f.path, f.name)
		t.walked = append(t.walked, f.path)
		defer t.flush()
		return dir, renamed(t.walk(ctx, dir, f.path, ignoredByGit(ctx, t.fsys, f.path)), f.name)
	}
	f.folder = t.folderAt(path.Dir(f.path), path.Dir(f.name))
	return f.folder, renamed(t.addFile(f), f.name)
}

// sameStream returns the stream that was given before for another role, or nil.
func (t *tree) sameStream(f *file, in Input) *file {
	for _, before := range t.files {
		if in.Role != "" && before.path == "" && before.name == f.name && before.format == f.format && bytes.Equal(before.src.Bytes(), in.Data) {
			return before
		}
	}
	return nil
}

// addFile reads a file that is named, and those that its format reads with it.
func (t *tree) addFile(f *file) error {
	var partners []string
	for _, format := range formats() {
		if format.partners != nil && (f.format == nil || f.format == format) && f.key == "" {
			partners = append(partners, format.partners(t.fsys, f.path, f.format != nil)...)
		}
	}
	switch info, err := fs.Stat(t.fsys, f.path); {
	case errors.Is(err, fs.ErrNotExist) && f.format != nil && partners != nil: // They are all that its reader finds.
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return &fs.PathError{Op: "read", Err: errors.New("not a regular file")}
	case f.format == nil && path.Base(f.path) == configName:
		return nil
	case f.format == nil && f.folder.excludes(f.path):
		t.skip(f.name, "a file", configName+" excludes it")
		return nil
	default:
		if err := t.consider(f); err != nil {
			return err
		}
	}
	for _, full := range partners {
		name := path.Join(path.Dir(f.name), relativePath(path.Dir(f.path), full))
		partner := &file{path: full, name: name, folder: t.folderAt(path.Dir(full), path.Dir(name)), format: f.format}
		partner.top = path.Dir(min(f.path, full)) // A main file sorts before the folder of its drop-ins.
		if f.format != nil || !partner.folder.excludes(full) {
			t.unreadable(partner, t.consider(partner))
		}
	}
	return nil
}

// renamed makes an error about a path speak of the name that the user knows.
func renamed(err error, name string) error {
	if pathErr := new(fs.PathError); errors.As(err, &pathErr) {
		return &fs.PathError{Op: pathErr.Op, Path: name, Err: pathErr.Err}
	}
	return err
}

func (t *tree) skip(name, what, why string) {
	t.report.Skipped = append(t.report.Skipped, errtypes.Skip{Position: errtypes.Position{File: name}, What: what, Why: why})
}

// unreadable keeps a file or folder with the cause that it cannot be read, unless err is nil.
func (t *tree) unreadable(f *file, err error) {
	if err != nil {
		t.flush() // The files stay in order.
		kept := *f
		kept.err = cannotRead(f.name, err)
		t.keep(&kept, nil)
	}
}

func cannotRead(name string, err error) *errtypes.Finding {
	if pathErr := new(fs.PathError); errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	f := input.Unreadable.Finding("it cannot be read: "+err.Error(), "")
	f.File, f.Cause = name, err
	return f
}

// head is how much of a file tells a binary one, which may be huge, from text.
const head = 32 << 10

// consider reads a file, and keeps it if it was named or may hold a document.
func (t *tree) consider(f *file) error {
	if before := t.kept[f.path]; before != nil && (f.format == nil || f.format == before.format && f.key == before.key) {
		before.named = before.named || f.named
		if f.format != nil {
			before.roles = append(before.roles, f.roles...)
		}
		return nil
	}
	return t.read(f, f.sizeLimit(), func(data []byte) { t.keep(f, data) })
}

// sizeLimit is larger for an input, which may be the dump of a whole cluster.
func (f *file) sizeLimit() int {
	if f.named {
		return limits.MaxStreamBytes
	}
	return limits.MaxBytes
}

// read calls use with the bytes of a file if it was named or may hold a document, if only
// in the part past the limit. They are cut off just past that, and valid only during the call.
func (t *tree) read(f *file, limit int, use func(data []byte)) error {
	opened, err := t.fsys.Open(f.path)
	if err != nil {
		return err
	}
	defer opened.Close()
	buffer, _ := t.buffers.Get().(*bytes.Buffer)
	defer t.buffers.Put(buffer)

	buffer.Reset()
	n, err := buffer.ReadFrom(io.LimitReader(opened, head))
	if err != nil {
		return err
	}
	start := buffer.Bytes()
	wide := bytes.IndexByte(start, 0) >= 0
	wanted := f.format != nil || formatOwning(f.path) != nil || f.named && (!wide || hasYAMLName(f.path) || allMarks().in(start))
	if wide && !wanted && !isUTF16(start) {
		return nil
	}
	if n == head {
		if info, err := opened.Stat(); err == nil {
			buffer.Grow(int(min(info.Size(), int64(limit))))
		}
		if _, err := buffer.ReadFrom(io.LimitReader(opened, int64(limit)+1-head)); err != nil {
			return err
		}
	}
	if data := buffer.Bytes(); wanted || wide || len(data) > limit && (limit < f.sizeLimit() || hasYAMLName(f.path)) ||
		isNamedLikeOurs(f.path) || allMarks().in(data) || f.listedFields(data) != nil {
		use(data)
	}
	return nil
}

func isUTF16(head []byte) bool {
	src, err := source.New("", head[:min(len(head), 64)])
	return err == nil && src.UTF16()
}

func (t *tree) keep(f *file, data []byte) {
	var err error
	switch at := (errtypes.Position{File: f.name}); {
	case len(data) > f.sizeLimit():
		err = limits.Exceeded("the input", f.sizeLimit(), at)
	case !t.size.take(len(data), maxFileBytes):
		err = noRoom(at)
	default:
		f.src, err = source.NewStream(f.name, data)
	}
	if err != nil {
		f.err, f.src = err, source.Missing(f.name).With(bytes.Clone(data[:min(len(data), head)]))
	}
	t.files = append(t.files, f)
	if f.path != "" {
		t.kept[f.path] = f
	}
}
