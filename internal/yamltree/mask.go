package yamltree

import "bytes"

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

var isBase64 = func() (table [256]bool) {
	for _, c := range "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=" {
		table[c] = true
	}
	return table
}()

// findMasks returns the long base64 runs that look like the whole value of a key.
func findMasks(src buffer) []span {
	var masks []span
	for i := 0; ; {
		colon := bytes.IndexByte(src[i:], ':')
		if colon < 0 {
			return masks
		}
		start := src.skipBlanks(i + colon + 1)
		if src.at(start) == '"' {
			start++
		}
		for i = start; i < len(src) && isBase64[src[i]]; {
			i++
		}
		if i-start >= minMaskLen && (src.atLineEnd(i) || src[i] == '"') {
			masks = append(masks, span{start, i})
		}
	}
}

// applyMasks returns src with each mask replaced by maskWord.
func applyMasks(src buffer, masks []span) buffer {
	if len(masks) == 0 {
		return src
	}
	splices := make([]splice, len(masks))
	for i, m := range masks {
		splices[i] = splice{span: m, text: maskWord}
	}
	return spliced(src, span{0, len(src)}, splices)
}
