package corefile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// SetUpstreams makes a server block forward the queries for zone to upstreams. The
// zone "." stands for all names. If the block has a forward line for that zone, its
// options are kept. Otherwise a line is added, before any forward for a wider zone,
// because CoreDNS uses the first that matches.
//
// An upstream is an address with an optional transport and port, or the path of
// a resolv.conf. Two forward lines in a block need CoreDNS 1.9.4 or later;
// [File.SetStubZone] works with any version.
func (f *File) SetUpstreams(block, zone string, upstreams ...string) error {
	return f.edit(func(e *editor) error {
		a, err := validateForward(zone, upstreams)
		if err != nil {
			return err
		}
		if a.HasPort || len(a.Zones) > 1 {
			return &errtypes.Finding{Reason: errtypes.InvalidValue, Field: "zone", Message: phrase.QuoteAddress(zone) + " has a port or stands for several zones", Hint: "use a stub zone for a port, or for an address range that is not a multiple of 8 bits (4 for IPv6)"}
		}
		b, err := e.findBlock(block)
		if err != nil {
			return err
		}
		n, err := e.findLine(b, "forward "+zone, forwards(func(from string) bool { return from == a.Zones[0] }))
		switch {
		case err != nil:
			return err
		case n != nil:
			return e.setArgs(n, slices.Concat(n.words[1:2], upstreams))
		}
		return e.addLine(b, directive("forward", slices.Concat([]string{zone}, upstreams)...))
	})
}

// SetStubZone sends the queries for a zone, or for the reverse zones of a CIDR,
// to other servers.
//
// If the zone has a server block, only the upstreams on its forward line change.
// Otherwise a block with the plugins errors, cache and forward is added at the end
// of the file. The new block takes the port and the bind lines of the root zone's
// block, so that it listens where the queries arrive. It also takes the acl and the
// view of the block that got those queries so far, so that it answers no other clients.
func (f *File) SetStubZone(zone string, upstreams ...string) error {
	return f.edit(func(e *editor) error {
		a, err := validateForward(zone, upstreams)
		if err != nil {
			return err
		}
		b, err := e.findStub(zone)
		if err != nil {
			return err
		}
		if b == nil {
			return e.addStub(zone, a, upstreams)
		}
		if len(b.words) > 1 {
			return b.first().Fault(errtypes.Conflict, phrase.QuoteAddress(zone)+" shares its block with other zones", "remove the stub zone and add it again to give it a block of its own, or set the upstreams of the whole block")
		}
		n, err := e.findLine(b, "forward", forwardsAbove(zone))
		if err != nil {
			return err
		}
		return e.setArgs(n, slices.Concat(n.words[1:2], upstreams))
	})
}

// RemoveStubZone removes the server block that forwards a zone, or only the
// zone's key if the block serves other zones too. It does nothing if the zone has
// no block. It refuses a block that does not forward the zone, or that also has
// one of the plugins kubernetes, hosts, file, auto, secondary, etcd, health and ready.
func (f *File) RemoveStubZone(zone string) error {
	return f.edit(func(e *editor) error {
		if _, err := validateZone(zone); err != nil {
			return err
		}
		b, err := e.findStub(zone)
		if b == nil {
			return err
		}
		for _, n := range e.expanded(b) {
			if slices.Contains([]string{"kubernetes", "hosts", "file", "auto", "secondary", "etcd", "health", "ready"}, n.words[0]) {
				return n.first().Fault(errtypes.Conflict, "the block of "+phrase.QuoteAddress(zone)+" does more than forward: it has "+n.words[0], "remove that plugin first")
			}
		}
		if len(b.words) > 1 {
			return e.removeKey(b, zone)
		}
		e.remove(b)
		return nil
	})
}

// findStub returns the block of a zone, which must forward it, or nil.
func (e *editor) findStub(zone string) (*node, error) {
	if a, _ := syntax.ParseAddress(zone); a.Zones[0] == "." {
		return nil, &errtypes.Finding{Reason: errtypes.InvalidValue, Field: "zone", Message: "the root zone is not a stub zone", Hint: "set the upstreams of its server block instead"}
	}
	b, err := e.focus(atMostOne(e.serversWith(zone), zone, "add the port to the zone"))
	if b != nil && !slices.ContainsFunc(e.expanded(b), forwardsAbove(zone)) {
		return nil, b.first().Fault(errtypes.Conflict, "the block of "+phrase.QuoteAddress(zone)+" is not a stub zone: it does not forward the zone", "edit its plugins instead")
	}
	return b, err
}

