package corefilecmd

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/checkkit"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/internal/hostport"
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
	c, f := checkkit.New(cmd).WithFiles(cmd).WithFixes(cmd), cmd.Flags()
	var build corefile.CheckOptions
	var probes, variables []string
	addBuildFlags(cmd, &build)
	f.BoolVar(&c.DNS.NodeCache, "node-cache", false, "the file is for NodeLocal DNSCache, which replaces __PILLAR__ placeholders")
	f.StringSliceVar(&probes, "probe-port", nil, "warn unless the file serves HTTP on `PORT`; may be repeated")
	f.StringArrayVar(&variables, "env", nil, "expand the variable `NAME=VALUE`, and take all others as unset; may be repeated")
	f.StringVar(&c.Root, "root", "", "read imported files and resolv.conf from `DIR`, as if it were /")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c.CoreDNS, c.Plugins = build.CoreDNSVersion, build.ExtraPlugins
		if err := errors.Join(setProbes(&c.DNS, probes), setEnv(&c.DNS, variables)); err != nil {
			return err
		}
		return c.RunFiles(cmd, checker.Corefile)
	}
	return cmd
}

func setProbes(opts *checker.DNSOptions, probes []string) error {
	for _, text := range probes {
		port, err := hostport.ParsePort(text)
		if err != nil {
			return cmdkit.Usagef("--probe-port: %w", err)
		}
		opts.ProbePorts = append(opts.ProbePorts, port)
	}
	return nil
}

func setEnv(opts *checker.DNSOptions, variables []string) error {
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
