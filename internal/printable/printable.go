// Package printable keeps a user's text from starting a line or steering a terminal.
package printable

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Text returns s with an escape, such as \x1b, for each character that is neither
// visible nor a plain space.
func Text(s string) string { return escape(s, func(r rune) bool { return !unicode.IsPrint(r) }) }

// Line is like [Text] for a line of a file, which keeps its tabs, its other kinds
// of space and its line end.
func Line(s string) string {
	body, found := strings.CutSuffix(s, "\n")
	if found {
		body = strings.TrimSuffix(body, "\r")
	}
	steers := func(r rune) bool {
		return r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
	}
	return escape(body, steers) + s[len(body):]
}

func escape(s string, unsafe func(rune) bool) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, unsafe) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		if unsafe(r) {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
