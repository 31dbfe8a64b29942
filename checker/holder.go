package checker

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/yamlpath"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/k3scfg"
)

// holderFormat returns the format for those rows of [holders] that have its name.
func holderFormat(name Format, noun string, marks ...string) *format {
	rowOf := func(n *yamltree.Node) int {
		return slices.IndexFunc(holders, func(h holder) bool { return h.format == name && h.recognises(n) })
	}
	return &format{
		name: name, noun: noun, marks: marks, holdsOthers: true,
		isObject: func(n *yamltree.Node) bool { return rowOf(n) >= 0 },
		read: func(g *group, d *document) (func() errtypes.Report, error) {
			o := holders[rowOf(d.object.Node())].open(d)
			own := o.release()
			if g.tellRelease(d, own); g.stated {
				g.tellFacts(d, o.facts(own), len(o.find(o.services)) > 0)
			}
			return func() errtypes.Report {
				g.skip(d, "the other fields of a "+noun, "only the components' arguments, gates, ranges and inner documents are known")
				return g.forRelease(d, own, func(kubernetes string) errtypes.Report { return o.check(cmp.Or(cluster.ReleaseOf(kubernetes), own)) })
			}, nil
		},
	}
}

func (h holder) recognises(n *yamltree.Node) bool {
	if h.is != nil {
		return h.is(n)
	}
	_, known := h.roots[strings.TrimSuffix(n.Get("kind").Text(), "Template")]
	return known && strings.Contains(n.Get("apiVersion").Text(), h.group) && n.Get("spec") != nil
}

// isTalos goes by the keys, since a machine config has no kind. A patch may also be a
// list of JSON Patch operations.
func isTalos(n *yamltree.Node) bool {
	sections := []string{"/machine/kubelet", "/cluster/apiServer", "/cluster/controllerManager", "/cluster/scheduler", "/cluster/proxy", "/cluster/etcd", "/cluster/network"}
	for _, op := range n.Items() {
		if slices.ContainsFunc(sections, func(s string) bool { return strings.HasPrefix(op.Get("path").Text(), s) }) {
			return op.Get("op") != nil
		}
	}
	for key := range n.Fields() {
		if !slices.Contains([]string{"version", "debug", "persist", "machine", "cluster"}, key) {
			return false
		}
	}
	return slices.ContainsFunc(sections, func(s string) bool {
		section := n.Get(strings.Split(s[1:], "/")...)
		return cmp.Or(section.Get("extraArgs"), section.Get("extraConfig"), section.Get("podSubnets"), section.Get("serviceSubnets")) != nil
	})
}

// isTalhelper recognises the file from which talhelper makes the configs of Talos.
func isTalhelper(n *yamltree.Node) bool {
	return n.Get("talosVersion") != nil && n.Get("clusterName") != nil && n.Get("nodes") != nil
}

// A heldConfig is an object with its row of the table.
type heldConfig struct {
	holder
	object yamltree.Place
	root   string
}

func (h holder) open(d *document) heldConfig {
	kind, isTemplate := strings.CutSuffix(d.object.Node().Get("kind").Text(), "Template")
	o := heldConfig{h, d.object, h.roots[kind]}
	if isTemplate {
		o.object = o.object.Key("spec", "template")
	}
	return o
}

// find returns the values at a path below the root.
func (o heldConfig) find(path string) []yamltree.Place {
	if path == "" {
		return nil
	}
	return o.findInObject(strings.TrimPrefix(o.root+"."+path, "."))
}

func (o heldConfig) findInObject(field string) []yamltree.Place {
	path, _ := yamlpath.Parse(field) // It is from the table.
	found := path.All(o.object)
	for _, op := range o.object.Items() { // of a JSON patch
		target := strings.ReplaceAll(op.Node().Get("path").Text(), "/", ".")
		if verb := op.Node().Get("op").Text(); strings.HasPrefix("."+field+".", target+".") && (verb == "add" || verb == "replace") {
			found = append(found, path[min(strings.Count(target, "."), len(path)):].All(op.Key("value"))...)
		}
	}
	return where(found, func(at yamltree.Place) bool { return at.Node().Kind() != yamltree.KindNull })
}

