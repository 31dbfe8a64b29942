package sgcmd

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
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
	if len(have) == 1 && len(want) == 1 {
		want[0].ID = have[0].ID
	}
	c := comparison{have: have, want: want.Aligned(have)}
	if err := d.describe(cmd, &c); err != nil {
		return err
	}
	var out bytes.Buffer
	if err := c.write(&out, d.only); err != nil {
		return err
	}
	if _, err := out.WriteTo(cmd.OutOrStdout()); err != nil || !c.differs {
		return err
	}
	return cmdkit.ErrReported
}

// describe adds what the flags say to a comparison.
func (d *diffFlags) describe(cmd *cobra.Command, c *comparison) (err error) {
	if c.opts.PrefixLists, err = d.groups.prefixLists(); err != nil {
		return err
	}
	var v values
	c.opts.VPC = v.cidrs("vpc-cidr", d.cluster.vpc)
	others := cmd.Flags().NFlag()
	for _, name := range []string{"group", "vpc-cidr", "prefix-list"} {
		if cmd.Flags().Changed(name) {
			others--
		}
	}
	if others == 0 { // Every other flag is about the required flows.
		return v.faults.Err()
	}
	cluster, err := d.cluster.cluster(cmd)
	if err != nil {
		return err
	}
	for _, w := range byFlag(cluster.Check()) {
		cmd.PrintErrln(w)
	}
	flows, err := cluster.Flows()
	if err != nil {
		return err
	}
	roles, err := d.groups.endpoints(c.all(), flows)
	if err != nil {
		return err
	}
	opts := sgrules.CheckOptions{PrefixLists: c.opts.PrefixLists}
	before, err := sgrules.Evaluate(cluster, versionOf(roles, c.have), opts)
	if err != nil {
		return errByFlag(err)
	}
	printSkipped(cmd, before)
	after, err := sgrules.Evaluate(cluster, versionOf(roles, c.want), opts)
	c.lostFlows = after.LostSince(before)
	return err
}

// versionOf gives roles their groups as one file has them.
func versionOf(roles map[sgrules.Role]sgrules.Endpoint, groups sgrules.Groups) map[sgrules.Role]sgrules.Endpoint {
	version, index := map[sgrules.Role]sgrules.Endpoint{}, byID(groups)
	for role, e := range roles {
		var own sgrules.Groups
		for _, g := range e.Groups {
			own = append(own, index.get(g.ID))
		}
		version[role] = sgrules.Endpoint{Groups: own}
	}
	return version
}

type groupIndex map[string]sgrules.Group

func byID(groups sgrules.Groups) groupIndex {
	index := groupIndex{}
	for _, g := range groups {
		index[g.ID] = g
	}
	return index
}

// get returns a group without rules if there is none with the ID.
func (index groupIndex) get(id string) sgrules.Group {
	g := index[id]
	g.ID = id
	return g
}

type comparison struct {
	have, want sgrules.Groups
	opts       sgrules.DiffTrafficOptions
	lostFlows  []sgrules.FlowResult
	differs    bool
}

// all returns each group once, with what either file calls it.
func (c *comparison) all() sgrules.Groups {
	all, have, want := slices.Clone(c.have), byID(c.have), byID(c.want)
	for i, g := range all {
		all[i].Name, all[i].Address = cmp.Or(g.Name, want[g.ID].Name), cmp.Or(g.Address, want[g.ID].Address)
	}
	for _, g := range c.want {
		if _, ok := have[g.ID]; !ok {
			all = append(all, g)
		}
	}
	return all
}

func (c *comparison) write(w io.Writer, only []string) error {
	groups := c.all()
	if only != nil {
		var chosen sgrules.Groups
		for _, ref := range only {
			found, err := findAll(groups, ref)
			if err != nil {
				return err
			}
			chosen = append(chosen, found...)
		}
		groups = chosen
	}
	have, want := byID(c.have), byID(c.want)
	for _, g := range groups {
		lines, err := c.lines(have.get(g.ID), want.get(g.ID))
		if err != nil {
			return err
		}
		title := g.String()
		if _, ok := have[g.ID]; !ok {
			title, c.differs = title+" (only in WANT)", true
		} else if _, ok := want[g.ID]; !ok {
			title, c.differs = title+" (only in HAVE)", true
		} else if len(lines) == 0 {
			continue
		}
		fmt.Fprintln(w, title)
		for _, line := range lines {
			fmt.Fprintln(w, "  "+line)
		}
	}
	for _, f := range c.lostFlows {
		verb := "lost"
		if f.Result.Verdict != sgrules.Blocked {
			verb = "perhaps lost"
		}
		c.differs = true
		fmt.Fprintf(w, "required flow %s: %s: %s (%s)\n", verb, f.Flow.Name, f.Flow, f.Flow.Reason)
	}
	return nil
}

func (c *comparison) lines(have, want sgrules.Group) ([]string, error) {
	traffic, err := sgrules.DiffTraffic(have, want, c.opts)
	if err != nil {
		return nil, err
	}
	var lines []string
	for _, step := range sgrules.DiffRules(have, want) {
		line := step.String()
		if step.Action == sgrules.UpdateDescription {
			line += fmt.Sprintf(": %q", step.Entry.Description)
		}
		lines = append(lines, line)
	}
	lines = slices.Concat(lines, changeLines("lost", traffic.Lost), changeLines("gained", traffic.Gained))
	c.differs = c.differs || len(lines) > 0
	for _, u := range slices.Concat(have.Unknown, want.Unknown) {
		lines = append(lines, fmt.Sprintf("unknown: %s %s: %s", u.Rule.Direction, u.Rule.Traffic, u.Why))
	}
	return lines, nil
}

func changeLines(verb string, changes []sgrules.Change) []string {
	lines := make([]string, len(changes))
	for i, change := range changes {
		if lines[i] = verb + ": " + change.String(); change.Unsure {
			lines[i] = "perhaps " + lines[i]
		}
	}
	return lines
}
