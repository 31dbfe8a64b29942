package checkcmd

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/k3scfg"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

// NewSchema returns the schema command.
func NewSchema() *cobra.Command {
	schemas := map[string]func(cluster.Release) ([]byte, error){
		"kubeadm": func(r cluster.Release) ([]byte, error) { return kubeadmcfg.JSONSchema(r) },
		"kubelet": func(r cluster.Release) ([]byte, error) {
			return kubeadmcfg.JSONSchema(r, kubeadmcfg.KubeletConfiguration)
		},
		"kube-proxy": func(r cluster.Release) ([]byte, error) {
			return kubeadmcfg.JSONSchema(r, kubeadmcfg.KubeProxyConfiguration)
		},
		"k3s":        func(cluster.Release) ([]byte, error) { return k3scfg.JSONSchema(k3scfg.K3s) },
		"rke2":       func(cluster.Release) ([]byte, error) { return k3scfg.JSONSchema(k3scfg.RKE2) },
		"clustercfg": func(cluster.Release) ([]byte, error) { return checker.JSONSchema() },
	}
	formats := slices.Sorted(maps.Keys(schemas))
	cmd := &cobra.Command{
		Use:   "schema " + strings.Join(formats, "|"),
		Short: "Print the JSON Schema of a config, for completion in an editor",
		Long: `Print the JSON Schema of a config, for completion in an editor.

It has the names and types of fields, from the tables that the checks use.
The format "clustercfg" is that of .clustercfg.yaml. For the YAML language
server, put this line at the top of the config:

  # yaml-language-server: $schema=kubeadm.schema.json`,
		Example:   "  clustercfg schema kubeadm --kubernetes 1.34 >kubeadm.schema.json",
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		ValidArgs: formats,
	}
	version := cmd.Flags().String("kubernetes", "", "give only the fields of this Kubernetes `VERSION`, for kubeadm, the kubelet and kube-proxy")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		release, err := cluster.ParseRelease(*version)
		if err != nil {
			return cmdkit.Usagef("--kubernetes: %w", err)
		}
		schema, err := schemas[args[0]](release)
		if err == nil {
			_, err = cmd.OutOrStdout().Write(schema)
		}
		return err
	}
	return cmd
}
