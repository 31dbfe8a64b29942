package checker

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/hostfw"
	"github.com/clustercfg/clustercfg/sgrules/sgjson"
)

func securityGroupsFormat() *format {
	marks := []string{`"IpPermissions"`, `"IsEgress"`, `"aws_security_group`, `"aws_vpc_security_group`, `"aws_default_security_group`}
	has := func(d *document, texts ...string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return bytes.Contains(d.src.Content(), []byte(text)) })
	}
	return &format{
		name: SecurityGroups, noun: "security-group file",
		marks: marks,
		isText: func(d *document) bool {
			// Terraform's own JSON syntax, and API descriptions, have the marks too.
			return bytes.HasPrefix(bytes.TrimSpace(d.src.Content()), []byte("{")) && has(d, marks...) &&
				has(d, `"SecurityGroups":`, `"SecurityGroupRules":`, `"terraform_version"`) && !has(d, `"shapes":`) && !onlyQuotesGroups(d.src.Content())
		},
		read: func(c *group, d *document) (func() errtypes.Report, error) {
			groups, err := sgjson.Read(d.src.Reader())
			if errors.Is(err, errtypes.UnsupportedVersion) && d.file.format == "" { // That is no fault of the file.
				f := errtypes.FindingsOf(err)[0]
				c.skip(f.Position, "the security groups", strings.TrimSuffix(f.Message+"; "+f.Hint, "; "))
				return nil, nil
			}
			if err != nil {
				return nil, err
			}
			if len(groups) > 0 {
				c.groups = append(c.groups, held[sgrules.Groups]{groups, d})
			}
			return func() errtypes.Report { return errtypes.Report{Findings: c.checkGroups(groups)} }, nil
		},
		rules: sgrules.CheckRules,
	}
}

// onlyQuotesGroups reports whether well-formed JSON is some other program's, with
// a plan or the AWS CLI's output somewhere inside it.
func onlyQuotesGroups(text []byte) bool {
	var top struct {
		SecurityGroups, SecurityGroupRules, Version json.RawMessage
		FormatVersion                               json.RawMessage `json:"format_version"`
		TerraformVersion                            json.RawMessage `json:"terraform_version"`
	}
	if json.Unmarshal(text, &top) != nil {
		return false
	}
	isTerraform := top.TerraformVersion != nil && (top.Version != nil || top.FormatVersion != nil)
	return top.SecurityGroups == nil && top.SecurityGroupRules == nil && !isTerraform
}

func (c *group) checkGroups(groups sgrules.Groups) (findings errtypes.Findings) {
	for _, g := range groups {
		findings = append(findings, g.Check(sgrules.CheckOptions{PrefixLists: c.opts.PrefixLists})...)
	}
	return findings
}

// firewallStart matches the first line, after comments, of a ruleset of nft,
// iptables-save or firewalld, and of what "ufw status" prints.
var firewallStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(table +((ip6?|inet|arp|bridge|netdev) +\S+|\S+ *\{)|flush ruleset|(add|create|delete|destroy|flush) table |` +
		`(add|flush) chain (ip6?|inet) |define\s+[\w-]+\s*=|` +
		`\*(filter|nat|mangle|raw|security)$|<zone[ >]|Status: (in)?active$)`)
})

// nftJSON matches the start of what "nft --json" prints, which no reader takes.
var nftJSON = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*\{\s*"nftables":\s*\[\s*\{`) })

func firewallFormat() *format {
	return &format{
		name: Firewall, noun: "host firewall",
		marks: []string{"hook input", "hook forward", "hook prerouting", "flush ruleset", "\nCOMMIT", "\rCOMMIT", "</zone>", "Status: active", `"nftables":`},
		isText: func(d *document) bool {
			for line := range lines(d.src.Content()) {
				if !strings.HasPrefix(line, "<?xml") && !strings.HasPrefix(line, `include "`) {
					isZone := strings.HasPrefix(line, "<zone")
					// Other programs have zones in XML too.
					return firewallStart().MatchString(line) && (!isZone || firewalldElement().Match(d.src.Content()))
				}
			}
			return false
		},
		read: func(c *group, d *document) (func() errtypes.Report, error) {
			_, err := hostfw.Read(d.src.Reader())
			if err == nil {
				c.firewalls = append(c.firewalls, d)
			}
			// A script that does not start from nothing may add to a table that another file fills.
			if errors.Is(err, errtypes.NotFound) && d.file.format == "" && !bytes.Contains(d.src.Content(), []byte("flush ruleset")) {
				f := errtypes.FindingsOf(err)[0]
				f.Severity, f.Hint = errtypes.Warning, "this is sound only if another file adds the chain first; check the output of nft list ruleset"
				c.report.Findings = append(c.report.Findings, f)
				return nil, nil
			}
			return nil, err
		},
		rules: sgrules.CheckRules,
	}
}

