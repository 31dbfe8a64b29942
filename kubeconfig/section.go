package kubeconfig

import (
	"fmt"
	"iter"
	"reflect"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// A section is one of the three lists of named entries.
type section struct {
	list       string        // its key in the file
	noun       string        // the key of each entry's body, and of a context's reference to it
	body       *schema.Shape // of that body
	paths      [][]string    // the fields of the body that name files
	embeddable []string      // those of them that have a -data form
}

var (
	clusters = &section{"clusters", "cluster", bodyOf[ClusterEntry](), [][]string{{caKey}}, []string{caKey}}
	contexts = &section{"contexts", "context", bodyOf[ContextEntry](), nil, nil}
	users    = &section{
		"users", "user", bodyOf[UserEntry](),
		[][]string{{certificateKey}, {privateKeyKey}, {"tokenFile"}, {"exec", "command"}}, []string{certificateKey, privateKeyKey},
	}

	sections = []*section{clusters, contexts, users}
	referred = []*section{clusters, users} // by contexts
)

func bodyOf[T ClusterEntry | UserEntry | ContextEntry]() *schema.Shape {
	return schema.Object(fieldsOf(reflect.TypeFor[T]()), schema.Fields{extensionsKey: extensions})
}

// A reference names an entry, which may not exist.
type reference struct {
	*section
	name string
}

// mostListed is how many names a hint gives.
const mostListed = 20

const currentContextKey = "current-context"

// An item is an entry of a section, where it stands in a file.
type item struct {
	*section
	file  *document
	index int
	node  *yamltree.Node
}

func (it item) name() string          { return it.node.Get("name").Text() }
func (it item) ref() reference        { return reference{it.section, it.name()} }
func (it item) place() yamltree.Place { return it.file.root().Key(it.list).Index(it.index) }

// String names the entry for a message, as in: cluster "prod".
func (it item) String() string { return it.ref().String() }

func (r reference) String() string { return r.noun + " " + quoteName(r.name) }

// quoteName quotes a name for a message. A slip can make YAML join the next line
// to it, as in "admin token:abc", and that part is left out.
func quoteName(name string) string {
	if first, rest, _ := strings.Cut(name, " "); strings.ContainsAny(rest, ":=") {
		return phrase.Quote(first) + "..."
	}
	return phrase.Quote(name)
}

// refersTo returns a context's reference to an entry of sec.
func (it item) refersTo(sec *section) reference { return reference{sec, it.get(sec.noun).Text()} }

// An itemID tells an item from all others, until an entry is added or removed.
type itemID struct {
	section *section
	file    *document
	index   int
}

func (it item) id() itemID { return itemID{it.section, it.file, it.index} }

// get returns a field of the entry's body.
func (it item) get(keys ...string) *yamltree.Node { return it.node.Get(it.noun).Get(keys...) }

// at returns the place of a field of the entry's body.
func (it item) at(keys ...string) yamltree.Place { return it.place().Key(it.noun).Key(keys...) }

// items yields the entries of a section in one file.
func (s *document) items(sec *section) iter.Seq[item] {
	return func(yield func(item) bool) {
		for i, node := range s.root().Node().Get(sec.list).Items() {
			if !yield(item{sec, s, i, node}) {
				return
			}
		}
	}
}

// all yields the entries of a section in every file, shadowed ones included.
func (c *Config) all(sec *section) iter.Seq[item] {
	return func(yield func(item) bool) {
		for _, file := range c.files {
			for it := range file.items(sec) {
				if !yield(it) {
					return
				}
			}
		}
	}
}

// effective returns the entries of a section that kubectl uses: for each name, the first.
func (c *Config) effective(sec *section) []item {
	var items []item
	seen := map[string]bool{}
	for it := range c.all(sec) {
		if !seen[it.name()] {
			seen[it.name()] = true
			items = append(items, it)
		}
	}
	return items
}

// byName returns the entries that kubectl uses, of all sections.
func (c *Config) byName() map[reference]item {
	items := map[reference]item{}
	for _, sec := range sections {
		for it := range c.all(sec) {
			if _, shadowed := items[it.ref()]; !shadowed {
				items[it.ref()] = it
			}
		}
	}
	return items
}

func (c *Config) lookup(sec *section, name string) (item, bool) {
	for it := range c.all(sec) {
		if it.name() == name {
			return it, true
		}
	}
	return item{}, false
}

// find is lookup for an entry that must exist, and must not have two names.
func (c *Config) find(sec *section, name string) (item, error) {
	it, ok := c.lookup(sec, name)
	if !ok {
		return it, c.notFound(sec, c.home().root().Key(sec.list), name)
	}
	return it, it.place().Key("name").Unique()
}

// notFound is the error for a name, given at a place, that no entry of sec has.
func (c *Config) notFound(sec *section, at yamltree.Place, name string) error {
	if err := c.hidden(sec); err != nil {
		return err
	}
	return at.Finding(errtypes.NotFound, fmt.Sprintf("there is no %s %s", sec.noun, quoteName(name)), c.candidates(sec))
}

// hidden returns a better explanation for a missing entry than that it is
// missing, if there is one.
func (c *Config) hidden(sec *section) error {
	if err := c.uniqueLists(sec); err != nil {
		return err
	}
	return c.emptiness()
}

// uniqueLists returns an error if a file has the key of sec twice, which hides
// the entries under the first.
func (c *Config) uniqueLists(sec *section) error {
	for _, file := range c.files {
		if err := file.root().Key(sec.list).Unique(); err != nil {
			return err
		}
	}
	return nil
}

func (c *Config) candidates(sec *section) string {
	return listOf(sec, c.effective(sec), func(it item) string { return quoteName(it.name()) })
}

// listOf describes the first few of items, for a hint.
func listOf(sec *section, items []item, describe func(item) string) string {
	if len(items) == 0 {
		return "there are no " + sec.list
	}
	texts := make([]string, len(items))
	for i, it := range items[:min(len(items), mostListed)] {
		texts[i] = describe(it)
	}
	return "the " + sec.list + " are " + phrase.List(texts, mostListed)
}
