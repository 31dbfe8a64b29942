package sgcmd

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/sgrules"
)

type checkFlags struct {
	cluster *clusterFlags
	groups  *groupFlags
	path    string
	hosts   *hostFlags
	quota   int
	out     *cmdkit.Output
}

func newCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check -f FILE --distro DISTRO --role control-plane=GROUP --role worker=GROUP",
		Short: "Say whether rules admit each flow that a cluster needs",
		Long: `Say whether rules admit each flow that a cluster needs.

FILE is the output of aws ec2 describe-security-groups or
describe-security-group-rules, of terraform show -json for a plan or the state,
or a state file. Repeat --role for each group that a role has.

--firewall adds a host's own firewall as a second layer, or as the only one. It
takes an nft script, the output of nft list ruleset, iptables-save or
ip6tables-save, or a firewalld zone file. Repeat it for each file of one host.
Without --node-address, the node's address is assumed not to be a loopback,
link-local, multicast or Service address. Without --node-interface, its main
interface is assumed not to be lo, nor that of a network plugin or container
runtime.

A blocked flow is an error, or a warning if not every cluster needs it. A flow
whose verdict is unknown is a warning, or with --strict an error; other warnings
never fail this command. Flows that cannot be judged for lack of CIDRs are listed
on standard error.`,
		Example: `  clustercfg sg check -f groups.json --distro kubeadm --cni calico-ipip --vpc-cidr 10.40.0.0/16 \
      --admin-cidr 198.51.100.0/24 --role control-plane=demo-cp --role worker=demo-node

  # A plan, with the workers' own firewall.
  terraform show -json plan | clustercfg sg check -f - --distro rke2 --vpc-cidr 10.40.0.0/16 \
      --role node=aws_security_group.nodes --firewall worker=ruleset.nft`,
		Args: cobra.NoArgs,
	}
	c := &checkFlags{}
	f := cmd.Flags()
	f.StringVarP(&c.path, "file", "f", "", "read the groups from `FILE`, or standard input if it is -")
	c.cluster, c.groups = newClusterFlags(cmd), newGroupFlags(cmd)
	f.StringArrayVar(&c.groups.sizes, "prefix-list-size", nil, "the maximum size of a prefix list, as `ID=NUMBER`")
	c.hosts = newHostFlags(cmd)
	f.IntVar(&c.quota, "quota", 60, "the `NUMBER` of rules that a group may have for one direction and family")
	c.out = cmdkit.NewOutput(cmd)
	f.Lookup("strict").Usage = "count an unknown verdict as an error"
	cmd.RunE = c.run
	return cmd
}

func (c *checkFlags) run(cmd *cobra.Command, _ []string) error {
	if c.path == "" && c.hosts.files == nil {
		return cmdkit.Usagef("name the groups with -f FILE, or a host firewall with --firewall FILE")
	}
	if c.quota < 1 {
		return cmdkit.Usagef("--quota must be at least 1")
	}
	report, err := c.evaluate(cmd)
	if errtypes.ClassOf(err) == errtypes.Rejected {
		report.Findings = errtypes.FindingsOf(err)
	} else if err != nil {
		return err
	}
	for i, f := range report.Findings {
		if c.out.Strict && f.Reason == sgrules.ReasonFlowUnknown {
			report.Findings[i].Severity = errtypes.Error
		}
	}
	printSkipped(cmd, report)
	if !c.out.JSON && len(report.Flows) > 0 {
		if err := writeTable(cmd.OutOrStdout(), report); err != nil {
			return err
		}
	}
	out := cmdkit.Output{JSON: c.out.JSON} // Here --strict is about unknown verdicts alone.
	return out.Print(cmd, errtypes.Report{Findings: byFlag(report.Findings)})
}

func (c *checkFlags) evaluate(cmd *cobra.Command) (sgrules.Report, error) {
	cluster, err := c.cluster.cluster(cmd)
	if err != nil {
		return sgrules.Report{}, err
	}
	lists, err := c.groups.prefixLists()
	if err != nil {
		return sgrules.Report{}, err
	}
	var files []string
	if c.path != "" {
		files = []string{c.path}
	}
	flows, err := cluster.Flows()
	if err != nil {
		return sgrules.Report{}, err
	}
	roles, err := readNodes(cmd, c.groups, files, flows)
	if err == nil {
		err = c.hosts.read(cmd, roles, flows, cluster.Pods)
	}
	if err != nil {
		return sgrules.Report{}, err
	}
	return sgrules.Evaluate(cluster, roles, sgrules.CheckOptions{PrefixLists: lists, Quota: c.quota})
}

// printSkipped names, once each, the flows that were left out for lack of CIDRs.
func printSkipped(cmd *cobra.Command, report sgrules.Report) {
	flags := map[sgrules.Role]string{
		sgrules.Admin: "--admin-cidr", sgrules.Client: "--client-cidr or --admin-cidr", sgrules.LoadBalancer: "--vpc-cidr", sgrules.Pod: "--pod-cidr",
	}
	seen := map[string]bool{}
	for _, f := range report.Skipped {
		if !seen[f.Name] {
			seen[f.Name] = true
			cmd.PrintErrf("not checked: %s: needs %s\n", f.Name, cmp.Or(flags[f.From], flags[f.To], "--network"))
		}
	}
}

func writeTable(w io.Writer, report sgrules.Report) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "FLOW\tFROM\tTO\tTRAFFIC\tVERDICT\tBY")
	for _, f := range report.Flows {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", f.Flow.Name, f.Flow.From, f.Flow.To, f.Flow.Traffic, f.Result.Verdict, evidence(f.Result))
	}
	if len(report.Findings) > 0 {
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
	return join(words, "; ")
}
