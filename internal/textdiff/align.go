package textdiff

import (
	"cmp"
	"slices"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// An anchor is a line that is the same in both versions, by its index in each.
type anchor struct{ a, b int }

// changedLines returns the ranges in which the lines of a and b differ.
func changedLines(a, b []string) []lcs.Diff {
	head := 0
	for head < len(a) && head < len(b) && a[head] == b[head] {
		head++
	}
	a, b = a[head:], b[head:]
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	numbers := map[string]rune{} // A diff of runes is then a diff of lines.
	numbered := func(lines []string) []rune {
		ids := make([]rune, len(lines))
		for i, line := range lines {
			if _, ok := numbers[line]; !ok {
				numbers[line] = rune(len(numbers)) //nolint:gosec // No input has 2^31 lines.
			}
			ids[i] = numbers[line]
		}
		return ids
	}
	idsA, idsB := numbered(a), numbered(b)
	changes := changedNumbers(idsA, idsB, len(numbers))
	for i, c := range changes {
		changes[i] = lcs.Diff{Start: head + c.Start, End: head + c.End, ReplStart: head + c.ReplStart, ReplEnd: head + c.ReplEnd}
	}
	return changes
}

// changedNumbers is [changedLines] for lines that are numbers below distinct.
//
// To stay fast, lcs gives up after about a hundred edits and calls all the rest
// changed. So it is given only the gaps between anchors.
func changedNumbers(a, b []rune, distinct int) []lcs.Diff {
	var changes []lcs.Diff
	var from anchor
	for _, to := range append(inOrder(uniqueLines(a, b, distinct)), anchor{len(a), len(b)}) {
		if gapA, gapB := a[from.a:to.a], b[from.b:to.b]; !slices.Equal(gapA, gapB) {
			for _, d := range lcs.DiffRunes(gapA, gapB) {
				changes = append(changes, lcs.Diff{
					Start: from.a + d.Start, End: from.a + d.End,
					ReplStart: from.b + d.ReplStart, ReplEnd: from.b + d.ReplEnd,
				})
			}
		}
		from = anchor{to.a + 1, to.b + 1}
	}
	return changes
}

// uniqueLines returns the lines that each version has once, in the order of a.
func uniqueLines(a, b []rune, distinct int) []anchor {
	uses := make([]struct{ inA, inB, indexInB int }, distinct)
	for _, line := range a {
		uses[line].inA++
	}
	for j, line := range b {
		uses[line].inB++
		uses[line].indexInB = j
	}
	var anchors []anchor
	for i, line := range a {
		if use := uses[line]; use.inA == 1 && use.inB == 1 {
			anchors = append(anchors, anchor{i, use.indexInB})
		}
	}
	return anchors
}

// inOrder returns the longest chain of anchors that is in the order of b too.
func inOrder(anchors []anchor) []anchor {
	var ends []int // ends[n] is the earliest anchor, in b, to end a chain of n+1
	previous := make([]int, len(anchors))
	for i, next := range anchors {
		n, _ := slices.BinarySearchFunc(ends, next.b, func(end, b int) int { return cmp.Compare(anchors[end].b, b) })
		if n > 0 {
			previous[i] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, i)
		}
		ends[n] = i
	}
	if len(ends) == 0 {
		return nil
	}
	chain := make([]anchor, len(ends))
	for n, i := len(ends)-1, ends[len(ends)-1]; n >= 0; n, i = n-1, previous[i] {
		chain[n] = anchors[i]
	}
	return chain
}
