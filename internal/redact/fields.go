package redact

import "strings"

// Fields finds "name: value" in text that no parser has read. It takes the rest
// of the line, and the lines indented under it.
func Fields(text string) []Span { return fields(text, false) }

// CommentedFields is [Fields] for only the comments of text.
func CommentedFields(text string) []Span { return fields(text, true) }

func fields(text string, commentsOnly bool) []Span {
	var found []Span
	offset, fieldIndent := 0, -1
	inSecret := strings.Contains(text, "kind: Secret") || strings.Contains(text, `"Secret"`)
	for _, line := range strings.SplitAfter(text, "\n") {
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
			found = append(found, Span{start + indent, end})
		default:
			fieldIndent = -1
			if value, ok := secretField(line, inSecret); ok {
				fieldIndent = len(line) - len(strings.TrimLeft(line, " \t#-"))
				found = append(found, Span{start + value, end})
			}
		}
	}
	return found
}

// secretField returns where the value of the first field that may be secret
// begins. Without a parser, "value" and "args" cannot be told from those of an
// exec plugin, and an anchor may have an alias in a secret field.
func secretField(line string, inSecret bool) (value int, ok bool) {
	lastAt := strings.LastIndexByte(line, '@')
	for w := range runs(line, inWord) {
		value, ok := afterColon(line, w.End)
		if !ok {
			continue
		}
		switch name := line[w.Start:w.End]; {
		case name == "value", name == "args", IsSecretName(name), strings.HasPrefix(line[value:], "&"),
			inSecret && (name == "data" || name == "stringData"),
			IsAddressName(name) && lastAt > value,
			IsKeyPathName(name) && !startsLikePath(line[value:]):
			return value, true
		}
	}
	return 0, false
}

// afterColon returns where the value starts, if a key of YAML or JSON ends at i.
func afterColon(line string, i int) (value int, ok bool) {
	i = skip(line, i, func(b byte) bool { return b == '\\' })
	if i < len(line) && isQuote(line[i]) {
		i++
	}
	if i = skip(line, i, isBlank); i == len(line) || line[i] != ':' {
		return 0, false
	}
	i++
	return skip(line, i, isBlank), i == len(line) || !inArgument(line[i]) || line[i] == '\\'
}

// startsLikePath reports whether the value at the start of s has a file's
// extension or starts at a directory.
func startsLikePath(s string) bool {
	const longest = 300
	s = strings.TrimLeft(s[:min(len(s), longest)], `"'\`)
	s = s[:skip(s, 0, inArgument)]
	return IsPath(s)
}

// IsPath reports whether s is plainly the path of a file, and not a key or a
// token that was written in its place.
func IsPath(s string) bool {
	return strings.ContainsAny(s, `./\`) && !IsContent(s) && len(RandomRuns(s)) == 0
}

// namedValues finds the rest of a value such as "token:abc" or "password: abc".
// After "vault-secret:" in a host, that is a port, which stays.
func namedValues(s string) []Span {
	for w := range runs(s, inWord) {
		value, isField := afterColon(s, w.End)
		if (isField || value > 0 && (len(s)-value > len("65535") || !all(s[value:], isDigit))) && IsSecretName(s[w.Start:w.End]) {
			return []Span{{value, len(s)}}
		}
	}
	return nil
}
