package kubeconfigcmd

import (
	"errors"
	"io/fs"
	"time"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeconfig"
	"github.com/clustercfg/clustercfg/source"
)

func newCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Find what would stop kubectl from connecting",
		Long: `Find what would stop kubectl from connecting, such as an expired certificate,
a key of another certificate or a misspelled field, and entries that nothing uses.

It uses the clock, and reads the certificate, key and token files that the
kubeconfig names. It contacts no server and runs no plugin.`,
		Example: `  clustercfg kubeconfig check -f admin.conf
  clustercfg kubeconfig check --context lab`,
		Args: cobra.NoArgs,
	}
	checker := cmdkit.NewChecker(cmd)
	context := cmd.Flags().String("context", "", "check only `CONTEXT`, with its cluster and user")
	completeFlags(cmd, contextKind)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		opts := kubeconfig.CheckOptions{Now: time.Now(), ReadFile: namedFiles(cmd), Context: *context}
		if len(checker.Paths) == 0 && checker.Key == "" {
			return checkList(cmd, checker.Output, opts)
		}
		return checker.Run(cmd, func(doc *source.Text) (errtypes.Report, error) {
			f, err := kubeconfig.Load(doc)
			if err != nil {
				return errtypes.Report{}, err
			}
			return f.Check(opts), nil
		})
	}
	return cmd
}

func checkList(cmd *cobra.Command, out *cmdkit.Output, opts kubeconfig.CheckOptions) error {
	l, err := readList(cmd)
	if errtypes.ClassOf(err) == errtypes.Rejected {
		return out.Print(cmd, errtypes.Report{Findings: errtypes.FindingsOf(err)})
	} else if err != nil {
		return err
	}
	report := l.Check(opts)
	if err := report.Findings.Err(); errors.Is(err, fs.ErrNotExist) {
		return missingIsIO(err)
	}
	return out.Print(cmd, report)
}
