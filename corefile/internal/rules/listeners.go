package rules

import (
	"cmp"
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/faults"
	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
)

// maxListeners bounds zones times addresses, which a small file can make huge.
const maxListeners = 1 << 20

// A socket is where queries arrive. The host is empty for a block without bind.
type socket struct {
	transport, host string
	port            int
}

// A listener is a zone that is served on a socket, which is given by its number.
type listener struct {
	socket int
	zone   string
}

// A service says who serves a listener.
type service struct {
	// claim is the key that has it under the names that CoreDNS compares.
	claim *syntax.Token
	// anywhere is a key that has it on any address. It is set for the empty host.
	anywhere *syntax.Token
	route    *route
}

// A route is a server block that queries go to, with what the checks of other
// blocks need to know about it.
type route struct {
	*syntax.Block
	hosts            *syntax.Token // the name of its hosts plugin, or nil
	view, kubernetes bool
}

// listeners is the map of who serves what.
type listeners struct {
	numbers    map[socket]int // from 1
	services   map[listener]service
	bound      map[socket]*syntax.Token // sockets on one address
	boundPorts map[int]*syntax.Token    // the first of those addresses on each port
}

func (all *listeners) at(s socket, zone string) service {
	return all.services[listener{all.numbers[s], zone}]
}

func (all *listeners) update(s socket, zone string, change func(*service)) {
	at := listener{all.numbers[s], zone}
	if at.socket == 0 {
		at.socket = len(all.numbers) + 1
		all.numbers[s] = at.socket
	}
	entry := all.services[at]
	change(&entry)
	all.services[at] = entry
}

// hosts returns the words of a block's bind lines, or one empty word if it has none.
func (s *server) hosts() []syntax.Token {
	var hosts []syntax.Token
	for _, l := range s.uses("bind") {
		except := map[string]bool{}
		if option := l.find("except"); option != nil {
			for i := range option.args {
				except[option.args[i].Text] = true
			}
		}
		for _, host := range l.args {
			if !except[host.Text] {
				hosts = append(hosts, host)
			}
		}
	}
	if !s.has("bind") {
		return []syntax.Token{{Opaque: s.Partial}}
	}
	return hosts
}

// findListeners marks the placeholders of each server block, and notes which
// block gets the queries for each zone. It returns nil if there are too many.
func (c *checker) findListeners(doc *syntax.Doc) *listeners {
	var blocks []*syntax.Block
	keys := 0
	for i := range doc.Blocks {
		if b := &doc.Blocks[i]; b.Kind == syntax.Server && len(b.Keys) > 0 {
			c.markBlock(b)
			blocks, keys = append(blocks, b), keys+len(b.Keys)
		}
	}
	all := &listeners{map[socket]int{}, make(map[listener]service, min(keys, maxListeners)), map[socket]*syntax.Token{}, map[int]*syntax.Token{}}
	count, quiet := 0, c.scratch()
	for _, b := range blocks {
		s := c.newServer(b)
		if s.has("bind") {
			quiet.found = collect.Collector{}
			quiet.checkPlugin(s, b.Find("bind"))
		}
		to, hosts := &route{Block: b, view: s.has("view"), kubernetes: s.has("kubernetes")}, s.hosts()
		if s.has("hosts") {
			to.hosts = &b.Find("hosts")[0].Tokens[0]
		}
		for k := range s.keys {
			if count += len(k.Zones) * len(hosts); count > maxListeners {
				c.add(k.token.TooLarge(fmt.Sprintf("there are more than %d pairs of a zone and an address", maxListeners), "serve fewer zones, or bind fewer addresses"), k.token)
				return nil
			}
			for j := range hosts {
				all.addRoute(k, &hosts[j], to)
			}
		}
	}
	return all
}

func (all *listeners) addRoute(k key, host *syntax.Token, to *route) {
	at := socket{k.Transport, canonicalHost(host.Text), k.Port}
	if at.host != "" && !host.Opaque && all.bound[at] == nil {
		all.bound[at] = host
		if first := all.boundPorts[at.port]; first == nil || host.Start() < first.Start() {
			all.boundPorts[at.port] = host
		}
	}
	for _, zone := range k.Zones {
		all.update(at, zone, func(entry *service) { entry.route = cmp.Or(entry.route, to) })
	}
}

// checkListeners judges how a block fits with the others.
func (c *checker) checkListeners(all *listeners, s *server) {
	if all == nil {
		return
	}
	hosts := s.hosts()
	for k := range s.keys {
		for i := range hosts {
			for _, zone := range k.Zones {
				if c.Version.Before(V(1, 14, 7)) && !strings.Contains(k.Name, "/") {
					zone = strings.TrimSuffix(k.Name, ".") + "." // these compare zones without folding case
				}
				if !hosts[i].Opaque {
					c.claim(all, socket{k.Transport, hosts[i].Text, k.Port}, zone, s, k.token)
				}
			}
		}
	}
	c.checkLoops(all, s)
	c.checkTaken(all, s)
	if s.first.token != nil && !s.has("bind") && !s.Partial && all.boundPorts[s.first.Port] != nil {
		c.warn("", s.first.token, RuleUnreachable, "queries to the address that another block binds never reach this one", "give both the same bind").relate(all.boundPorts[s.first.Port])
	}
}

