package sgcmd

import (
	"errors"
	"regexp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/crosscheck"
	"github.com/clustercfg/clustercfg/internal/cli/cmdkit"
	"github.com/clustercfg/clustercfg/sgrules"
)

// A Network holds the flags with which "clustercfg check" is given rules and
// addresses. They mean what they do for "sg check".
type Network struct {
	files, firewalls     []string
	groups               *groupFlags
	vpc, admins, clients []string
}

// NewNetwork gives cmd those flags.
func NewNetwork(cmd *cobra.Command) *Network {
	n, f := &Network{}, cmd.Flags()
	f.StringArrayVar(&n.files, "sg", nil, "a `FILE` of security groups, from the AWS CLI or Terraform")
	n.groups = newGroupFlags(cmd)
	addFirewallFlag(cmd, &n.firewalls)
	addAddressFlags(cmd, &n.vpc, &n.admins, &n.clients)
	return n
}

// Read reads the files and addresses into in.
func (n *Network) Read(cmd *cobra.Command, in *crosscheck.Input) error {
	var v values
	in.VPC, in.Admins, in.Clients = v.cidrs("vpc-cidr", n.vpc), v.cidrs("admin-cidr", n.admins), v.cidrs("client-cidr", n.clients)
	var listsErr, nodesErr error
	in.PrefixLists, listsErr = n.groups.prefixLists()
	in.Nodes, nodesErr = readNodes(cmd, n.groups, n.files, n.firewalls)
	return errors.Join(v.faults.Err(), listsErr, nodesErr)
}

func addAddressFlags(cmd *cobra.Command, vpc, admins, clients *[]string) {
	f := cmd.Flags()
	f.StringArrayVar(vpc, "vpc-cidr", nil, "a `CIDR` of the VPC, where nodes are and health checks come from")
	f.StringArrayVar(admins, "admin-cidr", nil, "a `CIDR` that may use the API")
	f.StringArrayVar(clients, "client-cidr", nil, "a `CIDR` that may use NodePort Services (default: the admin CIDRs)")
}

func addFirewallFlag(cmd *cobra.Command, firewalls *[]string) {
	cmd.Flags().StringArrayVar(firewalls, "firewall", nil, "the nftables ruleset of all nodes or of one role, as `[ROLE=]FILE`")
}

var roleAndFile = regexp.MustCompile(`^([\w-]+)=(.+)$`)

// readNodes gives each role its groups from files, and its firewalls.
func readNodes(cmd *cobra.Command, flags *groupFlags, files, firewalls []string) (map[sgrules.Role]sgrules.Endpoint, error) {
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
		if roles, err = flags.endpoints(groups); err != nil {
			return nil, err
		}
	} else if flags.roles != nil {
		return nil, cmdkit.Usagef("--role needs a file of security groups")
	}
	for _, path := range firewalls {
		role := string(sgrules.AnyNode)
		if m := roleAndFile.FindStringSubmatch(path); m != nil {
			role, path = m[1], m[2]
		}
		firewall, err := readFirewall(cmd, path)
		if err != nil {
			return nil, err
		}
		for _, r := range expandRole(role) {
			e := roles[r]
			e.Firewall = slices.Concat(e.Firewall, firewall)
			roles[r] = e
		}
	}
	return roles, nil
}
