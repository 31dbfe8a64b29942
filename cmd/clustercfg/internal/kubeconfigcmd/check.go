package kubeconfigcmd

import (
	"errors"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/source"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

func newCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "check",
		Short:   "Report what kubectl would refuse or misread",
		Example: "  clustercfg kubeconfig check -f admin.conf",
		Args:    cobra.NoArgs,
	}
	checker := cmdkit.NewChecker(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if len(checker.Paths) == 0 && checker.Key == "" {
			return checkList(cmd, checker.Output)
		}
		return checker.Run(cmd, func(doc *source.Source) (errtypes.Report, error) {
			f, err := kubeconfig.Read(doc.Reader())
			if err != nil {
				return errtypes.Report{}, err
			}
			return errtypes.Report{Findings: f.Check()}, nil
		})
	}
	return cmd
}

func checkList(cmd *cobra.Command, out *cmdkit.Output) error {
	l, err := kubeconfig.ReadList(listPaths())
	if errtypes.ClassOf(err) == errtypes.Rejected {
		return out.Print(cmd, errtypes.Report{Findings: errtypes.FindingsOf(err)})
	} else if err != nil {
		return err
	}
	findings := l.Check()
	if errors.Is(findings.Err(), fs.ErrNotExist) {
		return missingIsIO(findings.Err())
	}
	return out.Print(cmd, errtypes.Report{Findings: findings})
}
