package checker

import (
	"cmp"
	"errors"
	"maps"
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/lazy"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/hostfw"
	"github.com/clustercfg/clustercfg/sgrules/sgjson"
	"github.com/clustercfg/clustercfg/source"
)

var ruleBadRoles = rules.Add(errtypes.RuleInfo{
	Rule: "clustercfg/bad-roles", Reason: errtypes.NotFound, Former: []errtypes.Rule{"clustercfg/bad-config"},
	Summary: "The security groups or host firewalls cannot be given to the cluster's roles.",
	Bad:     errtypes.Example{configName: "roles: {node: [sg-2]}\n", "groups.json": exampleGroups},
	Good:    errtypes.Example{configName: "roles: {node: [sg-1]}\n", "groups.json": exampleGroups},
})

const exampleGroups = `{"SecurityGroups": [{"GroupId": "sg-1", "IpPermissions": []}]}` + "\n"

func securityGroupsFormat() *format {
	return &format{
		name: SecurityGroups, noun: "security-group file",
		marks:  []string{`"IpPermissions"`, `"IsEgress"`, `"aws_security_group`, `"aws_vpc_security_group`, `"aws_default_security_group`},
		isText: func(d *document) bool { return sgjson.Recognize(d.src) },
		read:   readSecurityGroups,
		rules:  sgrules.CheckRules(),
	}
}

func readSecurityGroups(g *group, d *document) (func() errtypes.Report, error) {
	groups, err := sgjson.Load(d.src)
	if errors.Is(err, errtypes.UnsupportedVersion) && !d.isDemanded() { // That is no fault of the file.
		f := errtypes.FindingsOf(err)[0]
		d.unread = &errtypes.Skip{Position: f.Position, What: "the security groups", Why: strings.TrimSuffix(f.Message+"; "+f.Hint, "; ")}
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if len(groups) > 0 || d.isDemanded() {
		keep(g, d, groups)
	}
	return func() (report errtypes.Report) {
		for _, group := range groups {
			report.Findings = append(report.Findings, group.Check(g.opts.Network.CheckOptions)...)
		}
		return report
	}, nil
}

// A ruleset is a file of a host firewall. Its reader takes all of a host's together.
type ruleset struct{}

// nftJSON matches the start of what "nft --json" prints, which no reader takes.
var nftJSON = lazy.Regexp(`^\s*\{\s*"nftables":\s*\[\s*\{`)

func firewallFormat() *format {
	return &format{
		name: Firewall, noun: "host firewall",
		marks:  []string{"hook input", "hook forward", "hook prerouting", "flush ruleset", "\nCOMMIT", "\rCOMMIT", "</zone>", "Status: active", `"nftables":`},
		isText: func(d *document) bool { return hostfw.Recognize(d.src) || nftJSON().Match(d.src.Content()) },
		read:   readFirewall,
	}
}

func readFirewall(g *group, d *document) (func() errtypes.Report, error) {
	if d.isDemanded() {
		keep(g, d, ruleset{})
		return nil, nil
	}
	if nftJSON().Match(d.src.Content()) {
		d.unread = &errtypes.Skip{Position: d.src.At(0, 0), What: "a host firewall", Why: "it is nft's JSON; give the output of nft list ruleset, without --json"}
		return nil, nil
	}
	_, err := hostfw.Load(d.src)
	if err == nil {
		keep(g, d, ruleset{})
	}
	// A script that does not start from nothing may add to a table that another file fills.
	if errors.Is(err, errtypes.NotFound) && !containsAny(d.src.Content(), "flush ruleset") {
		f := errtypes.FindingsOf(err)[0]
		f.Severity, f.Hint = errtypes.Warning, "this is sound only if another file adds the chain first; check the output of nft list ruleset"
		return func() errtypes.Report { return reportOf(&f) }, nil
	}
	return nil, err
}

// nodes returns the groups and firewalls of each role. Those that the caller has named
// replace any that were found. If one of them is faulty there are none, since the
// rest would be misjudged.
func (g *group) nodes(pods []netip.Prefix) map[sgrules.Role]sgrules.Endpoint {
	if slices.ContainsFunc(g.documents, func(d *document) bool { return d.err != nil && isNetwork(d.file.format) }) {
		return nil
	}
	nodes, err := g.groupsByRole()
	if nodes == nil {
		nodes = map[sgrules.Role]sgrules.Endpoint{}
	}
	rulesets := g.rulesetsByRole()
	for _, role := range slices.Sorted(maps.Keys(rulesets)) {
		host := g.opts.Network.Hosts[role]
		host.Pods = orElse(host.Pods, pods)
		firewall, fault := hostfw.LoadAll(rulesets[role], host)
		nodes[role], err = sgrules.Endpoint{Groups: nodes[role].Groups, Firewall: firewall}, errors.Join(err, fault)
	}
	for _, f := range errtypes.FindingsOf(err) {
		f.Rule = cmp.Or(f.Rule, ruleBadRoles.Rule)
		g.out.Add(f)
	}
	if err != nil {
		return nil
	}
	return nodes
}

func demanded[T any](values []parsed[T]) []parsed[T] {
	return where(values, func(p parsed[T]) bool { return p.isDemanded() })
}

func (g *group) groupsByRole() (map[sgrules.Role]sgrules.Endpoint, error) {
	files := demanded(kept[sgrules.Groups](g))
	if files == nil {
		file, ok := sole(g, kept[sgrules.Groups](g), func(*document) bool { return true }, "files of security groups")
		if !ok {
			return nil, nil
		}
		files = append(files, file)
	}
	var groups sgrules.Groups
	for _, f := range files {
		groups = append(groups, f.value...)
	}
	nodes, err := groups.ByRole(g.Roles)
	// A lone group that was only found may be anything's, unless the files are known to be a cluster's.
	stray := len(groups) == 1 && !g.stated && g.Distro == "" && len(g.clusters()) == 0
	faults := errtypes.FindingsOf(err)
	if len(g.Roles) == 0 && !files[0].isDemanded() && (len(faults) > 0 || stray) {
		g.skip(files[0].document, admitTraffic, "needs the groups of each role; list them under \"roles\" in "+configName)
		return nil, nil
	}
	for i, f := range faults {
		faults[i].Position = cmp.Or(f.Position, files[0].position)
	}
	return nodes, faults.Err()
}

// rulesetsByRole returns the files of each role's firewall. Several that were only found
// are one host's if they are the zones of firewalld, or iptables' rules for each family.
func (g *group) rulesetsByRole() map[sgrules.Role][]*source.Text {
	files := orElse(demanded(kept[ruleset](g)), kept[ruleset](g))
	byRole := map[sgrules.Role][]*source.Text{}
	var endings []string
	for _, f := range files {
		endings = append(endings, path.Ext(f.name))
		for _, given := range orElse(f.file.roles, []sgrules.Role{sgrules.AnyNode}) {
			for _, role := range given.Expand() {
				if !slices.Contains(byRole[role], f.src) {
					byRole[role] = append(byRole[role], f.src)
				}
			}
		}
	}
	slices.Sort(endings)
	if len(files) > 1 && !files[0].isDemanded() && !slices.Equal(endings, []string{".v4", ".v6"}) && !slices.Equal(slices.Compact(endings), []string{".xml"}) {
		g.skip(files[0].document, admitTraffic, "several host firewalls were found; name each as the firewall of its role")
		return nil
	}
	return byRole
}
