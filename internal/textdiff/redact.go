package textdiff

import (
	"cmp"
	"slices"
	"strings"
)

const placeholder = "REDACTED"

// A span is the text from start up to end, in bytes.
type span struct{ start, end int }

// redact hides the secrets in text, and keeps its number of lines.
func redact(text string) string {
	var out strings.Builder
	done := 0
	for _, s := range secrets(text, 0) {
		out.WriteString(text[done:s.start])
		out.WriteString(hideLines(text[s.start:s.end]))
		done = s.end
	}
	out.WriteString(text[done:])
	return out.String()
}

// hideLines keeps only the indentation and the line ends of text.
func hideLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if content := strings.TrimSpace(line); content != "" {
			lines[i] = strings.Replace(line, content, placeholder, 1)
		}
	}
	return strings.Join(lines, "\n")
}

// secrets finds the secrets in text, in order and without overlaps. YAML is
// parsed, which finds a value whatever its layout. What the parser does not
// read, comments and other formats, is searched by pattern. nesting counts the
// documents that hold this one in a string.
func secrets(text string, nesting int) []span {
	found, parsed := yamlSecrets(text, nesting)
	found = append(found, fieldSecrets(text, parsed)...)
	found = append(found, patternSecrets(text)...)
	slices.SortFunc(found, func(a, b span) int { return cmp.Compare(a.start, b.start) })

	var merged []span
	for _, s := range found {
		if last := len(merged) - 1; last >= 0 && s.start <= merged[last].end {
			merged[last].end = max(merged[last].end, s.end)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

// secretEndings end the names of the fields, flags and variables that hold a
// credential. Names of paths, such as client-key and tokenFile, end otherwise.
var secretEndings = []string{
	"token", "secret", "password", "passwd", "passphrase", "credential", "credentials",
	"key-data", "key_data", "keydata", "_key",
	"certificate-key", "private-key", "access-key", "secret-key", "api-key",
	"certificatekey", "privatekey", "accesskey", "secretkey", "apikey",
}

func isSecretName(name string) bool {
	return slices.ContainsFunc(secretEndings, func(ending string) bool {
		return len(name) >= len(ending) && strings.EqualFold(name[len(name)-len(ending):], ending)
	})
}

func isSecretFlag(arg string) bool {
	const longest = 200 // Bounds the work on a long value that many aliases lead to.
	return strings.HasPrefix(arg, "-") && len(arg) <= longest && !strings.ContainsAny(arg, "= ") &&
		(isSecretName(arg) || strings.TrimLeft(arg, "-") == "key")
}
