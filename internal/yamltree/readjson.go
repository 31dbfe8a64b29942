package yamltree

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/lazy"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/source"
)

// Not all JSON is YAML that the YAML library reads: it refuses \/, surrogate
// pairs, long keys and more. So kubectl tries a JSON decoder first. It reads
// values for as long as they are JSON, and it may go on in YAML only after the
// first.

// startsLikeJSON reports whether s opens with a bracket.
func (s buffer) startsLikeJSON() bool {
	c := s.at(s.skipJSONSpace(0))
	return c == '{' || c == '['
}

func (s buffer) skipJSONSpace(i int) int {
	for i < len(s) && (s[i] == ' ' || s[i] == '\n' || s[i] == '\r' || s[i] == '\t') {
		i++
	}
	return i
}

var errNoBracket = errors.New("neither an object nor an array")

// leadingJSON returns how many JSON objects or arrays src starts with and where they end.
// If anything but white space follows them, it also says why that is not JSON.
func leadingJSON(src buffer) (count, end int, err error) {
	if json.Valid(src) {
		return 1, len(src), nil
	}
	for decoder := json.NewDecoder(bytes.NewReader(src)); src.skipJSONSpace(end) < len(src); count++ {
		if !src[end:].startsLikeJSON() {
			return count, end, errNoBracket
		}
		if err := decoder.Decode(new(json.RawMessage)); err != nil {
			return count, end, err
		}
		end = int(decoder.InputOffset())
	}
	return count, end, nil
}

// parseManifest reads text that starts like JSON, as kubectl does.
func parseManifest(origin *source.Text) (tree, error) {
	src := buffer(origin.Content())
	count, end, notJSON := leadingJSON(src)
	next := src.nextToken(end)
	yamlFollows := count == 1 && (next == len(src) || src.startsLine(next) && !src.has(next, "..."))
	if !utf8.Valid(src) || notJSON != nil && !yamlFollows {
		t, err := parse(origin, 0, nil)
		if err != nil && notJSON != nil && src.meantAsJSON(count) {
			err = jsonError(origin, end, notJSON, err)
		}
		return t, err
	}
	r := jsonReader{origin: origin, src: src}
	t := tree{root: &Node{kind: KindSequence, end: len(src)}, json: count}
	for range count {
		e := entry{start: r.pos}
		var err error
		if e.value, err = r.value(0); err != nil {
			return tree{}, err
		}
		t.root.entries = append(t.root.entries, e)
	}
	if notJSON == nil {
		return t, nil
	}
	rest, err := parseMasked(origin, nil, r.pos, 0, nil)
	if err != nil {
		return tree{}, err
	}
	t.root.entries, t.anchors, t.directives = append(t.root.entries, rest.root.entries...), rest.anchors, rest.directives
	return t, nil
}

// meantAsJSON reports whether text that is neither JSON nor YAML is better
// explained as JSON. count is the number of JSON values that it starts with.
func (s buffer) meantAsJSON(count int) bool {
	return count > 0 || bytes.HasPrefix(bytes.TrimLeft(s, "[{ \t\r\n"), []byte(`"`))
}

// quotedCharacter matches an error of the JSON decoder that quotes a part of a value.
var quotedCharacter = lazy.Regexp(`^(invalid character) '[^][{},:/]'`)

// jsonError returns the finding for text that stops being JSON somewhere after
// start. If the JSON decoder names no place, it is the YAML library's finding.
func jsonError(origin *source.Text, start int, err, asYAML error) error {
	rest := origin.Content()[start:]
	var syntax *json.SyntaxError
	if errors.Is(asYAML, errtypes.TooDeep) || !errors.As(err, &syntax) {
		return asYAML
	}
	// A decoder's offsets leave out the white space between values. Unmarshal's do not.
	if !errors.As(json.Unmarshal(rest, new(json.RawMessage)), &syntax) {
		return asYAML
	}
	return &errtypes.Finding{
		Reason: errtypes.Syntax, Rule: RuleSyntax.Rule, Position: origin.Position(start + max(int(syntax.Offset)-1, 0)),
		Message: "invalid JSON: " + quotedCharacter().ReplaceAllString(syntax.Error(), "$1"),
	}
}

// A jsonReader builds the nodes of text that is known to be valid JSON.
type jsonReader struct {
	origin *source.Text
	src    buffer
	pos    int // just past the last token
}

func (r *jsonReader) value(depth int) (*Node, error) {
	n := &Node{lead: r.pos, body: r.src.skipJSONSpace(r.pos)}
	r.pos = n.body
	switch c := r.src[r.pos]; c {
	case '{', '[':
		if err := r.collection(n, depth+1); err != nil {
			return nil, err
		}
	case '"':
		n.kind, n.style, n.text = KindString, doubleQuoted, r.text()
	default:
		r.literal(n)
	}
	n.end = r.pos
	return n, nil
}

// literal reads a number, a boolean or null.
func (r *jsonReader) literal(n *Node) {
	for strings.IndexByte(",]} \t\r\n", r.src[r.pos]) < 0 {
		r.pos++
	}
	n.style = plain
	if n.resolvePlain(string(r.src[n.body:r.pos])); n.kind == KindString {
		n.kind = KindNumber // one that is too large for a float
	}
}

func (r *jsonReader) text() string {
	start, escaped := r.pos, false
	for r.pos++; r.src[r.pos] != '"'; r.pos++ {
		if r.src[r.pos] == '\\' {
			r.pos, escaped = r.pos+1, true
		}
	}
	r.pos++
	if !escaped {
		return string(r.src[start+1 : r.pos-1])
	}
	var text string
	_ = json.Unmarshal(r.src[start:r.pos], &text) // The text is valid.
	return text
}

func (r *jsonReader) collection(n *Node, depth int) error {
	if depth > limits.MaxDepth {
		return limits.TooDeep(r.origin.Position(r.pos))
	}
	if n.kind, n.style = KindSequence, flow; r.src[r.pos] == '{' {
		n.kind = KindMapping
	}
	entries := []entry{}
	for r.pos++; ; {
		e := entry{start: r.src.skipJSONSpace(r.pos)}
		switch r.src[e.start] {
		case '}', ']':
			r.pos = e.start + 1
			n.setEntries(entries)
			return nil
		case ',':
			r.pos = e.start + 1
			continue
		}
		if n.kind == KindMapping {
			r.pos = e.start
			e.key, e.keyStyle = r.text(), doubleQuoted
			e.keyEnd, r.pos = r.pos, r.src.skipJSONSpace(r.pos)+len(":")
		}
		var err error
		if e.value, err = r.value(depth); err != nil {
			return err
		}
		entries = append(entries, e)
	}
}
