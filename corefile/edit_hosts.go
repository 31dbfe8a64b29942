package corefile

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// AddHost makes a server block answer queries for names with addr.
//
// The names are added to the hosts plugin's entry for addr, or to a new entry before
// fallthrough. A name that has other addresses keeps them. If the block has no hosts
// plugin, one is added, with fallthrough.
//
// AddHost refuses a name that the plugin would never be asked for: one outside the
// zones of the block or of the plugin, or one whose queries go to another block,
// such as that of a stub zone.
func (f *File) AddHost(block string, addr netip.Addr, names ...string) error {
	return f.editHosts(append([]string{addr.String()}, names...), addHost(Host{block, addr, names}))
}

func addHost(want Host) func(*editor) error {
	return func(e *editor) error {
		h, err := e.findHost(want)
		if err != nil {
			return err
		}
		if h.plugin != nil {
			return e.mergeHost(h.plugin, h.Addr, h.Names)
		}
		return e.addHosts(h.block, "", directive(h.Addr.String(), h.Names...))
	}
}

// SetHost is like [File.AddHost], but the names lose their other addresses of the same
// family. It refuses a name that an owner has; see [File.Apply].
func (f *File) SetHost(block string, addr netip.Addr, names ...string) error {
	forget := func(e *editor) error {
		h, err := e.findHost(Host{block, addr, names})
		if err != nil || h.plugin == nil {
			return err
		}
		isNamed := among(h.Names)
		isStale := func(n *node) bool {
			old, ok := addrOf(n)
			return ok && old != h.Addr && old.Is4() == h.Addr.Is4() && slices.ContainsFunc(n.words[1:], isNamed)
		}
		if err := e.refuseImported(h.plugin, "the entry", isStale); err != nil {
			return err
		}
		stale := h.plugin.filter(isStale)
		if i := slices.IndexFunc(stale, func(n *node) bool { return e.ownerOf(n) != "" }); i >= 0 {
			return e.notYours(stale[i], "this entry")
		}
		isNew := !slices.ContainsFunc(h.plugin.children(), func(n *node) bool { return isAddr(n, h.Addr) })
		if isNew && len(stale) > 0 && !slices.ContainsFunc(stale[0].words[1:], func(name string) bool { return !isNamed(name) }) {
			e.setName(stale[0], h.Addr.String()) // The line keeps its place and its comment.
			stale = stale[1:]
		}
		e.removeNames(stale, isNamed)
		return nil
	}
	return f.editHosts(append([]string{addr.String()}, names...), forget, addHost(Host{block, addr, names}))
}

// A Host is an entry of the hosts plugin.
type Host struct {
	// Block names the server block, as for [File.AddHost].
	Block string
	Addr  netip.Addr
	Names []string
}

// Equal reports whether the entries are the same. Their blocks may be named in different
// ways: "", "." and ".:53" are one, and a key without a port stands for any port.
func (h Host) Equal(other Host) bool {
	a, b := strings.Fields(cmp.Or(strings.TrimSpace(h.Block), ".")), strings.Fields(cmp.Or(strings.TrimSpace(other.Block), "."))
	names := func(key, selector string) bool { return (&node{words: []string{key}}).keyIndex(selector) >= 0 }
	sameBlock := (a[0] == b[0] || names(a[0], b[0]) || names(b[0], a[0])) && slices.Equal(a[1:], b[1:])
	return sameBlock && h.Addr == other.Addr && slices.Equal(h.Names, other.Names)
}

// A placedHost is a valid Host, with its block and any hosts plugin of that.
type placedHost struct {
	Host
	block, plugin *node
}

func (e *editor) findHost(want Host) (h placedHost, err error) {
	var in inputs
	h.Addr, h.Names = in.addr("addr", want.Addr), in.hostNames(want.Names)
	if err := in.faults.Err(); err != nil {
		return h, err
	}
	if h.block, h.plugin, err = e.findHosts(want.Block); err != nil {
		return h, err
	}
	return h, validateServed(h.block, h.plugin, h.Names)
}

// addHosts gives a block the hosts plugin, with the entries and fallthrough.
func (e *editor) addHosts(b *node, comment string, entries ...Directive) error {
	index := slices.IndexFunc(b.children(), startingWith("forward"))
	if index < 0 {
		index = len(b.children())
	}
	hosts := directive("hosts").with(append(entries, directive("fallthrough"))...)
	hosts.comment = comment
	return e.insert(b, index, hosts)
}

