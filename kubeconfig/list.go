package kubeconfig

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/atomicfile"
	"github.com/clustercfg/clustercfg/internal/redact"
	"github.com/clustercfg/clustercfg/pathutil"
	"github.com/clustercfg/clustercfg/source"
)

// A List is several kubeconfigs read as one, as kubectl reads KUBECONFIG. If
// several files define a name or set a current context, the first wins, and its
// entry is used whole. An edit goes to the file that holds its target.
// New entries and the current context go to the first file that exists, or to
// the last if none does.
type List struct{ Config }

// NewList returns the list of files that are read already. An edit of the list
// changes them.
func NewList(files ...*File) *List {
	var l List
	seen := map[*document]bool{}
	for _, f := range files {
		if f != nil && !seen[f.home()] {
			seen[f.home()], l.files = true, append(l.files, f.home())
		}
	}
	return &l
}

// Equal reports whether both have files with the same bytes.
func (l *List) Equal(other *List) bool {
	return l == other || l != nil && other != nil && slices.EqualFunc(l.Files(), other.Files(), (*File).Equal)
}

// Files returns the files of the list, in order. One that does not exist is empty.
func (l *List) Files() []*File {
	files := make([]*File, len(l.files))
	for i, s := range l.files {
		files[i] = s.asFile()
	}
	return files
}

// Paths returns the files that kubectl reads when the KUBECONFIG variable has
// this value. For "" that is ~/.kube/config.
func Paths(kubeconfig string) []string {
	if kubeconfig == "" {
		return []string{filepath.Join("~", ".kube", "config")}
	}
	if redact.IsContent(kubeconfig) { // Kept whole, so that reading it fails without showing a part.
		return []string{kubeconfig}
	}
	return slices.DeleteFunc(filepath.SplitList(kubeconfig), func(path string) bool { return path == "" })
}

// ReadList reads the kubeconfigs at paths, such as those of [Paths], expanding a
// leading "~" in each. They need not exist, and one may be named twice.
func ReadList(paths []string) (*List, error) {
	paths, err := expandAll(paths)
	if err != nil {
		return nil, err
	}
	return readList(context.Background(), paths)
}

func expandAll(paths []string) ([]string, error) {
	if len(paths) == 0 || slices.Contains(paths, "") {
		return nil, &errtypes.Finding{Reason: errtypes.Required, Message: "the path of the kubeconfig is empty"}
	}
	// The caller may have split a file's content at its colons.
	if !slices.ContainsFunc(paths, isFile) {
		if err := redact.RefuseContent(strings.Join(paths, string(filepath.ListSeparator))); err != nil {
			return nil, err
		}
	}
	expanded := make([]string, len(paths))
	for i, path := range paths {
		var err error
		if expanded[i], err = pathutil.Expand(path); err != nil {
			return nil, err
		}
	}
	return expanded, nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func readList(ctx context.Context, paths []string) (*List, error) {
	var l List
	seen := map[string]bool{}
	for _, path := range paths {
		resolved := atomicfile.RealPath(path)
		if seen[resolved] {
			continue
		}
		seen[resolved] = true
		src, err := source.ReadFile(ctx, path)
		missing := errors.Is(err, fs.ErrNotExist)
		if missing {
			src = source.Missing(path)
		} else if err != nil {
			return nil, err
		}
		s, err := parseDocument(src)
		if err != nil {
			return nil, err
		}
		s.missing = missing
		l.files = append(l.files, s)
	}
	return &l, nil
}
