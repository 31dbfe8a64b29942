package checker

import (
	"bytes"
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/k3scfg"
	"github.com/clustercfg/clustercfg/sgrules"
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
		marks:  append(k3sKeys(), ":9345\n", ":9345\r", `:9345"`),
		named:  func(name string) bool { return path.Base(k3sMain(name)) == "config.yaml" },
		isText: func(d *document) bool { return d.k3s || tellsK3s(d.src) },
		read: func(c *group, d *document) (func() errtypes.Report, error) {
			f, err := k3scfg.Load(d.src)
			if err == nil {
				c.k3sFiles = append(c.k3sFiles, held[*k3scfg.File]{f, d})
			} else if !errors.Is(err, errtypes.WrongKind) {
				if err = faultBesidePlaceholders(d.src, err); err == nil {
					c.skip(d.position, "a template", unrendered)
				}
			}
			return nil, err // Its node is checked as a whole.
		},
		rules: k3scfg.CheckRules,
	}
}

// k3sMain returns the config.yaml that a drop-in belongs to, or else name itself.
func k3sMain(name string) string {
	if ext := strings.ToLower(path.Ext(name)); path.Base(path.Dir(name)) == "config.yaml.d" && (ext == ".yaml" || ext == ".yml") {
		return strings.TrimSuffix(path.Dir(name), ".d")
	}
	return name
}

func distroOfPath(name string) k3scfg.Distro {
	for _, d := range []k3scfg.Distro{k3scfg.K3s, k3scfg.RKE2} {
		if strings.HasSuffix("/"+k3sMain(name), "/rancher/"+string(d)+"/config.yaml") {
			return d
		}
	}
	return ""
}

// tellsK3s reports whether a line starts with a telling key, and the other keys fit.
func tellsK3s(src *source.Text) bool {
	text := src.Content()
	starts := func(key string) bool {
		return bytes.HasPrefix(text, []byte(key)) ||
			slices.ContainsFunc([]string{"\n", "\r", `"`}, func(before string) bool { return bytes.Contains(text, []byte(before+key)) })
	}
	if !slices.ContainsFunc(k3sKeys(), starts) && (!starts("server") || !bytes.Contains(text, []byte(":9345"))) {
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
	return telling, 2*own > root.Node().Len()
}

// toldK3sPaths returns the config.yaml of each node that has a file with a telling key.
func toldK3sPaths(files []*file) map[string]bool {
	told := map[string]bool{}
	for _, f := range files {
		if main := k3sMain(f.path); path.Base(main) == "config.yaml" && !told[main] {
			told[main] = tellsK3s(f.src)
		}
	}
	return told
}

// presumesK3s reports whether something other than its own keys shows a file to
// be a config of k3s or RKE2.
func (r *run) presumesK3s(f *file) bool {
	main := k3sMain(f.path)
	if distroOfPath(f.path) != "" || r.k3sPaths[main] {
		return true
	}
	if f.path != "" && path.Base(main) != "config.yaml" {
		return false
	}
	config := cmp.Or(f.folder.config, new(config))
	distro := config.Distro
	for _, c := range config.clusters {
		if f.path != "" && c.paths.Covers(config.folder.relative(f.path)) {
			distro = cmp.Or(c.Distro, distro)
		}
	}
	if asK3s(cmp.Or(r.opts.Distro, distro)) == "" {
		return false
	}
	_, fits := surveyK3s(f.src)
	return fits
}

// isOthersConfig reports a file that has nothing but its name in common with a
// config of k3s, as many charts' templates do.
func isOthersConfig(f *file, presumed bool) bool {
	return !presumed && path.Base(k3sMain(f.path)) == "config.yaml" && !allMarks().in(f.src.Content()) && f.listedFields(f.src.Content()) == nil
}

func asK3s(d sgrules.Distro) k3scfg.Distro {
	return map[sgrules.Distro]k3scfg.Distro{sgrules.K3s: k3scfg.K3s, sgrules.RKE2: k3scfg.RKE2}[d]
}

// A k3sNode is a config.yaml with its drop-ins, and the first of their documents.
type k3sNode = held[*k3scfg.File]

func k3sNodeName(d *document) string {
	if d.holder != nil || d.file.path == "" {
		return d.position.String()
	}
	return k3sMain(d.file.path)
}

// checkK3s merges the files of each node, and checks the nodes.
func (c *group) checkK3s() {
	slices.SortStableFunc(c.k3sFiles, func(a, b k3sNode) int { return cmp.Compare(a.file.path, b.file.path) })
	unread := map[string]int{}
	for _, d := range c.documents {
		if d.format.name == K3s {
			unread[k3sNodeName(d)]++
		}
	}
	index := map[string]int{}
	for _, f := range c.k3sFiles {
		name := k3sNodeName(f.document)
		unread[name]--
		if i, ok := index[name]; ok {
			c.k3sNodes[i].value = k3scfg.Merge(c.k3sNodes[i].value, f.value)
		} else {
			index[name], c.k3sNodes = len(c.k3sNodes), append(c.k3sNodes, f)
		}
	}
	c.k3sNodes = where(c.k3sNodes, func(n k3sNode) bool {
		if unread[k3sNodeName(n.document)] > 0 {
			c.skip(n.position, "a node of k3s or RKE2", "one of its files cannot be read")
		}
		return unread[k3sNodeName(n.document)] == 0
	})

	first, together := c.k3sServer()
	if !together && first.value != nil {
		c.skip(first.position, comparison, "the configs of several clusters are in one folder or stream"+sayWhich)
	}
	for _, n := range c.k3sNodes {
		opts := k3scfg.CheckOptions{Distro: cmp.Or(distroOfPath(n.file.path), asK3s(c.Distro))}
		if together && n != first {
			opts.Peers = []*k3scfg.File{first.value}
		}
		c.report.Add(c.forRelease(n.document, 0, func(target cluster.Release) errtypes.Report {
			if target != 0 {
				opts.Kubernetes = target.String()
			}
			return n.value.Check(opts)
		}))
	}
}

// k3sServer returns the server that stands for the cluster: the one that joins no
// other, or else the first. It is false if there is none, or if the servers may
// be those of several clusters.
func (c *group) k3sServer() (k3sNode, bool) {
	servers := where(c.k3sNodes, func(n k3sNode) bool { return n.value.IsServer() })
	if len(servers) == 0 {
		return k3sNode{}, false
	}
	founders := where(servers, func(n k3sNode) bool { return len(n.value.Values("server")) == 0 })
	return orElse(founders, servers)[0], c.stated || len(servers) == 1 || len(founders) == 1
}

// describeWithK3s is [describeWith] for the config of a k3s or RKE2 server.
func describeWithK3s(description *sgrules.Cluster, f *k3scfg.File) {
	pods, _ := f.PodSubnets()
	ports, _ := f.NodePorts()
	description.Pods, description.NodePorts = pods.Value, sgrules.PortRange(ports.Value)
	for _, port := range f.Values("https-listen-port") {
		description.APIPort, _ = hostport.ParsePort(port.Value)
	}
}
