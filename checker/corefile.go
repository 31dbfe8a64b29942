package checker

import (
	"bytes"
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/lazy"
)

func corefileFormat() *format {
	return &format{
		name: Corefile, noun: "Corefile",
		marks:    []string{"Corefile", ".:53 {", "forward . ", "in-addr.arpa", "fallthrough", "kubernetes cluster.local", ".override", ".server:", `.server"`},
		named:    isCorefileName,
		isText:   isCorefile,
		headers:  []string{header("kind", "ConfigMap"), `(?m)^\s+"?(Corefile|[\w.-]+\.override)"?:`},
		ownsName: baseMatches("Corefile"),
		read:     readCorefile,
		finish:   checkFragments,
		rules:    corefile.CheckRules(),
	}
}

func isCorefileName(name string) bool {
	base := path.Base(name)
	ext := path.Ext(base)
	return strings.EqualFold(ext, ".Corefile") || strings.TrimSuffix(base, ext) == "Corefile" && ext != ".yaml" && ext != ".yml" && ext != ".json"
}

// customConfigMap is the ConfigMap whose keys k3s and AKS import.
const customConfigMap = "coredns-custom"

// isFragment reports whether d, if it is for CoreDNS, can only be read as an import.
func isFragment(d *document) bool {
	return hasImportedKey(d) || hasOtherCustomKey(d) || d.base() != "Corefile" && !d.isDemanded() && startsWithPlugin(d)
}

// hasImportedKey reports whether d has a name that k3s and AKS import, and is meant for CoreDNS.
func hasImportedKey(d *document) bool {
	ext := path.Ext(d.name)
	if ext != ".override" && ext != ".server" {
		return false
	}
	if d.isDemanded() && (d.outer == nil || d.name == d.file.key) {
		return true
	}
	return strings.Contains(configMapName(d), "dns") || d.configMap() != nil && d.outer.object.Node().Get("data", "Corefile") != nil
}

func configMapName(d *document) string {
	if configMap := d.configMap(); configMap != nil {
		return nameOf(configMap.object)
	}
	return ""
}

// hasOtherCustomKey reports whether d is a key of coredns-custom that k3s and AKS pass over.
func hasOtherCustomKey(d *document) bool {
	return configMapName(d) == customConfigMap && !hasImportedKey(d) && !isCorefileName(d.name)
}

// startsWithPlugin knows the plugins that are commonly kept in a file of their own.
func startsWithPlugin(d *document) bool {
	return slices.Contains([]string{"cache", "errors", "file", "forward", "hosts", "kubernetes", "log", "rewrite", "template"}, firstWord(d.src.Content()))
}

// serverBlock matches the line that opens a block for a zone.
var serverBlock = lazy.Regexp(`^(\(\w+\)|[\w.:/, -]*[.:][\w.:/, -]*?)\s*\{$`)

var opensBlock = lazy.Regexp(`(^|\s)\{(\s|$)`)

func isCorefile(d *document) bool {
	first, _, _ := strings.Cut(firstLine(d.src.Content()), "#")
	first = strings.TrimSpace(first)
	if hasImportedKey(d) || hasOtherCustomKey(d) && (startsWithPlugin(d) || serverBlock().MatchString(first) && !strings.HasSuffix(first, ": {")) {
		return true
	}
	if isCorefileName(d.base()) && !strings.HasPrefix(first, "apiVersion:") {
		// Corefile.prod is one, and Corefile.dockerfile is not.
		return !strings.HasPrefix(d.base(), "Corefile.") || strings.HasPrefix(first, "import ") || opensBlock().Match(d.src.Content())
	}
	if !strings.HasSuffix(first, "{") || strings.HasSuffix(first, ": {") || !serverBlock().MatchString(first) {
		return false
	}
	// Caddy has the same syntax, but none of these directives.
	for line := range lines(d.src.Content()) {
		if word, _, _ := strings.Cut(line, " "); slices.Contains([]string{"forward", "kubernetes", "hosts", "loop", "loadbalance", "whoami"}, word) {
			return true
		}
	}
	return false
}

// A fragment is a part of a Corefile, which a whole one may import.
type fragment struct{ *corefile.File }

func readCorefile(g *group, d *document) (func() errtypes.Report, error) {
	f, err := parseCorefile(d)
	if err != nil {
		return nil, err
	}
	if isFragment(d) {
		keep(g, d, fragment{f})
		return nil, nil
	}
	keep(g, d, f)
	return func() errtypes.Report { return g.checkCorefile(f, d) }, nil
}

