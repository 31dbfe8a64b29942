package corefilecmd

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/source"
)

const nodeLocalPrefix = "node-local-"

var presets = []string{"kubeadm", "k3s", "rke2", "eks", "node-local-iptables", "node-local-ipvs", "node-local-cilium"}

type renderFlags struct {
	opts                                                  corefile.CheckOptions
	template                                              string
	values                                                []string
	delimiters                                            []string
	domains, upstreams, bind, clusterDNS, clusterUpstream []string
	localIP                                               string
}

func newRender() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "render PRESET | --template FILE [--values FILE]...",
		Short: "Print a checked Corefile from a preset or a template",
		Long: `Print a checked Corefile from a preset or a template.

The presets are ` + strings.Join(presets[:4], ", ") + `, and
` + strings.Join(presets[4:], ", ") + `.

A template is a Go template in which each value, or item of a list, is trimmed and
written as one word, so it cannot add a line, a brace or a comment. Nothing is
printed if the result has an error. Warnings go to standard error.

Several values files are merged as Helm merges them. A template that uses .Values
is read as a part of a Helm chart.`,
		Example: `  clustercfg corefile render kubeadm --upstream 10.0.0.2,10.0.0.3 --coredns 1.11.4
  clustercfg corefile render node-local-ipvs --cluster-dns 10.43.0.10,2001:db8:43::a --node-cache
  clustercfg corefile render --template Corefile.tmpl --values values.yaml`,
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: presets,
	}
	r, flags := &renderFlags{}, cmd.Flags()
	addBuildFlags(cmd, &r.opts)
	flags.BoolVar(&r.opts.NodeCache, "node-cache", false, "the file is for NodeLocal DNSCache, which replaces __PILLAR__ placeholders")
	flags.StringVar(&r.template, "template", "", "render the template in `FILE`, or on standard input if it is -")
	flags.StringArrayVar(&r.values, "values", nil, "take the template's data from the YAML or JSON in `FILE`; may be repeated, and later files win")
	flags.StringSliceVar(&r.delimiters, "delims", nil, "the template's delimiters, as `LEFT,RIGHT`")
	flags.StringSliceVar(&r.domains, "domain", nil, "the cluster `DOMAIN` (default cluster.local); node-local takes several")
	flags.StringSliceVar(&r.upstreams, "upstream", nil, "forward other names to `IP[:PORT]` (default /etc/resolv.conf); may be repeated")
	flags.StringSliceVar(&r.bind, "bind", nil, "cluster DNS: listen only on `IP`; may be repeated")
	flags.StringVar(&r.localIP, "local-ip", "", "node-local: the `IP` of the cache (default 169.254.20.10)")
	flags.StringSliceVar(&r.clusterDNS, "cluster-dns", nil, "node-local: the `IP` of the kube-dns Service, or one of each family")
	flags.StringSliceVar(&r.clusterUpstream, "cluster-upstream", nil, "node-local: the `IP` of the kube-dns-upstream Service, or one of each family")
	cmd.RunE = r.run
	return cmd
}

func (r *renderFlags) run(cmd *cobra.Command, args []string) error {
	if err := validateVersion("--coredns", r.opts.CoreDNSVersion); err != nil {
		return err
	}
	f, err := r.render(cmd, args)
	if err != nil {
		return err
	}
	output, err := source.New("<output>", f.Bytes())
	if err != nil {
		return err
	}
	if f, err = corefile.Load(output); err != nil {
		return err
	}
	findings := f.Check(r.opts).Findings
	if err := findings.Err(); err != nil {
		return err
	}
	for _, warning := range findings {
		fmt.Fprintln(cmd.ErrOrStderr(), warning)
	}
	_, err = cmd.OutOrStdout().Write(f.Bytes())
	return err
}

