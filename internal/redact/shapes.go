package redact

import (
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf8"
)

// privateKeys finds the body of each PEM private key.
func privateKeys(text string) []Span {
	const label = "PRIVATE KEY-----"
	var found []Span
	for at := 0; ; {
		i := strings.Index(text[at:], label)
		if i < 0 {
			return found
		}
		start := at + i + len(label)
		length := strings.Index(text[start:], "-----END")
		if length < 0 {
			return append(found, Span{start, len(text)})
		}
		found = append(found, Span{start, start + length})
		at = skip(text, start+length+len("-----"), func(b byte) bool { return isUpper(b) || b == ' ' })
	}
}

// encodedSecrets finds base64 that decodes to a private key, or to text with a
// credential in it, such as a whole kubeconfig.
func encodedSecrets(text string) []Span {
	var found []Span
	for run := range runs(text, inBase64) {
		decoded, ok := decodeText(text[run.Start:run.End])
		if ok && len(merge(privateKeys(decoded), namedValues(decoded), encodedSecrets(decoded))) > 0 {
			found = append(found, Span{run.Start, skip(text, run.End, func(b byte) bool { return b == '=' })})
		}
	}
	return found
}

// decodeText decodes base64 without padding, if it is long and stands for text.
func decodeText(s string) (text string, ok bool) {
	const shortest = 32
	if len(s) < shortest {
		return "", false
	}
	data, err := base64.RawStdEncoding.DecodeString(s[:len(s)&^3])
	if err != nil {
		return "", false
	}
	text = string(data)
	isControl := func(r rune) bool { return r < ' ' && r != '\t' && r != '\r' && r != '\n' }
	whole := strings.TrimRightFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) // The last character may be cut.
	return text, !strings.ContainsFunc(text, isControl) && utf8.ValidString(whole)
}

// tokens finds the tokens and keys that have a shape of their own.
func tokens(text string) []Span {
	var found []Span
	for w := range runs(text, inWord) {
		word := strings.TrimRight(text[w.Start:w.End], ".")
		before, after := text[:w.Start], text[w.End:]
		switch jwt := strings.Index(word, "eyJ"); {
		case jwt >= 0 && len(word)-jwt >= 20 && strings.Count(text[w.Start+jwt:w.End], ".") >= 2:
			found = append(found, Span{w.Start + jwt, w.End})
		case isBootstrapToken(word) && !standsAsHost(before, after), isHexKey(word) && !hasSuffixFold(before, "sha256:"):
			found = append(found, Span{w.Start, w.Start + len(word)})
		case strings.HasPrefix(word, "K10") && isHexKey(word[3:]) && strings.HasPrefix(after, "::"): // k3s and RKE2
			found = append(found, Span{w.End + 2, skip(text, w.End, func(b byte) bool { return inWord(b) || b == ':' })})
		}
	}
	return found
}

// isBootstrapToken reports whether word is like abcdef.0123456789abcdef. So is
// the host k8sapi.internalservices, but its second part has no digit and the
// vowels of real words, which is true of one random token in a thousand.
func isBootstrapToken(word string) bool {
	id, secret, _ := strings.Cut(word, ".")
	if len(id) != 6 || len(secret) != 16 || !all(id+secret, func(b byte) bool { return isLower(b) || isDigit(b) }) {
		return false
	}
	vowels := 0
	for _, r := range secret {
		if strings.ContainsRune("aeiou", r) {
			vowels++
		}
	}
	return vowels < 5 || !all(secret, isLower)
}

// standsAsHost reports whether the text around a word shows it to be a host.
func standsAsHost(before, after string) bool {
	return strings.HasSuffix(before, "//") || strings.HasSuffix(before, "@") ||
		len(after) > 1 && after[0] == ':' && isDigit(after[1])
}

// isHexKey reports whether word is like kubeadm's certificate key, or most of
// one. A Git commit is shorter.
func isHexKey(word string) bool {
	return len(word) > 40 && all(word, isHex) && strings.ContainsAny(word, "0123456789") && !all(word, isDigit)
}

// randomRuns finds long runs that look like base64 of any kind. Without the
// rest of a file, a line of a certificate cannot be told from a line of a key.
func randomRuns(text string) []Span {
	var found []Span
	for run := range runs(text, func(b byte) bool { return inBase64(b) || b == '-' || b == '_' }) {
		end := skip(text, run.End, func(b byte) bool { return b == '=' })
		if looksRandom(text[run.Start:run.End]) || end > run.End && isEncodedKey(text[run.Start:skip(text, end, inBase64)]) {
			found = append(found, Span{run.Start, end})
		}
	}
	for run := range runs(text, isAlnum) {
		if looksGenerated(text[run.Start:run.End]) {
			found = append(found, run)
		}
	}
	return found
}

// isEncodedKey reports whether a word is 16 or 32 bytes in base64.
func isEncodedKey(word string) bool {
	key, err := base64.StdEncoding.DecodeString(word)
	return err == nil && (len(key) == 16 || len(key) == 32)
}

// looksGenerated reports whether a word is like a generated password: long, with both
// cases of letter, and with digits in several places.
func looksGenerated(word string) bool {
	if len(word) < 12 || strings.ToLower(word[1:]) == word[1:] || strings.ToUpper(word) == word {
		return false
	}
	numbers := 0
	for number := range runs(word, isDigit) {
		if around := strings.ToLower(word[max(number.Start-1, 0):min(number.End+1, len(word))]); around != "k8s" && around != "k3s" && around[0] != 'v' {
			numbers++
		}
	}
	return numbers >= 2
}

// looksRandom reports whether s switches between capitals, small letters and
// digits more often than names do. Base64 switches at six characters in ten.
func looksRandom(s string) bool {
	if len(s) < 32 {
		return false
	}
	var seen [3]bool
	switches, last := 0, -1
	for i := range len(s) {
		class := slices.Index([]bool{isUpper(s[i]), isLower(s[i]), isDigit(s[i])}, true)
		if class < 0 {
			continue
		}
		if last >= 0 && class != last {
			switches++
		}
		seen[class], last = true, class
	}
	return seen == [3]bool{true, true, true} && switches*10 >= len(s)*4
}

// NotAPath is the message for a path of which [IsContent] is true.
const NotAPath = "this is the content of a file, not a path; it is not shown, because it may hold credentials"

// IsContent reports whether s, which was given as a path, is the content of a
// file instead: as it is, joined into one line by a shell, or in base64.
func IsContent(s string) bool {
	s = strings.TrimSpace(s)
	if strings.ContainsAny(s, "\n\r") || strings.Count(s, ": ")+strings.Count(s, `":`) > 1 ||
		strings.Contains(s, "-----BEGIN") || strings.Contains(s, " { ") {
		return true
	}
	encoded := strings.TrimRight(strings.NewReplacer(" ", "", "-", "+", "_", "/").Replace(s), "=")
	if !all(encoded, inBase64) {
		return false
	}
	_, isText := decodeText(encoded)
	return isText || len(s) >= 100 && looksRandom(s)
}
