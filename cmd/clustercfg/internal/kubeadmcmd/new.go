package kubeadmcmd

import (
	"cmp"
	"errors"
	"net/netip"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/manifest"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/pki"
)

// nodeFlags are the flags that the files for init and for join share.
type nodeFlags struct{ version, endpoint, address, socket string }

func (n *nodeFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&n.version, "kubernetes", "", "write the file for Kubernetes `VERSION`, such as v1.34.3")
	cmd.Flags().StringVar(&n.endpoint, "endpoint", "", "the `HOST[:PORT]` at which nodes reach the API server")
	cmd.Flags().StringVar(&n.address, "advertise-address", "", "the IP `ADDRESS` of this control-plane node")
	cmd.Flags().StringVar(&n.socket, "cri-socket", "", "the container runtime's `SOCKET`, such as "+kubeadmcfg.ContainerdSocket)
}

// advertiseAddress returns the zero Addr if the flag was not given.
func (n *nodeFlags) advertiseAddress() (netip.Addr, error) {
	addr, err := netip.ParseAddr(n.address)
	if err != nil && n.address != "" {
		return addr, cmdkit.Usagef("--advertise-address: %s is not an IP address", phrase.QuoteAddress(n.address))
	}
	return addr, nil
}

func parseSubnets(flag string, texts []string) ([]netip.Prefix, error) {
	subnets := make([]netip.Prefix, len(texts))
	for i, text := range texts {
		var err error
		if subnets[i], err = netip.ParsePrefix(strings.TrimSpace(text)); err != nil {
			return nil, cmdkit.Usagef("%s: %s is not a subnet such as 10.244.0.0/16", flag, phrase.Quote(text))
		}
	}
	return subnets, nil
}

func newNew() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "new --kubernetes VERSION",
		Short: `Print a new configuration for "kubeadm init"`,
		Long: `Print a new configuration for "kubeadm init".

It holds only what you give, in the API version that the release reads: v1beta4
from Kubernetes 1.31, and v1beta3 before. Add more with the other commands.`,
		Example: `  clustercfg kubeadm new --kubernetes v1.34.3 --endpoint lb.example.com:6443 --pod-cidr 10.244.0.0/16 > kubeadm.yaml`,
		Args:    cobra.NoArgs,
	}
	var node nodeFlags
	node.addTo(cmd)
	pods := cmd.Flags().StringSlice("pod-cidr", nil, "the pods' `SUBNET`; give one of each IP family for dual-stack")
	services := cmd.Flags().StringSlice("service-cidr", nil, "the services' `SUBNET`; give one of each IP family for dual-stack")
	var opts kubeadmcfg.EditOptions
	cmd.Flags().BoolVar(&opts.Force, "force", false, "print the file even if it has an error")
	cmd.Flags().BoolVar(&opts.Strict, "strict", false, "refuse the settings even if they bring in only a warning")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if node.version == "" {
			return cmdkit.Usagef("give the Kubernetes version with --kubernetes, such as v1.34.3")
		}
		address, addressErr := node.advertiseAddress()
		podSubnets, podErr := parseSubnets("--pod-cidr", *pods)
		serviceSubnets, serviceErr := parseSubnets("--service-cidr", *services)
		if err := cmp.Or(addressErr, podErr, serviceErr); err != nil {
			return err
		}
		k, err := kubeadmcfg.New(node.version)
		if err != nil {
			return err
		}
		var e editor
		e.warnings, err = k.Edit(opts, func(k *kubeadmcfg.File) error {
			var errs []error
			if address.IsValid() {
				errs = append(errs, k.SetAdvertiseAddress(address))
			}
			if node.socket != "" {
				errs = append(errs, k.SetCRISocket(node.socket))
			}
			if node.endpoint != "" {
				errs = append(errs, k.SetControlPlaneEndpoint(node.endpoint, kubeadmcfg.SetEndpointOptions{}))
			}
			return errors.Join(append(errs, k.SetNetworking(kubeadmcfg.Networking{PodSubnets: podSubnets, ServiceSubnets: serviceSubnets}))...)
		})
		if err != nil {
			return err
		}
		e.noteVersion(k, node.version)
		_, err = cmd.OutOrStdout().Write(k.Bytes())
		return e.finish(cmd, err)
	}
	return cmd
}

