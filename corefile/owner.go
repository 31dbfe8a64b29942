package corefile

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/internal/lazy"

	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// The comments that [File.Apply] writes. Files hold them, so they must not change.
const (
	ownerMark  = "# clustercfg/owner: "
	pluginMark = "# clustercfg added this plugin for the entries that have owners"
	bracesMark = "# clustercfg added these braces for the entries that have owners"
)

var ownerPattern = lazy.Regexp(`^[\w./:@-]+$`)

// Owned is the part of a Corefile that one owner manages.
type Owned struct {
	Blocks []Block
	Hosts  []Host
}

// Equal reports whether both have the same blocks, and give the same names the same
// addresses. As for [File.Apply], neither order nor the grouping of names counts.
func (o Owned) Equal(other Owned) bool {
	sorted := func(blocks []Block) []Block {
		return slices.SortedStableFunc(slices.Values(blocks), func(a, b Block) int { return slices.Compare(a.Keys, b.Keys) })
	}
	return slices.EqualFunc(sorted(o.Blocks), sorted(other.Blocks), Block.Equal) && slices.EqualFunc(o.singleHosts(), other.singleHosts(), Host.Equal)
}

// singleHosts returns a host for each name, sorted.
func (o Owned) singleHosts() (hosts []Host) {
	for _, h := range o.Hosts {
		for _, name := range h.Names {
			hosts = append(hosts, Host{h.Block, h.Addr, []string{syntax.Canonical(name)}})
		}
	}
	slices.SortFunc(hosts, func(a, b Host) int {
		return cmp.Or(cmp.Compare(a.Names[0], b.Names[0]), a.Addr.Compare(b.Addr), cmp.Compare(a.Block, b.Block))
	})
	return slices.CompactFunc(hosts, Host.Equal)
}

// Apply makes want the part of the file that belongs to owner, which is a name such as
// "example.com/zones". It marks each block and entry with that name in a comment, and
// changes or removes only what has the mark. So applying the same again changes
// nothing, in whatever order the blocks and hosts come, and applying nothing gives back
// the file as it was before.
//
// Blocks are completed as by [File.SetBlock]. A zone or a host name that somebody else
// has is refused with Conflict, and so is a host in a block that has an owner.
func (f *File) Apply(owner string, want Owned) error {
	if !ownerPattern().MatchString(owner) {
		return &errtypes.Finding{
			Reason: errtypes.InvalidValue, Field: "owner", Message: phrase.Quote(owner) + " is not a name for an owner",
			Hint: "use letters, digits and ._/:@-, as in example.com/zones",
		}
	}
	a := &applier{owner: owner, want: want}
	return f.editWhole(a.setBlocks, a.removeBlocks, a.setHosts, a.removeHosts)
}

// OwnedBy returns what has the mark of an owner; see [File.Apply]. A host in the block
// that an empty Block stands for has none.
func (f *File) OwnedBy(owner string) Owned {
	var owned Owned
	e, err := newEditor(f.source())
	if err != nil || owner == "" {
		return owned
	}
	usual, _ := e.findBlock("") // If there is none, every host names its block.
	for _, b := range e.root.filter(isServer) {
		key := b.words[0]
		if b == usual {
			key = ""
		}
		if e.ownerOf(b) == owner {
			owned.Blocks = append(owned.Blocks, viewBlock(b.block))
		}
		for _, hosts := range b.filter(startingWith("hosts")) {
			for _, entry := range e.entriesOf(hosts, owner) {
				addr, _ := addrOf(entry)
				owned.Hosts = append(owned.Hosts, Host{Block: key, Addr: addr, Names: entry.words[1:]})
			}
		}
	}
	return owned
}

// commentAfter returns the comment that follows t on its line, or "".
func (e *editor) commentAfter(t *syntax.Token) string {
	if t == nil {
		return ""
	}
	if end, last := e.lineEnd(t); last {
		return strings.TrimSpace(e.text[t.End():end])
	}
	return ""
}

