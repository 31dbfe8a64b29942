package checker

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/k3scfg"
	"github.com/clustercfg/clustercfg/source"
)

// k3sKeys start keys that other programs' configs do not have at their top.
func k3sKeys() []string {
	return []string{
		"tls-san", "write-kubeconfig", "cluster-init", "flannel-backend", "flannel-iface", "node-taint", "node-external-ip", "etcd-snapshot-",
		"node-label", "cluster-cidr",
		"kubelet-arg", "kube-proxy-arg", "kube-apiserver-arg", "kube-scheduler-arg", "kube-controller-manager-arg",
	}
}

func k3sFormat() *format {
	return &format{
		name: K3s, noun: "k3s or RKE2 config",
		marks: append(k3sKeys(), ":9345\n", ":9345\r", `:9345"`),
		named: func(name string) bool { return path.Base(k3sMain(name)) == "config.yaml" },
		isText: func(d *document) bool {
			if d.presumed != nil && d.presumed.name == K3s || distroOfPath(d.name) != "" {
				_, err := yamltree.Parse(d.src, yamltree.Options{Manifest: true})
				return err == nil
			}
			return tellsK3s(d.src)
		},
		headers:   []string{`(?m)^(` + strings.Join(k3sKeys(), "|") + `)[a-z-]*\+?:`},
		standsFor: []Format{Registries},
		ownsName:  func(name string) bool { return distroOfPath(name) != "" },
		presume:   presumedK3s,
		partners:  k3sPartners,
		read: func(g *group, d *document) (func() errtypes.Report, error) {
			f, err := load(d, k3scfg.Load)
			if err == nil {
				keep(g, d, f)
			}
			return nil, err
		},
		finish: checkK3sNodes,
		rules:  k3scfg.CheckRules(),
	}
}

func isK3sName(name string) bool {
	return hasYAMLName(name) && !strings.EqualFold(path.Ext(name), ".json")
}

// k3sMain returns the config that a drop-in belongs to, or else name itself.
func k3sMain(name string) string {
	if main, ok := strings.CutSuffix(path.Dir(name), ".d"); ok && isK3sName(main) && isK3sName(name) {
		return main
	}
	return name
}

// k3sPartners returns the other files of a node: its config, and the drop-ins of that.
func k3sPartners(fsys fs.FS, name string, demanded bool) (partners []string) {
	main := k3sMain(name)
	exists := func(name string) bool {
		info, err := fs.Stat(fsys, name)
		return err == nil && info.Mode().IsRegular()
	}
	if !demanded && path.Base(main) != "config.yaml" || name != main && !exists(name) {
		return nil
	}
	if name != main && exists(main) {
		partners = append(partners, main)
	}
	entries, err := fs.ReadDir(fsys, main+".d")
	if errors.Is(err, fs.ErrPermission) {
		partners = append(partners, main+".d") // Reading it gives that error.
	}
	for _, e := range entries {
		if dropIn := path.Join(main+".d", e.Name()); dropIn != name && isK3sName(dropIn) && exists(dropIn) {
			partners = append(partners, dropIn)
		}
	}
	return partners
}

func distroOfPath(name string) cluster.Distro {
	for _, d := range []cluster.Distro{cluster.K3s, cluster.RKE2} {
		if strings.HasSuffix("/"+k3sMain(name), "/rancher/"+string(d)+"/config.yaml") {
			return d
		}
	}
	return ""
}

// tellsK3s reports whether the text has a key that only k3s uses, and most of its other
// keys are flags of k3s.
func tellsK3s(src *source.Text) bool {
	text := src.Content()
	starts := func(key string) bool { return mayHaveTopKey(text, key) }
	if !slices.ContainsFunc(k3sKeys(), starts) && (!containsAny(text, ":9345") || !starts("server")) {
		return false
	}
	telling, fits := surveyK3s(src)
	return telling && fits
}

// surveyK3s reports whether the text has a telling key, and whether most of its
// keys are those of k3s or RKE2.
func surveyK3s(src *source.Text) (telling, fits bool) {
	f, err := k3scfg.Load(src)
	if err != nil || isManifest(src.Content()) { // In a stream, it must not hide the other documents.
		return false, false
	}
	stream, err := yamltree.Parse(src, yamltree.Options{})
	if err != nil {
		return false, false
	}
	foreign := map[string]bool{}
	for _, finding := range f.Check(k3scfg.CheckOptions{}).Findings {
		foreign[finding.Field] = foreign[finding.Field] || finding.Reason == errtypes.UnknownField || finding.Reason == errtypes.WrongType
	}
	root, own := stream.Document(0), 0
	for key, value := range root.Node().Fields() {
		tells := slices.ContainsFunc(k3sKeys(), func(start string) bool { return strings.HasPrefix(key, start) }) ||
			key == "server" && strings.HasPrefix(value.Text(), "https://") && strings.HasSuffix(value.Text(), ":9345")
		if telling = telling || tells; tells || !foreign[root.Key(key).Path()] {
			own++
		}
	}
	if name := path.Base(src.Name()); strings.Contains(name, "k3s") || strings.Contains(name, "rke2") {
		return telling, 2*own >= root.Node().Len()
	}
	return telling, 2*own > root.Node().Len()
}

