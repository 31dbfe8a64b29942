package checker

import (
	"io/fs"
	"net/netip"
	"path"
	"sync"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/gitignore"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/source"
)

const configName = ".clustercfg.yaml"

var ruleBadConfig = rules.Add(errtypes.RuleInfo{
	Rule: "clustercfg/bad-config", Reason: errtypes.InvalidValue,
	Summary: "A " + configName + " has an unknown key or a wrong value.",
	Detail:  "A config with an error is not used at all, and nothing below it is fixed.",
	Bad:     errtypes.Example{configName: "kubernets: \"1.34\"\n", "Corefile": exampleCorefile},
	Good:    errtypes.Example{configName: "kubernetes: \"1.34\"\n", "Corefile": exampleCorefile},
})

// A config is a .clustercfg.yaml. Its paths are .gitignore patterns that start
// at its folder.
type config struct {
	Settings
	folder   *folder
	format   string
	exclude  gitignore.List
	ignores  []configIgnore
	grades   []grade
	clusters []*configCluster
	fields   []*configField
}

type configIgnore struct {
	rule  errtypes.Rule
	paths gitignore.List // nil for all
	at    errtypes.Position
}

type configCluster struct {
	Settings
	paths gitignore.List
	at    errtypes.Position
}

var configShape = sync.OnceValue(func() *schema.Shape {
	text := schema.Text.NeverEmpty()
	texts := schema.ListOf(text)
	cidrs := schema.ListOf(text.That(func(text string) *errtypes.Finding {
		if _, err := sgrules.ParseCIDR(text); err != nil {
			return &errtypes.Finding{Reason: errtypes.InvalidValue, Message: "this is not a CIDR", Hint: "write it like 10.40.0.0/16"}
		}
		return nil
	}))
	settings := schema.Fields{
		"kubernetes":                      text.That(judgeKubernetes),
		"coredns":                         text.That(judgeCoreDNS),
		"plugins":                         texts,
		"distro":                          text.That(oneOf(cluster.Distros()...)),
		"cni":                             text.That(oneOf(cluster.CNIs()...)),
		"context root":                    text,
		"vpcCIDRs adminCIDRs clientCIDRs": cidrs,
		"roles":                           schema.Object(schema.Fields{"control-plane worker node": texts}),
		"workerPools":                     schema.MapOf(texts),
	}
	return schema.Object(settings, schema.Fields{
		"version":    schema.Int32.That(judgeConfigVersion),
		"strict":     schema.Bool,
		"format":     text.That(oneOf("text", "json", "github", "sarif")),
		"exclude":    texts,
		"severity":   schema.MapOf(text.That(oneOf("error", "warning")).NeverNull()),
		"ignore":     schema.ListOf(schema.Object(schema.Fields{"rule why": schema.Text, "paths": texts})),
		"durations":  schema.ListOf(durationEntryShape()),
		"references": schema.ListOf(referenceEntryShape()),
		"clusters":   schema.ListOf(schema.Object(settings, schema.Fields{"name": text, "paths": texts})),
	})
})

// JSONSchema returns the JSON Schema of .clustercfg.yaml, for an editor.
func JSONSchema() ([]byte, error) { return configShape().JSON("", 0).Document(configName) }

func judgeConfigVersion(version string) *errtypes.Finding {
	if version == "1" {
		return nil
	}
	return &errtypes.Finding{
		Reason: errtypes.UnsupportedVersion, Message: "this clustercfg reads only version 1 of the file", Hint: "upgrade clustercfg",
	}
}

