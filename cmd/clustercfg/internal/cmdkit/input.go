package cmdkit

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/pathutil"
	"github.com/clustercfg/clustercfg/source"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// stdinRead is the annotation of a command that has read standard input.
const stdinRead = "stdin-read"

func addKeyFlag(cmd *cobra.Command, key *string) {
	cmd.Flags().StringVar(key, "key", "", "work on the document under `KEY` of a ConfigMap or Secret manifest")
}

func noInput() error { return Usagef("name the input with -f FILE, or -f - for standard input") }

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
		// A second reader would find it empty, which some checks pass.
		if cmd.Annotations[stdinRead] != "" {
			return nil, Usagef("standard input can be read only once, so give - for only one input")
		}
		if cmd.Annotations == nil {
			cmd.Annotations = map[string]string{}
		}
		cmd.Annotations[stdinRead] = "yes"
		return source.Await(cmd.Context(), func() (*source.Text, error) { return source.ReadNamed(Name(path), cmd.InOrStdin()) })
	}
	path, err := Expand(path)
	if err != nil {
		return nil, err
	}
	return source.ReadFile(cmd.Context(), path)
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
