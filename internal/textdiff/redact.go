package textdiff

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/internal/redact"
)

// hide returns text without its credentials, and with as many lines.
func hide(text string) string { return redact.Apply(text, secrets(text, 0)) }

// secrets finds the credentials in text, in order and without overlaps. YAML is
// parsed, which finds a value whatever its layout. Comments and other formats
// are searched by pattern. nesting counts the documents that hold this one in a
// string.
func secrets(text string, nesting int) []redact.Span {
	found, parsed := yamlSecrets(text, nesting)
	if parsed {
		return redact.Merge(slices.Concat(found, redact.CommentedFields(text), redact.Find(text)))
	}
	found = redact.Fields(text)
	return redact.Merge(slices.Concat(found, commentsBeside(text, found), redact.Find(text)))
}

// commentsBeside finds the comments on the lines of secret values, and directly
// above and below those. That is where people keep the previous password.
func commentsBeside(text string, values []redact.Span) []redact.Span {
	if len(values) == 0 || !strings.Contains(text, "#") {
		return nil
	}
	values = slices.SortedFunc(slices.Values(values), func(a, b redact.Span) int { return a.Start - b.Start })
	var found, above []redact.Span
	start, below := 0, false
	for _, line := range splitLines(text) {
		end, secret := start+len(line), false
		for ; len(values) > 0 && values[0].Start < end; values = values[1:] {
			if secret = true; values[0].End > end {
				break // It goes on in the next line.
			}
		}
		comment := redact.Span{Start: start + commentStart(line), End: end}
		switch whole := strings.HasPrefix(strings.TrimLeft(line, " \t"), "#"); {
		case secret:
			found, above, below = append(append(found, above...), comment), nil, true
		case whole && below:
			found = append(found, comment)
		case whole:
			above = append(above, comment)
		default:
			above, below = nil, false
		}
		start = end
	}
	return found
}

// commentStart returns the offset after the first "#" that could open a comment,
// or the length of the line.
func commentStart(line string) int {
	for i := range len(line) {
		if line[i] == '#' && (i == 0 || line[i-1] == ' ' || line[i-1] == '\t') {
			return i + 1
		}
	}
	return len(line)
}
