package checker

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamlpath"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

func kubeconfigFormat() *format {
	return &format{
		name: Kubeconfig, noun: "kubeconfig",
		marks:    []string{"clusters:", `"clusters"`, "current-context"},
		isObject: isKubeconfig,
		headers:  []string{header("clusters", ""), header("kind", `Config\b`) + "|" + header("current-context", "") + `|(?m)^ *- cluster:\s*\n +(server|certificate-)`},
		ownsFile: true,
		read:     readKubeconfig,
		rules:    kubeconfig.CheckRules(),
		ownsName: isKubeconfigName,
	}
}

// isKubeconfigName takes the names that kubectl and kubeadm use, and the usual one.
func isKubeconfigName(name string) bool {
	return strings.HasSuffix("/"+name, "/.kube/config") || baseMatches("kubeconfig", "*.kubeconfig")(name) ||
		path.Base(path.Dir(name)) == "kubernetes" && baseMatches("*admin.conf", "kubelet.conf", "controller-manager.conf", "scheduler.conf")(name)
}

func isKubeconfig(n *yamltree.Node) bool {
	if strings.Contains(n.Get("apiVersion").Text(), "/") { // Many tools call their own files Config.
		return false
	}
	switch kind := n.Get("kind").Text(); {
	case kind == "Config":
		return n.Get("clusters") != nil || n.Get("contexts") != nil || n.Get("users") != nil
	case kind == "" || phrase.Closest(kind, []string{"Config"}) != "":
		for _, item := range n.Get("clusters").Items() {
			cluster := item.Get("cluster")
			if cluster.Get("server") != nil || cluster.Get("certificate-authority-data") != nil {
				return true
			}
		}
	}
	return false
}

func readKubeconfig(g *group, d *document) (func() errtypes.Report, error) {
	f, err := load(d, kubeconfig.Load)
	if err != nil {
		g.add(d, sparingPlaceholders(d, errtypes.Report{Findings: errtypes.FindingsOf(err)}))
		return nil, nil
	}
	keep(g, d, f)
	return func() errtypes.Report {
		report := sparingPlaceholders(d, f.Check(kubeconfig.CheckOptions{Now: g.opts.Now, ReadFile: g.filesNamedBy(d)}))
		report.Findings = append(report.Findings, checkWebhook(f)...)
		return report
	}, nil
}

// sparingPlaceholders turns the findings about a value with a placeholder into
// skips. A kubeconfig's own check takes the file for one that kubectl reads as it is.
func sparingPlaceholders(d *document, report errtypes.Report) errtypes.Report {
	if len(report.Findings) == 0 || !placeholder.In(string(d.src.Content())) {
		return report
	}
	stream, err := yamltree.Parse(d.src, yamltree.Options{})
	if err != nil {
		return report
	}
	namesOpen := false // An entry whose name is not filled in may be the one that another names.
	for _, list := range []string{"clusters", "contexts", "users"} {
		for _, entry := range stream.Document(0).Node().Get(list).Items() {
			namesOpen = namesOpen || schema.Unfilled(entry.Get("name"))
		}
	}
	report.Findings = slices.DeleteFunc(report.Findings, func(f errtypes.Finding) bool {
		path, err := yamlpath.Parse(f.Field)
		if err != nil {
			return false
		}
		at, err := path.Existing(stream.Document(0))
		if err != nil || !schema.Unfilled(at.Node()) && (!namesOpen || f.Rule != "kubeconfig/missing-entry") {
			return false
		}
		report.Skipped = append(report.Skipped, schema.Skip(at))
		return true
	})
	return report
}

// filesNamedBy returns the way to read the files that a kubeconfig names. An
// absolute path starts at the root, or else at the top of the file system.
func (g *group) filesNamedBy(d *document) func(string) ([]byte, error) {
	return func(name string) ([]byte, error) {
		switch {
		case g.fsys == nil, !d.isFile() && (g.Root == "" || !path.IsAbs(name)), d.outer != nil:
			return nil, errors.ErrUnsupported // A pod has files of its own.
		case path.IsAbs(name):
			name = path.Join(cmp.Or(g.Root, "."), path.Clean(name))
		default:
			name = path.Join(d.file.folder.path, name)
		}
		if strings.HasPrefix(name, "../") {
			return nil, errors.ErrUnsupported
		}
		src, err := readSource(g.fsys, name, name)
		if err != nil {
			return nil, err
		}
		return src.Bytes(), nil
	}
}

// comparableKubeconfigs returns those with which a client calls this cluster.
func (g *group) comparableKubeconfigs(belongs func(*document) bool) []parsed[*kubeconfig.File] {
	return where(kept[*kubeconfig.File](g), func(k parsed[*kubeconfig.File]) bool {
		if !belongs(k.document) {
			return false
		}
		clusters := k.value.Clusters()
		switch {
		case k.isDemanded():
			return !g.opts.Kubeconfigs.List && !g.opts.Kubeconfigs.OnlyContext
		case g.Context != "":
			has := func(k parsed[*kubeconfig.File]) bool {
				return slices.ContainsFunc(k.value.Contexts(), func(e kubeconfig.ContextEntry) bool { return e.Name == g.Context })
			}
			return has(k) || !slices.ContainsFunc(kept[*kubeconfig.File](g), has) // If none has it, that is an error.
		case len(clusters) > 1 && !g.stated:
			g.out.Skip(k.position, comparison, "the kubeconfig has several clusters; name the context of this one")
			return false
		}
		return len(clusters) > 0 && !isWebhook(k.value)
	})
}

// isWebhook reports whether a kubeconfig, which must have a cluster, looks like one
// from which the API server reads the address of a webhook.
func isWebhook(f *kubeconfig.File) bool {
	_, rest, _ := strings.Cut(f.Clusters()[0].Server, "://")
	users := f.Users()
	return strings.Contains(strings.TrimSuffix(rest, "/"), "/") || strings.Contains(rest, ".svc") || f.CurrentContext() == "webhook" ||
		len(users) == 1 && strings.HasSuffix(strings.ReplaceAll(users[0].Name, "-", ""), "apiserver")
}

// checkWebhook reports a webhook that the API server cannot find, because it reads
// only the current context. It is a warning, since the file may be for kubectl.
func checkWebhook(f *kubeconfig.File) errtypes.Findings {
	clusters := f.Clusters()
	if len(clusters) != 1 || clusters[0].Name == "" || f.CurrentContext() != "" || !isWebhook(f) {
		return nil
	}
	field, at := f.Locate(clusters[0].Name, "server")
	return errtypes.Findings{{
		Severity: errtypes.Warning, Reason: errtypes.Required, Rule: "kubeconfig/missing-field", Field: field, Position: at,
		Message: "no context is current, so an API server that is given this file for a webhook does not start",
		Hint:    "set current-context to a context that names this cluster",
	}}
}
