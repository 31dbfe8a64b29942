package yamltree

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// When a list is replaced or reordered, the comments on an item's lines and
// directly above it belong to the item. They move with it, and go when it goes.

// isItem reports whether a comment is a list item itself.
func isItem(comment buffer) bool {
	rest := buffer(bytes.TrimLeft(comment, "#"))
	dash := rest.skipBlanks(0)
	return rest.at(dash) == '-' && rest.separated(dash+1)
}

// itemStart returns where an item of the list in sc starts, counting the comments
// directly above it.
func (p *planner) itemStart(sc *scope, i int) int {
	list := sc.holder
	start, floor := list.entries[i].start, list.lead
	switch {
	case i > 0:
		floor = list.entries[i-1].value.end
	case list.style == flow:
		floor = list.body
	case sc.parent.parent == nil:
		return start // What stands above a whole document is about the document.
	}
	for top := start; ; {
		switch above, found := p.src.commentAbove(top); {
		case !found || above.start < floor:
			return top
		case isItem(p.src[above.start:above.end]):
			return start
		default:
			top = above.start
		}
	}
}

// commented reports whether an item of the list in sc has a comment.
func (p *planner) commented(sc *scope, i int) bool {
	e := sc.holder.entries[i]
	end := e.value.end + len(p.gapAfterEntry(sc.holder, i))
	return p.itemStart(sc, i) < e.start || len(p.commentsLeftIn(e, end)) > 0
}

// gapAfterEntry returns the text after an entry that may hold its comments.
func (p *planner) gapAfterEntry(c *Node, i int) buffer {
	if c.style == flow {
		return p.gapBefore(c, i+1)
	}
	return p.src[c.entries[i].value.end:p.entryEnd(c.entries[i])]
}

// carry returns the text of the item with index i of the list in sc, changed to
// mean want. In a block, that includes its comments. It returns "" if the item
// has to be written anew.
func (p *planner) carry(sc *scope, i int, want *Node, lk look) (string, error) {
	e := sc.holder.entries[i]
	item, tail := span{e.start, e.value.end}, gapAfter(e)
	if sc.holder.style == block {
		item, tail = span{p.itemStart(sc, i), p.entryEnd(e)}, ""
		if e.value.end == len(p.src) && e.value.lastLeaf().style.blockScalar() {
			return "", nil // It would gain the line break that the file lacks.
		}
	}
	planned := len(p.splices)
	err := p.value(&scope{sc.parent, sc.holder, i, i + 1, sc.place.Index(i)}, e.value, want, lk)
	inner := slices.Clone(p.splices[planned:])
	p.splices = p.splices[:planned]
	outside := func(s splice) bool { return s.start < item.start || s.end > item.end }
	if err != nil || !sortSplices(inner) || slices.ContainsFunc(inner, outside) {
		return "", err
	}
	return string(spliced(p.src, item, inner)) + tail, nil
}

// A flowItem is the text of an item of a list in brackets, without its comma.
type flowItem struct {
	loose  string // the comments before it that are not its own
	lead   string // white space, and the comments directly above it
	text   string
	beside string // the comment after it
}

// flowItems takes the list in sc apart. The first result holds only the comment
// after the opening bracket, and the last only what leads to the closing one.
func (p *planner) flowItems(sc *scope) []flowItem {
	list := sc.holder
	items := make([]flowItem, len(list.entries)+2)
	for i := range len(list.entries) + 1 {
		gap := span{list.body + 1, list.end - 1}
		comma := -1
		if i > 0 {
			gap.start, comma = list.entries[i-1].value.end, p.commaAfter(list.entries[i-1])
		}
		own := gap.end
		if i < len(list.entries) {
			gap.end, own = list.entries[i].start, p.itemStart(sc, i)
		}
		text := func(start, end int) string {
			if start <= comma && comma < end {
				return string(p.src[start:comma]) + string(p.src[comma+1:end])
			}
			return string(p.src[start:end])
		}
		if firstBreak := p.src[:gap.end].lineEnd(gap.start); firstBreak < gap.end {
			cut := p.src.endOfLineAbove(own)
			items[i].beside, items[i+1].loose, gap.start = text(gap.start, firstBreak), text(firstBreak, cut), cut
		}
		items[i+1].lead = text(gap.start, gap.end)
	}
	return items
}

// regroup plans a rearranged list in brackets that has comments between its
// items. It writes the whole list from the pieces of the old one.
func (p *planner) regroup(sc *scope, a alignment, lk look) error {
	list, old := sc.holder, p.flowItems(sc)
	indent := p.src.indentation(list.body) + lk.step
	if i := slices.IndexFunc(list.entries, func(e entry) bool { return p.src.startsLine(e.start) }); i >= 0 {
		indent = p.src.indentation(list.entries[i].start)
	}
	items, loose := old[:1:1], ""
	add := func(source int, want *Node) (err error) {
		item := flowItem{lead: p.newline + indent}
		if source >= 0 {
			item = old[source+1]
			item.text, err = p.carry(sc, source, want, lk)
		}
		if item.text == "" {
			item.text = p.flowEntry(KindSequence, entry{value: want}, list, 0, lk, indent)
		}
		switch hanging := !breaks(old[1].lead); {
		case len(items) == 1 && hanging && loose == "" && !strings.Contains(item.lead, "#"):
			item.lead = old[1].lead
		case breaks(item.lead):
		case loose != "" || items[len(items)-1].beside != "" || source == 0:
			item.lead = p.newline + indent
		}
		item.loose, loose = loose, ""
		items = append(items, item)
		return err
	}
	var err error
	for i, hunks := 0, a.hunks; i <= len(list.entries); i++ {
		if len(hunks) > 0 && hunks[0].from == i {
			for _, e := range hunks[0].added {
				err = cmp.Or(err, add(int(e.from)-1, e.value))
			}
			hunks = hunks[1:]
		}
		if loose += old[i+1].loose; i < len(list.entries) && a.kept[i] != nil {
			err = cmp.Or(err, add(i, a.kept[i]))
		}
	}
	p.splice(sc, list.body+1, list.end-1, p.joinItems(list, items, flowItem{loose: loose, lead: old[len(old)-1].lead}))
	return err
}

// joinItems is the reverse of flowItems.
func (p *planner) joinItems(list *Node, items []flowItem, closing flowItem) string {
	var b strings.Builder
	trailingComma := p.commaAfter(list.entries[len(list.entries)-1]) >= 0
	for i, item := range items {
		b.WriteString(item.loose + item.lead + item.text)
		if i > 0 && (i < len(items)-1 || trailingComma) {
			b.WriteByte(',')
		}
		b.WriteString(item.beside)
	}
	if (items[len(items)-1].beside != "" || closing.loose != "") && !breaks(closing.lead) {
		closing.lead = p.newline + p.src.indentation(list.body)
	}
	return b.String() + closing.loose + closing.lead
}

// breaks reports whether text starts with a line break.
func breaks(text string) bool { return buffer(text).breakAt(0) > 0 }
