package kind

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

var (
	ruleIgnoredPatch = rules.Add(errtypes.RuleInfo{
		Rule: "kind/ignored-patch", Reason: errtypes.NotFound, Former: []errtypes.Rule{"kubeadm/unknown-kind"},
		Summary: "A patch, or part of one, has no effect, and kind does not say so.",
		Detail:  "kind applies a patch only to the document with its kind and apiVersion. It writes kubeadm's v1beta3 before Kubernetes 1.36, and v1beta4 from then on.",
		Bad:     patchExample("v1.36.1", "apiVersion: "+v1beta3, "kind: ClusterConfiguration", "apiServer: {extraArgs: {v: '2'}}"),
		Good:    patchExample("v1.36.1", "kind: ClusterConfiguration", "apiServer: {extraArgs: {v: '2'}}"),
	})
	ruleInvalidPatch = rules.Add(errtypes.RuleInfo{
		Rule: "kind/invalid-patch", Reason: errtypes.InvalidValue, Former: []errtypes.Rule{"yaml/wrong-type"},
		Summary: "A patch does not fit the document that kind writes for the node's release.",
		Bad:     patchExample("v1.34.3", "kind: ClusterConfiguration", "apiServer: {extraArgs: [{name: v, value: '2'}]}"),
		Good:    patchExample("v1.34.3", "kind: ClusterConfiguration", "apiServer: {extraArgs: {v: '2'}}"),
	})
)

// A patch is a merge patch, or the list of operations of a JSON patch.
type patch struct {
	body yamltree.Place
	json bool
	// header is the mapping that has the kind and the version.
	header     yamltree.Place
	kind       kubeadmcfg.Kind
	apiVersion string // or "" for any
	// unread says that a placeholder hides what the patch does.
	unread bool
}

func (p *patch) appliesTo(version string) bool {
	return p.apiVersion == "" || p.apiVersion == apiVersionOf(p.kind, version)
}

// ofNode reports whether the patch is for one node's own settings, and not the cluster's.
func (p *patch) ofNode() bool {
	return p.kind == kubeadmcfg.InitConfiguration || p.kind == kubeadmcfg.JoinConfiguration
}

// readPatches returns the patches of a config or a node, in the order in which kind applies them.
func (c *checker) readPatches(holder yamltree.Place) []*patch {
	var patches []*patch
	add := func(p *patch, apiVersion string) {
		p.kind, p.apiVersion = kubeadmcfg.Kind(p.header.Node().Get("kind").Text()), apiVersion
		shape := map[bool]yamltree.Kind{true: yamltree.KindSequence, false: yamltree.KindMapping}[p.json]
		switch body := p.body.Node(); {
		case schema.Unfilled(body) || placeholder.In(string(p.kind)+" "+apiVersion):
			c.Skips(schema.Skip(p.body))
			patches = append(patches, &patch{unread: true})
		case body.Kind() == shape:
			patches = append(patches, p)
		case body.Kind() != yamltree.KindNull:
			c.Error(ruleInvalidPatch, p.body.Breaks(ruleInvalidPatch, "kind refuses this patch, which must be "+shape.String(), ""))
		}
	}
	for _, item := range holder.Key("kubeadmConfigPatches").Items() {
		for _, doc := range c.parse(item) {
			add(&patch{body: doc, header: doc}, doc.Node().Get("apiVersion").Text())
		}
	}
	for _, item := range holder.Key("kubeadmConfigPatchesJSON6902").Items() {
		apiVersion := item.Node().Get("version").Text()
		if group := item.Node().Get("group").Text(); group != "" {
			apiVersion = group + "/" + apiVersion
		}
		if docs := c.parse(item.Key("patch")); len(docs) > 0 {
			add(&patch{body: docs[0], json: true, header: item}, apiVersion)
		}
	}
	return patches
}

