package checkkit

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/internal/redact"
)

// Add makes a path of the command line an input, with the format and role of in. A pipe
// is read now, and only once, though it be given for several roles.
func (c *Check) Add(cmd *cobra.Command, path string, in checker.Input) (err error) {
	if path == "" {
		return cmdkit.Usagef("a path is empty")
	}
	if err := redact.RefuseContent(path); err != nil {
		return cmdkit.Usagef("%w", err)
	}
	if in.Path, err = inDisk(path); err != nil {
		return err
	}
	if in.Name = filepath.ToSlash(path); strings.HasPrefix(path, "~") {
		in.Name = filepath.ToSlash(onDisk(in.Path))
	}
	if path == cmdkit.Stdin || isStream(in.Path) {
		if in.Name, in.Data, err = c.readStream(cmd, path, in.Format); err != nil {
			return err
		}
		in.Path, err = inDisk(".")
	}
	c.Inputs = append(c.Inputs, in)
	return err
}

func (c *Check) readStream(cmd *cobra.Command, path string, format checker.Format) (name string, data []byte, err error) {
	for _, in := range c.Inputs {
		if in.Data != nil && in.Name == cmdkit.Name(path) && in.Format == format && in.Role != "" {
			return in.Name, in.Data, nil
		}
	}
	data, err = cmdkit.ReadStream(cmd, path)
	return cmdkit.Name(path), data, err
}

// isStream reports whether a name of the disk can be read only once, as a pipe can.
func isStream(name string) bool {
	info, err := os.Stat(onDisk(name))
	return err == nil && !info.IsDir() && (!info.Mode().IsRegular() || strings.HasPrefix(name, "dev/fd/") || name == "dev/stdin")
}

// A disk is the machine's whole file system. Its names are absolute paths
// without the first slash, which on Windows start with a drive.
type disk struct{}

func (disk) Open(name string) (fs.File, error) {
	f, err := os.Open(onDisk(name))
	if err != nil {
		return nil, err
	}
	return f, nil
}

func (disk) Stat(name string) (fs.FileInfo, error) { return os.Stat(onDisk(name)) }

func onDisk(name string) string {
	if volume := filepath.VolumeName(name); volume != "" {
		return volume + cmp.Or(filepath.FromSlash(name[len(volume):]), `\`)
	}
	return filepath.FromSlash("/" + name)
}

// inDisk returns the name in a disk for a path of the command line.
func inDisk(path string) (string, error) {
	path, err := cmdkit.Expand(path)
	if err != nil {
		return "", err
	}
	// After a linked folder, ".." is not what Abs takes it for.
	if dir, base := filepath.Split(path); strings.Contains(path, "..") {
		if base == ".." {
			dir, base = path, ""
		}
		wd, _ := os.Getwd() // If it is gone, Abs says so.
		if !filepath.IsAbs(dir) {
			dir = wd + string(filepath.Separator) + dir
		}
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			path = filepath.Join(resolved, base)
		}
	}
	path, err = filepath.Abs(path)
	return cmp.Or(strings.TrimPrefix(filepath.ToSlash(path), "/"), "."), err
}
