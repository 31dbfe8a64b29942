package sgcmd

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/crosscheck"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/hostfw"
)

// A Network holds the flags that give "clustercfg check" its security groups,
// firewalls and addresses. They mean the same as in "sg check".
type Network struct {
	files                []string
	hosts                *hostFlags
	groups               *groupFlags
	vpc, admins, clients []string
}

// NewNetwork gives cmd those flags.
func NewNetwork(cmd *cobra.Command) *Network {
	n, f := &Network{}, cmd.Flags()
	f.StringArrayVar(&n.files, "sg", nil, "a `FILE` of security groups, from the AWS CLI or Terraform")
	n.groups = newGroupFlags(cmd)
	n.hosts = newHostFlags(cmd)
	addAddressFlags(cmd, &n.vpc, &n.admins, &n.clients)
	return n
}

// Read reads the files and addresses into in.
func (n *Network) Read(cmd *cobra.Command, in *crosscheck.Input) error {
	var v values
	in.VPC, in.Admins, in.Clients = v.cidrs("vpc-cidr", n.vpc), v.cidrs("admin-cidr", n.admins), v.cidrs("client-cidr", n.clients)
	var listsErr, nodesErr error
	in.PrefixLists, listsErr = n.groups.prefixLists()
	in.Nodes, nodesErr = readNodes(cmd, n.groups, n.files, nil)
	if nodesErr == nil {
		nodesErr = n.hosts.read(cmd, in.Nodes, nil, nil)
	}
	return errors.Join(v.faults.Err(), listsErr, nodesErr)
}

// HostOptions returns the address and interface that the flags give for a
// role's nodes. It is for firewalls found in a folder, not named by --firewall.
func (n *Network) HostOptions(role sgrules.Role) (hostfw.Options, error) {
	return n.hosts.options(role, nil)
}

func addAddressFlags(cmd *cobra.Command, vpc, admins, clients *[]string) {
	f := cmd.Flags()
	f.StringArrayVar(vpc, "vpc-cidr", nil, "a `CIDR` of the VPC, where nodes are and health checks come from")
	f.StringArrayVar(admins, "admin-cidr", nil, "a `CIDR` that may use the API")
	f.StringArrayVar(clients, "client-cidr", nil, "a `CIDR` that may use NodePort Services (default: the admin CIDRs)")
}

// readNodes gives each role its groups from files. Besides the two built-in
// kinds of node, it takes the roles of flows, if there are any.
func readNodes(cmd *cobra.Command, flags *groupFlags, files []string, flows []sgrules.Flow) (map[sgrules.Role]sgrules.Endpoint, error) {
	var groups sgrules.Groups
	for _, path := range files {
		more, err := readGroups(cmd, path)
		if err != nil {
			return nil, err
		}
		groups = append(groups, more...)
	}
	roles := map[sgrules.Role]sgrules.Endpoint{}
	if len(files) > 0 {
		var err error
		if roles, err = flags.endpoints(groups, flows); err != nil {
			return nil, err
		}
		if err := repeated(roles, groups); err != nil {
			return nil, err
		}
	} else if flags.roles != nil {
		return nil, cmdkit.Usagef("--role needs a file of security groups")
	}
	return roles, nil
}

// findRoles returns the roles that a flag means by name.
func findRoles(flag, name string, flows []sgrules.Flow) ([]sgrules.Role, error) {
	known := []sgrules.Role{sgrules.ControlPlane, sgrules.Worker, sgrules.AnyNode}
	if flows != nil {
		known = append(known, sgrules.Admin, sgrules.Client, sgrules.LoadBalancer)
	}
	for _, f := range flows {
		for _, role := range []sgrules.Role{f.From, f.To} {
			if !slices.Contains(known, role) {
				known = append(known, role)
			}
		}
	}
	if !slices.Contains(known, sgrules.Role(name)) {
		return nil, &errtypes.Finding{
			Reason: errtypes.NotFound, Field: "--" + flag,
			Message: "the cluster has no role " + phrase.Quote(name), Hint: "the roles are: " + join(known, ", "),
		}
	}
	return expandRole(name), nil
}

// repeated refuses a role's group that two files hold. They could be two
// versions of it, two parts, or two groups that have one Terraform address.
func repeated(roles map[sgrules.Role]sgrules.Endpoint, groups sgrules.Groups) error {
	used := map[string]errtypes.Position{}
	for _, e := range roles {
		for _, g := range e.Groups {
			used[g.ID] = g.Position
		}
	}
	var faults errtypes.Findings
	for _, g := range groups {
		if at, ok := used[g.ID]; ok && at != g.Position {
			faults = append(faults, errtypes.Finding{
				Reason: errtypes.Duplicate, Position: g.Position, Related: []errtypes.Position{at},
				Message: fmt.Sprintf("the group %s is also at %s", phrase.Quote(g.ID), at), Hint: "give each group in one file",
			})
		}
	}
	return faults.Err()
}
