package textdiff

import (
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxNesting is how many documents deep secrets are looked for. A kubeconfig in
// a ConfigMap, in the annotation that kubectl apply leaves on it, is two deep.
const maxNesting = 3

// yamlSecrets finds the secret values in a YAML or JSON stream, and reports
// whether all of text is such a stream.
func yamlSecrets(text string, nesting int) (found []span, parsed bool) {
	docs, parsed := parse(text)
	marks := marker{}
	walk(docs, marks.inspect)
	source := cursor{text: text, line: 1, column: 1}
	walk(docs, func(n *yaml.Node) {
		if n.Kind == yaml.ScalarNode && n.Value != "" && (n.Tag != "!!null" || n.Style != 0) {
			found = append(found, source.secretsIn(n, marks[mark{n, secret}], nesting)...)
		}
	})
	return found, parsed
}

// parse returns the documents that can be read, and whether that is all of them.
func parse(text string) (docs []*yaml.Node, whole bool) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for whole = true; ; {
		var doc yaml.Node
		if err := decoder.Decode(&doc); err != nil {
			return docs, whole && errors.Is(err, io.EOF)
		}
		// Much that is not YAML, such as a Corefile, reads as one long scalar.
		if root := doc.Content[0]; root.Kind == yaml.ScalarNode && root.Value != "" {
			whole = false
		} else {
			docs = append(docs, root)
		}
	}
}

// walk visits nodes in the order of the text, without following aliases.
func walk(nodes []*yaml.Node, visit func(*yaml.Node)) {
	for _, n := range nodes {
		visit(n)
		walk(n.Content, visit)
	}
}

// A role says which scalars under a node are secret.
type role uint8

const (
	secret    role = iota // all values
	variables             // all values but those of "name"
)

type mark struct {
	node *yaml.Node
	role role
}

// A marker remembers the roles given to nodes, so that each is visited once
// however many aliases lead to it.
type marker map[mark]bool

// inspect marks the children of n that their neighbours show to be secret.
func (m marker) inspect(n *yaml.Node) {
	if n.Kind == yaml.SequenceNode {
		for i := 1; i < len(n.Content); i++ {
			if isSecretFlag(resolve(n.Content[i-1]).Value) {
				m.mark(n.Content[i], secret)
			}
		}
	}
	if n.Kind != yaml.MappingNode {
		return
	}
	isSecretObject, namesSecret := field(n, "kind") == "Secret", isSecretName(field(n, "name"))
	for i := 0; i < len(n.Content); i += 2 {
		key, value := resolve(n.Content[i]).Value, resolve(n.Content[i+1])
		switch {
		case key == "env":
			m.mark(value, variables)
		case isSecretName(key) && value.Kind != yaml.MappingNode, // kubeadm's bootstrapToken is a mapping, and mostly public.
			key == "value" && namesSecret,
			(key == "data" || key == "stringData") && isSecretObject:
			m.mark(value, secret)
		}
	}
}

func (m marker) mark(n *yaml.Node, r role) {
	n = resolve(n)
	if n.Kind == yaml.ScalarNode {
		r = secret
	}
	if m[mark{n, r}] {
		return
	}
	m[mark{n, r}] = true
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && (i%2 == 0 || r == variables && n.Content[i-1].Value == "name") {
			continue
		}
		m.mark(child, r)
	}
}

func resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func field(mapping *yaml.Node, key string) string {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return resolve(mapping.Content[i+1]).Value
		}
	}
	return ""
}
