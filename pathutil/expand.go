package pathutil

import (
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/redact"
)

// Expand replaces a leading "~" with the current user's home directory, and a
// leading "~name" with that user's. Any other path is returned as it is.
//
// The rest of the path is never cleaned: "link/../f" and "f" are different
// files when link is a symbolic link. The current user's home is $HOME
// (%USERPROFILE% on Windows) or, if that is empty, the one in the user database.
//
// Where a shell would leave "~name" alone because there is no such user, Expand
// reports [ReasonUnknownUser].
func Expand(path string) (string, error) {
	if !strings.HasPrefix(path, "~") {
		return path, nil
	}
	name, rest := path[1:], ""
	if i := strings.IndexFunc(name, isSeparator); i >= 0 {
		name, rest = name[:i], name[i:]
	}
	if redact.IsContent(name) {
		return "", notAPath()
	}
	home, err := homeOf(name)
	switch {
	case err != nil:
		return "", err
	case !filepath.IsAbs(home):
		return "", &errtypes.Finding{
			Reason:  ReasonNoHome,
			Message: fmt.Sprintf("cannot expand %q: the home directory %q is not an absolute path", "~"+name, home),
			Hint:    "write the path in full",
		}
	case rest == "":
		return home, nil
	}
	return strings.TrimRightFunc(home, isSeparator) + rest[:1] + strings.TrimLeftFunc(rest, isSeparator), nil
}

// isSeparator accepts the slash, and on Windows the backslash too.
func isSeparator(r rune) bool { return r == '/' || r == filepath.Separator }

func homeOf(name string) (string, error) {
	if name == "" {
		return ownHome()
	}
	account, err := user.Lookup(name)
	// The C library reads a name only as far as a NUL, and would find another user.
	if errors.As(err, new(user.UnknownUserError)) || strings.ContainsRune(name, 0) {
		return "", &errtypes.Finding{
			Reason:  ReasonUnknownUser,
			Message: fmt.Sprintf("there is no user %q", name),
			Hint:    fmt.Sprintf("write %q for a path in your home directory, or %q for a file of that name", "~/"+name, "./~"+name),
			Cause:   err,
		}
	}
	if err != nil {
		return "", fmt.Errorf("look up user %q: %w", name, err)
	}
	return account.HomeDir, nil
}

func ownHome() (string, error) {
	if home, err := os.UserHomeDir(); err == nil {
		return home, nil
	}
	account, err := user.Current()
	if err != nil {
		return "", &errtypes.Finding{
			Reason:  ReasonNoHome,
			Message: `cannot expand "~": the home directory is not known`,
			Hint:    "set HOME, or write the path in full",
			Cause:   err,
		}
	}
	return account.HomeDir, nil
}
