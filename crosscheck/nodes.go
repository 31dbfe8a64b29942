package crosscheck

import (
	"fmt"
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/placeholder"
)

// nodes compares the files of single nodes with the cluster, and with each other.
func (c *checker) nodes() {
	for _, part := range c.Parts {
		c.asNode(part)
		c.join(part)
		c.cgroupDriver(part.Runtime)
	}
	c.issuers()
}

// asNode checks a node's addresses and its kubelet's settings as if they stood in the
// cluster's config.
func (c *checker) asNode(part cluster.Facts) {
	view := c.Facts
	view.Kubelet, view.NodeAddresses = cluster.KubeletFacts{}, nil
	type id struct {
		at      errtypes.Position
		message string
	}
	known := map[id]bool{}
	for _, f := range slices.Concat(view.Check().Findings, part.Check().Findings) {
		known[id{f.Position, f.Message}] = true
	}
	view.Kubelet, view.NodeAddresses = part.Kubelet, part.NodeAddresses
	for _, f := range view.Check().Findings {
		if c.Unsure {
			f.Severity = errtypes.Warning
		}
		if !known[id{f.Position, f.Message}] {
			c.Add(f)
		}
	}
}

const exampleJoin = `apiVersion: kubeadm.k8s.io/v1beta4
kind: JoinConfiguration
controlPlane: {}
discovery: {file: {kubeConfigPath: /etc/kubernetes/discovery.conf}}
`

var ruleNoEndpoint = rules.Add(errtypes.RuleInfo{
	Rule: "cluster/join-without-endpoint", Reason: errtypes.Required,
	Summary: "A node is to join the control plane of a cluster that has no controlPlaneEndpoint, which kubeadm refuses.",
	Bad:     errtypes.Example{"init.yaml": kubeadmHead, "join.yaml": exampleJoin},
	Good:    errtypes.Example{"init.yaml": kubeadmHead + "controlPlaneEndpoint: api.example.com:6443\n", "join.yaml": exampleJoin},
})

func (c *checker) join(node cluster.Facts) {
	endpoint := c.Facts.Endpoint
	if node.JoinsControlPlane.Value && node.Distro == cluster.Kubeadm && endpoint.Known() && endpoint.Value == "" {
		at := placeOf(c, endpoint)
		c.Record(ruleNoEndpoint, collect.ErrorIf(!c.Unsure), placeOf(c, node.JoinsControlPlane).finding(at,
			"joining the control plane needs "+endpoint.Field, "set it in "+at.File+" before kubeadm init"))
	}
	called, err := hostport.Parse(node.Joins.Value, hostport.Options{})
	sans, more := c.Facts.SANs, c.Facts.MoreSANs
	if err != nil || !sans.Known() || certificateFor(sans.Value).VerifyHostname(called.Host.String()) == nil ||
		slices.ContainsFunc(sans.Value, func(s cluster.Setting[string]) bool { return placeholder.In(s.Value) }) {
		return
	}
	if endpoint.Value != "" { // It may call another server.
		more.NodeNames, more.NodeAddresses = true, true
	}
	if home := (place{Position: placeOf(c, sans).Position}); c.excuse(more, called.Host) == "" {
		c.Warn(ruleNameNotInSANs, placeOf(c, node.Joins).finding(home,
			fmt.Sprintf("%s is not among the API server's SANs in %s", called.Host, home), "call the cluster's endpoint, or add this one to "+sans.Field))
	}
}

var ruleCgroupDriver = rules.Add(errtypes.RuleInfo{
	Rule: "cluster/cgroup-driver", Reason: errtypes.Conflict,
	Summary: "The kubelet and containerd have different cgroup drivers, so pods restart or do not start.",
	Detail:  "From Kubernetes 1.31 the kubelet asks the runtime for its driver, which containerd answers from 2.0. Then the kubelet's own setting does not matter.",
	Bad:     cgroupExample("false"),
	Good:    cgroupExample("true"),
})

func cgroupExample(systemd string) errtypes.Example {
	return errtypes.Example{
		"kubeadm.yaml": kubeadmHead + "kubernetesVersion: v1.30.4\n",
		"containerd/config.toml": "version = 2\n[plugins.\"io.containerd.grpc.v1.cri\".containerd.runtimes.runc]\nruntime_type = \"io.containerd.runc.v2\"\n" +
			"options = {SystemdCgroup = " + systemd + "}\n",
	}
}

// cgroupDriver only warns, since the kubelet may use another runtime, and with cgroup v1
// some nodes work all the same.
func (c *checker) cgroupDriver(runtime cluster.Runtime) {
	const asksByDefault cluster.Release = 31
	own, kubelet := runtime.CgroupDriver, c.Facts.Kubelet.CgroupDriver
	asks := c.Facts.Kubernetes == 0 || c.Facts.Kubernetes >= asksByDefault
	if gate := c.Facts.Kubelet.AsksRuntime; gate.Known() {
		asks = gate.Value
	}
	if !own.Known() || !kubelet.Known() || own.Value == kubelet.Value || asks && runtime.TellsKubelet {
		return
	}
	at, hint := placeOf(c, kubelet), "give both systemd"
	if asks {
		hint += ", unless containerd is 2.0 or later"
	}
	c.Warn(ruleCgroupDriver, placeOf(c, own).finding(at,
		fmt.Sprintf("the cgroup driver is %s, but the kubelet's is %s, at %s", own.Value, phrase.Quote(kubelet.Value), at.Position), hint))
}

var ruleIssuer = rules.Add(errtypes.RuleInfo{
	Rule: "cluster/issuer-mismatch", Reason: errtypes.Conflict,
	Summary: "One API server does not accept the service account tokens that another issues.",
	Detail:  "Each signs with its first service-account-issuer, and accepts only those that it lists. Requests then fail by which server they reach.",
	Bad:     errtypes.Example{"cp1/kube-apiserver.yaml": exampleServer("192.0.2.11"), "cp2/kube-apiserver.yaml": exampleServer("192.0.2.12")},
	Good:    errtypes.Example{"cp1/kube-apiserver.yaml": exampleServer("api.example.com"), "cp2/kube-apiserver.yaml": exampleServer("api.example.com")},
})

// issuers compares each API server with the one before it. It only warns, since nothing
// in their flags shows that two servers are of one cluster.
func (c *checker) issuers() {
	var last cluster.Setting[[]string]
	for _, part := range c.Parts {
		own := part.Issuers
		if len(own.Value) == 0 {
			continue
		}
		if len(last.Value) > 0 && (!slices.Contains(own.Value, last.Value[0]) || !slices.Contains(last.Value, own.Value[0])) {
			at := placeOf(c, last)
			c.Warn(ruleIssuer, placeOf(c, own).finding(at,
				fmt.Sprintf("the issuer differs at %s, so one server refuses the other's tokens", at.Position), "make them equal"))
		}
		last = own
	}
}
