package kubeadmcmd

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/internal/printable"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

func newRenewCert() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "renew-cert --pki DIR -f FILE",
		Short: "Give the API server's certificate the SANs of the configuration",
		Long: `Give the API server's certificate the SANs of the configuration.

Run it on each control-plane node. It signs a new apiserver.crt with the CA in DIR,
unless the old one has the SANs and does not end soon. The certificate keeps its key
and its other SANs. A running API server loads it by itself.`,
		Example: `  clustercfg kubeadm add-san api.example.com -f kubeadm.yaml -w
  clustercfg kubeadm renew-cert --pki /etc/kubernetes/pki -f kubeadm.yaml`,
		Args: cobra.NoArgs,
	}
	var opts kubeadmcfg.RenewOptions
	flags := cmd.Flags()
	dir := flags.String("pki", "", "the certificates folder `DIR`, such as /etc/kubernetes/pki")
	path := flags.StringP("file", "f", "", "read the configuration from `FILE`, or standard input if it is -")
	key := flags.String("key", "", "the configuration is under `KEY` of a ConfigMap manifest")
	timeout := flags.Duration("lock-timeout", 10*time.Second, "how long to wait for another writer's lock")
	flags.BoolVar(&opts.DropOtherSANs, "drop-other-sans", false, "take away the SANs that the configuration does not give")
	flags.BoolVar(&opts.Force, "force", false, "issue a certificate even if the old one could stay")
	flags.BoolVar(&opts.DryRun, "dry-run", false, "say what would change, and save nothing")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *dir == "" || *path == "" {
			return cmdkit.Usagef("give the certificates folder with --pki DIR, and the configuration with -f FILE")
		}
		k, err := readConfig(cmd, *path, *key)
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), *timeout)
		defer cancel()
		renewal, err := k.RenewCertificate(ctx, *dir, opts)
		if err != nil {
			return err
		}
		_, err = io.WriteString(cmd.OutOrStdout(), describeRenewal(renewal, opts.DryRun))
		return err
	}
	return cmd
}

func describeRenewal(r kubeadmcfg.Renewal, dryRun bool) string {
	state := "is up to date"
	if r.Changed && dryRun {
		state = "would be renewed"
	} else if r.Changed {
		state = "was renewed"
	}
	text := fmt.Sprintf("apiserver.crt %s, and ends on %s\n", state, r.NotAfter.UTC().Format(time.DateOnly))
	list := func(label string, sans []string) {
		if len(sans) > 0 {
			text += "  " + label + ": " + printable.Text(strings.Join(sans, ", ")) + "\n"
		}
	}
	list("added", r.Added)
	list("dropped", r.Dropped)
	list("kept, though not in the configuration", r.Kept)
	return text
}
