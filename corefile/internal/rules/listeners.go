package rules

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/faults"
	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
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
	route    *server
}

// listeners is the map of who serves what.
type listeners struct {
	numbers  map[socket]int // from 1
	services map[listener]service
	bound    map[socket]*syntax.Token // sockets on one address
}

func (all *listeners) at(s socket, zone string) service {
	return all.services[listener{all.numbers[s], zone}]
}

func (all *listeners) update(s socket, zone string, change func(*service)) {
	if all.numbers[s] == 0 {
		all.numbers[s] = len(all.numbers) + 1
	}
	entry := all.at(s, zone)
	change(&entry)
	all.services[listener{all.numbers[s], zone}] = entry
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

func (c *checker) checkListeners(servers []*server) {
	all := listeners{map[socket]int{}, make(map[listener]service, len(servers)), map[socket]*syntax.Token{}}
	count := 0
	for _, s := range servers {
		hosts := s.hosts()
		for _, k := range s.keys {
			if count += len(k.Zones) * len(hosts); count > maxListeners {
				c.add(k.token.TooLarge(fmt.Sprintf("there are more than %d pairs of a zone and an address", maxListeners), "serve fewer zones, or bind fewer addresses"), k.token)
				return
			}
			for i := range hosts {
				c.register(&all, s, k, &hosts[i])
			}
		}
	}
	boundPorts := map[int]*syntax.Token{}
	for at, host := range all.bound {
		if first := boundPorts[at.port]; first == nil || host.Start() < first.Start() {
			boundPorts[at.port] = host
		}
	}
	for _, s := range servers {
		c.checkLoops(&all, s)
		c.checkTaken(&all, s)
		if len(s.keys) > 0 && !s.has("bind") && !s.Partial && boundPorts[s.keys[0].Port] != nil {
			c.warn("", s.keys[0].token, faults.Unreachable, "this block has no bind, so it gets no queries on the address that another block binds on its port",
				"give all blocks on a port the same bind").relate(boundPorts[s.keys[0].Port])
		}
	}
}

func (c *checker) register(all *listeners, s *server, k key, host *syntax.Token) {
	route := socket{k.Transport, canonicalHost(host.Text), k.Port}
	if route.host != "" && !host.Opaque && all.bound[route] == nil {
		all.bound[route] = host
	}
	for _, zone := range k.Zones {
		all.update(route, zone, func(entry *service) { entry.route = cmp.Or(entry.route, s) })
		if c.Version.Before(V(1, 14, 7)) && !strings.Contains(k.Name, "/") {
			zone = strings.TrimSuffix(k.Name, ".") + "." // these compare zones without folding case
		}
		if !host.Opaque {
			c.claim(all, socket{k.Transport, host.Text, k.Port}, zone, s, k.token)
		}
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
	first := all.at(at, zone).claim
	if first != nil && by.has("view") && !c.Version.Before(V(1, 14, 3)) {
		return
	}
	if at.host == "" {
		first = cmp.Or(first, all.at(unbound, zone).anywhere)
	} else {
		first = cmp.Or(first, all.at(unbound, zone).claim)
	}
	switch {
	case first == key:
		c.fail("bind", key, faults.DuplicateZone, key.Show()+" is bound to one address twice", "name each address once")
	case first != nil:
		c.fail("", key, faults.DuplicateZone, key.Show()+" is served twice on one address and port", "merge the blocks, or give them different ports, binds or views").relate(first)
	case !by.has("view") && !by.Partial:
		all.update(at, zone, func(entry *service) { entry.claim = key })
		all.update(unbound, zone, func(entry *service) { entry.anywhere = key })
	}
}

// checkLoops finds the upstreams that lead straight back to the same block.
func (c *checker) checkLoops(all *listeners, s *server) {
	for _, l := range s.uses("forward") {
		zone := forwardedZone(l)
		if zone == "" || len(s.keys) == 0 {
			continue
		}
		if first := s.keys[0].Zones[0]; !s.zones.covers(zone) && syntax.Within(first, zone) {
			zone = first
		}
		for i := range l.args[1:] {
			t := &l.args[i+1]
			if target, certain := all.serverAt(parseUpstream(t.Text), zone); target == s {
				c.loop(l, t, t.Show(), certain, "forward to another server")
			}
			for _, listed := range c.resolvConfs[t.Text] {
				if target, certain := all.serverAt(listed.upstream, zone); target == s {
					n := c.loop(l, t, "the name server "+listed.addr.String()+" in "+t.Show(), certain,
						"name the real upstreams; on a node with systemd-resolved, set the kubelet's resolvConf to /run/systemd/resolve/resolv.conf")
					n.Related = append(n.Related, listed.at)
				}
			}
		}
	}
}

func (c *checker) loop(l *line, t *syntax.Token, what string, certain bool, hint string) *Note {
	// After a rewrite, or with a view, the second visit may take another path.
	if !certain || l.server.has("rewrite") || l.server.has("view") {
		return c.warn(l.field, t, faults.ForwardLoop, what+" may be this server block itself, so queries may loop", hint)
	}
	return c.fail(l.field, t, faults.ForwardLoop, what+" is this server block itself, so queries loop", hint)
}

// serverAt returns the block that gets a query for zone that is sent to u. A
// block without bind gets those for a loopback address such as 127.0.0.53 only if
// no other program has bound that address, so then the answer is not certain.
func (all *listeners) serverAt(u upstream, zone string) (s *server, certain bool) {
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
		if s := all.at(at, above).route; s != nil {
			return s, certain
		}
	}
	return nil, false
}

// httpPlugins are the plugins that serve HTTP, with their default addresses.
var httpPlugins = [...]struct{ name, address string }{{"health", ":8080"}, {"ready", ":8181"}, {"prometheus", "localhost:9153"}}

// checkHTTPPorts warns of endpoints that share a port. All of them listen, and
// the kernel deals the requests out among them.
func (c *checker) checkHTTPPorts(servers []*server) {
	owners, ports, opaque := map[string]*line{}, map[string]bool{}, false
	for _, s := range servers {
		for _, plugin := range httpPlugins {
			for _, l := range s.uses(plugin.name) {
				address := plugin.address
				if len(l.args) > 0 {
					address, opaque = l.args[0].Text, opaque || l.args[0].Opaque
				}
				host, port, err := net.SplitHostPort(address)
				if err != nil {
					continue
				}
				ports[port] = true
				address = net.JoinHostPort(canonicalHost(strings.Replace(host, "localhost", "127.0.0.1", 1)), port)
				if first := owners[address]; first == nil {
					owners[address] = l
				} else if first.name != l.name || l.name == "health" {
					c.warn(l.field, l.word, faults.SharedPort, l.name+" listens on the same address as an earlier "+first.name+", and each gets only some of the requests",
						"give it another port, or remove one").relate(first.word)
				}
			}
		}
	}
	c.checkProbes(ports, !opaque)
}

// checkProbes warns of a port that is not served. served is complete if no
// endpoint has an unknown address.
func (c *checker) checkProbes(served map[string]bool, complete bool) {
	for _, port := range c.ProbePorts {
		switch at := c.source.At(0, 0); {
		case served[strconv.Itoa(int(port))] || c.source.Part != syntax.Whole:
		case complete:
			message := fmt.Sprintf("nothing in the file serves HTTP on port %d, so its probe will fail", port)
			c.add(faults.New(faults.ProbeNotServed, at, message, "add health (port 8080) or ready (port 8181)"), nil).warnIf(true)
		default:
			c.Skipped = append(c.Skipped, errtypes.Skip{Position: at, What: fmt.Sprintf("the probe of port %d", port), Why: "the address of an HTTP plugin is not known"})
		}
	}
}
