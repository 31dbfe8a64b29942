package textdiff

import (
	"iter"
	"regexp"
	"strings"
)

// quoted matches a string in double quotes. One that is never closed runs to the
// end, so that no later search has to cross the same text.
const quoted = `"(?:[^"\\]|\\(?s:.))*(?:"|\\?\z)`

// shapes match the secrets that need no name. In these patterns and those that
// follow, the first group is the part to hide. Each starts with a literal or is
// anchored, because others are far slower to search for.
var shapes = []*regexp.Regexp{
	regexp.MustCompile(`://[^\s/:@]*:([^\s/]+)@`),                                     // the password in a URL
	regexp.MustCompile(`PRIVATE KEY-----((?s:.*?))(?:-----END[A-Z ]*PRIVATE KEY|\z)`), // PEM
	regexp.MustCompile(`(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`),                           // a JSON web token
}

const argument = `(` + quoted + `|'[^'\n]*'|[^\s"']+)`

var (
	bootstrapToken = regexp.MustCompile(`^([a-z0-9]{6}\.[a-z0-9]{16})`)
	httpCredential = regexp.MustCompile(`^: *\w+ +([^\s"']+)`)
	assignedValue  = regexp.MustCompile(`^=` + argument)
	flagValue      = regexp.MustCompile(`^[ \t]+` + argument)
	// optionValues is for Corefile options, such as those of tsig, etcd, route53 and azure.
	optionValues = regexp.MustCompile(`^[ \t]+((?:` + quoted + `|[^\s:])(?:` + quoted + `|[^\r\n])*)`)
	fieldColon   = regexp.MustCompile(`^\\*["']?[ \t]*:(?:[ \t]+|[\\"'\r\n]|$)`)
)

// patternSecrets finds the secrets that can be told in any format.
func patternSecrets(text string) []span {
	var found []span
	for _, shape := range shapes {
		for _, match := range shape.FindAllStringSubmatchIndex(text, -1) {
			found = append(found, span{match[2], match[3]})
		}
	}
	hidden := 0
	for word := range words(text) {
		if pattern, at := patternAt(text, word); pattern != nil && word.start >= hidden {
			if match := pattern.FindStringSubmatchIndex(text[at:]); match != nil {
				hidden = at + match[3]
				found = append(found, span{at + match[2], hidden})
			}
		}
	}
	return found
}

// patternAt returns the pattern for the secret that a word announces, if any,
// and where to apply it.
func patternAt(text string, w span) (pattern *regexp.Regexp, at int) {
	switch word := text[w.start:w.end]; {
	case len(word) == len("abcdef.0123456789abcdef") && word[6] == '.' && !isSecretName(word) && !strings.HasSuffix(text[:w.start], "/"):
		return bootstrapToken, w.start
	case strings.EqualFold(word, "authorization"):
		return httpCredential, w.end
	case !isSecretName(word):
	case strings.HasPrefix(text[w.end:], "="):
		return assignedValue, w.end
	case strings.HasPrefix(word, "--"):
		return flagValue, w.end
	case startsStatement(text[:w.start]):
		return optionValues, w.end
	}
	return nil, 0
}

// startsStatement reports whether a Corefile's option, or one that is commented
// out, may follow text.
func startsStatement(text string) bool {
	trimmed := strings.TrimRight(text, " \t#")
	return trimmed == "" || strings.HasSuffix(trimmed, "\n") || strings.HasSuffix(trimmed, "{") && trimmed != text
}

// words yields each run of ASCII letters, digits, dots, hyphens and underscores.
func words(text string) iter.Seq[span] {
	return func(yield func(span) bool) {
		for i := 0; i < len(text); i++ {
			start := i
			for i < len(text) && inWord(text[i]) {
				i++
			}
			if i > start && !yield(span{start, i}) {
				return
			}
		}
	}
}

func inWord(b byte) bool {
	return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' || b == '.' || b == '-' || b == '_'
}

// fieldSecrets finds "name: value" in text that no parser has read, or only in
// its comments. It takes the rest of the line, and the lines indented under it.
func fieldSecrets(text string, commentsOnly bool) []span {
	var found []span
	offset, fieldIndent := 0, -1
	for _, line := range splitLines(text) {
		start, end := offset, offset+len(line)
		offset = end
		if commentsOnly {
			_, line, _ = strings.Cut(line, "#")
			start = end - len(line)
		}
		indent := len(line) - len(strings.TrimLeft(line, " \t#"))
		content := strings.TrimSpace(line[indent:])
		switch {
		case content == "" && line != "":
		case fieldIndent >= 0 && (indent > fieldIndent || indent == fieldIndent && strings.HasPrefix(content, "- ")):
			found = append(found, span{start + indent, end})
		default:
			fieldIndent = -1
			if value, ok := secretField(line); ok {
				fieldIndent = len(line) - len(strings.TrimLeft(line, " \t#-"))
				found = append(found, span{start + value, end})
			}
		}
	}
	return found
}

// secretField returns where the value of the first field that may be secret
// begins. Without a parser, "value" and "args" cannot be told from those of an
// exec plugin.
func secretField(line string) (value int, ok bool) {
	for w := range words(line) {
		if word := line[w.start:w.end]; word == "value" || word == "args" || isSecretName(word) {
			if colon := fieldColon.FindString(line[w.end:]); colon != "" {
				return w.end + len(colon), true
			}
		}
	}
	return 0, false
}
