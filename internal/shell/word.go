// Package shell finds the commands that a script or a systemd unit runs, and the texts
// that it writes. It runs nothing. What an expansion gives is a placeholder, unless the
// text itself leaves no doubt. Positions and fixes map back to the source.
package shell

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/lazy"
	"github.com/clustercfg/clustercfg/source"
)

// A Word is text that is pieced together from a source, such as an argument without
// its quotes.
type Word struct {
	data []byte
	// from has the offset in the source of each byte. For one that is not written there,
	// it has the complement of the offset at which it belongs.
	from []int
	// start and end enclose an argument with its quotes. end is 0 if it cannot be edited.
	start, end int
}

// Text returns the word as its program gets it.
func (w Word) Text() string { return string(w.data) }

// Format prints only the length, since a word may be a credential.
func (w Word) Format(f fmt.State, _ rune) { fmt.Fprintf(f, "a word of %d bytes", len(w.data)) }

// copy adds a part of the source.
func (w *Word) copy(text []byte, start, end int) {
	w.data = append(w.data, text[start:end]...)
	for i := start; i < end; i++ {
		w.from = append(w.from, i)
	}
}

// invent adds text that the source does not have at that offset.
func (w *Word) invent(text string, at int) {
	w.data = append(w.data, text...)
	for range len(text) {
		w.from = append(w.from, ^at)
	}
}

// unknown adds a placeholder for a variable or, if name is empty, for any expansion.
func (w *Word) unknown(name string, at int) {
	if name == "" {
		name = "_" + strconv.Itoa(at)
	}
	w.invent("${"+name+"}", at)
}

func (w *Word) add(more Word) {
	w.data, w.from = append(w.data, more.data...), append(w.from, more.from...)
}

func (w Word) slice(start, end int) Word {
	w.data, w.from = w.data[start:end:end], w.from[start:end:end]
	return w
}

// Cut is like [strings.Cut].
func (w Word) Cut(sep string) (before, after Word, found bool) {
	i := bytes.Index(w.data, []byte(sep))
	if i < 0 {
		return w, w.slice(0, 0), false
	}
	return w.slice(0, i), w.slice(i+len(sep), len(w.data)), true
}

// Replaced returns a word with another text, at the place of w.
func (w Word) Replaced(text string) Word {
	other := Word{start: w.start}
	other.invent(text, w.offset(0))
	return other
}

// offset returns where the byte at an index stands in the source. The index may be the length.
func (w Word) offset(i int) int {
	switch {
	case len(w.from) == 0:
		return w.start
	case i < len(w.from):
		return max(w.from[i], ^w.from[i])
	case w.from[len(w.from)-1] < 0:
		return max(w.end, ^w.from[len(w.from)-1])
	}
	return w.from[len(w.from)-1] + 1
}

// Range returns where the word stands. src is the text that it was read from.
func (w Word) Range(src *source.Text) (start, end errtypes.Position) {
	return src.Position(w.offset(0)), src.Position(max(w.offset(0), w.offset(len(w.data))))
}

// isVerbatim reports whether the source has the word in one piece.
func (w Word) isVerbatim() bool {
	for i, offset := range w.from {
		if offset < 0 || offset != w.from[0]+i {
			return false
		}
	}
	return len(w.from) > 0
}

// Fields splits the word at white space outside quotes, and removes the quotes, as
// systemd and the installer of k3s do.
func (w Word) Fields() (fields []Word) {
	for i := 0; i < len(w.data); i++ {
		if isSpace(w.data[i]) {
			continue
		}
		var field Word
		var quote byte
		start := i
		for ; i < len(w.data) && (quote != 0 || !isSpace(w.data[i])); i++ {
			switch c := w.data[i]; {
			case c == quote:
				quote = 0
			case quote == 0 && (c == '"' || c == '\''):
				quote = c
			case c == '\\' && i+1 < len(w.data) && strings.IndexByte(`"'\ `, w.data[i+1]) >= 0:
				i++
				fallthrough
			default:
				field.add(w.slice(i, i+1))
			}
		}
		if field.start = w.offset(start); w.end > 0 && w.slice(start, i).isVerbatim() {
			field.end = field.start + i - start
		}
		fields = append(fields, field)
	}
	return fields
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }

var (
	errNoFix = errors.New("the change cannot be made where the text is written")
	// needsNoQuotes matches text that means the same in and outside any quotes.
	needsNoQuotes = lazy.Regexp(`^[\w=,./:+-]*$`)
)

// splice turns an edit of the word into one of text, its source.
func (w Word) splice(text []byte, edit errtypes.Splice) (errtypes.Splice, error) {
	if edit.End > len(w.data) || !needsNoQuotes().MatchString(edit.Text) {
		return edit, errNoFix
	}
	if edit.Start == edit.End { // It goes with a neighbour.
		i := max(edit.Start-1, 0)
		if i >= len(w.from) || w.from[i] < 0 {
			return edit, errNoFix
		}
		at := w.from[i] + edit.Start - i
		return errtypes.Splice{Start: at, End: at, Text: edit.Text}, nil
	}
	// Only a margin may lie between two bytes, and it goes with its line.
	end := w.from[edit.Start]
	for _, offset := range w.from[edit.Start:min(edit.End+1, len(w.from))] {
		if end < 0 || offset < end || len(bytes.Trim(text[end:offset], " \t")) > 0 {
			return edit, errNoFix
		}
		end = offset + 1
	}
	if edit.End < len(w.from) {
		end--
	}
	return errtypes.Splice{Start: w.from[edit.Start], End: end, Text: edit.Text}, nil
}

// Nested returns the word as a text inside src.
func (w Word) Nested(src *source.Text) (inner *source.Text, err error) {
	inner, err = src.Nest(w.data, source.Holder{
		At:     func(line, column int) errtypes.Position { return src.Position(w.offset(inner.Offset(line, column))) },
		Splice: func(edit errtypes.Splice) (errtypes.Splice, error) { return w.splice(src.Content(), edit) },
	})
	return inner, err
}

// common returns how many items two lists share at their start, and then at their end.
func common[T comparable](a, b []T) (head, tail int) {
	shorter := min(len(a), len(b))
	for head < shorter && a[head] == b[head] {
		head++
	}
	for head+tail < shorter && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head, tail
}

// A line is a line of a text. next is where the one after it starts.
type line struct {
	text        []byte // without its line break
	start, next int
}

func lineAt(text []byte, start int) line {
	next := len(text)
	if i := bytes.IndexByte(text[start:], '\n'); i >= 0 {
		next = start + i + 1
	}
	return line{bytes.TrimRight(text[start:next], "\r\n"), start, next}
}

// margin returns the length of the line's start that consists of the characters.
func (l line) margin(characters string) int {
	return len(l.text) - len(bytes.TrimLeft(l.text, characters))
}

// linesUntil returns the lines from an offset up to one that is the delimiter, with any
// of the margin's characters around it, and the offset after that.
func linesUntil(text []byte, start int, delimiter, margin string) (body []line, next int) {
	for start < len(text) {
		l := lineAt(text, start)
		if start = l.next; string(bytes.Trim(l.text, margin)) == delimiter {
			break
		}
		body = append(body, l)
	}
	return body, start
}
