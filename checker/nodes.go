package checker

import (
	"path"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components/pods"
	"github.com/clustercfg/clustercfg/crosscheck"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/lazy"
)

// nodeFolder matches the end of a folder in which a node keeps some of its files.
var nodeFolder = lazy.Regexp(`(^|/)(manifests|pki|config\.yaml\.d|containerd|[^/]+\.service\.d|` +
	`etc/(containerd|kubernetes|default|sysconfig|rancher/(k3s|rke2)|systemd/system)|` +
	`var/lib/(kubelet|rancher/(k3s|rke2)/server))$`)

// home returns the folder of the cluster that a folder belongs to. That is the one
// above a node's static pods, certificates and drop-ins, and above its etc and var.
func home(dir string) string {
	for range 2 { // as for etc/kubernetes/manifests
		if at := nodeFolder().FindStringIndex(dir); at != nil {
			dir = path.Clean(dir[:at[0]])
		}
	}
	return dir
}

// numberedNode matches the name of a folder such as cp1 or k8s-master-02.
var numberedNode = lazy.Regexp(`(?i)^((.*[-_])?(cp|control[-_]?plane|controller|master|server|node)[-_]?)\d+$`)

// compareServers compares the API servers of folders that are named like the nodes of
// one cluster. Each such folder is otherwise a cluster of its own.
func (r *run) compareServers(groups []*group) {
	var order []string
	servers := map[string][]cluster.Facts{}
	for _, g := range groups {
		for _, d := range kept[description](g) {
			dir := home(d.file.folder.path)
			m := numberedNode().FindStringSubmatch(path.Base(dir))
			if m == nil || g.stated || d.file.path == "" || d.value.defines || !d.value.Issuers.Known() {
				continue
			}
			key := path.Join(path.Dir(dir), m[1])
			if servers[key] = append(servers[key], cluster.Facts{Issuers: d.value.Issuers}); len(servers[key]) == 2 {
				order = append(order, key)
			}
		}
	}
	for _, key := range order {
		r.merge(errtypes.Report{Findings: crosscheck.Check(crosscheck.Input{Parts: servers[key], Unsure: true}).Findings})
	}
}

// A staticPod is a manifest that is a file of its own, as a kubelet reads it.
type staticPod struct{ *pods.File }

func (g *group) compareStaticPods() {
	files := map[string]*pods.File{}
	for _, p := range kept[staticPod](g) {
		files[p.file.path] = p.value.File
	}
	g.merge(pods.CheckCopies(files))
}