func (r *renderFlags) render(cmd *cobra.Command, args []string) (*corefile.File, error) {
	var render func() (*corefile.File, error)
	var what string
	var own []string // the flags that apply, beside --coredns
	switch {
	case (len(args) == 0) == (r.template == ""):
		return nil, cmdkit.Usagef("give either a preset or --template")
	case r.template != "":
		what, own = "a template", []string{"template", "values", "delims", "plugin", "node-cache"}
		render = func() (*corefile.File, error) { return r.renderTemplate(cmd) }
	case !slices.Contains(presets, args[0]):
		return nil, cmdkit.Usagef("unknown preset %q: want one of %s", args[0], strings.Join(presets, ", "))
	case strings.HasPrefix(args[0], nodeLocalPrefix):
		what, own = args[0], []string{"domain", "upstream", "local-ip", "cluster-dns", "cluster-upstream", "node-cache"}
		render = func() (*corefile.File, error) { return r.renderNodeLocal(strings.TrimPrefix(args[0], nodeLocalPrefix)) }
	default:
		what, own = args[0], []string{"domain", "upstream", "bind"}
		render = func() (*corefile.File, error) { return r.renderCluster(args[0]) }
	}
	for _, name := range strings.Fields("values delims plugin node-cache domain upstream bind local-ip cluster-dns cluster-upstream") {
		if cmd.Flags().Changed(name) && !slices.Contains(own, name) {
			return nil, cmdkit.Usagef("--%s does not apply to %s", name, what)
		}
	}
	return render()
}

func (r *renderFlags) renderCluster(distro string) (*corefile.File, error) {
	if len(r.domains) > 1 {
		return nil, cmdkit.Usagef("%s takes one --domain", distro)
	}
	var p addrParser
	opts := corefile.RenderClusterOptions{
		Domain: strings.Join(r.domains, ""), CoreDNSVersion: r.opts.CoreDNSVersion,
		Upstreams: p.upstreams(r.upstreams), Bind: p.addrs("--bind", r.bind),
	}
	if p.err != nil {
		return nil, p.err
	}
	f, err := corefile.RenderCluster(cluster.Distro(distro), opts)
	return f, withFlagNames(err)
}

func (r *renderFlags) renderNodeLocal(mode string) (*corefile.File, error) {
	var p addrParser
	opts := corefile.RenderNodeLocalOptions{
		Domains: r.domains, NodeCache: r.opts.NodeCache, Upstreams: p.upstreams(r.upstreams),
		ClusterDNS: p.addrs("--cluster-dns", r.clusterDNS), ClusterUpstream: p.addrs("--cluster-upstream", r.clusterUpstream),
	}
	if r.localIP != "" {
		opts.LocalIP = p.addrs("--local-ip", []string{r.localIP})[0]
	}
	if p.err != nil {
		return nil, p.err
	}
	f, err := corefile.RenderNodeLocal(corefile.NodeLocalMode(mode), opts)
	return f, withFlagNames(err)
}

// An addrParser gathers the errors in flags that hold addresses.
type addrParser struct {
	err error
}

func (p *addrParser) addrs(flag string, texts []string) []netip.Addr {
	var addrs []netip.Addr
	for _, text := range texts {
		addr, err := parseAddr(flag, strings.TrimSpace(text))
		addrs, p.err = append(addrs, addr), errors.Join(p.err, err)
	}
	return addrs
}

func (p *addrParser) upstreams(texts []string) []netip.AddrPort {
	var upstreams []netip.AddrPort
	for _, text := range texts {
		parsed, err := hostport.Parse(strings.TrimSpace(text), hostport.Options{})
		if err != nil || !parsed.Host.Addr().IsValid() {
			p.err = errors.Join(p.err, notAnAddress("--upstream", err))
		}
		upstreams = append(upstreams, netip.AddrPortFrom(parsed.Host.Addr(), parsed.Port))
	}
	return upstreams
}

// withFlagNames makes findings name the flags rather than the fields of a preset's options.
func withFlagNames(err error) error {
	findings := errtypes.FindingsOf(err)
	if findings == nil {
		return err
	}
	flags := map[string]string{"Domain": "--domain", "Domains": "--domain", "LocalIP": "--local-ip", "ClusterDNS": "--cluster-dns", "ClusterUpstream": "--cluster-upstream"}
	for i := range findings {
		if field, _, _ := strings.Cut(findings[i].Field, "["); flags[field] != "" {
			findings[i].Field = flags[field]
		}
	}
	return findings.Err()
}
