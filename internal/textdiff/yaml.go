package textdiff

import (
	"strings"

	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/redact"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// maxNesting is how many documents deep secrets are looked for. A kubeconfig in
// a ConfigMap, in the annotation that kubectl apply leaves on it, is two deep.
const maxNesting = 3

// A role says what is secret at or below a value.
type role uint8

const (
	secret    role = 1 << iota // every scalar
	variables                  // every scalar but those of "name"
	address                    // the user information and the query
	login                      // what follows the colon of "user:password"
)

// A finder finds the secrets of a parsed stream.
type finder struct {
	stream  *yamltree.Stream
	nesting int
	roles   map[*yamltree.Node]role
	aliased map[int]*yamltree.Node // the anchored value, by the offset of an alias
	values  []redact.Span          // whole values, from their colon or dash
	found   []redact.Span
}

// yamlSecrets finds the secret values in text, if that is YAML or JSON.
func yamlSecrets(text string, nesting int) (found []redact.Span, parsed bool) {
	stream, err := yamltree.ParseBytes("", []byte(text), yamltree.Options{Manifest: true})
	if err != nil || string(stream.Source().Content()) != text { // Offsets must not shift, as after a byte-order mark.
		return nil, false
	}
	var roots []*yamltree.Node
	for _, doc := range stream.Documents() {
		// Much that is not YAML, such as a Corefile, reads as one long scalar.
		if doc.Node().Text() != "" {
			return nil, false
		}
		roots = append(roots, doc.Node())
	}
	f := finder{stream: stream, nesting: nesting, roles: map[*yamltree.Node]role{}, aliased: map[int]*yamltree.Node{}}
	for _, pass := range []func(*yamltree.Node){f.noteAliases, f.inspect, f.collect} {
		for _, root := range roots {
			f.walk(root, pass)
		}
	}
	return append(f.found, commentsBeside(text, f.values)...), true
}

// walk visits values in the order of the text, without following aliases.
func (f *finder) walk(n *yamltree.Node, visit func(*yamltree.Node)) {
	if f.stream.Extent(n).Alias {
		return
	}
	visit(n)
	for _, child := range n.Written() {
		f.walk(child, visit)
	}
}

func (f *finder) noteAliases(n *yamltree.Node) {
	for _, offset := range f.stream.Extent(n).Aliases {
		f.aliased[offset] = n
	}
}

// inspect gives roles to the children of n, by their keys and their neighbours.
func (f *finder) inspect(n *yamltree.Node) {
	previous := ""
	for _, item := range n.Items() {
		if redact.IsSecretFlag(previous) || previous == "-p" {
			f.mark(item, secret)
		} else if redact.IsUserFlag(previous) {
			f.mark(item, login)
		}
		previous = item.Text()
	}
	isSecretObject, name := n.Get("kind").Text() == "Secret", n.Get("name").Text()
	for key, value := range n.Written() {
		if key == "value" { // of an extra argument or a variable
			key = name
		}
		switch {
		case key == "env":
			f.mark(value, variables)
		case (redact.IsSecretName(key) || isMistypedSecret(key, value)) && !isObject(value), // kubeadm's bootstrapToken is an object, and mostly public.
			redact.IsKeyPathName(key) && !redact.IsPath(value.Text()),
			(key == "data" || key == "stringData") && isSecretObject:
			f.mark(value, secret)
		case redact.IsAddressName(key):
			f.mark(value, address)
		}
	}
}

// isMistypedSecret reports whether key is a slip for the name of a credential. Its
// line is the very one that a finding or a fix shows.
func isMistypedSecret(key string, value *yamltree.Node) bool {
	return value.Kind() != yamltree.KindSequence &&
		phrase.Closest(key, []string{
			"token", "password", "client-key-data", "certificateKey", "tlsBootstrapToken",
			"client-secret", "id-token", "refresh-token", "access-token", "agent-token",
		}) != ""
}

// isObject reports whether n is a mapping with a value. YAML also reads the
// password {abc} as a mapping.
func isObject(n *yamltree.Node) bool {
	for _, value := range n.Fields() {
		if value.Kind() != yamltree.KindNull {
			return true
		}
	}
	return false
}

// mark gives a role to n and what it holds. Each value takes a role once,
// however many aliases lead to it.
func (f *finder) mark(n *yamltree.Node, r role) {
	if e := f.stream.Extent(n); e.Alias {
		n = f.aliased[e.Start]
	}
	if f.roles[n]&r != 0 {
		return
	}
	f.roles[n] |= r
	for key, child := range n.Written() {
		if r != variables || key != "name" {
			f.mark(child, r)
		}
	}
}

// collect notes what to hide of n itself.
func (f *finder) collect(n *yamltree.Node) {
	switch r := f.roles[n]; {
	case n.Kind() == yamltree.KindSequence, isObject(n):
	case r&secret != 0, r&variables != 0 && n.Len() == 0:
		f.whole(n)
	case n.Kind() == yamltree.KindString:
		f.inside(n, f.partsOf(n.Text(), r))
	}
}

func (f *finder) whole(n *yamltree.Node) {
	e := f.stream.Extent(n)
	f.values = append(f.values, redact.Span{Start: max(e.Before-1, 0), End: e.End})
	if n.Text() != "" || n.Len() > 0 {
		f.found = append(f.found, redact.Span{Start: e.Start, End: e.End})
	}
	// YAML reads a password that starts with "!" or "&" as a tag or an anchor.
	if e.Tag != "" && e.Tag != "!!str" && e.Tag != "!!binary" || e.Anchored && len(e.Aliases) == 0 {
		f.found = append(f.found, redact.Span{Start: e.Before, End: e.End})
	}
}

// partsOf returns the secrets inside a string: in an address, an argument, or a
// document that it holds.
func (f *finder) partsOf(value string, r role) []redact.Span {
	var parts []redact.Span
	name, rest, assigned := strings.Cut(value, "=")
	assigned = assigned && !strings.ContainsAny(name, " \n")
	switch colon := strings.IndexByte(value, ':'); {
	case assigned && (redact.IsSecretFlag(name) || redact.IsSecretName(name)):
		return []redact.Span{{Start: len(name) + 1, End: len(value)}}
	case colon >= 0 && (r&login != 0 || assigned && redact.IsUserFlag(name)):
		return []redact.Span{{Start: colon + 1, End: len(value)}}
	case assigned && redact.IsAddressName(name):
		for _, s := range redact.InAddress(rest) {
			parts = append(parts, redact.Span{Start: len(name) + 1 + s.Start, End: len(name) + 1 + s.End})
		}
	case r&address != 0:
		parts = redact.InAddress(value)
	}
	if f.nesting < maxNesting && strings.ContainsAny(value, " \n{") {
		parts = append(parts, secrets(value, f.nesting+1)...)
	}
	return parts
}

// inside notes parts of the value of the string n, at their place in the text.
func (f *finder) inside(n *yamltree.Node, parts []redact.Span) {
	if len(parts) == 0 {
		return
	}
	inText := f.stream.Offsets(n)
	if inText == nil {
		f.whole(n)
		return
	}
	for _, s := range parts {
		part := n.Text()[s.Start:s.End]
		start := s.End - len(strings.TrimLeft(part, " \t\r\n"))
		if end := s.Start + len(strings.TrimRight(part, " \t\r\n")); start < end {
			f.found = append(f.found, redact.Span{Start: inText(start), End: inText(end)})
		}
	}
}
