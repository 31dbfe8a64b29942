package checker

import (
	"cmp"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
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
		finish:   checkKubeconfigList,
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
	text, err := d.text()
	if err != nil {
		return nil, err
	}
	if g.opts.Kubeconfigs.List && d.isFile() { // The list's reader must know each file's folder.
		text = text.WithPath(filepath.FromSlash(inFS + d.file.path))
	}
	f, err := kubeconfig.Load(text)
	if err != nil {
		return nil, err
	}
	if keep(g, d, f); g.opts.Kubeconfigs.List {
		return nil, nil
	}
	return func() errtypes.Report { return f.Check(g.kubeconfigOptions(d)) }, nil
}

func (g *group) kubeconfigOptions(d *document) kubeconfig.CheckOptions {
	opts := kubeconfig.CheckOptions{Now: g.opts.Now, ReadFile: g.filesNamedBy(d), Open: d.open}
	if g.opts.Kubeconfigs.OnlyContext {
		opts.Context = g.Context
	}
	return opts
}

// checkKubeconfigList checks the kubeconfigs as one, if that was asked for. As for
// kubectl, there is no list if one of them cannot be read.
func checkKubeconfigList(g *group) {
	all := kept[*kubeconfig.File](g)
	if !g.opts.Kubeconfigs.List || len(all) == 0 || slices.ContainsFunc(g.documents, func(d *document) bool { return d.err != nil }) {
		return
	}
	var files []*kubeconfig.File
	for _, k := range all {
		files = append(files, k.value)
	}
	g.add(all[0].document, kubeconfig.NewList(files...).Check(g.kubeconfigOptions(all[0].document)))
}

// inFS starts a path that is one of the file system already. No file's name can.
const inFS = "\x00/"

// filesNamedBy returns the way to read the files that a kubeconfig names. An
// absolute path starts at the root, or else at the top of the file system.
func (g *group) filesNamedBy(d *document) func(string) ([]byte, error) {
	return func(name string) ([]byte, error) {
		inside, joined := strings.CutPrefix(filepath.ToSlash(name), inFS)
		switch {
		case joined && g.opts.Kubeconfigs.List && g.fsys != nil:
			name = inside
		case g.fsys == nil, !d.isFile() && (g.Root == "" || !path.IsAbs(name)), d.outer != nil, d.template != nil:
			return nil, errors.ErrUnsupported // A pod has files of its own.
		case g.Root == "" && isForAnotherMachine(name, d):
			return nil, errors.ErrUnsupported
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

// isForAnotherMachine reports whether a path is in a node's system folders, while the
// kubeconfig d that names it is not installed there, as in a checkout.
func isForAnotherMachine(name string, d *document) bool {
	startsWith := func(text string, starts ...string) bool {
		return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(text, start) })
	}
	own := "/" + d.file.path
	installed := strings.Contains(own, "/.kube/") || startsWith(own, "/etc/", "/var/lib/kube", "/var/lib/rancher/", "/var/lib/k0s/", "/var/snap/")
	return startsWith(name, "/etc/", "/var/lib/", "/var/run/", "/var/snap/", "/run/", "/opt/", "/srv/", "/usr/") && !installed && !startsWith(name, path.Dir(own)+"/")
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
		case k.outer != nil && k.configMap() == nil && !g.stated: // A Secret, say, often has that of another cluster.
			return false
		case g.Context != "":
			has := func(k parsed[*kubeconfig.File]) bool {
				return slices.ContainsFunc(k.value.Contexts(), func(e kubeconfig.ContextEntry) bool { return e.Name == g.Context })
			}
			return has(k) || !slices.ContainsFunc(kept[*kubeconfig.File](g), has) // If none has it, that is an error.
		case len(clusters) > 1 && !g.stated:
			g.out.Skip(k.position, comparison, "the kubeconfig has several clusters; name the context of this one")
			return false
		}
		return len(clusters) > 0 && !k.value.IsWebhook()
	})
}
