package corefile

import (
	"fmt"
	"net/netip"
	"slices"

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
	return f.editUnless(ReasonShadowed, func(e *editor) error {
		var in inputs
		addr, names := in.addr("addr", addr), in.hostNames(names)
		if err := in.faults.Err(); err != nil {
			return err
		}
		b, hosts, err := e.findHosts(block)
		if err != nil {
			return err
		}
		if err := validateServed(b, hosts, names); err != nil {
			return err
		}
		if hosts != nil {
			return e.mergeHost(hosts, addr, names)
		}
		index := slices.IndexFunc(b.children(), startingWith("forward"))
		if index < 0 {
			index = len(b.children())
		}
		return e.insert(b, index, directive("hosts").with(directive(addr.String(), names...), directive("fallthrough")))
	})
}

// RemoveHost removes names from the entries of a block's hosts plugin, and the
// entries that are left without a name. It does nothing for a name that is not there.
func (f *File) RemoveHost(block string, names ...string) error {
	return f.edit(func(e *editor) error {
		_, hosts, err := e.findHosts(block)
		if hosts == nil {
			return err
		}
		unwanted := nameSet(names)
		isUnwanted := func(name string) bool { return unwanted[syntax.Canonical(name)] }
		holdsUnwanted := func(n *node) bool {
			_, err := netip.ParseAddr(n.words[0])
			return err == nil && slices.ContainsFunc(n.words[1:], isUnwanted)
		}
		if err := e.refuseImported(hosts, "the entry", holdsUnwanted); err != nil {
			return err
		}
		var emptied []*node
		for _, entry := range hosts.filter(holdsUnwanted) {
			if len(slices.DeleteFunc(slices.Clone(entry.words[1:]), isUnwanted)) == 0 {
				emptied = append(emptied, entry)
			} else {
				e.removeArgs(entry, isUnwanted)
			}
		}
		e.remove(emptied...)
		return nil
	})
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
	for _, n := range hosts.filter(func(n *node) bool { return isAddr(n.words[0], addr) }) {
		entry, present = n, append(present, n.words[1:]...)
	}
	have := nameSet(present)
	missing := slices.DeleteFunc(names, func(name string) bool { return have[syntax.Canonical(name)] })
	switch {
	case len(missing) == 0:
		return nil
	case entry != nil:
		return e.setArgs(entry, slices.Concat(entry.words[1:], missing))
	}
	return e.addLine(hosts, directive(addr.String(), missing...))
}

func nameSet(names []string) map[string]bool {
	set := map[string]bool{}
	for _, name := range names {
		set[syntax.Canonical(name)] = true
	}
	return set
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
	served := nameSet(syntax.ZonesOf(zones))
	for _, name := range names {
		if !slices.ContainsFunc(syntax.Enclosing(syntax.Canonical(name)), func(zone string) bool { return served[zone] }) {
			return zones[0].Fault(errtypes.InvalidValue, phrase.Quote(name)+" is outside the zones named here, so it would never be answered", "add its zone, or choose another block")
		}
	}
	return nil
}

func isAddr(word string, addr netip.Addr) bool {
	parsed, err := netip.ParseAddr(word)
	return err == nil && parsed.Unmap() == addr
}
