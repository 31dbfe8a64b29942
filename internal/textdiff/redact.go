package textdiff

import (
	"cmp"
	"regexp"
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

// secretName matches the end of the name of a field, flag or variable that
// holds a credential. Names of paths, such as client-key and tokenFile, do not
// match.
const secretName = `(?i:token|secret|pass(?:word|wd|phrase)|credentials?|key[-_]?data|(?:certificate|private|access|secret|api)[-_]?key|_key)`

var (
	isSecretName = regexp.MustCompile(secretName + `$`).MatchString
	isSecretFlag = regexp.MustCompile(`^--?(?:key|[\w.-]*` + secretName + `)$`).MatchString
)
