package checker

import (
	"path"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/shell"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// valuesContainer is the strings and mappings at any depth of a YAML document, such as
// Ansible's variables, cloud-init's files, Helm's values and the entries of a Secret.
func valuesContainer() container {
	return container{
		marks: slices.Concat(encodedMarks(), chartMarks, talosMarks, lookalikeMarks, []string{"write_files", "/etc/rancher/", "/containerd/config.toml"}),
		inObject: func(r *run, d *document) []*document {
			// A format's reader has the documents inside its own, but not the files that it writes.
			s := valueSearch{run: r, in: d, onlyFiles: d.format != nil && !d.isContext() && !d.format.holdsOthers}
			s.descend(value{at: d.object, node: d.object.Node()})
			return s.found
		},
	}
}

// A valueSearch is the search of one YAML document.
type valueSearch struct {
	*run
	in        *document
	onlyFiles bool // and scripts
	found     []*document
}

// A value is a node of the document, with what the nodes around it say about it.
type value struct {
	at   yamltree.Place
	node *yamltree.Node
	// key is the nearest key above it.
	key string
	// file is the path to which it is written, if the document says.
	file string
	// whole says that nothing else adds to it.
	whole bool
}

var (
	// proseKeys hold text for people, or a copy of the object that a server has made.
	proseKeys = []string{"description", "msg", "message", "example", "examples", "annotations", "managedFields", "status", "openAPIV3Schema"}
	// contentKeys hold the text of a file, and pathKeys beside them say where it goes.
	contentKeys = []string{"content", "contents", "block"}
	pathKeys    = []string{"dest", "path", "destination"}
	scriptKeys  = []string{"shell", "command", "cmd", "raw", "run", "script", "before_script", "runcmd", "bootcmd"}
)

func (s *valueSearch) visit(v value) {
	switch v.node.Kind() {
	case yamltree.KindString:
		s.searchString(v)
	case yamltree.KindMapping:
		// A chart's unit test has only scraps of values.
		if v.node.Get("asserts") == nil && !s.takeMapping(v) {
			s.descend(v)
		}
	default:
		s.descend(v)
	}
}

func (s *valueSearch) descend(v value) {
	if !s.onlyFiles && isChartValues(v.node) {
		s.found = append(s.found, s.searchChart(s.in.at(v.at))...)
		return
	}
	before := ""
	for i, item := range v.node.Items() {
		inner := value{at: v.at.Index(i), node: item, key: v.key}
		if before == "-c" || isScriptKey(v.key) && v.key != "command" { // A container's command is a list of words.
			inner.file = shell.ScriptName
		}
		if before = item.Text(); !s.isListItem(v, item) {
			s.visit(inner)
		}
	}
	for key, node := range v.node.Fields() {
		inner := value{at: v.at.Key(key), node: node, key: key, whole: path.Ext(key) != "" || isCorefileName(key) || v.key == "data" || v.key == "stringData"}
		switch {
		case slices.Contains(proseKeys, key), key == "data" && isConfigMap(v.node):
			continue
		case key == "inline": // Butane has one more level.
			inner.file, inner.whole = v.file, v.whole
		case slices.Contains(contentKeys, key):
			if name := v.node.Get("name").Text(); path.Ext(name) != "" {
				inner.key = name
			}
			inner.file = destination(v.node)
			inner.whole = inner.file != "" && key != "block" && v.node.Get("append").Text() != "true" && v.node.Get("op").Text() != "append"
		case isScriptKey(key) && node.Kind() == yamltree.KindString:
			inner.file = shell.ScriptName
		}
		s.visit(inner)
	}
}

// isListItem reports whether [listContainer] takes an item of the list v.
func (s *valueSearch) isListItem(v value, item *yamltree.Node) bool {
	return v.node == s.in.object.Node().Get("items") && item.Get("kind") != nil
}

func isScriptKey(key string) bool {
	return slices.Contains(scriptKeys, strings.TrimPrefix(key, "ansible.builtin.")) || strings.HasSuffix(key, "Commands")
}

func destination(file *yamltree.Node) string {
	for _, key := range pathKeys {
		if name := file.Get(key).Text(); name != "" {
			return name
		}
	}
	return ""
}

// takeMapping searches a mapping as a text of its own, if it is a document.
func (s *valueSearch) takeMapping(v value) bool {
	if s.onlyFiles && v.file == "" {
		return false
	}
	f := formatOfObject(v.node)
	if f != nil && f.name == K0s && s.in.format == f { // k0sctl's row has the config inside it.
		return false
	}
	isContent := v.file != "" && formatOwning(v.file) != nil && v.node.Get("inline") == nil && v.node.Get("source") == nil
	isDocument := isContent || f != nil && !isReference(v.node)
	if !isDocument && !v.mayBeK3s() {
		return false
	}
	src, err := v.at.Detached()
	if err != nil {
		return false
	}
	inner := s.holding(v, src)
	if !isDocument {
		if telling, fits := surveyK3s(src); !telling || !fits {
			return false
		}
		inner.presumed = formatNamed(K3s)
	}
	s.add(inner)
	return true
}

// isReference reports whether a mapping only names or selects an object.
func isReference(n *yamltree.Node) bool {
	if n.Get("kind") == nil {
		return false
	}
	hasKey := func(key string) bool { return n.Get(key) != nil }
	return n.Len() <= 2 || slices.ContainsFunc([]string{"name", "namespace", "apiGroup", "group", "matchResources", "labelSelector"}, hasKey)
}

// mayBeK3s reports whether a mapping has a key of k3s's config. Two of those are also
// flags of a component, and count only under a key that names the distribution.
func (v value) mayBeK3s() bool {
	named := strings.Contains(v.key, "k3s") || strings.Contains(v.key, "rke2")
	for key := range v.node.Fields() {
		if slices.Contains(k3sKeys(), key) && (named || key != "node-label" && key != "cluster-cidr") {
			return true
		}
	}
	return false
}

func (s *valueSearch) searchString(v value) {
	text := v.node.Text()
	if s.onlyFiles && v.file == "" || text == "" {
		return
	}
	src := decodedDocument(v.at, text, v.file != "")
	if src == nil {
		mayBeDocument := v.file != "" || v.key == k3sArgsVariable || text[0] == '{' || strings.Contains(text, "\n")
		if !mayBeDocument || !allMarks().in([]byte(text)) && !v.isNamedLikeOurs() {
			return
		}
		var err error
		if src, err = v.at.Nested(); err != nil {
			return
		}
	}
	inner := s.holding(v, src)
	if containsAny(src.Content(), "{{", "{%") {
		inner = inner.templated(guessSyntax(inner.name, src))
	}
	s.add(inner)
}

// isNamedLikeOurs goes by the path alone. A key such as "kubeconfig" often holds something else.
func (v value) isNamedLikeOurs() bool {
	return v.file != "" && (formatOwning(v.file) != nil || isNamedLikeOurs(v.file)) || v.key == "Corefile" || v.key == k3sArgsVariable
}

// holding returns the document for the text of a value.
func (s *valueSearch) holding(v value, src *source.Text) *document {
	name := v.file
	switch {
	case name != "":
	case strings.Contains(v.key, "rke2") && (v.mayBeK3s() || tellsK3s(src)):
		name = "rancher/rke2/config.yaml"
	default:
		name = v.key
	}
	inner := s.in.holding(src, name)
	hasDropIns := distroOfPath(name) != "" && containsAny(s.in.src.Content(), "config.yaml.d")
	inner.open = inner.open || !v.whole && name != shell.ScriptName || hasDropIns
	return inner
}

// add searches a value. Text that is malformed draws nothing unless it is plainly ours,
// and is an error only if nothing will add to it.
func (s *valueSearch) add(inner *document) {
	for _, d := range s.search(inner) {
		if d.format == nil && d.err == nil {
			continue
		}
		if faults := errtypes.FindingsOf(d.err); d.open && len(faults) > 0 && faults[0].Reason == errtypes.Syntax {
			d.err, d.unread = nil, &errtypes.Skip{Position: faults[0].Position, What: "a part of a document", Why: "it is not well formed by itself; check the file that it becomes"}
		}
		s.found = append(s.found, d)
	}
}
