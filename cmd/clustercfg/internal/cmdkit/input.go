package cmdkit

import (
	"io"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/pathutil"
	"github.com/clustercfg/clustercfg/source"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// stdinRead is the annotation of a command that has read standard input.
const stdinRead = "stdin-read"

// NoInput is the usage error for a command that was given no -f.
func NoInput() error { return Usagef("name the input with -f FILE, or -f - for standard input") }

// Name returns what findings and diffs call the file at path.
func Name(path string) string {
	if path == Stdin {
		return "<stdin>"
	}
	return path
}

// Open reads a file that is named on the command line, up to the size limit.
// "-" is standard input, and a leading "~" is expanded.
func Open(cmd *cobra.Command, path string) (*source.Text, error) {
	if path == Stdin {
		if err := takeStdin(cmd); err != nil {
			return nil, err
		}
		return source.Await(cmd.Context(), func() (*source.Text, error) { return source.ReadNamed(Name(path), cmd.InOrStdin()) })
	}
	path, err := Expand(path)
	if err != nil {
		return nil, err
	}
	return source.ReadFile(cmd.Context(), path)
}

// ReadStream returns the bytes of standard input or of a pipe, up to just past the size
// limit of a stream. The result is not nil.
func ReadStream(cmd *cobra.Command, path string) (_ []byte, err error) {
	if path == Stdin {
		err = takeStdin(cmd)
	} else {
		path, err = Expand(path)
	}
	if err != nil {
		return nil, err
	}
	data, err := source.Await(cmd.Context(), func() (*[]byte, error) {
		in := cmd.InOrStdin()
		if path != Stdin {
			pipe, err := os.Open(path)
			if err != nil {
				return nil, err
			}
			defer pipe.Close()
			in = pipe
		}
		data, err := io.ReadAll(io.LimitReader(in, limits.MaxStreamBytes+1))
		return &data, err
	})
	if err != nil {
		return nil, err
	}
	return *data, nil
}

// takeStdin refuses a second reader, which would find it empty. Some checks pass that.
func takeStdin(cmd *cobra.Command) error {
	if cmd.Annotations[stdinRead] != "" {
		return Usagef("standard input can be read only once, so give - for only one input")
	}
	if cmd.Annotations == nil {
		cmd.Annotations = map[string]string{}
	}
	cmd.Annotations[stdinRead] = "yes"
	return nil
}

// Expand resolves "~". A path that leads nowhere is trouble with a file, not a
// rejection of its content.
func Expand(path string) (string, error) {
	path, err := pathutil.Expand(path)
	return path, errtypes.Mark(err, errtypes.Unknown)
}

// refuseDroppedInputs makes it a usage error to give two values to a flag that
// names one input. Left alone, the last would win, and a check would pass
// without having read the first. The flag's help says whether it names an input.
func refuseDroppedInputs(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		switch placeholder, _ := pflag.UnquoteUsage(flag); placeholder {
		case "FILE", "DIR", "KEY", "PATH", "CONTEXT":
			if flag.Value.Type() == "string" {
				flag.Value = onlyOnce{flag.Value, flag}
			}
		}
	})
}

type onlyOnce struct {
	pflag.Value
	flag *pflag.Flag
}

func (o onlyOnce) Set(value string) error {
	if o.flag.Changed && value != o.String() {
		return errGivenTwice
	}
	return o.Value.Set(value)
}
