package kubeadmcmd

import (
	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

func newAddSAN() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add-san NAME...",
		Short: "Add DNS names and IP addresses to a certificate's SANs",
		Long: `Add DNS names and IP addresses to a certificate's SANs.

kubeadm keeps a certificate that exists. On a running node, move apiserver.crt
and apiserver.key away, then run "kubeadm init phase certs apiserver --config FILE".`,
		Example: `  clustercfg kubeadm add-san api.example.com 203.0.113.7 -f kubeadm.yaml -w
  clustercfg kubeadm add-san etcd-1.internal --cert etcd-peer -f kubeadm.yaml --diff
  clustercfg kubeadm add-san api.example.com -f kubeadm-config.yaml --key ClusterConfiguration`,
		Args: cobra.MinimumNArgs(1),
	}
	e := newCreatingEditor(cmd)
	cert := cmd.Flags().String("cert", "apiserver", "the certificate's `NAME`: apiserver, etcd-server or etcd-peer")
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		add, ok := map[string]func(*kubeadmcfg.File, ...string) error{
			"apiserver":   (*kubeadmcfg.File).AddCertSANs,
			"etcd-server": (*kubeadmcfg.File).AddEtcdServerSANs,
			"etcd-peer":   (*kubeadmcfg.File).AddEtcdPeerSANs,
		}[*cert]
		if !ok {
			return cmdkit.Usagef("unknown certificate %q: want apiserver, etcd-server or etcd-peer", *cert)
		}
		return e.run(cmd, func(k *kubeadmcfg.File) error { return add(k, names...) }, kubeadmcfg.ClusterConfiguration)
	}
	return cmd
}

func newSetEndpoint() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set-endpoint HOST[:PORT]",
		Short: "Set controlPlaneEndpoint, and keep the old host as a SAN",
		Example: `  clustercfg kubeadm set-endpoint lb.example.com:6443 -f kubeadm.yaml -w
  clustercfg kubeadm set-endpoint '[fd00::1]:6443' --drop-old-host -f kubeadm.yaml`,
		Args: cobra.ExactArgs(1),
	}
	e := newCreatingEditor(cmd)
	var opts kubeadmcfg.SetEndpointOptions
	cmd.Flags().BoolVar(&opts.DropOldHost, "drop-old-host", false, "do not add the previous host to certSANs")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return e.run(cmd, func(k *kubeadmcfg.File) error { return k.SetControlPlaneEndpoint(args[0], opts) },
			kubeadmcfg.ClusterConfiguration)
	}
	return cmd
}