var firewalldElement = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<(short>|service name=|port (port|protocol)=|interface name=|source address=)|<zone target=`)
})

// checkNodes returns the rules of each role. If the distribution is known, it
// also checks that they admit all of its traffic.
func (c *group) checkNodes() map[sgrules.Role]sgrules.Endpoint {
	nodes := c.opts.Nodes
	if len(nodes) == 0 {
		nodes = c.foundNodes()
	}
	if len(nodes) == 0 {
		return nil
	}
	const flows = "that the security groups and firewalls admit the cluster's traffic"
	if c.Distro == "" {
		for _, node := range c.opts.Nodes {
			c.report.Findings = append(c.report.Findings, c.checkGroups(node.Groups)...)
		}
		c.skip(errtypes.Position{}, flows, "needs the distribution (--distro)")
		return nodes
	}
	description := sgrules.Cluster{Distro: c.Distro, CNI: c.CNI, VPC: c.VPC, Admins: c.Admins, Clients: c.Clients}
	if len(c.kubeadms) == 1 {
		describeWith(&description, c.kubeadms[0].value)
	} else if server, ok := c.k3sServer(); ok {
		describeWithK3s(&description, server.value)
	}
	report, err := sgrules.Evaluate(description, nodes, sgrules.CheckOptions{PrefixLists: c.opts.PrefixLists})
	for _, f := range errtypes.FindingsOf(err) {
		c.skip(f.Position, flows, f.Error())
	}
	c.report.Findings = append(c.report.Findings, report.Findings...)
	for _, flow := range report.Skipped {
		c.skip(errtypes.Position{}, "the flow "+flow.Name, "needs the addresses of its source and destination, from flags such as --admin-cidr and --vpc-cidr")
	}
	return nodes
}

func (c *group) foundNodes() map[sgrules.Role]sgrules.Endpoint {
	nodes := map[sgrules.Role]sgrules.Endpoint{}
	for role, groups := range c.groupsByRole() {
		nodes[role] = sgrules.Endpoint{Groups: groups}
	}
	for _, role := range []sgrules.Role{sgrules.ControlPlane, sgrules.Worker} {
		if firewall := c.hostFirewall(c.opts.Hosts[role]); firewall != nil {
			nodes[role] = sgrules.Endpoint{Groups: nodes[role].Groups, Firewall: firewall}
		}
	}
	return nodes
}

// groupsByRole gives the groups to the roles, if it is plain which has which. A
// lone group may be anything's, so it counts only if the user has said that the
// files are a cluster's.
func (c *group) groupsByRole() map[sgrules.Role]sgrules.Groups {
	file, ok := sole(c, c.groups, func(*document) bool { return true }, "files of security groups")
	if !ok {
		return nil
	}
	groups, roles := file.value, c.Roles
	_, noControlPlane := groups.Find(string(sgrules.ControlPlane))
	_, noWorker := groups.Find(string(sgrules.Worker))
	switch {
	case roles != nil:
	case noControlPlane == nil && noWorker == nil:
		roles = map[sgrules.Role][]string{sgrules.ControlPlane: {string(sgrules.ControlPlane)}, sgrules.Worker: {string(sgrules.Worker)}}
	case len(groups) == 1 && (c.stated || c.Distro != "" || len(c.kubeadms)+len(c.k3sNodes) > 0):
		roles = map[sgrules.Role][]string{sgrules.AnyNode: {groups[0].ID}}
	default:
		c.skip(file.position, "that the security groups admit the cluster's traffic", "needs the groups of each role (--role)")
	}
	byRole := map[sgrules.Role]sgrules.Groups{}
	for _, role := range slices.Sorted(maps.Keys(roles)) {
		for _, name := range roles[role] {
			g, err := groups.Find(name)
			for _, f := range errtypes.FindingsOf(err) {
				f.Rule, f.Position = ruleBadConfig, file.position
				c.report.Findings = append(c.report.Findings, f)
				return nil
			}
			for _, r := range []sgrules.Role{sgrules.ControlPlane, sgrules.Worker} {
				if role == r || role == sgrules.AnyNode {
					byRole[r] = append(byRole[r], g)
				}
			}
		}
	}
	return byRole
}

// hostFirewall returns the firewall of every node. Several files are one host's
// only if they are the zones of firewalld, or iptables' rules for each family.
func (c *group) hostFirewall(host hostfw.Options) sgrules.Firewall {
	if len(c.firewalls) == 0 {
		return nil
	}
	var files []io.Reader
	var kinds []string
	for _, d := range c.firewalls {
		files, kinds = append(files, d.src.Reader()), append(kinds, path.Ext(d.base()))
	}
	slices.Sort(kinds)
	if len(files) > 1 && !slices.Equal(kinds, []string{".v4", ".v6"}) && !slices.Equal(slices.Compact(kinds), []string{".xml"}) {
		c.skip(c.firewalls[0].position, "that the host firewalls admit the cluster's traffic", "several were found; give each to its role with --firewall")
		return nil
	}
	if host.Pods == nil && len(c.kubeadms) == 1 {
		pods, _ := c.kubeadms[0].value.PodSubnets() // Its own check reports a fault.
		host.Pods = pods.Value
	}
	firewall, err := hostfw.ReadAll(files, host)
	c.report.Findings = append(c.report.Findings, errtypes.FindingsOf(err)...)
	return firewall
}
