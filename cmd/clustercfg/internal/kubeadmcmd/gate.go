package kubeadmcmd

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

func newSetGate() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set-gate NAME=BOOL...",
		Short: "Set feature gates in every component, and keep the other gates",
		Long: `Set feature gates in every component, and keep the other gates.

The gates go to the API server, the controller manager, the scheduler, the
kubelet and kube-proxy. The last two have documents of their own. If the file
lacks those, the edit is refused: --create adds them, and --component chooses.
The ConfigMap kubeadm-config holds only the first three, so there the gates go to those.

In a file that is only for joining, the gates go to the kubelet.`,
		Example: `  clustercfg kubeadm set-gate DynamicResourceAllocation=true --create -f kubeadm.yaml -w
  clustercfg kubeadm set-gate MutatingAdmissionPolicy=true --component apiserver -f kubeadm.yaml
  clustercfg kubeadm set-gate RootlessControlPlane=true --kubeadm -f kubeadm.yaml`,
		Args: cobra.MinimumNArgs(1),
	}
	e := newEditor(cmd)
	own := cmd.Flags().Bool("kubeadm", false, "set gates of kubeadm itself")
	names := cmd.Flags().StringSlice("component", nil, "set the gates only in `COMPONENT`; may be repeated")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		gates, err := kubeadmcfg.ParseFeatureGates(strings.Join(args, ","))
		if err != nil {
			return cmdkit.Usagef("%w", err)
		}
		if len(gates) == 0 {
			return cmdkit.Usagef("give each gate as NAME=true or NAME=false")
		}
		if *own && len(*names) > 0 {
			return cmdkit.Usagef("--kubeadm and --component cannot be combined")
		}
		if *own {
			return e.runEither(cmd, func(k config) error { return k.SetKubeadmFeatureGates(gates) }, kubeadmcfg.ClusterConfiguration)
		}
		opts := kubeadmcfg.SetFeatureGatesOptions{AddDocuments: e.Create}
		for _, name := range *names {
			c, err := parseComponent(name)
			if err != nil {
				return err
			}
			opts.Components = append(opts.Components, c)
		}
		return e.runEither(cmd, func(k config) error {
			if len(*names) == 0 || slices.Contains(opts.Components, kubeadmcfg.Kubelet) {
				e.noteWorkers(k)
			}
			err := k.SetFeatureGates(gates, opts)
			own, _ := k.(*kubeadmcfg.File)
			if errors.Is(err, kubeadmcfg.ErrNoDocument) && len(*names) == 0 && slices.Contains(own.Kinds(), kubeadmcfg.ClusterConfiguration) {
				return e.setGatesInPart(own, gates, errtypes.FindingsOf(err)[0])
			}
			return err
		})
	}
	return cmd
}

// setGatesInPart sets the gates in the documents that the file has, and turns the
// error about the missing ones into a warning. Where those could be added, that needs
// --force: a script would take a gate that never reaches the kubelet for set.
func (e *editor) setGatesInPart(k *kubeadmcfg.File, gates map[string]bool, missing errtypes.Finding) error {
	components := []kubeadmcfg.Component{kubeadmcfg.APIServer, kubeadmcfg.ControllerManager, kubeadmcfg.Scheduler}
	if slices.Contains(k.Kinds(), kubeadmcfg.KubeletConfiguration) {
		components = append(components, kubeadmcfg.Kubelet)
	}
	if slices.Contains(k.Kinds(), kubeadmcfg.KubeProxyConfiguration) {
		components = append(components, kubeadmcfg.KubeProxy)
	}
	if err := k.SetFeatureGates(gates, kubeadmcfg.SetFeatureGatesOptions{Components: components}); err != nil {
		return err
	}
	missing.Message = "the gates do not reach every component: " + missing.Message
	missing.Hint = "give --create to add what is missing, or --component to choose"
	if e.inCluster() {
		missing.Hint = "set them also in the ConfigMaps kubelet-config, with --key kubelet, and kube-proxy, with --key config.conf"
	}
	if e.Strict || !e.Force && !e.inCluster() {
		missing.Cause = nil
		return &missing
	}
	e.warnings = append(e.warnings, missing)
	return nil
}
