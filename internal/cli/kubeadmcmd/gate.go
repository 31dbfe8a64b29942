package kubeadmcmd

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/internal/cli/cmdkit"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

func newSetGate() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set-gate NAME=BOOL...",
		Short: "Set feature gates in every component, and keep the other gates",
		Long: `Set feature gates in every component, and keep the other gates.

The gates go to the API server, the controller manager, the scheduler, the
kubelet and kube-proxy. The last two have documents of their own. If the file
lacks those, give --create to add them, or --component to leave them out.`,
		Example: `  clustercfg kubeadm set-gate DynamicResourceAllocation=true --create -f kubeadm.yaml -w
  clustercfg kubeadm set-gate MutatingAdmissionPolicy=true --component apiserver -f kubeadm.yaml
  clustercfg kubeadm set-gate RootlessControlPlane=true --kubeadm -f kubeadm.yaml`,
		Args: cobra.MinimumNArgs(1),
	}
	e := newCreatingEditor(cmd)
	own := cmd.Flags().Bool("kubeadm", false, "set gates of kubeadm itself")
	names := cmd.Flags().StringSlice("component", nil, "set the gates only in `COMPONENT`; may be repeated")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		gates, err := parseGates(args)
		if err != nil {
			return err
		}
		if *own && len(*names) > 0 {
			return cmdkit.Usagef("--kubeadm and --component cannot be combined")
		}
		if *own {
			return e.run(cmd, func(k *kubeadmcfg.File) error { return k.SetKubeadmFeatureGates(gates) }, kubeadmcfg.ClusterConfiguration)
		}
		var opts kubeadmcfg.SetFeatureGatesOptions
		for _, name := range *names {
			c, err := parseComponent(name)
			if err != nil {
				return err
			}
			opts.Components = append(opts.Components, c)
		}
		return e.run(cmd, func(k *kubeadmcfg.File) error { return k.SetFeatureGates(gates, opts) }, gateKinds(opts.Components)...)
	}
	return cmd
}

// parseGates also takes the "A=true,B=false" of the components' own flag.
func parseGates(args []string) (map[string]bool, error) {
	gates := map[string]bool{}
	for _, arg := range strings.Split(strings.Join(args, ","), ",") {
		name, state, _ := strings.Cut(arg, "=")
		enabled, err := strconv.ParseBool(state)
		if err != nil {
			return nil, cmdkit.Usagef("give the gate %q as NAME=true or NAME=false", name)
		}
		if before, again := gates[name]; again && before != enabled {
			return nil, cmdkit.Usagef("the gate %q is given as both true and false", name)
		}
		gates[name] = enabled
	}
	return gates, nil
}

// gateKinds returns the documents that hold the gates of the components, or of all.
func gateKinds(components []kubeadmcfg.Component) []kubeadmcfg.Kind {
	if len(components) == 0 {
		components = []kubeadmcfg.Component{kubeadmcfg.APIServer, kubeadmcfg.Kubelet, kubeadmcfg.KubeProxy}
	}
	own := map[kubeadmcfg.Component]kubeadmcfg.Kind{
		kubeadmcfg.Kubelet:   kubeadmcfg.KubeletConfiguration,
		kubeadmcfg.KubeProxy: kubeadmcfg.KubeProxyConfiguration,
	}
	var kinds []kubeadmcfg.Kind
	for _, c := range components {
		kinds = append(kinds, cmp.Or(own[c], kubeadmcfg.ClusterConfiguration))
	}
	return kinds
}
