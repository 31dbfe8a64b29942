package k3scfg

import (
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/schema"
)

const k3sJoinPort, rke2JoinPort = "6443", "9345"

var ruleJoinPort = rules.Add(errtypes.RuleInfo{
	Rule: "k3s/join-port", Reason: errtypes.InvalidPort,
	Summary: "A node joins through the other program's port, or one that is a slip away from the right one.",
	Detail: "RKE2 registers nodes on port 9345. Only k3s uses one port, 6443, for that and for the Kubernetes API. " +
		"Source: pkg/cli/defaults/defaults.go of RKE2, and pkg/cli/server/server.go of k3s.",
	Bad:  onRKE2("server: https://10.40.0.5:6443\n"),
	Good: onRKE2("server: https://10.40.0.5:9345\n"),
})

// joinPort returns the port in the key server, or "".
func (f *File) joinPort() string {
	u, err := url.Parse(f.last("server").text)
	if err != nil {
		return ""
	}
	return u.Port()
}

func (c *checker) joins() {
	server, port := c.last("server"), c.joinPort()
	// A port that ends in 443, or has a digit before the usual one, was chosen for a load balancer.
	isSlipOf := func(usual string) bool {
		return !strings.HasSuffix(port, "443") && !strings.HasSuffix(port, usual) && phrase.Closest(port, []string{usual}) != ""
	}
	unusual := func(program, usual string) {
		c.Warn(ruleJoinPort, server.finding(fmt.Sprintf("the port is %s, but %s nodes join through port %s", port, program, usual),
			fmt.Sprintf("write port %s, unless something listens on %s", usual, port)))
	}
	switch {
	case port == "" || port == c.last("https-listen-port").text || port == c.last("supervisor-port").text:
	case port == k3sJoinPort && c.program == "":
		c.Skip(server.position(), "the port of the server", "6443 is right for k3s and wrong for RKE2, and the file does not tell which reads it")
	case port == k3sJoinPort && c.program == RKE2:
		c.Record(ruleJoinPort, collect.ErrorIf(c.sure), server.finding("an RKE2 node joins through port 9345, and 6443 is the Kubernetes API",
			"write 9345, and forward it on any load balancer"))
	case c.program != K3s && isSlipOf(rke2JoinPort):
		unusual("RKE2", rke2JoinPort)
	case c.program != RKE2 && isSlipOf(k3sJoinPort), c.program == K3s && port == rke2JoinPort:
		unusual("k3s", k3sJoinPort)
	}
}

var ruleMissingKey = rules.Add(errtypes.RuleInfo{
	Rule: "k3s/missing-key", Reason: errtypes.Required, Whole: true,
	Summary: "A key of a k3s or RKE2 config stops the node unless another key is set too.",
	Detail: "It is a warning where the other key is often given on the command line. " +
		"Source: pkg/cli/server/server.go of k3s, and pkg/rke2/rke2_linux.go of RKE2.",
	Bad:  onK3s("disable-etcd: true\n"),
	Good: onK3s("disable-etcd: true\nserver: https://10.40.0.5:6443\n"),
})

func (c *checker) missingKeys() {
	if c.isOn("disable-etcd") && !c.isSet("server") {
		switch v := c.last("disable-etcd"); c.program {
		case K3s:
			c.Warn(ruleMissingKey, v.finding("a server without etcd does not start unless it joins another", "set server"))
		case RKE2:
		default:
			c.Skip(v.position(), "disable-etcd without server", "that stops k3s and makes RKE2 use SQLite, and the file does not tell which reads it")
		}
	}
	if c.isSet("cluster-reset-restore-path") && !c.isOn("cluster-reset") {
		c.Warn(ruleMissingKey, c.last("cluster-reset-restore-path").finding(
			"a server does not start with this key, except to reset the cluster", "remove it once the snapshot is restored"))
	}
	if c.isSet("cloud-provider-config") && !c.isSet("cloud-provider-name") {
		c.Error(ruleMissingKey, c.last("cloud-provider-config").finding(
			"RKE2 does not start with a cloud provider's config and no cloud provider", "set cloud-provider-name"))
	}
}

// isSet reports whether the program reads a key, and it has a value that is not false.
func (c *checker) isSet(key string) bool {
	v := c.last(key)
	return c.reads(key) && v.text != "" && !c.isOff(key)
}

var ruleConflictingKeys = rules.Add(errtypes.RuleInfo{
	Rule: "k3s/conflicting-keys", Reason: errtypes.Conflict,
	Summary: "A k3s or RKE2 node does not start with both of two keys.",
	Detail:  "Source: pkg/cli/server/server.go and pkg/agent/run.go of k3s; pkg/cli/cmds/root.go and profile_linux.go of RKE2.",
	Bad:     onRKE2("cloud-provider-name: external\nnode-external-ip: 203.0.113.7\n"),
	Good:    onRKE2("cloud-provider-name: external\n"),
})