// readConfig returns the config in src, or nil if it has an error.
func (t *tree) readConfig(src *source.Text, dir *folder) *config {
	stream, err := yamltree.Parse(src, yamltree.Options{})
	if err != nil {
		t.report.Findings = append(t.report.Findings, errtypes.FindingsOf(err)...)
		return nil
	}
	root := stream.Document(0)
	faults := schema.Checker{
		Program: "clustercfg", Rules: schema.Rules{UnknownField: ruleBadConfig.Rule, InvalidValue: ruleBadConfig.Rule}, Literal: true, NoFixes: true,
	}.Check(root, configShape()).Findings
	faults = append(faults, root.Duplicates()...)
	refuse := func(at yamltree.Place, message, hint string) {
		faults = append(faults, *at.Breaks(ruleBadConfig, message, hint))
	}
	for i, doc := range stream.Documents() {
		if i > 0 && doc.Node().Kind() != yamltree.KindNull {
			refuse(doc, "the file has a second document", "join it with the first")
		}
	}
	settings := func(at yamltree.Place) Settings {
		s := settingsOf(at.Node())
		if name := at.Node().Get("root").Text(); name != "" {
			if s.Root = path.Join(dir.path, name); path.IsAbs(name) || !t.isDir(s.Root) {
				refuse(at.Key("root"), "there is no such folder", "give its path from the folder of this file")
			}
		}
		return s
	}

	c := &config{Settings: settings(root), folder: dir, format: root.Node().Get("format").Text(), exclude: patterns(root.Node().Get("exclude"))}
	for _, item := range root.Key("ignore").Items() {
		c.ignores = append(c.ignores, configIgnore{errtypes.Rule(item.Node().Get("rule").Text()), patterns(item.Node().Get("paths")), item.Key("rule").Position()})
	}
	for rule, severity := range root.Node().Get("severity").Fields() {
		c.grades = append(c.grades, grade{errtypes.Rule(rule), collect.ErrorIf(severity.Text() == "error"), root.Key("severity", rule).KeyPosition()})
	}
	for _, item := range root.Key("clusters").Items() {
		entry := &configCluster{settings(item), patterns(item.Node().Get("paths")), item.Position()}
		if entry.paths == nil {
			refuse(item, "the cluster has no paths", "list its folders and files under paths")
		}
		c.clusters = append(c.clusters, entry)
	}
	if faults.Err() == nil {
		c.fields = readFieldEntries(root, refuse)
	}
	if t.report.Findings = append(t.report.Findings, faults...); faults.Err() != nil {
		return nil
	}
	return c
}

func (t *tree) isDir(name string) bool {
	if t.fsys == nil {
		return false
	}
	info, err := fs.Stat(t.fsys, name)
	return err == nil && info.IsDir()
}

func settingsOf(n *yamltree.Node) Settings {
	s := Settings{
		Kubernetes: n.Get("kubernetes").Text(), CoreDNS: n.Get("coredns").Text(), Plugins: texts(n.Get("plugins")),
		Distro: cluster.Distro(n.Get("distro").Text()), CNI: cluster.CNI(n.Get("cni").Text()), Context: n.Get("context").Text(),
		VPC: cidrs(n.Get("vpcCIDRs")), Admins: cidrs(n.Get("adminCIDRs")), Clients: cidrs(n.Get("clientCIDRs")),
		Strict: n.Get("strict").Text() == "true",
	}
	for key, prefix := range map[string]sgrules.Role{"roles": "", "workerPools": sgrules.Worker + "/"} {
		for name, groups := range n.Get(key).Fields() {
			if s.Roles == nil {
				s.Roles = map[sgrules.Role][]string{}
			}
			s.Roles[prefix+sgrules.Role(name)] = texts(groups)
		}
	}
	return s
}

func texts(list *yamltree.Node) []string {
	var texts []string
	for _, item := range list.Items() {
		texts = append(texts, item.Text())
	}
	return texts
}

// patterns also takes a leading "./", which means nothing to git but is natural here.
func patterns(list *yamltree.Node) gitignore.List {
	lines := texts(list)
	for i, line := range lines {
		switch {
		case line == "." || line == "./":
			lines[i] = "*"
		case len(line) > 2 && line[:2] == "./":
			lines[i] = line[1:]
		}
	}
	return gitignore.Parse(lines)
}

func cidrs(list *yamltree.Node) []netip.Prefix {
	var cidrs []netip.Prefix
	for _, text := range texts(list) {
		cidr, _ := sgrules.ParseCIDR(text) // The shape has judged it.
		cidrs = append(cidrs, cidr)
	}
	return cidrs
}
