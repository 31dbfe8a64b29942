package shell

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// A Row is a line of a [Sheet].
type Row struct {
	// Key is the line up to its value, such as "- " or "name: ".
	Key string
	// Value, unless it is nil, follows in quotes.
	Value *Word
	// Words are the arguments that the line stands for. There is at least one.
	Words []Word
}

// Sheet writes arguments as YAML, so that the reader of a config can judge them. The
// result lies inside src, from which the words were read. A fix reaches the command line
// if it changes one value or removes some.
func Sheet(src *source.Text, rows []Row) (*source.Text, error) {
	var data []byte
	var lengths []int
	var valued []Row
	for _, row := range rows {
		text := row.Key
		if row.Value != nil {
			text, valued = text+strconv.QuoteToASCII(row.Value.Text()), append(valued, row)
		}
		data, lengths = append(data, text+"\n"...), append(lengths, len(text))
	}
	var holder source.Holder
	holder.Splice = func(edit errtypes.Splice) (errtypes.Splice, error) {
		stream, err := yamltree.ParseBytes("", slices.Concat(data[:edit.Start], []byte(edit.Text), data[edit.End:]), yamltree.Options{})
		if err != nil {
			return edit, err
		}
		return rewrite(src.Content(), valued, leaves(nil, stream.Document(0).Node()))
	}
	holder.At = func(line, column int) errtypes.Position {
		i := min(max(line, 1), len(rows)) - 1
		row := rows[i]
		word := row.Words[0]
		if row.Value != nil && column > len(row.Key) {
			word = *row.Value
		}
		start, end := word.Range(src)
		if column > lengths[i] || column > 1 && column == len(row.Key)-len(" ") {
			return end
		}
		return start
	}
	return src.Nest(data, holder)
}

// leaves adds the strings in n to a list.
func leaves(list []string, n *yamltree.Node) []string {
	for _, item := range n.Items() {
		list = leaves(list, item)
	}
	for _, field := range n.Fields() {
		list = leaves(list, field)
	}
	if n.Kind() <= yamltree.KindString && n.Kind() != yamltree.KindNull {
		list = append(list, n.Text())
	}
	return list
}

// rewrite returns the edit of text that gives the rows these values.
func rewrite(text []byte, rows []Row, values []string) (errtypes.Splice, error) {
	var before []string
	for _, row := range rows {
		before = append(before, row.Value.Text())
	}
	head, tail := common(before, values)
	rows, values = rows[head:len(rows)-tail], values[head:len(values)-tail]
	if len(rows) == 1 && len(values) == 1 && rows[0].Value.end > 0 {
		old := rows[0].Value
		head, tail := common(old.data, []byte(values[0]))
		return old.splice(text, errtypes.Splice{Start: head, End: len(old.data) - tail, Text: values[0][head : len(values[0])-tail]})
	}
	if len(rows) == 0 || len(values) > 0 {
		return errtypes.Splice{}, errNoFix
	}
	gone := errtypes.Splice{Start: rows[0].Words[0].start, End: rows[0].Words[0].start}
	for _, row := range rows {
		for _, w := range row.Words {
			if w.end == 0 || w.start != gone.End+len(gapAfter(text[gone.End:])) {
				return gone, errNoFix
			}
			gone.End = w.end
		}
	}
	if gap := gapBefore(text[:gone.Start]); len(gap) > 0 {
		gone.Start -= len(gap)
	} else {
		gone.End += len(gapAfter(text[gone.End:]))
	}
	return gone, nil
}

var continuations = [][]byte{[]byte("\\\n"), []byte("\\\r\n")}

// gapAfter returns the blanks and continued line breaks at the start of text.
func gapAfter(text []byte) []byte {
	rest := bytes.TrimLeft(text, " \t")
	for _, c := range continuations {
		rest = bytes.TrimLeft(bytes.TrimPrefix(rest, c), " \t")
	}
	return text[:len(text)-len(rest)]
}

// gapBefore is like gapAfter, for the end of text.
func gapBefore(text []byte) []byte {
	rest := bytes.TrimRight(text, " \t")
	for _, c := range continuations {
		before, found := bytes.CutSuffix(rest, c)
		if found && !isComment(before[bytes.LastIndexByte(before, '\n')+1:]) {
			rest = bytes.TrimRight(before, " \t")
		}
	}
	return text[len(rest):]
}

func isComment(line []byte) bool {
	line = bytes.TrimSpace(line)
	return len(line) > 0 && (line[0] == '#' || line[0] == ';')
}
