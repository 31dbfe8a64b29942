// Package checkcmd is the "clustercfg check" command, which compares the files
// of one cluster with each other.
package checkcmd

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/sgcmd"
	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/crosscheck"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/source"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

type flags struct {
	paths   crosscheck.FileNames
	context string
	network *sgcmd.Network
	out     *cmdkit.Output
}

// New returns the command.
func New() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Find the faults that show only between a cluster's files",
		Long: `Find the faults that show only between a cluster's files: a server that the SANs
or the certificate do not cover, a port that the rules do not admit, a DNS domain
or address that is not the cluster's, and ranges that overlap.

Give any of the files. What cannot be checked without the others is listed on
standard error. For the faults within one file, use that file's own check.`,
		Example: `  clustercfg check --kubeadm kubeadm.yaml --kubeconfig admin.conf --cert apiserver.crt
  clustercfg check --kubeadm kubeadm.yaml --corefile Corefile --vpc-cidr 10.40.0.0/16 \
      --sg groups.json --role control-plane=demo-cp --role worker=demo-node --firewall rules.nft`,
		Args: cobra.NoArgs,
	}
	var f flags
	set := cmd.Flags()
	set.SortFlags = false
	set.StringVar(&f.paths.Kubeadm, "kubeadm", "", "the kubeadm config `FILE`")
	set.StringVar(&f.paths.Kubeconfig, "kubeconfig", "", "a kubeconfig `FILE`")
	set.StringVar(&f.context, "context", "", "the `CONTEXT` to check in it (default: the current one)")
	set.StringVar(&f.paths.Certificate, "cert", "", "the API server's certificate, as a PEM `FILE`")
	set.StringVar(&f.paths.Corefile, "corefile", "", "the cluster's or the node-local Corefile `FILE`")
	f.network = sgcmd.NewNetwork(cmd)
	f.out = cmdkit.NewOutput(cmd)
	cmd.RunE = f.run
	return cmd
}

func (f *flags) run(cmd *cobra.Command, _ []string) error {
	if f.paths.Kubeadm == "" && f.paths.Kubeconfig == "" {
		return cmdkit.Usagef("every check needs --kubeadm FILE or --kubeconfig FILE")
	}
	in := crosscheck.Input{Names: crosscheck.FileNames{
		Kubeadm: cmdkit.Name(f.paths.Kubeadm), Kubeconfig: cmdkit.Name(f.paths.Kubeconfig),
		Certificate: cmdkit.Name(f.paths.Certificate), Corefile: cmdkit.Name(f.paths.Corefile),
	}}
	if cmd.Flags().Changed("context") {
		if f.paths.Kubeconfig == "" {
			return cmdkit.Usagef("--context needs --kubeconfig FILE")
		}
		in.Cluster = kubeconfig.Context(f.context)
	}
	err := errors.Join(
		read(cmd, "kubeadm", kubeadmcfg.Read, &in.Kubeadm),
		read(cmd, "kubeconfig", kubeconfig.Read, &in.Kubeconfig),
		read(cmd, "cert", parseCertificate, &in.Certificate),
		read(cmd, "corefile", corefile.Read, &in.Corefile),
		f.network.Read(cmd, &in),
	)
	if errtypes.ClassOf(err) == errtypes.Rejected {
		return f.out.Print(cmd, errtypes.Report{Findings: errtypes.FindingsOf(err)})
	} else if err != nil {
		return err
	}

	report := crosscheck.Evaluate(in)
	for _, skip := range report.Skipped {
		fmt.Fprintln(cmd.ErrOrStderr(), "not checked:", skip)
	}
	return f.out.Print(cmd, errtypes.Report{Findings: report.Findings})
}

// read parses the file of a flag, if that was given.
func read[T any](cmd *cobra.Command, flag string, parse func(io.Reader) (*T, error), into **T) error {
	if !cmd.Flags().Changed(flag) {
		return nil
	}
	path := cmd.Flag(flag).Value.String()
	src, err := cmdkit.Open(cmd, path)
	if err == nil {
		*into, err = parse(src.Reader())
	}
	return err
}

// parseCertificate returns the first certificate of a PEM file, which in a
// chain is the server's own.
func parseCertificate(r io.Reader) (*x509.Certificate, error) {
	const begin = "-----BEGIN CERTIFICATE-----"
	src, err := source.Read(r)
	if err != nil {
		return nil, err
	}
	// pem.Decode passes over a damaged block, so it must not see the next one.
	_, first, _ := bytes.Cut(src.Text(), []byte(begin))
	first, _, _ = bytes.Cut(first, []byte("-----BEGIN"))
	block, _ := pem.Decode(append([]byte(begin), first...))
	if block == nil {
		return nil, &errtypes.Finding{
			Reason: errtypes.WrongKind, Position: src.At(0, 0), Message: "the file holds no PEM certificate, or its first is damaged", Hint: "give apiserver.crt",
		}
	}
	cert, err := x509.ParseCertificate(block.Bytes)
	if err != nil {
		return nil, &errtypes.Finding{Reason: errtypes.Syntax, Position: src.At(0, 0), Message: "the certificate is malformed", Cause: err}
	}
	return cert, nil
}
