package check

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/components/pods"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
)

var ruleEtcdAddress = finding.Rules.Add(errtypes.RuleInfo{
	Rule: "kubeadm/etcd-address", Reason: errtypes.Conflict, Whole: true,
	Summary: "etcd's name or addresses do not fit the flags that kubeadm gives etcd and the API server.",
	Bad:     finding.InCluster("etcd:\n  local:\n    extraArgs:\n    - {name: listen-client-urls, value: \"https://10.0.0.5:2379\"}"),
	Good:    finding.InCluster("etcd:\n  local:\n    extraArgs:\n    - {name: listen-client-urls, value: \"https://127.0.0.1:2379,https://10.0.0.5:2379\"}"),
})

// localEtcd checks etcd's extra arguments against the flags that kubeadm gives
// etcd and the API server.
func (c *checker) localEtcd(s document.Setup) {
	args := s.Args(components.Etcd)
	if args.List.Node().Len() == 0 || document.IsSet(s.Cluster.Key("etcd", "external")) {
		return
	}
	c.args(s.Cluster, args)
	c.etcdMember(s, args)
	c.etcdClients(s, args)
	c.pod(etcdPod, pods.Generated{
		Args: args.Args,
		Mounts: []pods.Mount{
			{Path: document.Lookup(s.Cluster.Place, "etcd", "local", "dataDir").OrText("/var/lib/etcd").Text},
			{Path: s.CertificatesDir().Text + "/etcd"},
		},
		MountHint: "etcd's pod mounts only etcd.local.dataDir, and the folder etcd in certificatesDir",
	})
}

// etcdMember reports a name or a peer URL that differs from the list of members
// which kubeadm writes.
func (c *checker) etcdMember(s document.Setup, args document.Args) {
	if members := args.Flag("initial-cluster"); members.IsSet || !members.Known {
		return
	}
	exits := func(flag, other document.Value, what string) {
		c.failPod(etcdPod, ruleEtcdAddress, document.Against(other, flag.Breaks(ruleEtcdAddress,
			"etcd exits, because kubeadm's initial-cluster lists this member under "+what, "remove the argument, or also set initial-cluster")))
	}
	name, node := args.Flag("name"), document.Lookup(s.Init.Place, "nodeRegistration", "name")
	if name.Usable() && node.Usable() && name.Text != strings.ToLower(strings.TrimSpace(node.Text)) {
		exits(name, node, "the node's name")
	}
	peers, address := args.Flag("initial-advertise-peer-urls"), s.AdvertiseAddress()
	own := etcdAddress{"https", address.Addr(), "2380"}
	if peers.Known && own.addr.IsValid() && slices.ContainsFunc(urlsOf(peers), func(u etcdAddress) bool { return u.addr.IsValid() && u != own }) {
		exits(peers, address, own.String())
	}
}

// etcdClients reports an etcd that the API server cannot reach, or cannot trust.
// kubeadm points it at advertise-client-urls if that is set, and else at loopback.
func (c *checker) etcdClients(s document.Setup, args document.Args) {
	address := s.AdvertiseAddress()
	loopback := etcdAddress{"https", netip.AddrFrom4([4]byte{127, 0, 0, 1}), "2379"}
	if subnets := s.ServiceSubnet().Subnets(); address.Addr().Is6() || !address.Addr().IsValid() && len(subnets) > 0 && subnets[0].Addr().Is6() {
		loopback.addr = netip.IPv6Loopback()
	}
	dial, listen := s.Args(components.APIServer).Flag("etcd-servers").Or(args.Flag("advertise-client-urls")), args.Flag("listen-client-urls")
	dialed, listening := urlsOf(dial), urlsOf(listen)
	if !dial.IsSet {
		dialed = []etcdAddress{loopback}
	}
	if !listen.IsSet {
		listening = []etcdAddress{loopback, {"https", address.Addr(), "2379"}}
	}
	// An address that is not known to be this node's may be that of another member.
	local := func(u etcdAddress) bool { return u.addr.IsLoopback() || u.addr.IsValid() && u.addr == address.Addr() }
	unreachable := func(u etcdAddress) bool { return local(u) && !slices.ContainsFunc(listening, u.servedBy) }
	if !dial.Known || !listen.Known || !address.Known || len(dialed) == 0 || len(listening) == 0 || slices.ContainsFunc(dialed, func(u etcdAddress) bool { return !unreachable(u) }) {
		return
	}
	if listen.IsSet && slices.ContainsFunc(listening, func(u etcdAddress) bool { return !u.addr.IsValid() }) {
		return // etcd does not start at all.
	}
	f := listen.Or(dial).Breaks(ruleEtcdAddress,
		fmt.Sprintf("the API server looks for etcd at %s, where etcd does not listen", dialed[0]),
		"add it to listen-client-urls")
	if dial.IsSet {
		f = finding.Warning(f) // Someone chose that address, so a proxy may listen there.
	}
	c.failPod(etcdPod, ruleEtcdAddress, f)
}

// An etcdAddress is one of the URLs in a flag. addr is not valid if the host is a
// name other than localhost.
type etcdAddress struct {
	scheme string
	addr   netip.Addr
	port   string
}

// urlsOf returns the HTTP and HTTPS URLs in a flag.
func urlsOf(flag document.Value) []etcdAddress {
	var urls []etcdAddress
	for _, item := range flag.Parts() {
		u, err := url.Parse(strings.TrimSpace(item))
		if err != nil || u.Scheme != "http" && u.Scheme != "https" {
			continue
		}
		host := cmp.Or(u.Hostname(), "0.0.0.0")
		if host == "localhost" {
			host = "127.0.0.1"
		}
		urls = append(urls, etcdAddress{u.Scheme, document.Value{Text: host}.Addr(), u.Port()})
	}
	return urls
}

func (a etcdAddress) servedBy(listener etcdAddress) bool {
	return a.scheme == listener.scheme && a.port == listener.port && (a.addr == listener.addr || listener.addr.IsUnspecified())
}

func (a etcdAddress) String() string {
	return a.scheme + "://" + net.JoinHostPort(a.addr.String(), a.port)
}
