package sgcmd

import (
	"errors"
	"net/netip"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/sgrules"
)

// clusterFlags holds the flags that describe a cluster.
type clusterFlags struct {
	distro, cni, apiPort, nodePorts    string
	vpc, admins, clients, pods, public []string
	flows, networks, omit              []string
	nlb                                string
	preserveClientIP, unwrapped        bool
}

func newClusterFlags(cmd *cobra.Command) *clusterFlags {
	c, f := &clusterFlags{}, cmd.Flags()
	f.SortFlags = false
	f.StringVar(&c.distro, "distro", "", "the `DISTRO`: "+join(cluster.Distros()))
	f.StringVar(&c.cni, "cni", "", "the `CNI`, if not the distribution's own: "+join(cluster.CNIs()))
	addAddressFlags(cmd, &c.vpc, &c.admins, &c.clients)
	f.StringArrayVar(&c.pods, "pod-cidr", nil, "a `CIDR` of the pod network, for host firewalls")
	f.StringArrayVar(&c.public, "public-cidr", nil, "a public `CIDR` of the nodes, if they call the API at a public address")
	f.StringVar(&c.nodePorts, "nodeport-range", "", "the NodePort `RANGE` (default 30000-32767, or 32768-35535 on mke)")
	f.StringVar(&c.apiPort, "api-port", "", "the API server's `PORT` (default 6443, or 443 on eks)")
	f.StringVar(&c.nlb, "nlb", "", "nodes call the API through an NLB of this `SCHEME`: internal or internet-facing")
	f.BoolVar(&c.preserveClientIP, "preserve-client-ip", true, "whether the load balancer of --nlb preserves client addresses")
	f.BoolVar(&c.unwrapped, "unwrapped", false, "some pod traffic has no overlay, as in Calico's CrossSubnet modes")
	f.StringArrayVar(&c.flows, "flow", nil, "a flow of your own, as `NAME=FROM,TO,TRAFFIC[,REASON]`")
	f.StringArrayVar(&c.networks, "network", nil, "addresses for a role that --flow uses, as `ROLE=CIDR`")
	f.StringSliceVar(&c.omit, "omit", nil, "leave out the built-in flows of this `NAME`")
	return c
}

// cluster returns the description, or every fault in it.
func (c *clusterFlags) cluster(cmd *cobra.Command) (sgrules.Cluster, error) {
	if c.distro == "" {
		return sgrules.Cluster{}, cmdkit.Usagef("--distro is needed: one of %s", join(cluster.Distros()))
	}
	var v values
	out := sgrules.Cluster{
		Distro: cluster.Distro(c.distro), CNI: cluster.CNI(c.cni), Unwrapped: c.unwrapped, Omit: c.omit,
		VPC: v.cidrs("vpc-cidr", c.vpc), Admins: v.cidrs("admin-cidr", c.admins), Clients: v.cidrs("client-cidr", c.clients),
		Pods: v.cidrs("pod-cidr", c.pods), PublicAddresses: v.cidrs("public-cidr", c.public),
		Networks: map[sgrules.Role][]netip.Prefix{},
	}
	var err error
	if cmd.Flags().Changed("nodeport-range") {
		out.NodePorts, err = cluster.ParsePortRange(c.nodePorts)
		v.note("nodeport-range", err)
	}
	if cmd.Flags().Changed("api-port") {
		out.APIPort, err = hostport.ParsePort(c.apiPort)
		v.note("api-port", err)
	}
	switch c.nlb {
	case "":
	case "internal", "internet-facing":
		out.NLB = &sgrules.NLB{Internal: c.nlb == "internal", PreserveClientIP: &c.preserveClientIP}
	default:
		return out, cmdkit.Usagef("--nlb takes internal or internet-facing, not %s", phrase.Quote(c.nlb))
	}
	if err := c.addOwn(&out, &v); err != nil {
		return out, err
	}
	if err := v.faults.Err(); err != nil {
		return out, err
	}
	return out, byFlag(out.Check()).Err()
}

func (c *clusterFlags) addOwn(out *sgrules.Cluster, v *values) error {
	for _, text := range c.networks {
		role, cidrs, err := pair("network", "ROLE=CIDR", text)
		if err != nil {
			return err
		}
		out.Networks[sgrules.Role(role)] = append(out.Networks[sgrules.Role(role)], v.cidrs("network", []string{cidrs})...)
	}
	for _, text := range c.flows {
		name, rest, _ := strings.Cut(text, "=")
		parts := strings.SplitN(rest, ",", 4)
		if len(parts) < 3 {
			return cmdkit.Usagef("--flow takes NAME=FROM,TO,TRAFFIC[,REASON], as in ssh=admin,node,22/tcp, not %s", phrase.Quote(text))
		}
		parts = append(parts, name) // the default reason
		traffic, err := sgrules.ParseTraffic(parts[2])
		v.note("flow", err)
		out.Extra = append(out.Extra, sgrules.Flow{
			Name: name, From: sgrules.Role(strings.TrimSpace(parts[0])), To: sgrules.Role(strings.TrimSpace(parts[1])),
			Traffic: traffic, Reason: strings.TrimSpace(parts[3]),
		})
	}
	return nil
}

// values reads the values of flags, and gathers their faults.
type values struct{ faults errtypes.Findings }

func (v *values) note(flag string, err error) {
	for _, f := range errtypes.FindingsOf(err) {
		f.Field = "--" + flag
		v.faults = append(v.faults, f)
	}
}

// cidrs reads a flag that may be repeated or hold a list. It refuses an empty
// value, which is usually a shell variable that was not set.
func (v *values) cidrs(flag string, texts []string) []netip.Prefix {
	var cidrs []netip.Prefix
	for _, text := range texts {
		items := strings.Fields(strings.ReplaceAll(text, ",", " "))
		if len(items) == 0 {
			v.note(flag, &errtypes.Finding{Reason: errtypes.Empty, Message: "the list is empty", Hint: "give a CIDR, or leave the flag out"})
		}
		for _, item := range items {
			_, err := sgrules.ParseCIDR(item)
			v.note(flag, err)
			cidr, _ := netip.ParsePrefix(item) // With its host bits, of which the library warns.
			cidrs = append(cidrs, cidr)
		}
	}
	return cidrs
}

// byFlag makes findings about a Cluster or its options name flags, not fields.
func byFlag(findings errtypes.Findings) errtypes.Findings {
	flags := map[string]string{
		"distro": "--distro", "cni": "--cni", "vpc": "--vpc-cidr", "admins": "--admin-cidr", "clients": "--client-cidr",
		"pods": "--pod-cidr", "publicAddresses": "--public-cidr", "egress": "--egress-cidr", "nlb": "--nlb", "omit": "--omit",
		"extra": "--flow", "networks": "--network", "roles": "--role", "firewall": "--firewall", "groups": "--role", "role": "--for",
	}
	for i, f := range findings {
		field, _, _ := strings.Cut(strings.ReplaceAll(f.Field, "[", "."), ".")
		if flag, ok := flags[field]; ok && f.Line == 0 {
			findings[i].Field = flag
		}
	}
	return findings
}

func errByFlag(err error) error {
	if errors.As(err, new(*errtypes.Finding)) {
		return byFlag(errtypes.FindingsOf(err)).Err()
	}
	return err
}
