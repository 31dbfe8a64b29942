package textdiff

import (
	"regexp"
	"strings"
)

const quoted = `"(?:[^"\\]|\\(?s:.))*"`

// patterns match secrets that can be told in any format. The first group is the
// part to hide.
var patterns = []*regexp.Regexp{
	// The password in a URL.
	regexp.MustCompile(`://[^\s/:@]*:([^\s/]+)@`),
	// A private key in PEM form.
	regexp.MustCompile(`PRIVATE KEY-----((?s:.*?))(?:-----END[A-Z ]*PRIVATE KEY|\z)`),
	// A JSON web token.
	regexp.MustCompile(`(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`),
	// A bootstrap token.
	regexp.MustCompile(`(?m)(?:^|[\s"'=])([a-z0-9]{6}\.[a-z0-9]{16})(?:$|[\s"',])`),
	// An HTTP credential.
	regexp.MustCompile(`(?i:authorization): *\w+ +([^\s"']+)`),
	// A flag or an assignment in a command line.
	regexp.MustCompile(`(?:` + secretName + `=|[ \t"']--[\w-]*` + secretName + `[ \t]+)(` + quoted + `|'[^'\n]*'|[^\s"']+)`),
	// The arguments of a Corefile option, such as those of tsig, etcd, route53 and azure.
	regexp.MustCompile(`(?m)(?:^|\{[ \t])[ \t#]*\w*` + secretName + `[ \t]+((?:` + quoted + `|[^\s:])(?:` + quoted + `|[^\r\n])*)`),
}

func patternSecrets(text string) []span {
	var found []span
	for _, pattern := range patterns {
		for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
			found = append(found, span{match[2], match[3]})
		}
	}
	return found
}

// secretField matches a line up to the value of a field that may be secret.
// Without a parser, "value" and "args" cannot be told from those of an exec
// plugin.
var secretField = regexp.MustCompile(`(?:` + secretName + `|\bvalue|\bargs)\\*["']?[ \t]*:(?:[ \t]+|[\\"'\r\n]|$)`)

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
			if match := secretField.FindStringIndex(line); match != nil {
				fieldIndent = len(line) - len(strings.TrimLeft(line, " \t#-"))
				found = append(found, span{start + match[1], end})
			}
		}
	}
	return found
}
