package checker

import (
	"bytes"
	"cmp"
	"slices"
	"sort"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/source"
)

// span returns the bytes of the file from the first splice of the fix to its last.
func (p pending) span() span {
	splices := p.Fixes[0].Splices
	return span{splices[0].Start, splices[len(splices)-1].End}
}

// growth returns how many bytes the fix adds to its file.
func (p pending) growth() (n int) {
	for _, s := range p.Fixes[0].Splices {
		n += len(s.Text) - (s.End - s.Start)
	}
	return n
}

// removes reports whether the fix only takes text away, and more than a part of a word.
func (p pending) removes() bool {
	s := p.span()
	return p.growth() == s.start-s.end && p.newWord == ""
}

// nextFixes returns the findings to fix in one round, in the order of each file's bytes.
func (x *fixer) nextFixes() (batch []pending) {
	locate := x.result.locator()
	var order []documentID
	offered := map[documentID][]pending{}
	for _, f := range x.result.Findings {
		id := fixID{locate(f.Position), f.Rule, f.Field, f.Message}
		if x.fixable[f.File] == nil || len(f.Fixes) == 0 || len(f.Fixes[0].Splices) == 0 || x.refused[id] {
			continue
		}
		if offered[id.documentID] == nil {
			order = append(order, id.documentID)
		}
		offered[id.documentID] = append(offered[id.documentID], pending{Finding: f, id: id})
	}
	texts := map[string][]byte{}
	for _, id := range order {
		if texts[id.file] == nil {
			texts[id.file] = stored(x.fixable[id.file].src)
		}
		together := where(offered[id], func(p pending) bool { return !x.apart[p.id] })
		for _, p := range orElse(independent(together, texts[id.file]), offered[id][:1]) {
			if n := len(batch); n == 0 || batch[n-1].File != p.File || batch[n-1].precedes(p) {
				batch = append(batch, p)
			}
		}
	}
	return batch
}

// precedes reports whether the bytes of p lie before those of next. Only removals may touch.
func (p pending) precedes(next pending) bool {
	end, start := p.span().end, next.span().start
	return end < start || end == start && p.removes() && next.removes()
}

// renames returns the word that the fix changes, before and after. Both are empty unless
// it changes a single word. file has the bytes that its offsets count.
func (p pending) renames(file []byte) (from, to string) {
	const letters, longest = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-", 64
	s := p.span()
	if len(p.Fixes[0].Splices) > 1 || len(bytes.Trim(file[s.start:s.end], letters)) > 0 {
		return "", ""
	}
	before, after := file[max(0, s.start-longest):s.start], file[s.end:min(s.end+longest, len(file))]
	head := string(before[len(bytes.TrimRight(before, letters)):])
	tail := string(after[:len(after)-len(bytes.TrimLeft(after, letters))])
	return head + string(file[s.start:s.end]) + tail, head + p.Fixes[0].Splices[0].Text + tail
}

// independent leaves out the fixes of one document that should see the result of another.
func independent(fixes []pending, file []byte) (kept []pending) {
	taken, renamed := map[errtypes.Position]bool{}, map[string]string{}
	isTaken := func(at errtypes.Position) bool { return taken[at] }
	for _, p := range fixes {
		if s := p.span(); s.start < 0 || s.start > s.end || s.end > len(file) { // A caller's rule may offer anything.
			continue
		}
		var oldWord string
		oldWord, p.newWord = p.renames(file)
		switch other, ok := renamed[p.newWord]; {
		case ok && other != oldWord && p.newWord != "": // Two slips may stand for one name.
		case isTaken(p.Position), slices.ContainsFunc(p.Related, isTaken): // Each of two equal entries may be needless, but not both.
		default:
			kept, taken[p.Position], renamed[p.newWord] = append(kept, p), true, oldWord
			for _, at := range p.Related {
				taken[at] = true
			}
		}
	}
	slices.SortStableFunc(kept, func(a, b pending) int { return cmp.Compare(a.span().start, b.span().start) })
	return withoutLastRemovals(kept, file)
}

// withoutLastRemovals leaves out the last of several removals in a row. It may empty a
// list, and that is done in another way.
func withoutLastRemovals(fixes []pending, file []byte) (kept []pending) {
	inARow := func(i int) bool { // with the one before it
		if i == 0 || i == len(fixes) || !fixes[i-1].removes() || !fixes[i].removes() {
			return false
		}
		to := fixes[i].span().start
		gap := file[min(fixes[i-1].span().end, to):to]
		return firstLine(gap[:bytes.LastIndexAny(gap, "\r\n")+1]) == ""
	}
	for i, p := range fixes {
		if !inARow(i) || inARow(i+1) {
			kept = append(kept, p)
		}
	}
	return kept
}

// A crowd is several fixes that were made in one document, each with its offset in the fixed file.
type crowd []madeFix

type madeFix struct {
	id    fixID
	start int
}

func crowdsOf(batch []pending) map[documentID]crowd {
	crowds, growth := map[documentID]crowd{}, map[string]int{}
	for _, p := range batch {
		crowds[p.id.documentID] = append(crowds[p.id.documentID], madeFix{p.id, p.span().start + growth[p.File]})
		growth[p.File] += p.growth()
	}
	for id, c := range crowds {
		if len(c) == 1 {
			delete(crowds, id)
		}
	}
	return crowds
}

// nearest returns the fix that has most likely brought in f: the last one up to its lines.
func (c crowd) nearest(f errtypes.Finding, fixed *source.Text) fixID {
	line := f.Line
	for _, at := range f.Related {
		if at.File == f.File {
			line = max(line, at.Line)
		}
	}
	end := fixed.Offset(line+1, 1) + fixed.Size() - len(fixed.Content())
	return c[max(0, sort.Search(len(c), func(i int) bool { return c[i].start >= end })-1)].id
}
