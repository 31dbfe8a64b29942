package checkcmd

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/internal/redact"
)

func (f *flags) options(cmd *cobra.Command, paths []string) (checker.Options, error) {
	opts := checker.Options{Settings: f.settings, Now: time.Now()}
	opts.Strict = f.out.Strict
	add := func(path string, format checker.Format) error {
		in, err := input(cmd, path)
		in.Format = format
		opts.Inputs = append(opts.Inputs, in)
		return err
	}
	for _, named := range []struct {
		flag   string
		format checker.Format
	}{{"kubeadm", checker.Kubeadm}, {"kubeconfig", checker.Kubeconfig}, {"cert", checker.Certificate}, {"corefile", checker.Corefile}} {
		if cmd.Flags().Changed(named.flag) {
			opts.OneCluster = true
			if err := add(*f.files[named.format], named.format); err != nil {
				return opts, err
			}
		}
	}
	switch {
	case len(paths) > 0:
	case *f.files[checker.Kubeadm] == "" && *f.files[checker.Kubeconfig] == "":
		return opts, cmdkit.Usagef(`name a folder or file to check, such as ".", or give --kubeadm FILE or --kubeconfig FILE`)
	case cmd.Flags().Changed("context") && *f.files[checker.Kubeconfig] == "":
		return opts, cmdkit.Usagef("--context needs --kubeconfig FILE")
	}
	opts.OneCluster = opts.OneCluster || cmd.Flags().Changed("sg") || cmd.Flags().Changed("firewall")
	for _, path := range paths {
		if err := add(path, ""); err != nil {
			return opts, err
		}
	}
	var err error
	if opts.Root != "" {
		opts.Root, err = inDisk(opts.Root)
	}
	return opts, err
}

// input returns the input for a path of the command line. A pipe is read now.
func input(cmd *cobra.Command, path string) (checker.Input, error) {
	if path == "" {
		return checker.Input{}, cmdkit.Usagef("a path is empty")
	}
	if err := redact.RefuseContent(path); err != nil {
		return checker.Input{}, cmdkit.Usagef("%w", err)
	}
	name, err := inDisk(path)
	if err != nil {
		return checker.Input{}, err
	}
	if path != cmdkit.Stdin && !isStream(name) {
		return checker.Input{Path: name, Name: filepath.ToSlash(path)}, nil
	}
	src, err := cmdkit.Open(cmd, path)
	if err != nil {
		return checker.Input{}, err
	}
	here, err := inDisk(".")
	return checker.Input{Path: here, Name: src.Name(), Data: append([]byte{}, src.Bytes()...)}, err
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
