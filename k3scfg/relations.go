package k3scfg

import (
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/kubevalue"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

func (f *File) joinsOn(port string) bool {
	return slices.ContainsFunc(f.given("server"), func(v value) bool {
		u, err := url.Parse(v.text)
		return err == nil && u.Port() == port
	})
}

func (c *checker) joinPort() {
	if c.distro == K3s || !c.joinsOn("6443") {
		return
	}
	server := c.given("server")[0]
	f := server.blame(ruleJoinPort, &errtypes.Finding{
		Reason: errtypes.InvalidPort, Message: "an RKE2 node joins through port 9345, and 6443 is the Kubernetes API",
		Hint: "write port 9345, and make sure that any load balancer forwards that port",
	})
	switch {
	case c.distro == "":
		c.skip(server, "the port of the server", "6443 is right for k3s and wrong for RKE2, and the file does not tell which reads it")
	case c.guessed:
		c.warn(f)
	default:
		c.add(f)
	}
}

// needs reports keys that stop a server without another. They are warnings,
// because the other may be on the command line.
func (c *checker) needs() {
	if c.isOn("disable-etcd") && len(c.given("server")) == 0 {
		c.warn(c.given("disable-etcd")[0].blame(ruleMissingKey, &errtypes.Finding{
			Reason: errtypes.Required, Message: "a server without etcd does not start unless it joins another", Hint: "set server",
		}))
	}
	if path := c.given("cluster-reset-restore-path"); len(path) > 0 && !c.isOn("cluster-reset") {
		c.warn(path[0].blame(ruleMissingKey, &errtypes.Finding{
			Reason: errtypes.Required, Message: "a server does not start with this key, except to reset the cluster", Hint: "remove it once the snapshot is restored",
		}))
	}
}

func (c *checker) plugins() {
	plugins, err := c.sound("cni")
	if c.distro != RKE2 || err != nil || len(plugins) == 0 {
		return
	}
	if multus := plugins[0].text == "multus"; multus && len(plugins) != 2 || !multus && len(plugins) != 1 {
		c.add(plugins[0].blame(ruleBadValue, &errtypes.Finding{
			Reason: errtypes.InvalidValue, Message: "RKE2 takes one CNI, or multus followed by one", Hint: "write it like [multus, canal]",
		}))
	}
}

// profile reports a CIS profile that stops RKE2. Without a release, one that old
// releases have is a warning.
func (c *checker) profile() {
	for _, v := range c.given("profile") {
		removed := map[string]cluster.Release{"cis-1.5": 25, "cis-1.6": 25, "cis-1.23": 30}[v.text]
		f := oneOf("cis", "etcd")(v.text)
		if f == nil || !c.reads("profile") || v.isTemplate() || c.release != 0 && c.release < removed {
			continue
		}
		if removed != 0 {
			f.Message, f.Hint = fmt.Sprintf("RKE2 %s and later do not start with the profile %s", removed, v.text), "write cis"
			if c.release == 0 {
				f.Severity = errtypes.Warning
			}
		}
		c.add(v.blame(ruleBadValue, f))
	}
}

type subnets = cluster.Setting[[]netip.Prefix]

func (c *checker) ranges() {
	pods, podErr := c.PodSubnets()
	services, serviceErr := c.ServiceSubnets()
	if podErr != nil || serviceErr != nil || !c.IsServer() {
		return
	}
	for _, key := range []string{keyPods, keyServices} {
		if values := c.given(key); len(values) > 1 {
			if f := kubevalue.DualStack(joined(values)); f != nil {
				c.add(values[0].blame(ruleBadValue, f))
			}
		}
	}
	c.overlap(pods, services)
	for _, v := range c.given("node-ip") {
		if addr, err := netip.ParseAddr(v.text); err == nil {
			own := settingAt(v, []netip.Prefix{netip.PrefixFrom(addr, addr.BitLen())})
			c.overlap(pods, own)
			c.overlap(services, own)
		}
	}
	for _, v := range c.given(keyDNS) {
		addr, err := netip.ParseAddr(v.text)
		if err == nil && !addr.IsLinkLocalUnicast() && !slices.ContainsFunc(services.Value, func(p netip.Prefix) bool { return p.Contains(addr) }) {
			c.warn(v.blame(ruleClusterDNS, &errtypes.Finding{
				Reason: errtypes.OutOfRange, Related: []errtypes.Position{services.Position},
				Message: fmt.Sprintf("%s is outside %s, so the DNS Service cannot have it", addr, describe(services)),
				Hint:    "give an address in that range, or remove the key to use the range's tenth address",
			}))
		}
	}
}

func joined(values []value) string {
	var texts []string
	for _, v := range values {
		texts = append(texts, v.text)
	}
	return strings.Join(texts, ",")
}

func describe(s subnets) string {
	if s.Default {
		s.Field = "the default " + s.Field
	}
	return s.Field + " " + phrase.List(s.Value, 2)
}

// overlap gives only a warning about a default, which the command line may replace.
func (c *checker) overlap(a, b subnets) {
	if !slices.ContainsFunc(a.Value, func(p netip.Prefix) bool { return slices.ContainsFunc(b.Value, p.Overlaps) }) {
		return
	}
	if a.Default {
		a, b = b, a
	}
	f := errtypes.Finding{
		Rule: ruleOverlap, Reason: errtypes.Conflict, Field: a.Field, Position: a.Position, Related: []errtypes.Position{b.Position},
		Message: phrase.List(a.Value, 2) + " overlaps " + describe(b), Hint: "give pods, Services and nodes ranges of their own",
	}
	if b.Default {
		f.Severity = errtypes.Warning
	}
	c.add(&f)
}
