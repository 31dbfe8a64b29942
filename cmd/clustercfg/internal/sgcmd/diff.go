package sgcmd

import (
	"fmt"
	"maps"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/internal/printable"
	"github.com/clustercfg/clustercfg/sgrules"
)

type diffFlags struct {
	cluster *clusterFlags
	groups  *groupFlags
	only    []string
}

func newDiff() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff HAVE WANT",
		Short: "Show the API steps between two sets of groups, and the traffic lost and gained",
		Long: `Show the API steps between two sets of groups, and the traffic lost and gained.

Each file may have any shape that sg check reads. Groups are paired by ID, then
by Terraform address, then by name; if each file has just one, those are paired.
With --distro, the required flows that are lost are named too.

The exit status is 1 if there is a difference.`,
		Example: `  clustercfg sg diff groups.json plan.json

  clustercfg sg diff groups.json plan.json --distro mke --admin-cidr 198.51.100.0/24 --role node=mke-nodes`,
		Args: cobra.ExactArgs(2),
	}
	d := &diffFlags{}
	cmd.Flags().StringArrayVar(&d.only, "group", nil, "compare only this `GROUP`")
	d.cluster, d.groups = newClusterFlags(cmd), newGroupFlags(cmd)
	cmd.RunE = d.run
	return cmd
}

func (d *diffFlags) run(cmd *cobra.Command, paths []string) error {
	have, err := readGroups(cmd, paths[0])
	if err != nil {
		return err
	}
	want, err := readGroups(cmd, paths[1])
	if err != nil {
		return err
	}
	lists, err := d.groups.prefixLists()
	if err != nil {
		return err
	}
	var v values
	opts := sgrules.DiffTrafficOptions{PrefixLists: lists, VPC: v.cidrs("vpc-cidr", d.cluster.vpc)}
	if err := v.faults.Err(); err != nil {
		return err
	}
	diff, err := sgrules.DiffGroups(have, want, opts)
	if err != nil {
		return err
	}
	lost, err := d.lostFlows(cmd, diff, sgrules.CheckOptions{PrefixLists: lists})
	if err != nil {
		return err
	}
	chosen, err := diff.Groups().FindAll(d.only...)
	if err != nil {
		return err
	}
	lines, differs := diffLines(diff, chosen)
	for _, line := range append(lines, flowLines(lost)...) {
		if _, err := fmt.Fprintln(cmd.OutOrStdout(), printable.Text(line)); err != nil {
			return err
		}
	}
	if differs || len(lost) > 0 {
		return cmdkit.ErrReported
	}
	return nil
}

// lostFlows returns the required flows that are lost, if the flags describe a cluster.
func (d *diffFlags) lostFlows(cmd *cobra.Command, diff sgrules.Diff, opts sgrules.CheckOptions) ([]sgrules.FlowResult, error) {
	others := cmd.Flags().NFlag()
	for _, name := range []string{"group", "vpc-cidr", "prefix-list"} {
		if cmd.Flags().Changed(name) {
			others--
		}
	}
	if others == 0 { // Every other flag is about the required flows.
		return nil, nil
	}
	cluster, err := d.cluster.cluster(cmd)
	if err != nil {
		return nil, err
	}
	for _, w := range byFlag(cluster.Check()) {
		cmd.PrintErrln(w)
	}
	flows, _ := cluster.Flows() // The flags have checked the cluster.
	refs, err := d.groups.refs(flows)
	if err != nil {
		return nil, err
	}
	before, after, err := diff.Check(cluster, refs, opts)
	left := map[string][]string{}
	for _, skip := range before.Skipped {
		left[skip.Why] = append(left[skip.Why], skip.What)
	}
	for _, why := range slices.Sorted(maps.Keys(left)) {
		cmd.PrintErrln("not checked:", errtypes.Skip{What: join(left[why]), Why: why})
	}
	return after.LostSince(before), errByFlag(err)
}

// diffLines describes the chosen groups, or all if none is chosen.
func diffLines(diff sgrules.Diff, chosen sgrules.Groups) (lines []string, differs bool) {
	for i, g := range diff.Groups() {
		if chosen != nil && !slices.ContainsFunc(chosen, func(c sgrules.Group) bool { return c.ID == g.ID }) {
			continue
		}
		item, title := diff[i], g.String()
		details := groupLines(item)
		switch differs = differs || item.Differs(); {
		case item.Added:
			title += " (only in WANT)"
		case item.Removed:
			title += " (only in HAVE)"
		case len(details) == 0:
			continue
		}
		lines = append(append(lines, title), details...)
	}
	return lines, differs
}

func groupLines(d sgrules.GroupDiff) []string {
	var lines []string
	for _, step := range d.Steps {
		line := "  " + step.String()
		if step.Action == sgrules.UpdateDescription {
			line += fmt.Sprintf(": %q", step.Entry.Description)
		}
		lines = append(lines, line)
	}
	for _, change := range d.Traffic.Lost {
		lines = append(lines, "  "+perhaps(change.Unsure)+"lost: "+change.String())
	}
	for _, change := range d.Traffic.Gained {
		lines = append(lines, "  "+perhaps(change.Unsure)+"gained: "+change.String())
	}
	for _, u := range slices.Concat(d.Have.Unknown, d.Want.Unknown) {
		lines = append(lines, fmt.Sprintf("  unknown: %s %s: %s", u.Rule.Direction, u.Rule.Traffic, u.Why))
	}
	return lines
}

func flowLines(lost []sgrules.FlowResult) []string {
	var lines []string
	for _, f := range lost {
		lines = append(lines, fmt.Sprintf("required flow %slost: %s: %s (%s)", perhaps(f.Result.Verdict != sgrules.Blocked), f.Flow.Name, f.Flow, f.Flow.Reason))
	}
	return lines
}

func perhaps(unsure bool) string {
	if unsure {
		return "perhaps "
	}
	return ""
}