func parseCorefile(d *document) (*corefile.File, error) {
	switch {
	case hasImportedKey(d): // The reader goes by the name too.
	case isFragment(d) && startsWithPlugin(d):
		return corefile.Load(d.src.WithKey(".override"))
	case d.outer != nil:
		return corefile.Load(d.src.WithKey("Corefile"))
	}
	return corefile.Load(d.src)
}

// checkFragments checks those that no Corefile has imported, and so checked.
func checkFragments(g *group) {
	var customs []*document // the ConfigMaps coredns-custom
	keys := map[*document][]parsed[errtypes.Findings]{}
	for _, f := range kept[fragment](g) {
		d := f.document
		if g.imported[configMapKey{d.configMap(), d.name}] || g.tooManyFindings(d) {
			continue
		}
		if !hasImportedKey(d) && !slices.ContainsFunc(g.serversOf(d), func(s dnsServer) bool { return s.corefile == d.name }) {
			g.add(d, notImported(f.value.File, d))
		}
		report := g.checkCorefile(f.value.File, d)
		if g.add(d, report); hasImportedKey(d) && configMapName(d) == customConfigMap && len(g.serversOf(d)) == 0 {
			if keys[d.outer] = append(keys[d.outer], parsed[errtypes.Findings]{report.Findings, d}); len(keys[d.outer]) == 1 {
				customs = append(customs, d.outer)
			}
		}
	}
	for _, configMap := range customs {
		g.add(keys[configMap][0].document, g.checkAsShipped(keys[configMap]))
	}
}

// checkCorefile checks a Corefile for each container that runs it.
func (g *group) checkCorefile(f *corefile.File, d *document) (report errtypes.Report) {
	servers := g.serversOf(d)
	if len(servers) == 0 {
		servers = []dnsServer{{nodeCache: isCacheBase(f, d)}}
		if servers[0].nodeCache && !g.opts.DNS.NodeCache {
			g.skip(d, "that node-cache reads this file and replaces its __PILLAR__ placeholders", "no workload that mounts it was found")
		}
	}
	for _, server := range servers {
		report.Add(g.checkForServer(f, d, server))
	}
	return report
}

// notImported reports a fragment that nothing is known to import.
func notImported(f *corefile.File, d *document) errtypes.Report {
	if !hasOtherCustomKey(d) || bytes.Contains(d.outer.src.Content(), []byte("import ")) { // Another key may import it.
		return errtypes.Report{Skipped: []errtypes.Skip{{Position: d.position, What: "that a Corefile imports this text", Why: "it is only a part of a Corefile"}}}
	}
	ignored := corefile.NotImported(d.name, f)
	ignored.Position = d.outer.object.Key("data", d.name).Position()
	return reportOf(&ignored)
}

// isCacheBase reports whether a Corefile has the placeholders that node-cache
// replaces at its start, binds an address that pods can reach, and lacks the plugin
// that only CoreDNS has.
func isCacheBase(f *corefile.File, d *document) bool {
	text := d.src.Content()
	return containsAny(text, "__PILLAR__CLUSTER__DNS__", "__PILLAR__UPSTREAM__SERVERS__") &&
		hasPlugin(f, "bind") && !containsAny(text, "bind 127.") && !hasPlugin(f, "kubernetes")
}

func (g *group) checkForServer(f *corefile.File, d *document, server dnsServer) errtypes.Report {
	version := cmp.Or(g.CoreDNS, server.image)
	switch err := corefile.ValidateVersion(version); {
	case errors.Is(err, errtypes.UnsupportedVersion):
		return errtypes.Report{Skipped: []errtypes.Skip{{Position: d.position, What: "the plugins of a Corefile", Why: errtypes.FindingsOf(err)[0].Message}}}
	case err != nil: // The tag is missing, or is a placeholder.
		version = "coredns:latest"
	}
	opts := corefile.CheckOptions{
		CoreDNSVersion: version, ExtraPlugins: g.Plugins, NodeCache: server.nodeCache || g.opts.DNS.NodeCache, ProbePorts: g.opts.DNS.ProbePorts,
		Expand: g.filesAround(d, server),
		Open:   d.open, CustomBuild: server.custom, OfficialBuild: server.stock,
		UnknownBuild: d.outer == nil && g.CoreDNS == "", // Outside a cluster, custom builds are common.
	}
	// A pod may mount a second Corefile that it only imports, or does not read.
	if d.name == server.corefile {
		opts.ProbePorts = slices.Concat(opts.ProbePorts, server.probes)
	}
	report := f.Check(opts)
	if g.CoreDNS != "" && server.image != "" {
		return withoutFixes(report)
	}
	return report
}
