package kubeconfigcmd

import (
	"errors"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/errtypes"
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
		if checker.Path == "" && checker.Key == "" {
			return checkList(cmd, checker.JSON)
		}
		return checker.Run(cmd, func(data []byte) (errtypes.Findings, error) {
			f, err := parse(checker.Input, data)
			if err != nil {
				return nil, err
			}
			return f.Check(), nil
		})
	}
	return cmd
}

func checkList(cmd *cobra.Command, asJSON bool) error {
	l, err := kubeconfig.ReadList(listPaths())
	if errtypes.ClassOf(err) == errtypes.Rejected {
		return cmdkit.Report(cmd, errtypes.FindingsOf(err), asJSON)
	} else if err != nil {
		return err
	}
	findings := l.Check()
	if errors.Is(findings.Err(), fs.ErrNotExist) {
		return missingIsIO(findings.Err())
	}
	return cmdkit.Report(cmd, findings, asJSON)
}
