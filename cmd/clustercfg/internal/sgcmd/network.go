package sgcmd

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/checkkit"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/sgrules"
)

// A Network holds the flags that give "clustercfg check" its security groups,
// firewalls and addresses. They mean the same as in "sg check".
type Network struct {
	files                []string
	hosts                *hostFlags
	groups               *groupFlags
	vpc, admins, clients []string
	flows                []sgrules.Flow // those of the cluster, if they may have roles of their own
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

// AddTo gives a check the files as inputs, and the other flags as options.
func (n *Network) AddTo(cmd *cobra.Command, c *checkkit.Check) (err error) {
	var v values
	c.VPC, c.Admins, c.Clients = v.cidrs("vpc-cidr", n.vpc), v.cidrs("admin-cidr", n.admins), v.cidrs("client-cidr", n.clients)
	if c.Network.PrefixLists, err = n.groups.prefixLists(); err != nil || v.faults != nil {
		return errors.Join(v.faults.Err(), err)
	}
	if n.groups.roles != nil {
		if c.Roles, err = n.groups.refs(n.flows); err != nil {
			return err
		}
	}
	for _, path := range n.files {
		if err := c.Add(cmd, path, checker.Input{Format: checker.SecurityGroups}); err != nil {
			return err
		}
	}
	return n.hosts.addTo(cmd, c, n.flows)
}

func addAddressFlags(cmd *cobra.Command, vpc, admins, clients *[]string) {
	f := cmd.Flags()
	f.StringArrayVar(vpc, "vpc-cidr", nil, "a `CIDR` of the VPC, where nodes are and health checks come from")
	f.StringArrayVar(admins, "admin-cidr", nil, "a `CIDR` that may use the API")
	f.StringArrayVar(clients, "client-cidr", nil, "a `CIDR` that may use NodePort Services (default: the admin CIDRs)")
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
	if !slices.Contains(known, sgrules.Role(name).Base()) {
		return nil, &errtypes.Finding{
			Reason: errtypes.NotFound, Field: "--" + flag,
			Message: "the cluster has no role " + phrase.Quote(name), Hint: "the roles are: " + join(known),
		}
	}
	return sgrules.Role(name).Expand(), nil
}
