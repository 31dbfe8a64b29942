package netfilter

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/internal/lazy"

	"go4.org/netipx"

	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/internal/region"
)

// A link is an interface, by what it is for.
type link uint8

const (
	noLink     link = iota
	mainLink        // faces the other nodes and the clients
	podLink         // leads to a pod of this node
	tunnelLink      // leads to the pods of other nodes: a tunnel, or without one the main link
	otherLink       // leads to the target of somebody's DNAT
)

// The usual names of interfaces, as a ruleset spells them.
const (
	podNames    = " cni0 cni* cbr0 kube-bridge weave cali* lxc* veth* eni* "
	tunnelNames = " flannel.1 flannel.4096 flannel-v6.1 flannel-wg flannel-wg-v6 flannel* flannel.* tunl0 tunl* tun-* vxlan.calico vxlan-v6.calico" +
		" wireguard.cali cilium_vxlan cilium_geneve cilium_wg0 "
)

var (
	pluginName   = lazy.Regexp(`^(cni|cali|lxc|cilium|flannel|kube-|nodelocaldns|veth[0-9a-f]{7}|eni[0-9a-f]{7})`)
	foreignName  = lazy.Regexp(`^(lo$|docker|virbr|lxdbr|lxcbr|podman|br-[0-9a-f]{12}$)`)
	physicalName = lazy.Regexp(`^(eth|en[opsx*]|em[0-9]|bond|wl|ib[0-9p])`)
)

func (e *evaluator) linkSelector(l link) selector {
	sel := uniform(everything(), func(name string) (yes, known bool) { return e.host.isNamed(l, name) })
	switch l {
	case mainLink:
		sel.why = "a rule depends on the node's main interface, which was not given"
	case podLink, tunnelLink:
		sel.why = "a rule depends on the interface of the network plugin"
	case otherLink:
		sel.why = "a DNAT rule sends it on, and a rule depends on the interface that it leaves by"
	default:
	}
	return sel
}

// isNamed reports whether a link has a name, which may end in "*". A ruleset that
// names a plugin's interface is taken to be for a node that runs the plugin.
func (h Host) isNamed(l link, name string) (yes, known bool) {
	if name == "" || name == "*" || strings.ContainsAny(name[:1], "0123456789$<>") {
		return false, false
	}
	prefix, wild := strings.CutSuffix(name, "*")
	isMain := h.Interface != "" && (name == h.Interface || wild && strings.HasPrefix(h.Interface, prefix))
	isPod, isTunnel := strings.Contains(podNames, " "+name+" "), strings.Contains(tunnelNames, " "+name+" ")
	isForeign := foreignName().MatchString(name)
	switch l {
	case mainLink:
		return isMain, h.Interface != "" || isPod || isTunnel || isForeign || pluginName().MatchString(name)
	case podLink:
		return isPod, isPod || isTunnel || isForeign || name == h.Interface || physicalName().MatchString(name)
	case tunnelLink:
		return isTunnel, isPod || isTunnel || isForeign
	default:
		return false, l == noLink || name == "lo"
	}
}

// MayBeMain reports whether an interface may be the node's main one.
func (h Host) MayBeMain(name string) bool {
	yes, known := h.isNamed(mainLink, name)
	return yes || !known
}

func familyOf(a netip.Addr) netip.Prefix {
	if a.Is4() {
		return region.IPv4()
	}
	return region.IPv6()
}

func (h Host) addresses(family netip.Prefix) []netip.Addr {
	return slices.DeleteFunc(slices.Clone(h.Addresses), func(a netip.Addr) bool { return !family.Contains(a) })
}

// goesTo reports whether the destination of the pass is in a range.
func (e *evaluator) goesTo(addrs netipx.IPRange, rule statement) (yes, known bool) {
	family := familyOf(addrs.From())
	var candidates []netipx.IPRange
	switch t := e.trip; {
	case t.address.IsValid():
		return addrs.Contains(t.address), true
	case t.forwarded():
		for _, pods := range e.host.Pods {
			if family.Overlaps(pods) {
				candidates = append(candidates, netipx.RangeOfPrefix(pods))
			}
		}
	default:
		for _, a := range e.host.addresses(family) {
			candidates = append(candidates, netipx.IPRangeFrom(a, a))
		}
	}
	if len(candidates) > 0 {
		yes = !slices.ContainsFunc(candidates, func(c netipx.IPRange) bool { return !addrs.Contains(c.From()) || !addrs.Contains(c.To()) })
		return yes, yes || !slices.ContainsFunc(candidates, addrs.Overlaps)
	}
	switch {
	case addrs == netipx.RangeOfPrefix(family):
		return true, true
	case isSpecial(addrs):
		return false, true
	case e.top().chain.forServices(): // Its addresses are those of Services, but for the ones that take NodePorts.
		return rule.mentions(nodePortChain, `"`+nodePortChain+`"`, nodePortAddresses) && !e.trip.forwarded(), true
	}
	return false, false
}

// isSpecial reports whether a range holds no address that a node or pod is called at.
func isSpecial(addrs netipx.IPRange) bool {
	for _, text := range []string{"0.0.0.0/8", "127.0.0.0/8", "169.254.0.0/16", "224.0.0.0/4", "255.255.255.255/32", "::/80", "fe80::/10", "ff00::/8"} {
		if p := netip.MustParsePrefix(text); p.Contains(addrs.From()) && p.Contains(addrs.To()) {
			return true
		}
	}
	return false
}

// routeSelector reads "fib FLAGS RESULT". The source is taken to be a unicast
// address with a route back through the interface that it came in on.
func (e *evaluator) routeSelector(s statement) (selector, int) {
	n := 2
	for s.word(n) == "." {
		n += 2
	}
	const others = " unspec broadcast anycast multicast blackhole unreachable prohibit"
	has := oneOf("", "")
	switch flags, result := s[:min(n, len(s))], s.word(n); {
	case result != "type" && result != "oif" && result != "oifname" && result != "check":
		return selector{}, 0
	case flags.mentions("saddr") && result == "type":
		has = oneOf("unicast", "local"+others)
	case flags.mentions("saddr"):
		has = oneOf("exists", "missing 0")
	case result != "type" || flags.mentions("oif") || flags.mentions("iif") && e.trip.in != mainLink:
	case e.trip.forwarded():
		has = oneOf("unicast", "local"+others)
	default:
		has = oneOf("local", "unicast"+others)
	}
	return uniform(everything(), has), n + 1
}

func (e *evaluator) fromPod() bool { return e.path == sgrules.PodToNode || e.path == sgrules.PodToPod }
