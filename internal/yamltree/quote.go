package yamltree

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/clustercfg/clustercfg/internal/lazy"
)

// Kubernetes reads these as strings, but other YAML 1.1 readers take them for
// base-60 numbers and dates.
var sexagesimalOrDate = lazy.Regexp(`^[-+]?[0-9][0-9_]*(:[0-5]?[0-9])+(\.[0-9_]*)?$|^[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}([Tt ]|$)`)

// canBePlain reports whether s reads back as the same string without quotes.
func canBePlain(s string, inFlow bool) bool {
	if !readsAsString(s) {
		return false
	}
	switch {
	case strings.IndexByte(" ?:,[]{}#&*!|>'\"%@`<=", s[0]) >= 0,
		s == "-", strings.HasPrefix(s, "- "), strings.HasPrefix(s, "---"), strings.HasPrefix(s, "..."),
		strings.HasSuffix(s, ":"), strings.HasSuffix(s, " "),
		strings.Contains(s, ": "), strings.Contains(s, " #"),
		inFlow && strings.ContainsAny(s, ",[]{}?"):
		return false
	}
	return printable(s) && (isLetter(s[0]) || !strings.ContainsAny(s[1:], ":-") || !sexagesimalOrDate().MatchString(s))
}

// printable reports whether s can stand on one line with no escapes.
func printable(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsPrint(r) })
}

// quote writes s on one line, in the preferred style if that can hold it and in
// double quotes if not.
func quote(s string, preferred style, inFlow bool) string {
	switch {
	case preferred == singleQuoted && printable(s):
		return "'" + strings.ReplaceAll(s, "'", "''") + "'"
	case !preferred.quoted() && canBePlain(s, inFlow):
		return s
	}
	return doubleQuote(s)
}

// doubleQuote writes s so that YAML and JSON both read it.
func doubleQuote(s string) string { return `"` + escape(s) + `"` }

func escape(s string) string {
	var b strings.Builder
	for _, r := range s {
		switch i := strings.IndexRune("\"\\\n\r\t", r); {
		case i >= 0:
			b.WriteByte('\\')
			b.WriteByte(`"\nrt`[i])
		case unicode.IsPrint(r), r > 0xFFFF: // YAML has no surrogate pairs, and JSON no \U
			b.WriteRune(r)
		default:
			fmt.Fprintf(&b, `\u%04x`, r)
		}
	}
	return b.String()
}