// presumedK3s returns the files that their path, the settings or another file of their
// node show to be configs of k3s or RKE2.
func presumedK3s(r *run) []*file {
	told := map[string]bool{}
	for _, f := range r.files {
		if main := k3sMain(f.path); path.Base(main) == "config.yaml" && !told[main] {
			told[main] = distroOfPath(main) != "" || tellsK3s(f.src)
		}
	}
	return where(r.files, func(f *file) bool {
		main := k3sMain(f.path)
		if told[main] || f.path != "" && path.Base(main) != "config.yaml" {
			return told[main]
		}
		if k3sDistro(r.distroOf(f)) == "" {
			return false
		}
		_, fits := surveyK3s(f.src)
		return fits
	})
}

// distroOf returns the distribution that the settings give for a file.
func (r *run) distroOf(f *file) cluster.Distro {
	config := cmp.Or(f.folder.config, new(config))
	distro := config.Distro
	for _, c := range config.clusters {
		if f.path != "" && c.paths.Covers(config.folder.relative(f.path)) {
			distro = cmp.Or(c.Distro, distro)
		}
	}
	return cmp.Or(r.opts.Distro, distro)
}

func k3sDistro(d cluster.Distro) cluster.Distro {
	if d == cluster.K3s || d == cluster.RKE2 {
		return d
	}
	return ""
}

// A k3sNode is a config with its drop-ins, and the first of their documents.
type k3sNode = parsed[*k3scfg.File]

func k3sNodeName(d *document) string {
	if !d.isFile() {
		return d.position.String()
	}
	return k3sMain(d.file.path)
}

// k3sNodes merges the files of each node. It leaves out a node with a file that was not read.
func (g *group) k3sNodes() (nodes []k3sNode) {
	unread := map[string]bool{}
	for _, d := range g.documents {
		if !d.isRead() {
			unread[k3sNodeName(d)] = true
		}
	}
	var names []string
	byName := map[string][]k3sNode{}
	for _, f := range kept[*k3scfg.File](g) {
		name := k3sNodeName(f.document)
		if unread[name] {
			g.skip(f.document, "a node of k3s or RKE2", "one of its files cannot be read")
		} else if byName[name] = append(byName[name], f); len(byName[name]) == 1 {
			names = append(names, name)
		}
	}
	for _, name := range names {
		slices.SortFunc(byName[name], func(a, b k3sNode) int { return cmp.Compare(a.file.path, b.file.path) })
		var files []*k3scfg.File
		for _, f := range byName[name] {
			files = append(files, f.value)
		}
		nodes = append(nodes, k3sNode{k3scfg.Merge(files...), byName[name][0].document})
	}
	return nodes
}

func checkK3sNodes(g *group) {
	nodes := g.k3sNodes()
	// The server that joins no other stands for the cluster, or else the first.
	servers := where(nodes, func(n k3sNode) bool { return n.value.IsServer() })
	founders := where(servers, func(n k3sNode) bool { return len(n.value.Values("server")) == 0 })
	var first k3sNode
	switch {
	case len(servers) == 0:
	case g.stated || len(servers) == 1 || len(founders) == 1:
		first = orElse(founders, servers)[0]
		g.tellFacts(first.document, first.value.Facts(), true)
	default:
		g.out.Skip(servers[0].position, comparison, severalClusters)
	}
	for _, n := range nodes {
		opts := k3scfg.CheckOptions{Distro: cmp.Or(k3sDistro(g.opts.Distro), distroOfPath(n.name), k3sDistro(g.Distro)), Open: n.open}
		if first.value != nil && n != first {
			opts.Peers = []*k3scfg.File{first.value}
			g.tellFacts(n.document, n.value.Facts(), false)
		}
		g.add(n.document, g.forRelease(n.document, 0, func(kubernetes string) errtypes.Report {
			opts.Kubernetes = kubernetes
			return n.value.Check(opts)
		}))
	}
}