// ownerOf returns the owner of a block or a line, or "".
func (e *editor) ownerOf(n *node) string {
	if n.tokens == nil {
		return ""
	}
	at := n.last()
	if n.block != nil {
		at = n.block.Open
	}
	if rest, ok := strings.CutPrefix(e.commentAfter(at), ownerMark); ok {
		return strings.Fields(rest)[0]
	}
	return ""
}

func (e *editor) entriesOf(hosts *node, owner string) []*node {
	return hosts.filter(func(n *node) bool {
		_, isEntry := addrOf(n)
		return isEntry && e.ownerOf(n) == owner
	})
}

func (e *editor) notYours(n *node, what string) error {
	if owner := e.ownerOf(n); owner != "" {
		return n.first().Fault(errtypes.Conflict, what+" belongs to "+phrase.Quote(owner), "change it through that owner, or remove its comment")
	}
	return n.first().Fault(errtypes.Conflict, what+" was written by somebody else", "remove it, or choose another name")
}

// An applier takes the steps of one Apply. It adds before it removes, so that a
// block or a plugin is never removed only to be written again.
type applier struct {
	owner string
	want  Owned
	// blocks and entries identify what is wanted, from one step to the next.
	blocks  map[string]bool
	entries map[entryID]bool
}

type entryID struct {
	block string
	addr  netip.Addr
}

// blockID tells apart the blocks that CoreDNS tells apart.
func (e *editor) blockID(n *node) string {
	words := sockets(n.words)
	for _, line := range slices.Concat(e.linesNamed(n, "view"), e.linesNamed(n, "bind")) {
		words = append(words, line.words...)
	}
	return strings.Join(words, "\n")
}

func (a *applier) setBlocks(e *editor) error {
	a.blocks = map[string]bool{}
	for _, given := range a.want.Blocks {
		b, err := e.fitted(given, a.owner)
		if err != nil {
			return err
		}
		id := e.blockID(nodeOf(b))
		if a.blocks[id] {
			return &errtypes.Finding{Reason: errtypes.Duplicate, Field: "Blocks", Message: "two blocks have the key " + phrase.Quote(b.Keys[0]), Hint: "merge them"}
		}
		a.blocks[id] = true
		if err := a.setBlock(e, b, id); err != nil {
			return err
		}
	}
	return nil
}

func (a *applier) setBlock(e *editor, b Block, id string) error {
	others := e.sharingKeys(b)
	if i := slices.IndexFunc(others, func(n *node) bool { return e.ownerOf(n) != a.owner }); i >= 0 {
		return e.notYours(others[i], "the block of "+others[i].label())
	}
	if i := slices.IndexFunc(others, func(n *node) bool { return e.blockID(n) == id }); i >= 0 {
		return e.replaceBlock(others[i], b, ownerMark+a.owner)
	}
	return e.appendBlock(b, ownerMark+a.owner)
}

func (a *applier) removeBlocks(e *editor) error {
	e.remove(e.root.filter(func(n *node) bool { return isServer(n) && e.ownerOf(n) == a.owner && !a.blocks[e.blockID(n)] })...)
	return nil
}

func (a *applier) setHosts(e *editor) error {
	var blocks []*node
	byBlock := map[*node][]placedHost{}
	for _, given := range a.want.Hosts {
		h, err := e.findHost(given)
		switch {
		case err != nil:
			return err
		case e.ownerOf(h.block) == a.owner:
			return h.block.first().Fault(errtypes.Conflict, "the block of "+h.block.label()+" is among this owner's blocks", "put the hosts plugin into that block")
		case e.ownerOf(h.block) != "":
			return e.notYours(h.block, "the block of "+h.block.label())
		case byBlock[h.block] == nil:
			blocks = append(blocks, h.block)
		}
		byBlock[h.block] = append(byBlock[h.block], h)
	}
	a.entries = map[entryID]bool{}
	for _, b := range blocks {
		id := e.blockID(b)
		for _, h := range byBlock[b] {
			a.entries[entryID{id, h.Addr}] = true
		}
		if err := a.setEntries(e, b, byBlock[b][0].plugin, a.linesFor(byBlock[b])); err != nil {
			return err
		}
	}
	return nil
}

