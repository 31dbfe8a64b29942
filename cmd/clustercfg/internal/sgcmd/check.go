package sgcmd

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/checkkit"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/internal/printable"
	"github.com/clustercfg/clustercfg/sgrules"
)

type checkFlags struct {
	cluster *clusterFlags
	network Network
	*checkkit.Check
}

func newCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check -f FILE --distro DISTRO --role control-plane=GROUP --role worker=GROUP",
		Short: "Say whether rules admit each flow that a cluster needs",
		Long: `Say whether rules admit each flow that a cluster needs.

FILE is the output of aws ec2 describe-security-groups or
describe-security-group-rules, of terraform show -json for a plan or the state,
or a state file. Repeat --role for each group that a role has. Where
workers differ in their groups, give each pool a role such as worker/gpu.

--firewall adds a host's own firewall as a second layer, or as the only one. It
takes an nft script, the output of nft list ruleset, iptables-save or
ip6tables-save, or a firewalld zone file. Repeat it for each file of one host.
Without --node-address, the node's address is assumed not to be a loopback,
link-local, multicast or Service address. Without --node-interface, its main
interface is assumed not to be lo, nor that of a network plugin or container
runtime.

A blocked flow is an error, or a warning if not every cluster needs it. A flow
whose verdict is unknown is a warning. Flows that cannot be judged for lack of
CIDRs are listed on standard error.`,
		Example: `  clustercfg sg check -f groups.json --distro kubeadm --cni calico-ipip --vpc-cidr 10.40.0.0/16 \
      --admin-cidr 198.51.100.0/24 --role control-plane=demo-cp --role worker=demo-node

  # A plan, with the workers' own firewall.
  terraform show -json plan | clustercfg sg check -f - --distro rke2 --vpc-cidr 10.40.0.0/16 \
      --role node=aws_security_group.nodes --firewall worker=ruleset.nft`,
		Args: cobra.NoArgs,
	}
	c := &checkFlags{}
	f := cmd.Flags()
	f.StringArrayVarP(&c.network.files, "file", "f", nil, "read the groups from `FILE`, or standard input if it is -; may be repeated")
	c.cluster, c.network.groups, c.network.hosts = newClusterFlags(cmd), newGroupFlags(cmd), newHostFlags(cmd)
	f.StringArrayVar(&c.network.groups.sizes, "prefix-list-size", nil, "the maximum size of a prefix list, as `ID=NUMBER`")
	c.Check = checkkit.New(cmd)
	f.IntVar(&c.Network.Quota, "quota", 60, "the `NUMBER` of rules that a group may have for one direction and family")
	c.OneCluster, c.Preface = true, writeTable
	c.Reword = func(result *checker.Result) { result.Findings = byFlag(result.Findings) }
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := c.read(cmd); err != nil {
			return c.Report(cmd, err)
		}
		return c.Run(cmd)
	}
	return cmd
}

func (c *checkFlags) read(cmd *cobra.Command) (err error) {
	switch {
	case c.network.files == nil && c.network.hosts.files == nil:
		return cmdkit.Usagef("name the groups with -f FILE, or a host firewall with --firewall FILE")
	case c.network.files == nil && c.network.groups.roles != nil:
		return cmdkit.Usagef("--role needs a file of security groups")
	case c.Network.Quota < 1:
		return cmdkit.Usagef("--quota must be at least 1")
	}
	if c.Network.Cluster, err = c.cluster.cluster(cmd); err != nil {
		return err
	}
	if c.network.flows, err = c.Network.Cluster.Flows(); err != nil {
		return errByFlag(err)
	}
	return c.network.AddTo(cmd, c.Check)
}

func writeTable(w io.Writer, result *checker.Result) error {
	if len(result.Networks) == 0 || len(result.Networks[0].Flows) == 0 {
		return nil
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "FLOW\tFROM\tTO\tTRAFFIC\tVERDICT\tBY")
	for _, f := range result.Networks[0].Flows {
		var cells []string
		for _, cell := range []string{f.Flow.Name, string(f.Flow.From), string(f.Flow.To), f.Flow.Traffic.String(), f.Result.Verdict.String(), evidence(f.Result)} {
			cells = append(cells, printable.Text(cell))
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	if len(result.Findings) > 0 {
		fmt.Fprintln(table)
	}
	return table.Flush()
}

// evidence names the layers that decide against a flow, or else the rules that
// let it in.
func evidence(r sgrules.Result) string {
	const most = 3
	var words []string
	for _, g := range r.Gaps {
		if g.Verdict == r.Verdict && !slices.Contains(words, g.Layer.String()) {
			words = append(words, g.Layer.String())
		}
	}
	// A real ruleset has many chains that let everything by, and say nothing.
	matches := slices.DeleteFunc(slices.Clone(r.Matches), func(m sgrules.Match) bool {
		cidr, _ := m.Entry.Rule.Peer.CIDR()
		return m.Layer == sgrules.HostFirewall && cidr.Bits() == 0 && m.Entry.Rule.Traffic == sgrules.AllTraffic()
	})
	if len(matches) < len(r.Matches) && !slices.ContainsFunc(matches, func(m sgrules.Match) bool { return m.Layer == sgrules.HostFirewall }) && r.Verdict == sgrules.Allowed {
		words = append(words, "no host rule stops it")
	}
	for _, m := range matches {
		if r.Verdict == sgrules.Allowed && (m.Layer != sgrules.GroupEgress || r.Matches[len(r.Matches)-1].Layer == m.Layer) {
			words = append(words, m.String())
		}
	}
	if len(words) > most {
		words = append(words[:most], fmt.Sprintf("%d more", len(words)-most))
	}
	return strings.Join(words, "; ")
}
