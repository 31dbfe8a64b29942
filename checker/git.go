package checker

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
)

// osPath returns the operating system's path for a name of fsys, if it has one.
func osPath(fsys fs.FS, name string) (string, bool) {
	opened, err := fsys.Open(name)
	if err != nil {
		return "", false
	}
	defer opened.Close()
	if f, ok := opened.(*os.File); ok {
		return f.Name(), true
	}
	return "", false
}

// ignoredByGit returns the paths below a folder that git ignores and does not track.
// If git cannot say, as outside a repository, there are none, and everything is checked.
func ignoredByGit(ctx context.Context, fsys fs.FS, folder string) map[string]bool {
	dir, ok := osPath(fsys, folder)
	if !ok {
		return nil
	}
	// core.fsmonitor may name a program, which checking a folder must not run.
	git := exec.CommandContext(ctx, "git", "-c", "core.fsmonitor=", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	git.Dir = dir
	// A hook's variables would make git take the folder for the top of the hook's repository.
	git.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}, name)
	})
	out, err := git.Output()
	if err != nil {
		return nil
	}
	ignored := map[string]bool{}
	for _, name := range strings.Split(string(out), "\x00") {
		ignored[path.Join(folder, name)] = true
	}
	return ignored
}
