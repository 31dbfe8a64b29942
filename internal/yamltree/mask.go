package yamltree

import (
	"encoding/base64"
	"unsafe"
)

// Most of a kubeconfig is base64, and most of the YAML library's time goes into
// scanning it. So the library is given a copy in which each long run is one
// short word. The locator walks the real text, and takes a run in place of the
// word only where the word came back as a whole value at the run's offset. If
// any run is left over, the real text is parsed instead.

const (
	minMaskLen = 256
	maskWord   = "Masked"
)

// A span is the part of the text from start up to end.
type span struct{ start, end int }

// isBase64 has a 1 for each of the 64 digits of base64.
var isBase64 = func() (table [256]byte) {
	for _, c := range "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/" {
		table[c] = 1
	}
	return table
}()

// findMasks returns the long base64 runs that look like the whole value of a key.
func findMasks(src buffer) []span {
	var masks []span
	// Each run covers a multiple of minMaskLen, so most of the text needs no look.
	for i := minMaskLen; i < len(src); i += minMaskLen {
		start, end := i, src.base64End(i)
		for start > 0 && isBase64[src[start-1]] == 1 {
			start--
		}
		colon := start
		if colon > 0 && src[colon-1] == '"' {
			colon--
		}
		if colon = src.skipBlanksBack(colon); colon > 0 && src[colon-1] == ':' && end-start >= minMaskLen && (src.atLineEnd(end) || src[end] == '"') {
			masks = append(masks, span{start, end})
		}
		i = end - end%minMaskLen
	}
	return masks
}

// base64End skips the digits from i on, and up to two characters of padding after them.
func (s buffer) base64End(i int) int {
	t, size := &isBase64, len(s)
	s = s[i:]
	for len(s) >= 8 && t[s[0]]&t[s[1]]&t[s[2]]&t[s[3]]&t[s[4]]&t[s[5]]&t[s[6]]&t[s[7]] == 1 {
		s = s[8:]
	}
	for len(s) > 0 && t[s[0]] == 1 {
		s = s[1:]
	}
	for range 2 {
		if s.at(0) == '=' {
			s = s[1:]
		}
	}
	return size - len(s)
}

// shared returns a part of s as a string, without a copy, which would double the
// memory that a kubeconfig takes.
func (s buffer) shared(part span) string {
	return unsafe.String(&s[part.start], part.end-part.start) //nolint:gosec // Text that was parsed never changes: see Stream.owned.
}

// applyMasks returns src with each mask replaced by maskWord.
func applyMasks(src buffer, masks []span) buffer {
	if len(masks) == 0 {
		return src
	}
	masked := make(buffer, 0, len(src)-maskedLen(masks)+len(masks)*len(maskWord))
	at := 0
	for _, m := range masks {
		masked, at = append(append(masked, src[at:m.start]...), maskWord...), m.end
	}
	return append(masked, src[at:]...)
}

func maskedLen(masks []span) (n int) {
	for _, m := range masks {
		n += m.end - m.start
	}
	return n
}

// IsBase64 reports whether n is a string that [base64.StdEncoding] decodes. For
// a certificate, that is much faster than decoding it.
func (n *Node) IsBase64() bool {
	text := n.Text()
	if n != nil && n.masked && len(text)%4 == 0 {
		text = text[len(text)-4:] // The rest has only the 64 digits.
	}
	_, err := base64.StdEncoding.DecodeString(text)
	return n.Kind() == KindString && err == nil
}
