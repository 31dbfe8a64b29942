package cmdkit

import (
	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/pathutil"
)

// stdinPath is the path that stands for standard input.
const stdinPath = "-"

// An Input holds the flags that name a command's document.
type Input struct {
	Path string // -f
	Key  string // --key
}

func (in *Input) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&in.Path, "file", "f", "", "read `FILE`, or standard input if it is -")
	cmd.Flags().StringVar(&in.Key, "key", "", "work on the document under data.`KEY` of a ConfigMap manifest")
}

func (in *Input) validate() error {
	if in.Path == "" {
		return Usagef("name the input with -f FILE, or -f - for standard input")
	}
	return nil
}

// Name returns what findings and diffs call the file at path.
func Name(path string) string {
	if path == stdinPath {
		return "<stdin>"
	}
	return path
}

// ReadFile reads a file that is named on the command line, up to the size
// limit. "-" is standard input, and a leading "~" is expanded.
func ReadFile(cmd *cobra.Command, path string) ([]byte, error) {
	type result struct {
		data []byte
		err  error
	}
	// A read from a terminal or a pipe cannot be cancelled, only left behind.
	done := make(chan result, 1)
	go func() {
		data, err := readFile(cmd, path)
		done <- result{data, err}
	}()
	select {
	case r := <-done:
		return r.data, InFile(r.err, path)
	case <-cmd.Context().Done():
		return nil, cmd.Context().Err()
	}
}

func readFile(cmd *cobra.Command, path string) ([]byte, error) {
	if path == stdinPath {
		return limits.ReadAll(cmd.InOrStdin())
	}
	path, err := expand(path)
	if err != nil {
		return nil, err
	}
	return limits.ReadFile(path)
}

// expand resolves "~". A path that leads nowhere is trouble with a file, not a
// rejection of its content.
func expand(path string) (string, error) {
	path, err := pathutil.Expand(path)
	return path, errtypes.Mark(err, errtypes.Unknown)
}
