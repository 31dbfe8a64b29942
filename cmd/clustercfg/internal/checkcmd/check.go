// Package checkcmd holds the commands "clustercfg check", which checks whole
// folders and streams, and "clustercfg rules".
package checkcmd

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/sgcmd"
	"github.com/clustercfg/clustercfg/crosscheck"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/textdiff"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/hostfw"
)

type flags struct {
	settings    checker.Settings
	files       map[checker.Format]*string
	network     *sgcmd.Network
	out         *cmdkit.Output
	format      string
	fix, diff   bool
	lockTimeout time.Duration
}

// New returns the check command.
func New() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Find and check cluster configs in folders, files and standard input",
		Long: `Find and check cluster configs in folders, files and standard input.

Documents are found by their content, also inside ConfigMaps and in the output of
helm template, kustomize and kubectl get. Each is checked, and those in
one folder or stream are compared with each other. "-" is standard input.

The summary on standard error says what was checked, and what was not and why.
To accept a finding, put "# clustercfg:ignore RULE" on its line or above it.
A .clustercfg.yaml can hold suppressions and the defaults of these flags.`,
		Example: `  clustercfg check .
  helm template ./chart | clustercfg check -
  clustercfg check clusters/prod --kubernetes 1.34      # what would an upgrade break?
  clustercfg check . --strict --format github
  clustercfg check --kubeadm kubeadm.yaml --kubeconfig admin.conf --cert apiserver.crt \
      --sg groups.json --role control-plane=demo-cp --role worker=demo-node --vpc-cidr 10.40.0.0/16`,
		Args: cobra.ArbitraryArgs,
	}
	var f flags
	set := cmd.Flags()
	set.SortFlags = false
	set.StringVar(&f.settings.Kubernetes, "kubernetes", "", "check for this Kubernetes `VERSION`, and not the one that the documents name")
	set.StringVar(&f.settings.CoreDNS, "coredns", "", "check for this `VERSION` or image of CoreDNS, and not the one that runs the Corefile")
	set.StringSliceVar(&f.settings.Plugins, "plugin", nil, "allow the external CoreDNS plugin `NAME`; may be repeated")
	set.StringVar((*string)(&f.settings.Distro), "distro", "", "the cluster's `DISTRO`, such as kubeadm, k3s or rke2")
	set.StringVar((*string)(&f.settings.CNI), "cni", "", "the cluster's `CNI`, such as flannel or cilium")
	set.StringVar(&f.settings.Root, "root", "", "read the files that documents name, with `DIR` standing for /")
	f.out = cmdkit.NewOutput(cmd)
	set.Lookup("strict").Usage = "exit with 1 for warnings too, and if there is nothing to check"
	set.StringVar(&f.format, "format", "", "print the findings in `FORMAT`: text, json, github or sarif (default text)")
	set.BoolVar(&f.fix, "fix", false, "make the fixes that cannot be wrong, and report what is left")
	set.BoolVar(&f.diff, "diff", false, "print those fixes as a diff, and save nothing")
	set.DurationVar(&f.lockTimeout, "lock-timeout", 10*time.Second, "how long --fix waits for another writer's lock")
	f.files = map[checker.Format]*string{
		checker.Kubeadm:     set.String("kubeadm", "", "the cluster's kubeadm config `FILE`"),
		checker.Kubeconfig:  set.String("kubeconfig", "", "a kubeconfig `FILE` of the cluster"),
		checker.Certificate: set.String("cert", "", "the API server's certificate, as a PEM `FILE`"),
		checker.Corefile:    set.String("corefile", "", "the cluster's or the node-local Corefile `FILE`"),
	}
	set.StringVar(&f.settings.Context, "context", "", "the kubeconfig `CONTEXT` of the cluster (default: the current one)")
	f.network = sgcmd.NewNetwork(cmd)
	cmd.RunE = f.run
	return cmd
}

