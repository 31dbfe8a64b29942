package netfilter

import (
	"fmt"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/lazy"

	"github.com/clustercfg/clustercfg/sgrules/internal/faults"
	"github.com/clustercfg/clustercfg/source"
)

// invisibleOutside returns a pattern that matches, in its group, an escape or an
// invisible character beyond ASCII. It also matches a comment or what freeText
// does, so that a search passes over those.
func invisibleOutside(freeText string) func() *regexp.Regexp {
	return lazy.Regexp(`#.*|` + freeText + `|([\x1b\p{Cf}]|[^\P{Z} ])`)
}

var (
	// A string of nft has no escapes, and may span lines.
	invisibleInScript = invisibleOutside(`"[^"]*"`)
	// iptables-restore also takes any word for a comment or a log's prefix.
	invisibleInDump = invisibleOutside(`"(?:[^"\\\n]|\\.)*"|--(?:comment|(?:nf)?log-prefix)[ \t]+[^"\s]+`)
)

// Invisible refuses the characters that come along when the output of iptables-save
// is copied from a web page or a terminal. iptables-restore does not load such a file.
func Invisible(file *source.Text) error { return findInvisible(file, invisibleInDump) }

func findInvisible(file *source.Text, pattern func() *regexp.Regexp) error {
	text := file.Content()
	if !slices.ContainsFunc(text, func(b byte) bool { return b == '\x1b' || b >= utf8.RuneSelf }) {
		return nil
	}
	for from := 0; ; {
		at := pattern().FindSubmatchIndex(text[from:])
		if at == nil {
			return nil
		}
		if at[2] >= 0 {
			return invisibleFault(file, from+at[2])
		}
		from += at[1]
	}
}

func invisibleFault(file *source.Text, offset int) error {
	f := collect.Fault(faults.Syntax, file.Position(offset), "", "")
	switch r, _ := utf8.DecodeRune(file.Content()[offset:]); r {
	case '\x1b':
		f.Message, f.Hint = "this line holds a terminal's colour code", "remove it, or redirect the command's output straight to a file"
	case '\u00A0':
		f.Message, f.Hint = "this line holds a no-break space", "replace it with a space"
	default:
		f.Message, f.Hint = fmt.Sprintf("this line holds the invisible character %U", r), "remove it, or replace it with a space"
	}
	return f
}