// parse returns the documents in a string. For one that a placeholder makes unreadable,
// it returns the string itself.
func (c *checker) parse(at yamltree.Place) []yamltree.Place {
	if at.Node().Kind() != yamltree.KindString {
		return nil
	}
	text, err := at.Nested()
	var stream *yamltree.Stream
	if err == nil {
		stream, err = yamltree.Parse(text, yamltree.Options{})
	}
	switch {
	case err != nil && schema.Unfilled(at.Node()):
		return []yamltree.Place{at}
	case err != nil:
		c.Add(errtypes.FindingsOf(err)...)
		return nil
	}
	for _, doc := range stream.Documents() {
		for _, f := range doc.Duplicates() {
			f.Severity = errtypes.Warning // In a patch, kind takes the later of the two.
			c.Add(f)
		}
	}
	return stream.Documents()
}

// ignoredPatches reports the patches that change nothing on any node.
func (c *checker) ignoredPatches(config config) {
	versions := map[string]bool{}
	onFirst := map[string]bool{}
	for _, n := range config.nodes {
		versions[versionFor(n.release)] = true
		for _, p := range n.patches {
			if n.first && !p.unread {
				onFirst[p.body.Node().Fingerprint()] = true
			}
		}
	}
	c.unmatched(config, config.patches, versions, config.nodes[0])
	for _, n := range config.nodes {
		c.unmatched(config, n.patches, map[string]bool{versionFor(n.release): true}, n)
		// A node often has the same patch for both ways in which it may start.
		served := slices.ContainsFunc(n.patches, func(p *patch) bool { return p.ofNode() && n.reads(p.kind) })
		for _, p := range n.patches {
			switch at := p.header.Key("kind"); {
			case !slices.Contains(kinds, p.kind), n.reads(p.kind), p.ofNode() && served:
			case n.first:
				c.ignored(at, "the first control-plane node does not join, so this patch has no effect", "patch the InitConfiguration")
			case p.ofNode():
				c.ignored(at, "this node joins the cluster, so this patch has no effect", "patch the JoinConfiguration")
			case !onFirst[p.body.Node().Fingerprint()]:
				c.ignored(at, "a node that joins gets its "+string(p.kind)+" from the cluster, so this patch has no effect",
					"move it to the top of the config, or use kubeletExtraArgs")
			}
		}
	}
}

// unmatched reports the patches that match no document in any of the versions. n is a
// node that they are for.
func (c *checker) unmatched(config config, patches []*patch, versions map[string]bool, n node) {
	applies := func(p *patch) bool {
		return slices.ContainsFunc([]string{v1beta2, v1beta3, v1beta4}, func(version string) bool { return versions[version] && p.appliesTo(version) })
	}
	// A config for several releases has a patch for each version.
	twins := map[kubeadmcfg.Kind]bool{}
	for _, p := range patches {
		twins[p.kind] = twins[p.kind] || p.apiVersion != "" && applies(p)
	}
	for _, p := range patches {
		if p.unread {
			continue
		}
		version := p.header.Key(map[bool]string{true: "version", false: "apiVersion"}[p.json])
		written := apiVersionOf(p.kind, versionFor(n.release))
		switch {
		case !slices.Contains(kinds, p.kind):
			c.ignored(p.header.Key("kind"), "kind ignores this patch: it writes no document of this kind", spec.KindHint(p.kind, kinds))
		case p.kind == kubeadmcfg.KubeProxyConfiguration && config.Node().Get("networking", "kubeProxyMode").Text() == "none":
			c.ignored(p.header.Key("kind"), "kind ignores this patch, because kubeProxyMode is none", "remove it")
		case applies(p):
		case p.json && !strings.Contains(p.apiVersion, "/"):
			group, _, _ := strings.Cut(written, "/")
			c.ignored(version, "kind ignores a JSON patch that has a version and no group", "add group: "+group)
		case twins[p.kind]:
			c.Skip(version.Position(), "a patch for another API version", "kind ignores it for this Kubernetes release")
		default:
			release := "its default image"
			if n.release != 0 {
				release = "Kubernetes " + n.release.String()
			}
			c.ignored(version, "kind ignores this patch: it writes "+written+" for "+release,
				map[bool]string{true: "write the patch for that version", false: "remove apiVersion"}[p.json])
		}
	}
}

func (c *checker) ignored(at yamltree.Place, message, hint string) {
	c.Warn(ruleIgnoredPatch, at.Breaks(ruleIgnoredPatch, message, hint))
}