func (f *flags) run(cmd *cobra.Command, paths []string) error {
	switch {
	case !slices.Contains([]string{"", "text", "json", "github", "sarif"}, f.format):
		return cmdkit.Usagef("--format takes text, json, github or sarif")
	case f.out.JSON && f.format != "" && f.format != "json":
		return cmdkit.Usagef("--json cannot be combined with --format %s", f.format)
	case f.fix && f.diff:
		return cmdkit.Usagef("give --fix to save the fixes or --diff to see them, but not both")
	}
	opts, err := f.options(cmd, paths)
	if err != nil {
		return err
	}
	if len(paths) > 0 {
		if opts.Roles, err = f.network.TakeRoles(); err != nil {
			return err
		}
	}
	opts.Hosts = map[sgrules.Role]hostfw.Options{}
	for _, role := range []sgrules.Role{sgrules.ControlPlane, sgrules.Worker} {
		if opts.Hosts[role], err = f.network.HostOptions(role); err != nil {
			return err
		}
	}
	// A rejected rules file leaves the other files to be checked.
	var network crosscheck.Input
	unread := f.network.Read(cmd, &network)
	if unread != nil && errtypes.ClassOf(unread) != errtypes.Rejected {
		return unread
	}
	opts.Nodes, opts.PrefixLists, opts.VPC, opts.Admins, opts.Clients = network.Nodes, network.PrefixLists, network.VPC, network.Admins, network.Clients

	result, out, err := f.check(cmd, opts)
	if err != nil {
		return err
	}
	result.Findings = append(result.Findings, errtypes.FindingsOf(unread)...)
	if err := f.print(out, result, len(paths) > 0); err != nil {
		return err
	}
	if err := result.WriteSummary(cmd.ErrOrStderr()); err != nil {
		return err
	}
	if cmd.Flags().Changed("strict") {
		result.Strict = f.out.Strict
	}
	if result.Failed() {
		return cmdkit.ErrReported
	}
	return nil
}

// check returns the result, and where its findings go: to standard error if a
// diff or a fixed stream has taken standard output.
func (f *flags) check(cmd *cobra.Command, opts checker.Options) (*checker.Result, io.Writer, error) {
	if f.fix {
		return f.makeFixes(cmd, opts)
	}
	result, err := checker.Check(cmd.Context(), disk{}, opts)
	if err != nil || !f.diff {
		return result, cmd.OutOrStdout(), asUsage(err)
	}
	_, changes, err := checker.Fix(cmd.Context(), disk{}, opts)
	for _, c := range changes {
		_, writeErr := io.WriteString(cmd.OutOrStdout(), textdiff.Unified(c.Name, c.Before, c.After))
		err = cmp.Or(err, writeErr)
	}
	return result, cmd.ErrOrStderr(), err
}

func (f *flags) makeFixes(cmd *cobra.Command, opts checker.Options) (*checker.Result, io.Writer, error) {
	streams := slices.DeleteFunc(slices.Clone(opts.Inputs), func(in checker.Input) bool { return in.Data == nil })
	if len(streams) > 1 {
		return nil, nil, cmdkit.Usagef("--fix prints a fixed stream, so it takes only one")
	}
	result, changes, err := checker.Fix(cmd.Context(), disk{}, opts)
	if err != nil {
		return nil, nil, asUsage(err)
	}
	for _, c := range changes {
		if c.Path == "" {
			streams[0].Data = c.After
		} else if err := f.save(cmd.Context(), c); err != nil {
			return nil, nil, err
		}
		for _, fixed := range c.Fixed {
			fmt.Fprintf(cmd.ErrOrStderr(), "fixed: %s: %s [%s]\n", fixed.Position, fixed.Fixes[0].Message, fixed.Rule)
		}
	}
	if len(streams) == 0 {
		return result, cmd.OutOrStdout(), nil
	}
	_, err = cmd.OutOrStdout().Write(streams[0].Data)
	return result, cmd.ErrOrStderr(), err
}

func (f *flags) save(ctx context.Context, c checker.Change) error {
	ctx, cancel := context.WithTimeout(ctx, f.lockTimeout)
	defer cancel()
	return c.Save(ctx, onDisk(c.Path))
}

// asUsage words the refusal of a setting as that of its flag.
func asUsage(err error) error {
	if errtypes.ClassOf(err) == errtypes.Rejected {
		return cmdkit.Usagef("--%w", err)
	}
	return err
}

func (f *flags) print(w io.Writer, result *checker.Result, byPath bool) error {
	format := cmp.Or(f.format, result.OutputFormat)
	switch {
	case f.out.JSON || format == "json":
		return cmdkit.WriteJSON(w, result.Findings)
	case format == "github":
		return result.WriteGitHub(w)
	case format == "sarif":
		return result.WriteSARIF(w)
	}
	// Scripts that name each file by its flag expect one line for each finding.
	terminal := isTerminal(w)
	return result.WriteText(w, checker.TextOptions{
		Excerpts: byPath || terminal, Color: terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb",
	})
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := f.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}
