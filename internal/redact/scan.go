package redact

import (
	"iter"
	"strings"
)

// runs yields each longest run of bytes for which in is true.
func runs(text string, in func(byte) bool) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for i := 0; i < len(text); i++ {
			start := i
			if i = skip(text, i, in); i > start && !yield(Span{start, i}) {
				return
			}
		}
	}
}

// skip returns the first offset from i on whose byte is not in the class.
func skip(text string, i int, in func(byte) bool) int {
	for i < len(text) && in(text[i]) {
		i++
	}
	return i
}

func all(text string, in func(byte) bool) bool { return skip(text, 0, in) == len(text) }

// quotedEnd returns the offset after the string whose opening quote is at i. A
// string that is never closed runs to the end of the text, so that no later
// search crosses the same text again.
func quotedEnd(text string, i int) int {
	quote := text[i]
	for i++; i < len(text); i++ {
		if text[i] == quote {
			return i + 1
		}
		if text[i] == '\\' && quote == '"' {
			i++
		}
	}
	return len(text)
}

func isDigit(b byte) bool    { return '0' <= b && b <= '9' }
func isLower(b byte) bool    { return 'a' <= b && b <= 'z' }
func isUpper(b byte) bool    { return 'A' <= b && b <= 'Z' }
func isAlnum(b byte) bool    { return isLower(b) || isUpper(b) || isDigit(b) }
func isHex(b byte) bool      { return isDigit(b) || 'a' <= b && b <= 'f' || 'A' <= b && b <= 'F' }
func isBlank(b byte) bool    { return b == ' ' || b == '\t' }
func isSpace(b byte) bool    { return isBlank(b) || b == '\r' || b == '\n' }
func isQuote(b byte) bool    { return b == '"' || b == '\'' }
func inWord(b byte) bool     { return isAlnum(b) || b == '.' || b == '-' || b == '_' }
func inBase64(b byte) bool   { return isAlnum(b) || b == '+' || b == '/' }
func inArgument(b byte) bool { return !isSpace(b) && !isQuote(b) }

func hasSuffixFold(s, suffix string) bool {
	return len(s) >= len(suffix) && strings.EqualFold(s[len(s)-len(suffix):], suffix)
}
