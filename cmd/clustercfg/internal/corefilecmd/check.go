package corefilecmd

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/source"
)

func newCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Predict whether CoreDNS starts with a Corefile, and warn of likely mistakes",
		Long: `Predict whether CoreDNS starts with a Corefile, and warn of likely mistakes.

An error means that it will not start, or will forward to itself. What was not
checked is listed on standard error. That includes variables and other files,
unless --env and --root supply them.

k3s and AKS import parts of a Corefile from the coredns-custom ConfigMap. A key or
file whose name ends in .override is checked as plugins inside a server block, and
one that ends in .server as a list of server blocks.`,
		Example: `  clustercfg corefile check -f Corefile --coredns v1.11.4-eksbuild.2
  clustercfg corefile check -f coredns.yaml --key Corefile --probe-port 8080,8181
  clustercfg corefile check -f /etc/coredns/Corefile --root / --env UPSTREAM=10.0.0.2`,
		Args: cobra.NoArgs,
	}
	checker, target := cmdkit.NewChecker(cmd), addTargetFlags(cmd)
	var root string
	var probes, variables []string
	cmd.Flags().StringSliceVar(&probes, "probe-port", nil, "warn unless the file serves HTTP on `PORT`; may be repeated")
	cmd.Flags().StringArrayVar(&variables, "env", nil, "expand the variable `NAME=VALUE`, and take all others as unset; may be repeated")
	cmd.Flags().StringVar(&root, "root", "", "read imported files and resolv.conf from `DIR`, as if it were /")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		opts, err := target.options()
		if err != nil {
			return err
		}
		if err := errors.Join(setProbes(&opts, probes), setEnv(&opts.Expand, variables)); err != nil {
			return err
		}
		return checker.Run(cmd, func(doc *source.Text) (errtypes.Report, error) {
			opts := opts
			if err := setRoot(&opts.Expand, root, doc.Name(), checker.Key); err != nil {
				return errtypes.Report{}, err
			}
			f, err := read(doc, checker.Key)
			if err != nil {
				return errtypes.Report{}, err
			}
			return f.Check(opts), nil
		})
	}
	return cmd
}

// targetFlags describe the CoreDNS that will read the file.
type targetFlags struct {
	opts corefile.CheckOptions
}

func addTargetFlags(cmd *cobra.Command) *targetFlags {
	t := &targetFlags{}
	cmd.Flags().StringVar(&t.opts.CoreDNSVersion, "coredns", "", "the `VERSION`, image tag or image of CoreDNS (default: the newest known)")
	cmd.Flags().StringSliceVar(&t.opts.ExtraPlugins, "plugin", nil, "allow the external plugin `NAME`; may be repeated")
	cmd.Flags().BoolVar(&t.opts.NodeCache, "node-cache", false, "the file is for NodeLocal DNSCache, which replaces __PILLAR__ placeholders")
	return t
}

func (t *targetFlags) options() (corefile.CheckOptions, error) {
	// An empty file has no errors, so any that it draws are about the options.
	if faults := errtypes.FindingsOf(new(corefile.File).Check(t.opts).Findings.Err()); len(faults) > 0 {
		return t.opts, cmdkit.Usagef("--coredns: %s (%s)", faults[0].Message, faults[0].Hint)
	}
	return t.opts, nil
}

func setProbes(opts *corefile.CheckOptions, probes []string) error {
	for _, text := range probes {
		port, err := hostport.ParsePort(text)
		if err != nil {
			return cmdkit.Usagef("--probe-port: %w", err)
		}
		opts.ProbePorts = append(opts.ProbePorts, port)
	}
	return nil
}

func setEnv(opts *corefile.ExpandOptions, variables []string) error {
	values := map[string]string{}
	for _, variable := range variables {
		name, value, ok := strings.Cut(variable, "=")
		if !ok {
			return cmdkit.Usagef("--env takes NAME=VALUE")
		}
		values[name] = value
	}
	if len(values) > 0 {
		opts.Env = func(name string) (string, bool) {
			value, ok := values[name]
			return value, ok
		}
	}
	return nil
}

// setRoot lets relative imports start at the file if that lies below root, and
// otherwise at root itself. For the key of a ConfigMap, the library knows where.
func setRoot(opts *corefile.ExpandOptions, root, file, key string) error {
	if root == "" {
		return nil
	}
	dir, err := cmdkit.Expand(root)
	if err != nil {
		return err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return cmdkit.Usagef("--root %s is not a directory", strconv.Quote(root))
	}
	if opts.FS = rootFS(filepath.Clean(dir)); key != "" {
		return nil
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	if file, err = filepath.Abs(file); err != nil {
		return err
	}
	opts.Dir = "."
	if inner, err := filepath.Rel(dir, filepath.Dir(file)); err == nil && filepath.IsLocal(inner) {
		opts.Dir = filepath.ToSlash(inner)
	}
	return nil
}
