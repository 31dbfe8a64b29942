package redact

import (
	"slices"
	"strings"
)

// secretEndings end the names of the fields, flags and variables that hold a
// credential. Names of paths, such as client-key and tokenFile, end otherwise.
var secretEndings = []string{
	"token", "secret", "password", "passwd", "passphrase", "credential", "credentials",
	"key-data", "key_data", "keydata", "_key",
	"certificate-key", "private-key", "access-key", "secret-key", "api-key",
	"certificatekey", "privatekey", "accesskey", "secretkey", "apikey", "joinkey", "authkey",
}

// IsSecretName reports whether a field or variable of this name holds a
// credential.
func IsSecretName(name string) bool {
	return slices.ContainsFunc(secretEndings, func(ending string) bool { return hasSuffixFold(name, ending) })
}

// isSecretFlag reports whether the argument after arg is a credential.
func isSecretFlag(arg string) bool {
	const longest = 200 // Bounds the work on a long value that many aliases lead to.
	if !strings.HasPrefix(arg, "-") || len(arg) > longest || strings.ContainsAny(arg, "= ") {
		return false
	}
	name := strings.TrimLeft(arg, "-")
	return IsSecretName(name) || name == "key" || name == "pass" || name == "pwd"
}

// isUserFlag reports whether the argument after arg may be "user:password", as
// it is for curl.
func isUserFlag(arg string) bool {
	return arg == "-u" || arg == "-U" || arg == "--user" || arg == "--proxy-user"
}

// namedValues finds the rest of a value such as "token:abc", "tokn abc" or "password: abc",
// which a slip has made of a key and its value. After "vault-secret:" in a host, that is
// a port, which stays.
func namedValues(s string) []Span {
	for w := range runs(s, inWord) {
		colon := skip(s, w.End, func(b byte) bool { return isQuote(b) || b == '\\' })
		value := skip(s, colon, func(b byte) bool { return b == ':' || b == ';' || isSpace(b) })
		isPort := value == colon+1 && len(s)-value <= len("65535") && all(s[value:], isDigit)
		isField := value > colon && !isPort && (!isSpace(s[colon]) || s[w.Start] != '-' && !strings.HasPrefix(s[value:], "="))
		if word := s[w.Start:w.End]; isField && (IsSecretName(word) || nearSecret(fold(word))) {
			return []Span{{value, len(s)}}
		}
	}
	return nil
}

var (
	gluedName = pattern(`(?s)([a-z0-9_-]*?(?:secret|token|password|credentials|[_-]key))([A-Za-z0-9.]{8,}).*`)
	camelCase = pattern(`([A-Z]+[a-z]*)+`)
)

// gluedValue finds the rest of a word such as "secretabcdefgh" or "--tokenabcdefgh", in
// which the space or "=" after a name was lost. It passes over the names of fields, as in
// secretGenerator, and of hosts.
func gluedValue(s string) []Span {
	if !slices.ContainsFunc([]string{"secret", "token", "password", "credentials", "key"}, func(name string) bool { return strings.Contains(s, name) }) {
		return nil // This spares most words the pattern.
	}
	parts := gluedName().FindStringSubmatch(s)
	if parts == nil || parts[2][0] == '.' || camelCase().MatchString(parts[2]) || strings.Count(s, ".") > 1 {
		return nil
	}
	return []Span{{len(parts[1]), len(s)}}
}

// arguments finds the credentials that the word before them announces.
func arguments(text string) []Span {
	var found []Span
	read := 0
	for w := range runs(text, inWord) {
		if w.Start < read {
			continue
		}
		if s := announced(text, w); s.End > 0 {
			found, read = append(found, s), s.End
		}
	}
	return found
}

// announced returns the credential that follows the word w, or the zero Span.
// The span may be empty: its end then says how far the text has been read.
func announced(text string, w Span) Span {
	word := text[w.Start:w.End]
	next := skip(text, w.End, isBlank)
	if next == len(text) {
		return Span{}
	}
	assigned, spaced := text[next] == '=', next > w.End
	value := next
	if assigned && spaced {
		value = skip(text, next+1, isBlank)
	} else if assigned {
		value++
	}
	switch {
	case strings.EqualFold(word, "authorization") && text[next] == ':':
		scheme := skip(text, skip(text, next+1, isBlank), isAlnum)
		return argumentAt(text, skip(text, scheme, isBlank))
	case word == "Bearer" && spaced, isSecretFlag(word) && (assigned || spaced), assigned && IsSecretName(word):
		return argumentAt(text, value)
	case isUserFlag(word) && (assigned || spaced):
		return password(text, argumentAt(text, value))
	case strings.HasPrefix(word, "-u") && text[w.End] == ':':
		return argumentAt(text, w.End+1)
	case spaced && text[next] != ':' && IsSecretName(word) && startsStatement(text[:w.Start]):
		return Span{next, statementEnd(text, next)}
	}
	return Span{}
}

// argumentAt returns the shell word, quoted or not, that starts at i.
func argumentAt(text string, i int) Span {
	if i < len(text) && isQuote(text[i]) {
		return Span{i, quotedEnd(text, i)}
	}
	return Span{i, skip(text, i, inArgument)}
}

// password returns what follows the colon of "user:password".
func password(text string, arg Span) Span {
	user, _, ok := strings.Cut(text[arg.Start:arg.End], ":")
	if !ok || isIdentity(user) {
		return Span{arg.End, arg.End}
	}
	return Span{arg.Start + len(user) + 1, arg.End}
}

// startsStatement reports whether a Corefile's option, or one that is commented
// out, may follow text.
func startsStatement(text string) bool {
	trimmed := strings.TrimRight(text, " \t#")
	return trimmed == "" || strings.HasSuffix(trimmed, "\n") || strings.HasSuffix(trimmed, "{") && trimmed != text
}

// statementEnd returns the end of a Corefile's line, which a quoted string may
// continue.
func statementEnd(text string, i int) int {
	for i < len(text) && text[i] != '\n' && text[i] != '\r' {
		if text[i] == '"' {
			i = quotedEnd(text, i)
		} else {
			i++
		}
	}
	return i
}
