package checker

import (
	"bytes"
	"cmp"
	"errors"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

func corefileFormat() *format {
	return &format{
		name: Corefile, noun: "Corefile",
		marks:   []string{"Corefile", ".:53 {", "forward . ", "in-addr.arpa", "fallthrough", "kubernetes cluster.local"},
		named:   isCorefileName,
		isText:  isCorefile,
		headers: []string{header("kind", "ConfigMap"), `(?m)^\s+"?(Corefile|[\w.-]+\.override)"?:`},
		read:    readCorefile,
		rules:   corefile.CheckRules,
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
	return hasImportedKey(d) || hasOtherCustomKey(d) || d.base() != "Corefile" && d.file.format == "" && startsWithPlugin(d)
}

func hasImportedKey(d *document) bool {
	ext := path.Ext(d.key)
	return (ext == ".override" || ext == ".server") && strings.Contains(nameOf(d.holder.object), "dns")
}

// hasOtherCustomKey reports whether d is a key of coredns-custom that k3s and AKS pass over.
func hasOtherCustomKey(d *document) bool {
	return d.holder != nil && nameOf(d.holder.object) == customConfigMap && !hasImportedKey(d) && !isCorefileName(d.key)
}

// startsWithPlugin knows the plugins that are commonly kept in a file of their own.
func startsWithPlugin(d *document) bool {
	return slices.Contains([]string{"cache", "errors", "file", "forward", "hosts", "kubernetes", "log", "rewrite", "template"}, firstWord(d.src.Content()))
}

// serverBlock matches the line that opens a block for a zone.
var serverBlock = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\(\w+\)|[\w.:/, -]*[.:][\w.:/, -]*?)\s*\{$`)
})

var opensBlock = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|\s)\{(\s|$)`) })