// RemoveHost removes names from the entries of a block's hosts plugin, and the
// entries that are left without a name. It does nothing for a name that is not there.
func (f *File) RemoveHost(block string, names ...string) error {
	return f.editHosts(names, func(e *editor) error {
		_, hosts, err := e.findHosts(block)
		if hosts == nil {
			return err
		}
		isUnwanted := among(names)
		holdsUnwanted := func(n *node) bool {
			_, ok := addrOf(n)
			return ok && slices.ContainsFunc(n.words[1:], isUnwanted)
		}
		if err := e.refuseImported(hosts, "the entry", holdsUnwanted); err != nil {
			return err
		}
		e.removeNames(hosts.filter(holdsUnwanted), isUnwanted)
		return nil
	})
}

// removeNames takes names from entries, and removes the entries that are left without one.
func (e *editor) removeNames(entries []*node, unwanted func(string) bool) {
	var emptied []*node
	for _, entry := range entries {
		if len(slices.DeleteFunc(slices.Clone(entry.words[1:]), unwanted)) == 0 {
			emptied = append(emptied, entry)
		} else {
			e.removeArgs(entry, unwanted)
		}
	}
	e.remove(emptied...)
}

func (e *editor) removeArgs(n *node, unwanted func(string) bool) {
	head := n.head()
	for i := 1; i < len(head); i++ {
		if unwanted(head[i].Text) {
			e.replace(e.wordEnd(&head[i-1]), head[i].End(), "")
		}
	}
	n.words = slices.Concat(n.words[:1], slices.DeleteFunc(n.words[1:], unwanted))
}

func (e *editor) findHosts(block string) (b, hosts *node, err error) {
	if b, err = e.findBlock(block); err != nil {
		return nil, nil, err
	}
	hosts, err = e.findLine(b, "hosts", startingWith("hosts"))
	return b, hosts, err
}

func (e *editor) mergeHost(hosts *node, addr netip.Addr, names []string) error {
	var entry *node
	var present []string
	for _, n := range hosts.filter(func(n *node) bool { return isAddr(n, addr) }) {
		if present = append(present, n.words[1:]...); e.ownerOf(n) == "" { // An owner would drop the new names again.
			entry = n
		}
	}
	missing := slices.DeleteFunc(names, among(present))
	switch {
	case len(missing) == 0:
		return nil
	case entry != nil:
		return e.setArgs(entry, slices.Concat(entry.words[1:], missing))
	}
	return e.addLine(hosts, directive(addr.String(), missing...))
}

// among returns the test of whether a DNS name is one of these, however it is spelled.
func among(names []string) func(string) bool {
	set := map[string]bool{}
	for _, name := range names {
		set[syntax.Canonical(name)] = true
	}
	return func(name string) bool { return set[syntax.Canonical(name)] }
}

// hostNames returns the names in lower case, each once.
func (in *inputs) hostNames(names []string) []string {
	if len(names) == 0 {
		in.fail("names", errtypes.Required, "no host name was given", "give at least one")
	}
	var distinct []string
	seen := map[string]bool{}
	for i, name := range names {
		if name = in.domain(fmt.Sprintf("names[%d]", i), name); !seen[name] {
			seen[name], distinct = true, append(distinct, name)
		}
	}
	return distinct
}

// validateServed refuses a name that no query to hosts can ask for.
func validateServed(b, hosts *node, names []string) error {
	zones := b.head()
	if hosts != nil && len(hosts.head()) > 2 {
		zones = hosts.head()[2:]
	} else if b.kind() == syntax.Snippet {
		return nil
	}
	if slices.ContainsFunc(syntax.Texts(zones), isVariable) {
		return nil
	}
	served := among(syntax.ZonesOf(zones))
	for _, name := range names {
		if !slices.ContainsFunc(syntax.Enclosing(syntax.Canonical(name)), served) {
			return zones[0].Fault(errtypes.InvalidValue, phrase.Quote(name)+" is outside the zones named here, so it would never be answered", "add its zone, or choose another block")
		}
	}
	return nil
}

// addrOf returns the address of a line of hosts, if that is an entry.
func addrOf(n *node) (netip.Addr, bool) {
	addr, err := netip.ParseAddr(n.words[0])
	return addr.Unmap(), err == nil
}

func isAddr(n *node, addr netip.Addr) bool {
	own, ok := addrOf(n)
	return ok && own == addr
}
