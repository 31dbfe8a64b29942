package kubeadmcmd

import (
	"fmt"
	"net"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

// A certificate is one whose SANs the file lists.
type certificate struct {
	add  func(config, ...string) error
	file string // in the certificates folder, without its extension
}

var certificates = map[string]certificate{
	"apiserver":   {config.AddCertSANs, "apiserver"},
	"etcd-server": {config.AddEtcdServerSANs, "etcd/server"},
	"etcd-peer":   {config.AddEtcdPeerSANs, "etcd/peer"},
}

// reissue says how a running cluster gets a certificate with the file's SANs.
func reissue(name string) string {
	if name == "apiserver" {
		return `on each control-plane node, run "clustercfg kubeadm renew-cert --pki /etc/kubernetes/pki -f FILE" with that node's config`
	}
	return fmt.Sprintf(`on each control-plane node, move %[1]s.crt and %[1]s.key out of the certificates folder, `+
		`and run "kubeadm init phase certs %[2]s --config FILE" with that node's config`, certificates[name].file, name)
}

// editSANs runs an edit of a certificate's SANs, and says what else it takes.
func (e *editor) editSANs(cmd *cobra.Command, name string, edit func(config) error) error {
	return e.runEither(cmd, func(k config) error {
		if err := edit(k); err != nil || !k.Changed() {
			return err
		}
		if isClusterAPI(k) {
			e.notef("a running cluster gets the new certificate when Cluster API replaces its control-plane machines, after you apply this change")
			return nil
		}
		steps := "\n  - " + reissue(name)
		if cmd.Name() == "remove-san" {
			steps += ", and with --drop-other-sans"
		}
		if !e.inCluster() {
			steps += "\n  - make the same change in the ConfigMap kube-system/kubeadm-config, which joining nodes read"
		}
		e.notef("a running cluster keeps its old certificate, even after \"kubeadm certs renew\". To replace it:%s", steps)
		return nil
	}, kubeadmcfg.ClusterConfiguration)
}

func newAddSAN() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add-san NAME...",
		Short: "Add DNS names and IP addresses to a certificate's SANs",
		Long: `Add DNS names and IP addresses to a certificate's SANs.

This changes only the file. A note on standard error says how to give a running
cluster the new certificate.`,
		Example: `  clustercfg kubeadm add-san api.example.com 203.0.113.7 -f kubeadm.yaml -w
  clustercfg kubeadm add-san etcd-1.internal --cert etcd-peer -f kubeadm.yaml --diff
  clustercfg kubeadm add-san api.example.com -f kubeadm-config.yaml --key ClusterConfiguration`,
		Args: cobra.MinimumNArgs(1),
	}
	e := newEditor(cmd)
	name := cmd.Flags().String("cert", "apiserver", "the certificate's `NAME`: apiserver, etcd-server or etcd-peer")
	cmd.RunE = func(cmd *cobra.Command, sans []string) error {
		cert, ok := certificates[*name]
		if !ok {
			return cmdkit.Usagef("unknown certificate %s: use apiserver, etcd-server or etcd-peer", phrase.Quote(*name))
		}
		return e.editSANs(cmd, *name, func(k config) error { return cert.add(k, sans...) })
	}
	return cmd
}

func newRemoveSAN() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "remove-san NAME...",
		Short: "Remove DNS names and IP addresses from the API server's SANs",
		Long: `Remove DNS names and IP addresses from the API server's SANs.

This edits apiServer.certSANs. The SANs that kubeadm adds by itself, such as the
host of controlPlaneEndpoint, stay in the certificate.`,
		Example: "  clustercfg kubeadm remove-san old.example.com -f kubeadm.yaml -w",
		Args:    cobra.MinimumNArgs(1),
	}
	e := newEditor(cmd)
	cmd.RunE = func(cmd *cobra.Command, sans []string) error {
		return e.editSANs(cmd, "apiserver", func(k config) error { return k.RemoveCertSANs(sans...) })
	}
	return cmd
}

func newSetEndpoint() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set-endpoint HOST[:PORT]",
		Short: "Set controlPlaneEndpoint, and keep the old host as a SAN",
		Long: `Set controlPlaneEndpoint, and keep the old host as a SAN.

A host alone keeps the endpoint's port. This changes only the file.
A note on standard error says what a running cluster still needs.`,
		Example: `  clustercfg kubeadm set-endpoint lb.example.com:6443 -f kubeadm.yaml -w
  clustercfg kubeadm set-endpoint '[fd00::1]:6443' --drop-old-host -f kubeadm.yaml`,
		Args: cobra.ExactArgs(1),
	}
	e := newEditor(cmd)
	var opts kubeadmcfg.SetEndpointOptions
	cmd.Flags().BoolVar(&opts.DropOldHost, "drop-old-host", false, "do not add the previous host to certSANs")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return e.run(cmd, func(k *kubeadmcfg.File) error {
			before, _ := k.ControlPlaneEndpoint() // An invalid one may be what is being put right.
			if err := k.SetControlPlaneEndpoint(args[0], opts); err != nil || !k.Changed() {
				return err
			}
			after, _ := k.ControlPlaneEndpoint()
			e.noteEndpoint(before.Value, after.Value)
			return nil
		}, kubeadmcfg.ClusterConfiguration)
	}
	return cmd
}

// noteEndpoint says what follows from a change of the endpoint that kubeadm uses.
func (e *editor) noteEndpoint(before, after string) {
	oldHost, _, _ := net.SplitHostPort(before)
	host, _, _ := net.SplitHostPort(after)
	if before == after {
		return
	}
	steps := ""
	if host != oldHost {
		steps = "\n  - unless the certificate has the new host: " + reissue("apiserver")
	}
	configMaps := "kube-public/cluster-info and kube-system/kube-proxy"
	if !e.inCluster() {
		configMaps = "kube-system/kubeadm-config, " + configMaps
	}
	e.notef("a running cluster still uses the old endpoint. To move it:%s"+
		"\n  - change the endpoint in the ConfigMaps %s, then restart kube-proxy"+
		"\n  - change the server in admin.conf, its copies, and each kubelet.conf that has the old one, then restart those kubelets", steps, configMaps)
}
