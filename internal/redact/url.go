package redact

import "strings"

// urlSecrets finds the user information and the query of each URL, and the
// password of each "user:password@host".
func urlSecrets(text string) []Span {
	var found []Span
	for run := range runs(text, func(b byte) bool { return !isSpace(b) && b != '"' }) {
		for _, s := range inURL(strings.TrimRight(text[run.Start:run.End], "',")) {
			found = append(found, Span{run.Start + s.Start, run.Start + s.End})
		}
	}
	return found
}

func inURL(word string) []Span {
	scheme := strings.Index(word, "://")
	at := strings.LastIndexByte(word, '@')
	if at >= 0 && strings.HasPrefix(word[at:], "@sha256:") { // an image's digest
		at = -1
	}
	if scheme < 0 {
		if colon := strings.IndexByte(word, ':'); 0 <= colon && colon < at && !isIdentity(word[:colon]) {
			return []Span{{colon + 1, at}}
		}
		return nil
	}
	start := scheme + len("://")
	var found []Span
	if at > start {
		// A password may hold any character, so it runs to the last "@".
		if i := strings.IndexAny(word[start:at], ":/"); i < 0 {
			found = append(found, Span{start, at})
		} else if word[start+i] == ':' {
			found = append(found, Span{start + i + 1, at})
		}
	}
	if query := strings.IndexByte(word[start:], '?'); query >= 0 {
		found = append(found, Span{start + query + 1, len(word)})
	}
	return found
}

// isIdentity reports whether a word that starts like this is the name of a user
// or a context, such as system:node:a@lab or default/api:6443/me@example.com.
func isIdentity(beforeColon string) bool {
	return strings.HasSuffix(beforeColon, "system") || strings.HasSuffix(beforeColon, "arn") || strings.Contains(beforeColon, "/")
}

// inAddress finds what may be a credential in text that is meant to be a host
// or a URL, however malformed: the user information and the query. A user's
// name stays if a password follows it.
func inAddress(s string) []Span {
	start := 0
	if scheme, _, ok := strings.Cut(s, "://"); ok && all(scheme, isAlnum) {
		start = len(scheme) + len("://")
	}
	var found []Span
	if at := strings.LastIndexByte(s, '@'); at > start {
		found = append(found, Span{start + strings.IndexByte(s[start:at], ':') + 1, at})
	} else if _, port, _ := strings.Cut(s[start:], ":"); !all(port, func(b byte) bool { return isHex(b) || strings.IndexByte(":.]", b) >= 0 }) &&
		skip(port, 0, func(b byte) bool { return b != '/' && b != ']' && b != '%' }) > len("hunter2") && !strings.Contains(s, "[") {
		found = append(found, Span{len(s) - len(port), len(s)}) // It may be a password that has lost its "@".
	}
	if query := strings.IndexByte(s, '?'); query >= 0 {
		found = append(found, Span{query + 1, len(s)})
	}
	return found
}