// canonicalHost spells an address one way, and all addresses as nothing.
func canonicalHost(host string) string {
	addr, err := netip.ParseAddr(host)
	switch {
	case host == "lo":
		return "127.0.0.1"
	case err != nil:
		return host
	case addr.IsUnspecified():
		return ""
	}
	return addr.Unmap().String()
}

func (c *checker) claim(all *listeners, at socket, zone string, by *server, key *syntax.Token) {
	unbound := at
	unbound.host = ""
	here := all.at(at, zone)
	first := here.claim
	if first != nil && by.has("view") && !c.Version.Before(V(1, 14, 3)) {
		return
	}
	if at == unbound {
		first = cmp.Or(first, here.anywhere)
	} else {
		first = cmp.Or(first, all.at(unbound, zone).claim)
	}
	switch {
	case first == key:
		c.fail("bind", key, ruleDuplicateZone, key.Show()+" is bound to one address twice", "name each address once")
	case first != nil:
		c.fail("", key, ruleDuplicateZone, key.Show()+" is served twice on one address and port", "merge the blocks, or change a port, bind or view").relate(first)
	case by.has("view") || by.Partial:
	case at == unbound:
		all.update(at, zone, func(entry *service) { entry.claim, entry.anywhere = key, key })
	default:
		all.update(at, zone, func(entry *service) { entry.claim = key })
		all.update(unbound, zone, func(entry *service) { entry.anywhere = key })
	}
}

// checkLoops finds the upstreams that lead straight back to the same block.
func (c *checker) checkLoops(all *listeners, s *server) {
	for _, l := range s.uses("forward") {
		zone := forwardedZone(l)
		if zone == "" || s.first.token == nil {
			continue
		}
		if first := s.first.Zones[0]; !s.zones.covers(zone) && syntax.Within(first, zone) {
			zone = first
		}
		for i := range l.args[1:] {
			t := &l.args[i+1]
			if target, certain := all.serverAt(parseUpstream(t.Text), zone); target == s.Block {
				c.loop(l, t, t.Show(), certain, "forward to another server")
			}
			for _, listed := range c.resolvConfs[t.Text] {
				if target, certain := all.serverAt(listed.upstream, zone); target == s.Block {
					n := c.loop(l, t, "the name server "+listed.addr.String()+" in "+t.Show(), certain,
						"name the real upstreams, or set the kubelet's resolvConf")
					n.Related = append(n.Related, listed.at)
				}
			}
		}
	}
}

func (c *checker) loop(l *line, t *syntax.Token, what string, certain bool, hint string) *Note {
	// After a rewrite, or with a view, the second visit may take another path.
	if !certain || l.server.has("rewrite") || l.server.has("view") {
		return c.warn(l.field, t, ruleForwardLoop, what+" may be this block itself, so queries may loop", hint)
	}
	return c.fail(l.field, t, ruleForwardLoop, what+" is this block itself, so queries loop", hint)
}

// serverAt returns the block that gets a query for zone that is sent to u. A
// block without bind gets those for a loopback address such as 127.0.0.53 only if
// no other program has bound that address, so then the answer is not certain.
func (all *listeners) serverAt(u upstream, zone string) (b *syntax.Block, certain bool) {
	port, err := strconv.Atoi(u.port)
	if err != nil || !u.addr.IsValid() {
		return nil, false
	}
	at := socket{u.transport, u.addr.String(), port}
	if certain = all.bound[at] != nil; !certain {
		if !u.addr.IsLoopback() && !u.addr.IsUnspecified() {
			return nil, false
		}
		certain = !u.addr.Is4() || u.addr.IsUnspecified() || at.host == "127.0.0.1"
		at.host = ""
	}
	for _, above := range syntax.Enclosing(zone) {
		if to := all.at(at, above).route; to != nil {
			return to.Block, certain
		}
	}
	return nil, false
}

var (
	ruleDuplicateZone = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/duplicate-zone", Reason: errtypes.Duplicate,
		Summary: "A zone is served twice on one address and port.",
		Bad:     faults.Example(".:53 {\n    forward . 10.0.0.2\n}\n.:53 {\n    forward . 10.0.0.3\n}\n"),
		Good:    faults.Example(".:53 {\n    forward . 10.0.0.2\n}\ncorp.example:53 {\n    forward . 10.0.0.3\n}\n"),
	})
	ruleForwardLoop = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/forward-loop", Reason: faults.ReasonForwardLoop,
		Summary: "A server block forwards queries to itself.",
		Detail:  "With the loop plugin, CoreDNS exits soon after it starts. Without it, queries time out. A common cause is a resolv.conf that names the node's local resolver, such as 127.0.0.53. With systemd-resolved, set the kubelet's resolvConf to /run/systemd/resolve/resolv.conf.",
		Bad:     faults.Example(".:53 {\n    forward . 127.0.0.1\n}\n"),
		Good:    faults.Example(".:53 {\n    forward . 10.0.0.2\n}\n"),
	})
)