func (e *editor) addStub(key string, a syntax.Address, upstreams []string) error {
	if a.Transport != "dns" {
		return &errtypes.Finding{
			Reason: errtypes.Unsupported, Field: "zone", Message: "a scheme before the zone would make CoreDNS listen with that protocol",
			Hint: "put " + a.Transport + ":// before the upstreams instead",
		}
	}
	b, err := e.fitted(Block{Keys: []string{key}}, "")
	if err != nil {
		return err
	}
	if b.Keys[0] == key && !a.HasPort && !strings.Contains(key, "://") && !slices.ContainsFunc(e.serversWith("."), func(n *node) bool { return slices.Contains(n.words, ".") }) {
		b.Keys[0] += ":53"
	}
	b.Directives = slices.Concat([]Directive{directive("errors"), directive("cache", "30")}, b.Directives, []Directive{directive("forward", slices.Concat([]string{"."}, upstreams)...)})
	return e.appendBlock(b, "")
}

// removeKey takes one of several keys from a block, with the separator that it needed.
func (e *editor) removeKey(b *node, key string) error {
	i, keys := b.keyIndex(key), b.head()
	var start, end int
	if i+1 < len(keys) {
		start, end = keys[i].Start(), keys[i+1].Start()
	} else {
		previous := &keys[i-1]
		start, end = previous.Start()+len(strings.TrimSuffix(previous.Raw(), ",")), keys[i].End()
	}
	b.words = slices.Delete(b.words, i, i+1)
	if strings.Contains(e.text[start:end], "#") || b.keyIndex(key) >= 0 {
		return keys[i].Fault(errtypes.Unsupported, "this key is repeated, or has a comment beside it that would be lost", "remove it by hand")
	}
	e.replace(start, end, "")
	return nil
}

// forwards matches the forward lines whose canonical zone passes a test.
func forwards(test func(from string) bool) func(*node) bool {
	return func(n *node) bool {
		if n.words[0] != "forward" || len(n.words) < 2 {
			return false
		}
		from, ok := syntax.ParseAddress(n.words[1])
		return ok && test(from.Zones[0])
	}
}

// forwardsAbove matches the forward lines that take all of zone.
func forwardsAbove(zone string) func(*node) bool {
	a, ok := syntax.ParseAddress(zone)
	return forwards(func(from string) bool { return ok && syntax.Within(a.Zones[0], from) })
}

// validateZone is stricter than CoreDNS, to which nearly any text is a zone.
func validateZone(zone string) (syntax.Address, error) {
	var in inputs
	a, ok := syntax.ParseAddress(zone)
	switch isRange := ok && strings.Contains(a.Name, "/") && syntax.IsReverse(a.Zones[0]); {
	case !ok:
		in.domain("zone", zone)
		if in.faults == nil {
			in.fail("zone", errtypes.InvalidHost, phrase.QuoteAddress(zone)+" is not a zone", "give a name such as corp.example")
		}
	case a.Name != "." && !isRange:
		in.domain("zone", a.Name)
	}
	if a.HasPort {
		_, err := hostport.ParsePort(strconv.Itoa(a.Port))
		in.note("zone", err)
	}
	return a, in.faults.Err()
}

// validateForward refuses what CoreDNS would start on, but fail to forward to.
// The check that follows every edit refuses the rest.
func validateForward(zone string, upstreams []string) (syntax.Address, error) {
	var in inputs
	a, err := validateZone(zone)
	in.note("zone", err)
	if len(upstreams) == 0 {
		in.fail("upstreams", errtypes.Required, "no upstream was given", "give at least one address")
	}
	for i, upstream := range upstreams {
		_, address, _ := syntax.CutTransport(upstream)
		if !strings.ContainsAny(address, "/%") && !isVariable(address) {
			_, err := hostport.Parse(address, hostport.Options{Resolvable: true})
			in.note(fmt.Sprintf("upstreams[%d]", i), err)
		}
	}
	return a, in.faults.Err()
}
