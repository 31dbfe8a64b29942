package kubeconfigcmd

import (
	"errors"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/manifest"
	"github.com/clustercfg/clustercfg/kubeconfig"
	"github.com/clustercfg/clustercfg/source"
)

// addInputFlags gives a command that only reads the flags that [read] looks at.
func addInputFlags(cmd *cobra.Command) {
	cmd.Flags().StringP("file", "f", "", "read `FILE`, or standard input if it is -")
	cmd.Flags().String("key", "", "work on the document under `KEY` of a ConfigMap or Secret manifest")
}

func flagValue(cmd *cobra.Command, name string) string {
	flag := cmd.Flags().Lookup(name)
	if list, ok := flag.Value.(interface{ GetSlice() []string }); ok {
		return append(list.GetSlice(), "")[0]
	}
	return flag.Value.String()
}

// read returns the kubeconfig of -f and --key, or else the files that kubectl would read.
func read(cmd *cobra.Command) (*kubeconfig.Config, error) {
	path, key := flagValue(cmd, "file"), flagValue(cmd, "key")
	if path == "" && key != "" {
		return nil, cmdkit.Usagef("name the input with -f FILE, or -f - for standard input")
	} else if path == "" {
		l, err := readList(cmd)
		if err != nil {
			return nil, err
		}
		return &l.Config, nil
	}
	src, err := cmdkit.Open(cmd, path)
	if err == nil && key != "" {
		src, err = manifest.Entry(src, key)
	}
	if err != nil {
		return nil, err
	}
	f, err := kubeconfig.Load(src)
	if err != nil {
		return nil, err
	}
	return &f.Config, nil
}

func listPaths() []string { return kubeconfig.Paths(os.Getenv("KUBECONFIG")) }

// readList reads the files of KUBECONFIG. One may be a pipe that nothing writes
// to, so it stops waiting on an interrupt.
func readList(cmd *cobra.Command) (*kubeconfig.List, error) {
	return source.Await(cmd.Context(), func() (*kubeconfig.List, error) { return kubeconfig.ReadList(listPaths()) })
}

// namedFiles returns the reader of the certificates and keys that the kubeconfig
// names. Those of a kubeconfig in a ConfigMap are in a pod, not on this machine.
func namedFiles(cmd *cobra.Command) func(string) ([]byte, error) {
	if flagValue(cmd, "key") != "" {
		return nil
	}
	return source.ReadRegular
}

// missingIsIO gives a kubeconfig that does not exist the exit code that it has with -f.
func missingIsIO(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return errtypes.Mark(err, errtypes.Unknown)
	}
	return err
}