func (c *checker) conflictingKeys() {
	const ownRuntime = "the embedded registry needs the embedded containerd"
	hasAgent := !c.isSet("disable-agent")
	for _, pair := range []struct {
		applies          bool
		key, other, hint string
	}{
		{true, "disable-apiserver", "datastore-endpoint", "a server with an external datastore must run the API server"},
		{c.program == K3s, "disable-etcd", "datastore-endpoint", "remove disable-etcd: with an external datastore there is no etcd"},
		{true, "cluster-reset", "server", "remove server while you reset the cluster"},
		{hasAgent, "embedded-registry", "container-runtime-endpoint", ownRuntime},
		{hasAgent, "embedded-registry", "docker", ownRuntime},
		{true, "node-external-ip", "cloud-provider-name", "put the public address in tls-san instead"},
		{!c.isSet("cloud-provider-name"), "node-external-ip", "cloud-provider-config", "remove one of the two"},
	} {
		if !pair.applies || !c.isSet(pair.key) || !c.isSet(pair.other) {
			continue
		}
		// A placeholder may come to be false or empty.
		if v, other := c.last(pair.key), c.last(pair.other); !v.isTemplate() && !other.isTemplate() {
			c.Error(ruleConflictingKeys, v.finding(fmt.Sprintf("the node does not start with both %s and %s", pair.key, pair.other), pair.hint, other))
		}
	}
	if profile := c.last("profile"); c.reads("profile") && profile.text == "cis" && c.isOff("protect-kernel-defaults") {
		c.Error(ruleConflictingKeys, c.last("protect-kernel-defaults").finding(
			"RKE2 does not start with the profile cis and this key off", "remove the key, since the profile turns it on", profile))
	}
}

func (c *checker) plugins() {
	plugins, err := c.sound("cni")
	if c.program != RKE2 || err != nil || len(plugins) == 0 {
		return
	}
	want := 1
	if plugins[0].text == "multus" {
		want = 2
	}
	if len(plugins) > want || len(plugins) < want && !c.Open {
		c.Error(ruleBadValue, plugins[0].finding("RKE2 takes one CNI, or multus followed by one", "write it like [multus, canal]"))
	}
}

// profile reports a CIS profile that stops RKE2. Without a release, one that old
// releases have is a warning.
func (c *checker) profile() {
	v, release := c.last("profile"), c.release()
	removed := map[string]cluster.Release{"cis-1.5": 25, "cis-1.6": 25, "cis-1.23": 30}[v.text]
	switch f := schema.Optional(schema.OneOf("cis", "etcd"))(v.text); {
	case f == nil || !c.reads("profile") || v.isTemplate() || release != 0 && release < removed:
	case removed != 0:
		c.Record(ruleBadValue, collect.ErrorIf(release != 0), v.finding(fmt.Sprintf("RKE2 %s and later do not start with the profile %s", removed, v.text), "write cis"))
	default:
		c.Error(ruleBadValue, v.place(f))
	}
}

var ruleIPFamily = rules.Add(errtypes.RuleInfo{
	Rule: "k3s/ip-family", Reason: errtypes.Conflict, Whole: true,
	Summary: "cluster-cidr, service-cidr and node-ip differ in their IP families, which stops the node.",
	Detail:  "The two ranges need the same families in the same order, and node-ip an address of each. Source: pkg/agent/run.go of k3s.",
	Bad:     onK3s("cluster-cidr: 10.42.0.0/16,fd00:42::/56\nservice-cidr: 10.43.0.0/16\n"),
	Good:    onK3s("cluster-cidr: 10.42.0.0/16,fd00:42::/56\nservice-cidr: 10.43.0.0/16,fd00:43::/112\n"),
})

func familyOf(addr netip.Addr) string {
	if addr.Unmap().Is4() {
		return "IPv4"
	}
	return "IPv6"
}

// familiesOf returns the families of the ranges in a key, in order. It returns nil if the
// key is not set, or has a fault.
func (f *File) familiesOf(key string) (families []string) {
	values, _ := f.sound(key) // The check of the keys reports a fault.
	for _, v := range values {
		families = append(families, familyOf(netip.MustParsePrefix(v.text).Addr()))
	}
	return families
}

func (c *checker) families() {
	for _, key := range []string{keyPods, keyServices} {
		if families := c.familiesOf(key); len(families) > 2 || len(families) == 2 && families[0] == families[1] {
			c.Error(ruleBadValue, c.first(key).finding("there is more than one range of an IP family", "give one range, or one IPv4 and one IPv6 range"))
			return
		}
	}
	if c.isSet("disable-agent") { // It is the agent that compares them.
		return
	}
	c.nodeFamilies(c.File)
	for _, pair := range [][2]string{{keyPods, keyServices}, {keyServices, keyPods}} {
		key, other := pair[0], pair[1]
		own, theirs := c.familiesOf(key), c.familiesOf(other)
		if own == nil {
			continue
		}
		message := fmt.Sprintf("the node stops: %s has %s, but %s ", key, strings.Join(own, " then "), other)
		const hint = "give both the same families, in order"
		switch node, err := netip.ParseAddr(c.first(keyNodeIP).text); {
		case theirs != nil && key == keyPods && !slices.Equal(own, theirs):
			c.Error(ruleIPFamily, c.first(key).finding(message+"has "+strings.Join(theirs, " then "), hint, c.first(other)))
		// The default has the family of the node's first address. The command line may replace it.
		case len(c.given(other)) == 0 && (len(own) == 2 || err == nil && familyOf(node) != own[0]):
			c.Warn(ruleIPFamily, c.first(key).finding(message+"defaults to one range, of the node's first IP family", hint))
		}
	}
}

// nodeFamilies reports a node-ip that lacks a family of the server's cluster-cidr.
func (c *checker) nodeFamilies(server *File) {
	addresses, _ := c.sound(keyNodeIP) // The check of the keys reports a fault.
	if len(addresses) == 0 {
		return
	}
	for _, family := range server.familiesOf(keyPods) {
		if !slices.ContainsFunc(addresses, func(v value) bool { return familyOf(netip.MustParseAddr(v.text)) == family }) {
			c.Record(ruleIPFamily, collect.ErrorIf(server == c.File), addresses[0].finding(
				fmt.Sprintf("the node stops: it has no %s address, and cluster-cidr has such a range", family),
				"give one of each family", server.first(keyPods)))
		}
	}
}