func isCorefile(d *document) bool {
	first := firstLine(d.src.Content())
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

func readCorefile(c *group, d *document) (func() errtypes.Report, error) {
	f, err := parseCorefile(d)
	if err != nil {
		return nil, err
	}
	if !isFragment(d) {
		c.corefiles = append(c.corefiles, held[*corefile.File]{f, d})
	}
	return func() errtypes.Report {
		if isFragment(d) && c.imported[configMapKey{d.holder, d.key}] {
			return errtypes.Report{}
		}
		var report errtypes.Report
		servers := c.serversOf(d)
		if isFragment(d) && !hasImportedKey(d) && !slices.ContainsFunc(servers, func(s dnsServer) bool { return s.corefile == d.key }) {
			report = notImported(d)
		}
		if len(servers) == 0 {
			servers = []dnsServer{{nodeCache: isCacheBase(held[*corefile.File]{f, d})}}
			if servers[0].nodeCache {
				report.Skipped = append(report.Skipped, errtypes.Skip{
					Position: d.position, What: "that node-cache reads this file and replaces its __PILLAR__ placeholders", Why: "no workload that mounts it was found",
				})
			}
		}
		for _, server := range servers {
			report.Add(c.checkCorefile(f, d, server))
		}
		return report
	}, nil
}

func parseCorefile(d *document) (*corefile.File, error) {
	switch {
	case hasImportedKey(d):
		return corefile.ReadKey(d.key, d.src.Reader())
	case isFragment(d) && startsWithPlugin(d):
		return corefile.ReadKey(".override", d.src.Reader())
	case d.holder != nil:
		return corefile.ReadKey("Corefile", d.src.Reader())
	}
	return corefile.Load(d.src)
}

// notImported reports a fragment that nothing is known to import.
func notImported(d *document) errtypes.Report {
	if !hasOtherCustomKey(d) || bytes.Contains(d.holder.src.Content(), []byte("import ")) { // Another key may import it.
		return errtypes.Report{Skipped: []errtypes.Skip{{Position: d.position, What: "that a Corefile imports this text", Why: "it is only a part of a Corefile"}}}
	}
	ending := ".server"
	if startsWithPlugin(d) {
		ending = ".override"
	}
	return errtypes.Report{Findings: errtypes.Findings{{
		Severity: errtypes.Warning, Reason: corefile.ReasonIgnored, Rule: "corefile/ignored-text", Position: d.holder.object.Key("data", d.key).Position(),
		Message: "k3s and AKS do not import the key " + phrase.Quote(d.key) + ", so it has no effect", Hint: "end its name in " + ending,
	}}}
}

// isCacheBase reports whether a Corefile has the placeholders that node-cache
// replaces at its start, and lacks the plugin that only CoreDNS has.
func isCacheBase(f held[*corefile.File]) bool {
	has := func(name string) bool { return bytes.Contains(f.src.Content(), []byte(name)) }
	return (has("__PILLAR__CLUSTER__DNS__") || has("__PILLAR__UPSTREAM__SERVERS__")) && !servesCluster(f)
}

func (c *group) checkCorefile(f *corefile.File, d *document, server dnsServer) errtypes.Report {
	version := cmp.Or(c.CoreDNS, server.image)
	switch err := versionFault(version); {
	case errors.Is(err, errtypes.UnsupportedVersion):
		return errtypes.Report{Skipped: []errtypes.Skip{{Position: d.position, What: "the plugins of a Corefile", Why: errtypes.FindingsOf(err)[0].Message}}}
	case err != nil: // The tag is missing, or is a placeholder.
		version = "coredns:latest"
	}
	opts := corefile.CheckOptions{
		CoreDNSVersion: version, ExtraPlugins: c.Plugins, NodeCache: server.nodeCache, Expand: c.filesAround(d, server),
		UnknownBuild: d.holder == nil && c.CoreDNS == "", // Outside a cluster, custom builds are common.
	}
	// A pod may mount a second Corefile that it only imports, or does not read.
	if d.key == server.corefile {
		opts.ProbePorts = server.probes
	}
	report := f.Check(opts)
	if server.custom {
		report.Findings = slices.DeleteFunc(report.Findings, func(f errtypes.Finding) bool {
			if f.Reason == corefile.ReasonUnknownPlugin {
				report.Skipped = append(report.Skipped, errtypes.Skip{Position: f.Position, What: "an unknown plugin", Why: "the image is a custom build of CoreDNS"})
			}
			return f.Reason == corefile.ReasonUnknownPlugin
		})
	}
	if c.CoreDNS != "" && server.image != "" {
		return withoutFixes(report)
	}
	return report
}

// versionFault returns why no Corefile can be checked for a release or an image, or nil.
func versionFault(version string) error {
	return new(corefile.File).Check(corefile.CheckOptions{CoreDNSVersion: version}).Findings.Err() // An empty file has no errors of its own.
}

// A dnsServer is a container that runs CoreDNS.
type dnsServer struct {
	image     string // without its registry, which may be a placeholder; empty for a custom build
	nodeCache bool
	custom    bool
	corefile  string // the name of the file that it starts on
	probes    []uint16
	mounts    []mount
}

// dnsWorkloadFormat is the workloads that say how their Corefile is run.
func dnsWorkloadFormat() *format {
	return &format{
		marks:    []string{"coredns", "node-cache", "-localip"},
		isObject: func(n *yamltree.Node) bool { return podSpec(n) != nil },
		read: func(c *group, d *document) (func() errtypes.Report, error) {
			spec := d.object.Key(podSpec(d.object.Node())...).Node()
			for _, container := range spec.Get("containers").Items() {
				if server, ok := dnsServerOf(container, spec); ok {
					c.dnsServers = append(c.dnsServers, held[dnsServer]{server, d})
				}
			}
			return nil, nil
		},
	}
}

func dnsServerOf(container, pod *yamltree.Node) (dnsServer, bool) {
	image := container.Get("image").Text()
	program, tag := splitImage(image)
	s := dnsServer{corefile: "Corefile", mounts: mountsOf(container, pod)}
	args := slices.Concat(texts(container.Get("command")), texts(container.Get("args")))
	flag := func(name string) int {
		return slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(strings.TrimLeft(arg, "-")+"=", name+"=") })
	}
	conf := flag("conf")
	switch {
	case strings.Contains(program, "node-cache") || flag("localip") >= 0: // It cannot start without that flag, whatever its image is called.
		s.nodeCache, s.image = true, "node-cache:latest"
	case strings.HasSuffix(program, "coredns"):
		s.image = "coredns:" + tag
	case conf >= 0 || container.Get("name").Text() == "coredns":
		s.custom = true
	default:
		return s, false // such as a sidecar
	}
	if conf >= 0 && !s.nodeCache {
		if _, file, ok := strings.Cut(args[conf], "="); ok {
			s.corefile = path.Base(file)
		} else if conf+1 < len(args) {
			s.corefile = path.Base(args[conf+1])
		}
	}
	for _, probe := range []string{"startupProbe", "livenessProbe", "readinessProbe"} {
		port := container.Get(probe, "httpGet", "port").Text()
		for _, named := range container.Get("ports").Items() {
			if port != "" && named.Get("name").Text() == port {
				port = named.Get("containerPort").Text()
			}
		}
		if n, err := strconv.ParseUint(port, 10, 16); err == nil && !slices.Contains(s.probes, uint16(n)) {
			s.probes = append(s.probes, uint16(n))
		}
	}
	return s, true
}

// serversOf returns the containers that mount the ConfigMap of d.
func (c *group) serversOf(d *document) []dnsServer {
	if d.holder == nil {
		return nil
	}
	var servers []dnsServer
	name := nameOf(d.holder.object)
	for _, s := range near(where(c.dnsServers, func(s held[dnsServer]) bool {
		return slices.ContainsFunc(s.value.mounts, func(m mount) bool { return m.configMap == name }) && sameNamespace(s.document, d.holder)
	}), d) {
		servers = append(servers, s.value)
	}
	return servers
}