func (o heldConfig) release() (release cluster.Release) {
	for _, path := range o.releases {
		for _, at := range o.findInObject(path) {
			_, tag := splitImage(at.Node().Text())
			release = cmp.Or(release, cluster.ReleaseOf(cmp.Or(tag, at.Node().Text())))
		}
	}
	return release
}

// argsOf treats every list as open: the distribution adds flags that are not known here.
func (o heldConfig) argsOf(c components.Component, release cluster.Release) *components.Args {
	if c == components.Etcd && o.format == Talos { // Its etcd goes by the release of Talos.
		release = 0
	}
	var places []components.Place
	for _, at := range o.find(o.args[c]) {
		places = append(places, components.Place(at))
	}
	program := components.Program{Component: c, Release: release}
	if o.form == components.Pairs {
		return k3scfg.HeldArgs(o.distro, program, places...)
	}
	return program.Args(components.Holder{Form: o.form, Distro: o.distro, Open: true, FlagsAreUsual: true}, places...)
}

// setting returns the value at a path. The items of a list have commas between them.
func (o heldConfig) setting(path string) []cluster.Setting[string] {
	var settings []cluster.Setting[string]
	for _, at := range o.find(path) {
		if text := cmp.Or(strings.Join(texts(at.Node()), ","), at.Node().Text()); text != "" && !placeholder.In(text) {
			settings = append(settings, cluster.Setting[string]{Value: text, Field: at.Path(), Position: at.Position()})
		}
	}
	return settings
}

// facts has only what is written. Each field is read as the flag that it becomes.
func (o heldConfig) facts(release cluster.Release) cluster.Facts {
	facts := cluster.Facts{Distro: o.distro, Kubernetes: release, Position: o.object.Position()}
	for _, domain := range o.setting(o.domain) {
		facts.Domain = domain
	}
	fields := map[string]string{"cluster-cidr": o.pods, "service-cluster-ip-range": o.services, "cluster-dns": o.dns}
	asFlags := func(name string) []cluster.Setting[string] { return o.setting(fields[name]) }
	facts.ApplyFlags(asFlags, asFlags, asFlags)
	facts.ApplyFlags(o.argsOf(components.APIServer, release).Get, o.argsOf(components.ControllerManager, release).Get, o.argsOf(components.Kubelet, release).Get)
	return facts.Written()
}

func (o heldConfig) check(release cluster.Release) errtypes.Report {
	report := o.facts(release).Check()
	for _, c := range slices.Sorted(maps.Keys(o.args)) {
		if len(o.find(o.args[c])) > 0 {
			report.Add(o.argsOf(c, release).Check())
		}
	}
	for _, at := range o.find(o.kubeletConfig) {
		config := components.ConfigDocument{Program: components.Program{Component: components.Kubelet, Release: release}, At: components.Place(at)}
		if at.Node().Kind() == yamltree.KindMapping {
			report.Add(config.Check(components.ConfigOptions{Partial: true, Args: o.argsOf(components.Kubelet, release)}))
		}
	}
	report.Findings = append(report.Findings, o.checkFields(release)...)
	return report
}

// checkFields judges the ranges and gates as the flags that they become.
func (o heldConfig) checkFields(release cluster.Release) (found errtypes.Findings) {
	judge := func(c components.Component, flag string, s cluster.Setting[string], message string) {
		for _, f := range errtypes.FindingsOf(components.Program{Component: c, Release: release}.Validate(components.Arg{Name: flag, Value: s.Value})) {
			f.Field, f.Position, f.Message = s.Field, s.Position, cmp.Or(message, f.Message)
			found = append(found, f)
		}
	}
	for _, s := range o.setting(o.pods) { // kube-proxy may not run, but its rule is that of the cluster.
		judge(components.KubeProxy, "cluster-cidr", s, "this must be one address range, or one of each IP family")
	}
	for _, s := range o.setting(o.services) {
		judge(components.APIServer, "service-cluster-ip-range", s, "")
	}
	for _, gate := range o.find(o.gates) {
		name, n := gate.Key("name"), gate.Node()
		c := components.Component(orElse(texts(n.Get("components")), []string{string(components.APIServer)})[0])
		if value := name.Node().Text() + "=" + strconv.FormatBool(n.Get("enabled").Text() == "true"); name.Node() != nil {
			judge(c, "feature-gates", cluster.Setting[string]{Value: value, Field: name.Path(), Position: name.Position()}, "")
		}
	}
	return found
}
