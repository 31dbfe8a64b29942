package netfilter

import (
	"fmt"
	"regexp"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/source"
	"github.com/clustercfg/clustercfg/sgrules/internal/ruleid"
)

// invisible matches, in its group, an escape or an invisible character beyond
// ASCII that is in neither a string nor a comment.
var invisible = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(?:[^"#\n]|"(?:[^"\\\n]|\\.)*")*?([\x1b\p{Cf}]|[^\P{Z} ])`)
})

// Invisible refuses the characters that come along when rules are copied from a
// web page or a terminal. Neither nft nor iptables-restore loads such a file.
func Invisible(file *source.Source) error {
	text := file.Text()
	if !slices.ContainsFunc(text, func(b byte) bool { return b == '\x1b' || b >= utf8.RuneSelf }) {
		return nil
	}
	at := invisible().FindSubmatchIndex(text)
	if at == nil {
		return nil
	}
	f := &errtypes.Finding{Reason: errtypes.Syntax, Rule: ruleid.Syntax, Position: file.Position(at[2])}
	switch r, _ := utf8.DecodeRune(text[at[2]:]); r {
	case '\x1b':
		f.Message, f.Hint = "this line holds a terminal's colour code", "remove it, or redirect the command's output straight to a file"
	case '\u00A0':
		f.Message, f.Hint = "this line holds a no-break space", "replace it with a space"
	default:
		f.Message, f.Hint = fmt.Sprintf("this line holds the invisible character %U", r), "remove it, or replace it with a space"
	}
	return f
}
