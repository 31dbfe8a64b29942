package pathutil

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/clustercfg/clustercfg/errtypes"
)

// EnsureLink makes link lead to target, and reports whether it had to change
// anything. As with os.Symlink, the target comes first, and a relative target
// is relative to the directory of link.
//
// If link already leads to the same file, by whatever route, nothing is done. A
// symbolic link to anything else is replaced in one step. A regular file or a
// directory is never replaced: that is [errtypes.Conflict]. A target that does
// not exist is [errtypes.NotFound], and one that is reached through link itself
// is [errtypes.Cycle].
func EnsureLink(target, link string) (changed bool, err error) {
	switch {
	case target == "":
		return false, emptyPath("target")
	case link == "":
		return false, emptyPath("link")
	case isContent(target), isContent(link):
		return false, notAPath()
	}
	dir, _ := filepath.Split(link)
	resolved := target
	if !filepath.IsAbs(target) {
		resolved = dir + target
	}
	want, err := stat(resolved)
	if err != nil {
		return false, err
	}
	// Creating comes first so that, of two callers at once, the loser sees the winner's link.
	if err := os.Symlink(target, link); !errors.Is(err, fs.ErrExist) {
		return err == nil, err
	}
	if have, err := os.Stat(link); err == nil && os.SameFile(have, want) {
		return false, nil
	}
	err = relink(target, link)
	return err == nil, err
}

// relink points the existing symbolic link at target.
func relink(target, link string) error {
	info, err := os.Lstat(link)
	if err != nil {
		return err
	}
	if info.Mode()&fs.ModeSymlink == 0 {
		return &errtypes.Finding{
			Reason:  errtypes.Conflict,
			Message: fmt.Sprintf("%q exists and is not a symbolic link", link),
			Hint:    fmt.Sprintf("use it as it is, or move it away to make room for a link to %q", target),
		}
	}
	old, err := os.Readlink(link)
	if err != nil {
		return err
	}
	if err := swap(target, link); err != nil {
		return err
	}
	if _, err := stat(link); errors.Is(err, errtypes.Cycle) { // The way to target was through link itself.
		return errors.Join(&errtypes.Finding{
			Reason:  errtypes.Cycle,
			Message: fmt.Sprintf("%q is reached through %q, so the link would lead to itself", target, link),
			Hint:    "give the real path of the target",
		}, swap(old, link))
	}
	return nil
}

// swap replaces link with no moment at which it is missing.
func swap(target, link string) error {
	dir, _ := filepath.Split(link)
	temp := fmt.Sprintf("%s.clustercfg-%x.tmp", dir, rand.Uint64()) //nolint:gosec // Symlink refuses a name that is taken, so it need not be secret.
	if err := os.Symlink(target, temp); err != nil {
		return err
	}
	if err := os.Rename(temp, link); err != nil {
		return errors.Join(err, os.Remove(temp))
	}
	return nil
}
