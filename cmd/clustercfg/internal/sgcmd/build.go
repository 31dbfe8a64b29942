package sgcmd

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/awsjson"
	"github.com/clustercfg/clustercfg/sgrules/firewalld"
	"github.com/clustercfg/clustercfg/sgrules/nftables"
	"github.com/clustercfg/clustercfg/sgrules/terraform"
	"github.com/clustercfg/clustercfg/sgrules/ufw"
)

const formats = "aws-json, terraform, nftables, firewalld, ufw or nodeport-flag"

type buildFlags struct {
	format, self, host string
	roles, egress      []string
	recommended, force bool
}

func newBuild() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "build --distro DISTRO --format FORMAT",
		Short: "Print the rules that admit a cluster's traffic",
		Long: `Print the rules that admit a cluster's traffic.

aws-json and terraform give a security group for each role. nftables, firewalld
and ufw give a node's own firewall, and need --vpc-cidr, and --pod-cidr unless
the distribution has a default. nodeport-flag gives the flag
that makes the cluster use the NodePort range that the rules open.

Nothing is admitted from the internet unless you give such a CIDR. Groups allow
all outgoing traffic, as new groups do in AWS, unless --egress-cidr is given. A
node's firewall admits SSH from the admins, or else the VPC, unless --omit ssh is given.`,
		Example: `  clustercfg sg build --distro kubeadm --cni calico-ipip --vpc-cidr 10.40.0.0/16 \
      --admin-cidr 198.51.100.0/24 --format terraform

  # One group for all nodes, with SSH for administrators.
  clustercfg sg build --distro k3s --admin-cidr 198.51.100.0/24 --role node=k3s --self all \
      --flow ssh=admin,node,22/tcp --format aws-json`,
		Args: cobra.NoArgs,
	}
	cluster, b := newClusterFlags(cmd), &buildFlags{}
	f := cmd.Flags()
	f.StringVar(&b.format, "format", "", "the `FORMAT`: "+formats)
	f.StringVar(&b.self, "self", "none", "`TRAFFIC` to admit between nodes besides the required flows: none, tcp-udp-icmp or all")
	f.StringArrayVar(&b.roles, "role", nil, "the name or ID of a role's group, as `ROLE=GROUP`; the role node means control-plane and worker")
	f.StringArrayVar(&b.egress, "egress-cidr", nil, "allow outgoing traffic only for the required flows and to this `CIDR`")
	f.BoolVar(&b.recommended, "recommended", false, "also admit what most clusters need: metrics-server to the kubelets and, with the VPC CNI, pods to pods and eks to common add-ons")
	f.StringVar(&b.host, "for", "", "write the host firewall of this `ROLE` (default: one that suits any node)")
	f.BoolVar(&b.force, "force", false, "write a host firewall without a pod network, although it shuts pods out")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c, err := cluster.cluster(cmd)
		if err != nil {
			return err
		}
		out, err := b.render(cmd, c)
		if err != nil {
			return errByFlag(err)
		}
		_, err = cmd.OutOrStdout().Write(out)
		return err
	}
	return cmd
}

func (b *buildFlags) render(cmd *cobra.Command, c sgrules.Cluster) ([]byte, error) {
	self, ok := map[string]sgrules.SelfRules{"none": sgrules.SelfNone, "tcp-udp-icmp": sgrules.SelfTCPUDPICMP, "all": sgrules.SelfAll}[b.self]
	if !ok {
		return nil, cmdkit.Usagef("--self takes none, tcp-udp-icmp or all, not %s", phrase.Quote(b.self))
	}
	switch b.format {
	case "aws-json":
		return b.groups(cmd, c, self, awsjson.Render)
	case "terraform":
		return b.groups(cmd, c, self, terraform.Render)
	case "nftables":
		return b.firewall(cmd, c, self, nftables.Render)
	case "firewalld":
		return b.firewall(cmd, c, self, firewalld.Render)
	case "ufw":
		return b.firewall(cmd, c, self, ufw.Render)
	case "nodeport-flag":
		flag, err := c.NodePortFlag()
		return []byte(flag + "\n"), err
	}
	return nil, cmdkit.Usagef("--format must be %s", formats)
}

func (b *buildFlags) groups(cmd *cobra.Command, c sgrules.Cluster, self sgrules.SelfRules, render func(sgrules.Groups) ([]byte, error)) ([]byte, error) {
	if b.host != "" {
		return nil, cmdkit.Usagef("--for is for host firewalls, not for %s", b.format)
	}
	var v values
	opts := sgrules.BuildOptions{Groups: map[sgrules.Role]string{}, Self: self, Recommended: b.recommended, Egress: v.cidrs("egress-cidr", b.egress)}
	if err := v.faults.Err(); err != nil {
		return nil, err
	}
	for _, text := range b.roles {
		role, group, err := pair("role", "ROLE=GROUP", text)
		if err != nil {
			return nil, err
		}
		for _, r := range sgrules.Role(role).Expand() {
			if was := opts.Groups[r]; was != "" && was != group {
				return nil, cmdkit.Usagef("--role gives %s two groups, but a role's rules can be written to only one", r)
			}
			opts.Groups[r] = group
		}
	}
	groups, err := sgrules.Build(c, opts)
	if err != nil {
		return nil, err
	}
	warnings := byFlag(c.Check())
	for _, g := range groups {
		warnings = append(warnings, byFlag(g.Check(sgrules.CheckOptions{}))...)
	}
	nodes := map[sgrules.Role]sgrules.Endpoint{}
	for _, role := range sgrules.AnyNode.Expand() {
		g, _ := groups.Find(cmp.Or(opts.Groups[role], string(role))) // Build gives each a group.
		nodes[role] = sgrules.Endpoint{Groups: sgrules.Groups{g}}
	}
	advice, err := sgrules.CheckRecommended(c, nodes, sgrules.CheckOptions{})
	if err != nil {
		return nil, err
	}
	for _, f := range advice {
		f.Hint = "add --recommended, or --omit " + f.Field
		warnings = append(warnings, f)
	}
	for _, w := range warnings {
		cmd.PrintErrln(w)
	}
	return render(groups)
}

func (b *buildFlags) firewall(cmd *cobra.Command, c sgrules.Cluster, self sgrules.SelfRules, render func([]sgrules.Entry) ([]byte, error)) ([]byte, error) {
	if b.roles != nil || b.egress != nil || b.recommended {
		return nil, cmdkit.Usagef("--role, --egress-cidr and --recommended are for security groups; choose a host firewall's role with --for")
	}
	rules, err := sgrules.BuildHost(c, sgrules.BuildHostOptions{Role: sgrules.Role(b.host), Self: self, Force: b.force})
	if err != nil {
		return nil, err
	}
	for _, w := range byFlag(c.Check()) {
		cmd.PrintErrln(w)
	}
	if c.Pods == nil && c.PodNetwork() != nil && !slices.Contains(c.Omit, "pods") {
		c.Pods = c.PodNetwork()
		cmd.PrintErrf("note: pods are admitted from %s, the default of %s (give another with --pod-cidr)\n", c.Pods[0], c.Distro)
	}
	if b.format != "nftables" && c.Pods != nil && !slices.Contains(c.Omit, "pod-forward") {
		command := map[string]string{"ufw": "ufw route allow from ", "firewalld": "firewall-cmd --permanent --zone=trusted --add-source="}[b.format]
		for _, pods := range c.Pods {
			cmd.PrintErrf("note: %s does not forward traffic between pods by default (run %s%s)\n", b.format, command, pods.Masked())
		}
	}
	return render(rules)
}
