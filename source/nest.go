package source

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
)

// A Holder ties a source to its place in the source around it.
type Holder struct {
	// At is [Text.At] for the inner text.
	At func(line, column int) errtypes.Position
	// Splice turns an edit of the inner bytes into one of the outer text.
	Splice func(errtypes.Splice) (errtypes.Splice, error)
	// Replace returns the text of the outer source, with data as the inner bytes.
	//
	// Either of the two stands in for the other, but only Splice spares a fix a copy of
	// the outer text. With neither, the inner text takes no edit.
	Replace func(data []byte) ([]byte, error)
}

// Nest returns the source for data that s holds, such as a string in YAML.
func (s *Text) Nest(data []byte, holder Holder) (*Text, error) {
	inner := &Text{name: s.name, outer: s, holder: holder}
	if err := inner.decode(data, limits.MaxBytes); err != nil {
		return nil, err
	}
	if holder.Replace == nil {
		inner.holder.Replace = inner.replaceBySplice
	}
	return inner, nil
}

// replaceBySplice is the Replace of a holder that has none.
func (s *Text) replaceBySplice(data []byte) ([]byte, error) {
	edit := difference(s.Bytes(), data)
	switch {
	case edit.Start == edit.End && edit.Text == "":
		return s.outer.text, nil
	case s.holder.Splice == nil:
		return nil, &errtypes.Finding{Reason: errtypes.Unsupported, Position: s.At(0, 0), Message: "the text cannot be edited where it stands"}
	}
	edit, err := s.holder.Splice(edit)
	if err != nil {
		return nil, err
	}
	return errtypes.Fix{Splices: []errtypes.Splice{edit}}.Apply(s.outer.text)
}

// Slice returns the source for the text between two offsets, such as some of
// the documents of a stream.
func (s *Text) Slice(start, end int) *Text {
	return &Text{name: s.name, text: s.text[start:end:end], outer: s, holder: Holder{
		At: func(line, column int) errtypes.Position {
			firstLine, firstColumn := s.LineColumn(start)
			if line <= 1 {
				return s.At(firstLine, firstColumn+max(column-1, 0))
			}
			return s.At(firstLine+line-1, column)
		},
		Replace: func(data []byte) ([]byte, error) { return slices.Concat(s.text[:start], data, s.text[end:]), nil },
		Splice:  func(edit errtypes.Splice) (errtypes.Splice, error) { return shifted(edit, start), nil },
	}}
}

// Wrap returns the bytes of the text that holds s, with data in place of the bytes
// of s. If nothing holds s, that is data.
func (s *Text) Wrap(data []byte) ([]byte, error) {
	if s.outer == nil {
		return data, nil
	}
	text, err := s.holder.Replace(data)
	switch {
	case err != nil:
		return nil, err
	case bytes.Equal(text, s.outer.text):
		return s.outer.Bytes(), nil
	}
	return s.outer.With(text).Bytes(), nil
}

// File is like [Text.Wrap], but goes on to the outermost file.
func (s *Text) File(data []byte) (_ []byte, err error) {
	for ; s.outer != nil && err == nil; s = s.outer {
		data, err = s.Wrap(data)
	}
	return data, err
}

// Fix returns the fix that turns the text of s into text, in the offsets of the
// outermost file. It returns none if that changes nothing, or if a source
// around s cannot take the edit. A UTF-16 file gets none either, because an edit
// changes all of its bytes.
func (s *Text) Fix(message string, text []byte) []errtypes.Fix {
	return s.FixSplice(message, difference(s.text, text))
}

// FixSplice is like Fix, for the text that an edit of the text of s gives.
func (s *Text) FixSplice(message string, edit errtypes.Splice) []errtypes.Fix {
	if string(s.text[edit.Start:edit.End]) == edit.Text || s.Outermost().UTF16() {
		return nil
	}
	edit = shifted(difference(s.text[edit.Start:edit.End], []byte(edit.Text)), edit.Start)
	fixes := s.outward(message, edit)
	for i, fix := range fixes {
		// A holder that writes much more than the edit has encoded the text around it anew.
		rewritten := len(fix.Splices[0].Text) > 2*len(edit.Text)+s.indentation(edit)
		fixes[i].Private = fix.Private || rewritten || s.repeatsHidden(edit)
	}
	return fixes
}

// indentation bounds what a holder may add to the lines of an edit.
func (s *Text) indentation(edit errtypes.Splice) int {
	return 8 + s.Position(edit.Start).Column*strings.Count(edit.Text, "\n")
}

// outward turns an edit of the text of s into a fix of the outermost file.
func (s *Text) outward(message string, edit errtypes.Splice) []errtypes.Fix {
	switch stored := shifted(edit, len(s.bom)); {
	case s.outer == nil:
		return []errtypes.Fix{{Message: message, Splices: []errtypes.Splice{stored}}}
	case s.holder.Splice != nil && !s.UTF16():
		outer, err := s.holder.Splice(stored)
		if err != nil {
			return nil
		}
		return s.outer.FixSplice(message, outer)
	}
	outer, err := s.holder.Replace(slices.Concat([]byte(s.bom), s.text[:edit.Start], []byte(edit.Text), s.text[edit.End:]))
	if err != nil {
		return nil
	}
	return s.outer.Fix(message, outer)
}

func shifted(edit errtypes.Splice, by int) errtypes.Splice {
	return errtypes.Splice{Start: edit.Start + by, End: edit.End + by, Text: edit.Text}
}

// Outermost returns the file that holds s, which may be s itself.
func (s *Text) Outermost() *Text {
	for s.outer != nil {
		s = s.outer
	}
	return s
}

// difference returns the smallest splice of whole characters that turns before
// into after.
func difference(before, after []byte) errtypes.Splice {
	shorter := min(len(before), len(after))
	head, tail := 0, 0
	for head < shorter && before[head] == after[head] {
		head++
	}
	for head > 0 && head < len(after) && !utf8.RuneStart(after[head]) {
		head--
	}
	for head+tail < shorter && before[len(before)-1-tail] == after[len(after)-1-tail] {
		tail++
	}
	for tail > 0 && !utf8.RuneStart(after[len(after)-tail]) {
		tail--
	}
	return errtypes.Splice{Start: head, End: len(before) - tail, Text: string(after[head : len(after)-tail])}
}