// linesFor returns one marked entry for each address. The order of its names does not
// depend on that of the hosts, which a caller may have taken from a map.
func (a *applier) linesFor(hosts []placedHost) []Directive {
	var lines []Directive
	index, seen := map[netip.Addr]int{}, map[[2]string]bool{}
	for _, h := range hosts {
		if _, ok := index[h.Addr]; !ok {
			index[h.Addr], lines = len(lines), append(lines, Directive{Name: h.Addr.String(), comment: ownerMark + a.owner})
		}
	}
	for _, h := range slices.SortedFunc(slices.Values(hosts), func(a, b placedHost) int { return slices.Compare(a.Names, b.Names) }) {
		line := &lines[index[h.Addr]]
		for _, name := range h.Names {
			if pair := [2]string{line.Name, name}; !seen[pair] {
				seen[pair], line.Args = true, append(line.Args, name)
			}
		}
	}
	return lines
}

// setEntries writes the owner's lines into the hosts plugin of b, which may be nil.
func (a *applier) setEntries(e *editor, b, hosts *node, lines []Directive) error {
	if hosts == nil {
		return e.addHosts(b, pluginMark, lines...)
	}
	own, taken := map[string]*node{}, map[string]*node{}
	for _, n := range e.expanded(hosts) {
		if addr, isEntry := addrOf(n); isEntry && e.ownerOf(n) == a.owner {
			own[addr.String()] = n
		} else if isEntry {
			for _, name := range n.words[1:] {
				taken[syntax.Canonical(name)] = n
			}
		}
	}
	var added []Directive
	for _, line := range lines {
		for _, name := range line.Args {
			if other := taken[syntax.Canonical(name)]; other != nil {
				return e.notYours(other, "the entry for "+phrase.Quote(name))
			}
		}
		if old := own[line.Name]; old == nil {
			added = append(added, line)
		} else if err := e.setArgs(old, line.Args); err != nil {
			return err
		}
	}
	if len(added) == 0 {
		return nil
	}
	err := e.addLine(hosts, added[0], added[1:]...)
	if open, _ := hosts.braces(); err == nil && open == nil {
		e.splices[len(e.splices)-1].Text += " " + bracesMark
	}
	return err
}

func (a *applier) removeHosts(e *editor) error {
	for _, b := range e.root.children() {
		for _, hosts := range b.filter(startingWith("hosts")) {
			id := e.blockID(b)
			e.removeEntries(hosts, slices.DeleteFunc(e.entriesOf(hosts, a.owner), func(n *node) bool {
				addr, _ := addrOf(n)
				return a.entries[entryID{id, addr}]
			}))
		}
	}
	return nil
}

// removeEntries removes entries, and what was added to hold them if they were the last.
func (e *editor) removeEntries(hosts *node, entries []*node) {
	open, closing := hosts.braces()
	switch left := len(hosts.children()) - len(entries); {
	case len(entries) == 0:
	case left == 1 && e.commentAfter(open) == pluginMark && slices.ContainsFunc(hosts.children(), nodesOf([]Directive{directive("fallthrough")})[0].equal):
		e.remove(hosts)
	case left == 0 && e.commentAfter(closing) == bracesMark:
		start, _ := e.lineEnd(open)
		end, _ := e.lineEnd(closing)
		e.replace(hosts.lastWord().End(), open.End(), "")
		e.replace(start, end, "")
		hosts.setChildren(nil)
	default:
		e.remove(entries...)
	}
}
