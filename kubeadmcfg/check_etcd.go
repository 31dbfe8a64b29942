package kubeadmcfg

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
)

// localEtcd checks etcd's extra arguments against the flags that kubeadm gives
// etcd and the API server. The flags themselves go by etcd's version, which a
// kubeadm config does not decide.
func (c *checker) localEtcd(s setup) {
	args := s.args("etcd", "local")
	if args.Node().Len() == 0 || isSet(s.cluster.Key("etcd", "external")) {
		return
	}
	c.skip(args.Place, "etcd's flags", "only the flags of Kubernetes' own programs are known")
	c.etcdMember(s, args)
	c.etcdClients(s, args)

	for _, name := range []string{"listen-client-urls", "listen-peer-urls"} {
		flag := args.flag(name)
		if flag.known && slices.ContainsFunc(urlsOf(flag), func(u etcdAddress) bool { return !u.addr.IsValid() }) {
			c.addForPod(s, etcdPod, flag.Place, broken(ruleEtcdAddress, errtypes.InvalidURL,
				"etcd exits, because it can listen only on an IP address or localhost", "write the node's address, or 0.0.0.0"))
		}
	}

	var mounts mountTable
	mounts.add(mount{path: lookup(s.cluster.Place, "etcd", "local", "dataDir").orText("/var/lib/etcd").text})
	mounts.add(mount{path: s.certificatesDir().text + "/etcd"})
	for _, name := range []string{"data-dir", "wal-dir", "cert-file", "key-file", "trusted-ca-file", "peer-cert-file", "peer-key-file", "peer-trusted-ca-file"} {
		// etcd's image has the usual CA certificates.
		if flag := args.flag(name); flag.usable() && flag.text != "" && !strings.HasPrefix(flag.text, "/etc/ssl/") {
			c.mounted(s, etcdPod, &mounts, pathUse{flag.Place, name, flag.text, strings.HasSuffix(name, "-dir"), true})
		}
	}
}

// etcdMember reports a name or a peer URL that differs from the list of members
// which kubeadm writes.
func (c *checker) etcdMember(s setup, args argList) {
	if members := args.flag("initial-cluster"); members.set || !members.known {
		return
	}
	exits := func(flag, other given, what string) {
		c.addForPod(s, etcdPod, flag.Place, against(other, broken(ruleEtcdAddress, errtypes.Conflict,
			"etcd exits, because kubeadm's initial-cluster lists this member under "+what, "remove the argument, or also set initial-cluster")))
	}
	name, node := args.flag("name"), lookup(s.init.Place, "nodeRegistration", "name")
	if name.usable() && node.usable() && name.text != strings.ToLower(strings.TrimSpace(node.text)) {
		exits(name, node, "the node's name")
	}
	peers, address := args.flag("initial-advertise-peer-urls"), s.advertiseAddress()
	own := etcdAddress{"https", address.addr(), "2380"}
	if peers.known && own.addr.IsValid() && slices.ContainsFunc(urlsOf(peers), func(u etcdAddress) bool { return u.addr.IsValid() && u != own }) {
		exits(peers, address, own.String())
	}
}

// etcdClients reports an etcd that the API server cannot reach, or cannot trust.
// kubeadm points it at advertise-client-urls if that is set, and else at loopback.
func (c *checker) etcdClients(s setup, args argList) {
	address := s.advertiseAddress()
	loopback := etcdAddress{"https", netip.AddrFrom4([4]byte{127, 0, 0, 1}), "2379"}
	if subnets := s.serviceSubnet().subnets(); address.addr().Is6() || !address.addr().IsValid() && len(subnets) > 0 && subnets[0].Addr().Is6() {
		loopback.addr = netip.IPv6Loopback()
	}
	dial, listen := s.args("apiServer").listFlag("etcd-servers").or(args.flag("advertise-client-urls")), args.flag("listen-client-urls")
	dialed, listening := urlsOf(dial), urlsOf(listen)
	if !dial.set {
		dialed = []etcdAddress{loopback}
	}
	if !listen.set {
		listening = []etcdAddress{loopback, {"https", address.addr(), "2379"}}
	}
	// An address that is not known to be this node's may be that of another member.
	local := func(u etcdAddress) bool { return u.addr.IsLoopback() || u.addr.IsValid() && u.addr == address.addr() }
	unreachable := func(u etcdAddress) bool { return local(u) && !slices.ContainsFunc(listening, u.servedBy) }
	if !dial.known || !listen.known || !address.known || len(dialed) == 0 || len(listening) == 0 || slices.ContainsFunc(dialed, func(u etcdAddress) bool { return !unreachable(u) }) {
		return
	}
	if listen.set && slices.ContainsFunc(listening, func(u etcdAddress) bool { return !u.addr.IsValid() }) {
		return // etcd does not start at all.
	}
	f := broken(ruleEtcdAddress, errtypes.Conflict,
		fmt.Sprintf("the API server looks for etcd at %s, where etcd does not listen", dialed[0]),
		"add that URL to etcd's listen-client-urls, or set advertise-client-urls to one that is there")
	if dial.set {
		f = warning(f) // Someone chose that address, so a proxy may listen there.
	}
	c.addForPod(s, etcdPod, listen.or(dial).Place, f)
}

// An etcdAddress is one of the URLs in a flag. addr is not valid if the host is a
// name other than localhost.
type etcdAddress struct {
	scheme string
	addr   netip.Addr
	port   string
}

// urlsOf returns the HTTP and HTTPS URLs in a flag.
func urlsOf(flag given) []etcdAddress {
	var urls []etcdAddress
	for _, item := range flag.items() {
		u, err := url.Parse(strings.TrimSpace(item))
		if err != nil || u.Scheme != "http" && u.Scheme != "https" {
			continue
		}
		host := cmp.Or(u.Hostname(), "0.0.0.0")
		if host == "localhost" {
			host = "127.0.0.1"
		}
		urls = append(urls, etcdAddress{u.Scheme, given{text: host}.addr(), u.Port()})
	}
	return urls
}

func (a etcdAddress) servedBy(listener etcdAddress) bool {
	return a.scheme == listener.scheme && a.port == listener.port && (a.addr == listener.addr || listener.addr.IsUnspecified())
}

func (a etcdAddress) String() string {
	return a.scheme + "://" + net.JoinHostPort(a.addr.String(), a.port)
}
