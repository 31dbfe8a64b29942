package checker

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// A dnsServer is a container that runs CoreDNS.
type dnsServer struct {
	image     string // without its registry, which may be a placeholder; empty for a custom build
	nodeCache bool
	custom    bool
	stock     bool   // it is the release that a chart comes with
	corefile  string // the name of the file that it starts on
	probes    []uint16
	mounts    []mount
	workload  *document // nil for a chart's
}

// dnsWorkloadFormat is the workloads that say how their Corefile is run.
func dnsWorkloadFormat() *format {
	return &format{
		marks:    []string{"coredns", "node-cache", "-localip"},
		isObject: func(n *yamltree.Node) bool { return dnsServersIn(n) != nil },
		read: func(g *group, d *document) (func() errtypes.Report, error) {
			for _, server := range dnsServersIn(d.object.Node()) {
				server.workload = d
				keep(g, d, server)
			}
			return nil, nil
		},
	}
}

func dnsServersIn(workload *yamltree.Node) (servers []dnsServer) {
	if podSpec(workload) == nil {
		return nil
	}
	spec := workload.Get(podSpec(workload)...)
	for _, container := range spec.Get("containers").Items() {
		if server, ok := dnsServerOf(container, spec); ok {
			servers = append(servers, server)
		}
	}
	return servers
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
func (g *group) serversOf(d *document) []dnsServer {
	configMap := d.configMap()
	if d.outer != nil && d.outer.isObject() && isChartValues(d.outer.object.Node()) {
		return []dnsServer{chartServer(d.outer.object.Node())}
	}
	if configMap == nil || nameOf(configMap.object) == "" {
		return nil
	}
	var servers []dnsServer
	name := nameOf(configMap.object)
	for _, s := range near(where(kept[dnsServer](g), func(s parsed[dnsServer]) bool {
		return slices.ContainsFunc(s.value.mounts, func(m mount) bool { return m.configMap == name }) && sameNamespace(s.document, configMap)
	}), d) {
		servers = append(servers, s.value)
	}
	return servers
}