func newJoinConfig() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "join-config",
		Short: `Print a configuration for "kubeadm join"`,
		Long: `Print a configuration for "kubeadm join".

Give --kubernetes, --endpoint and --token. Or give the file that the cluster was
created with, as -f: the API version comes from there, and so does each value that
no flag gives. Either way, --ca-cert or --ca-cert-hash is needed, so that the node
can verify the cluster.

The output holds the token. Keep it as you would a password.`,
		Example: `  clustercfg kubeadm join-config --kubernetes v1.34.3 --endpoint lb.example.com:6443 --token "$TOKEN" --ca-cert ca.crt > join.yaml
  clustercfg kubeadm join-config -f kubeadm.yaml --ca-cert ca.crt --control-plane --advertise-address 10.0.0.3`,
		Args: cobra.NoArgs,
	}
	var node nodeFlags
	node.addTo(cmd)
	var j kubeadmcfg.Join
	from := cmd.Flags().StringP("file", "f", "", "take defaults from the cluster's kubeadm configuration in `FILE`")
	caFiles := cmd.Flags().StringArray("ca-cert", nil, "trust the cluster's CA certificate in `FILE`; may be repeated")
	cmd.Flags().StringSliceVar(&j.CACertHashes, "ca-cert-hash", nil, "trust the CA with this `HASH`, written sha256:...; may be repeated")
	cmd.Flags().BoolVar(&j.UnsafeSkipCAVerification, "unsafe-skip-ca-verification", false, "give no CA, so that the node trusts any server that knows the token")
	cmd.Flags().StringVar(&j.Token, "token", "", "the bootstrap `TOKEN`")
	cmd.Flags().BoolVar(&j.ControlPlane, "control-plane", false, "join as a control-plane node instead of a worker")
	cmd.Flags().StringVar(&j.CertificateKey, "certificate-key", "", "the `SECRET` that decrypts the certificates which init uploaded")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		switch {
		case (node.version == "") == (*from == ""):
			return cmdkit.Usagef("give either --kubernetes VERSION or the cluster's configuration with -f FILE")
		case len(*caFiles)+len(j.CACertHashes) == 0 && !j.UnsafeSkipCAVerification:
			return cmdkit.Usagef("give the cluster's CA with --ca-cert FILE, or its hash with --ca-cert-hash")
		case *from == "" && (node.endpoint == "" || j.Token == ""):
			return cmdkit.Usagef("without -f, both --endpoint and --token are needed")
		case *from == cmdkit.Stdin && slices.Contains(*caFiles, cmdkit.Stdin):
			return cmdkit.Usagef("the CA and the configuration cannot both come from standard input")
		}
		j.Endpoint, j.CRISocket = node.endpoint, node.socket
		if j.AdvertiseAddress, err = node.advertiseAddress(); err != nil {
			return err
		}
		for _, path := range *caFiles {
			hashes, err := readHashes(cmd, path)
			if err != nil {
				return err
			}
			j.CACertHashes = append(j.CACertHashes, hashes...)
		}
		k, err := joinConfig(cmd, *from, node.version, j)
		if err == nil {
			_, err = cmd.OutOrStdout().Write(k.Bytes())
		}
		return err
	}
	return cmd
}

func joinConfig(cmd *cobra.Command, from, version string, j kubeadmcfg.Join) (*kubeadmcfg.File, error) {
	if from == "" {
		return kubeadmcfg.NewJoin(version, j)
	}
	cluster, err := readConfig(cmd, from, "")
	if err != nil {
		return nil, err
	}
	k, err := cluster.JoinConfig(j)
	findings := errtypes.FindingsOf(err)
	for i, f := range findings {
		if f.Reason == errtypes.Required && f.Field == "discovery.bootstrapToken.token" {
			findings[i].Hint = "give it as --token; " + f.Hint
		}
	}
	return k, cmp.Or(findings.Err(), err)
}

func readHashes(cmd *cobra.Command, path string) ([]string, error) {
	text, err := cmdkit.Open(cmd, path)
	if err != nil {
		return nil, err
	}
	certificates, err := pki.Load(text)
	if err != nil {
		return nil, err
	}
	return certificates.CAHashes()
}

// readConfig reads a file, or if key is given, that entry of the ConfigMap in it.
func readConfig(cmd *cobra.Command, path, key string) (*kubeadmcfg.File, error) {
	text, err := cmdkit.Open(cmd, path)
	if err == nil && key != "" {
		text, err = manifest.Entry(text, key)
	}
	if err != nil {
		return nil, err
	}
	return kubeadmcfg.Load(text)
}
