package kubeadmcmd

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

func newSet() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set KIND PATH VALUE [PATH VALUE]...",
		Short: "Set any fields, checked against kubeadm's schema",
		Long: `Set any fields, checked against kubeadm's schema.

KIND names the document, such as ClusterConfiguration. PATH is written like
networking.podSubnet, apiServer.certSANs[0] or apiServer.extraArgs[name=v].value.

If the field is a string, VALUE is its text. Otherwise VALUE is YAML or JSON, and
replaces the whole field. Put -- before a VALUE that starts with a dash.`,
		Example: `  clustercfg kubeadm set KubeletConfiguration maxPods 250 --create -f kubeadm.yaml -w
  clustercfg kubeadm set InitConfiguration skipPhases '[addon/kube-proxy]' -f kubeadm.yaml
  clustercfg kubeadm set KubeletConfiguration 'evictionHard["memory.available"]' 500Mi -f kubeadm.yaml`,
		Args: cobra.MinimumNArgs(3),
	}
	e := newEditor(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		kind := kubeadmcfg.Kind(args[0])
		if len(args)%2 == 0 {
			return cmdkit.Usagef("give a VALUE after each PATH")
		}
		return e.run(cmd, func(k *kubeadmcfg.File) error {
			for pair := range slices.Chunk(args[1:], 2) {
				if err := k.Set(kind, pair[0], pair[1]); err != nil {
					return err
				}
			}
			return nil
		}, kind)
	}
	return cmd
}

func newSetVolume() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set-volume COMPONENT NAME HOSTPATH[:MOUNTPATH]",
		Short: "Mount a file or folder of the node in a control-plane component",
		Long: `Mount a file or folder of the node in a control-plane component.

COMPONENT is apiserver, controller-manager or scheduler. A volume with the same
NAME keeps what is not given. For a new one, MOUNTPATH is HOSTPATH by default.`,
		Example: `  clustercfg kubeadm set-volume apiserver audit-log /var/log/kubernetes --type DirectoryOrCreate -f kubeadm.yaml -w
  clustercfg kubeadm set-volume scheduler config /etc/scheduler.yaml:/config.yaml --read-only -f kubeadm.yaml`,
		Args: cobra.ExactArgs(3),
	}
	e := newEditor(cmd)
	var v kubeadmcfg.Volume
	cmd.Flags().BoolVar(&v.ReadOnly, "read-only", false, "mount the volume read-only; =false makes it writable")
	cmd.Flags().StringVar(&v.PathType, "type", "", "require HOSTPATH to be of this `TYPE`, such as File, Directory or DirectoryOrCreate")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := parseComponent(args[0])
		if err != nil {
			return err
		}
		v.Name, v.Writable = args[1], cmd.Flags().Changed("read-only") && !v.ReadOnly
		if v.HostPath, v.MountPath, _ = strings.Cut(args[2], ":"); strings.Contains(v.MountPath, ":") {
			return cmdkit.Usagef("give the paths as HOSTPATH[:MOUNTPATH]; for a read-only volume, add --read-only")
		}
		return e.runEither(cmd, func(k config) error { return k.SetVolume(c, v) }, kubeadmcfg.ClusterConfiguration)
	}
	return cmd
}
