package kubeconfig

import (
	"bytes"
	"reflect"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// A Config is what kubectl sees in a [File] or a [List], and has the methods
// that both share. It is not safe for concurrent use. Its zero value is an empty
// kubeconfig.
type Config struct {
	files []*document // in order of precedence
}

// Equal reports whether both have files with the same bytes.
func (c *Config) Equal(other *Config) bool {
	same := func(a, b *document) bool { return bytes.Equal(a.stream.Bytes(), b.stream.Bytes()) }
	return c == other || c != nil && other != nil && slices.EqualFunc(c.files, other.files, same)
}

// Clusters returns the clusters, in the order of the file.
func (c *Config) Clusters() []ClusterEntry { return entries[ClusterEntry](c.effective(clusters)) }

// Users returns the users, in the order of the file.
func (c *Config) Users() []UserEntry { return entries[UserEntry](c.effective(users)) }

// Contexts returns the contexts, in the order of the file.
func (c *Config) Contexts() []ContextEntry { return entries[ContextEntry](c.effective(contexts)) }

// Cluster returns the cluster with this name. If there is none, the error has reason
// [errtypes.NotFound].
func (c *Config) Cluster(name string) (ClusterEntry, error) {
	return entry[ClusterEntry](c.find(clusters, name))
}

// User is [Config.Cluster] for a user.
func (c *Config) User(name string) (UserEntry, error) { return entry[UserEntry](c.find(users, name)) }

// Context is [Config.Cluster] for a context. "" stands for the current one.
func (c *Config) Context(name string) (ContextEntry, error) {
	return entry[ContextEntry](c.context(name))
}

func (c *Config) context(name string) (item, error) {
	if name == "" && c.CurrentContext() != "" {
		return c.follow(c.current(), contexts)
	}
	if _, defined := c.lookup(contexts, name); defined || name != "" { // client-go takes one without a name for current.
		return c.find(contexts, name)
	}
	if err := c.hidden(contexts); err != nil {
		return item{}, err
	}
	return item{}, c.current().Finding(errtypes.NotFound, "no context was named, and none is current", c.candidates(contexts))
}

func entry[T ClusterEntry | UserEntry | ContextEntry](it item, err error) (e T, _ error) {
	if err == nil {
		v := reflect.ValueOf(&e).Elem()
		v.FieldByName("Name").SetString(it.name())
		decode(it.get(), v)
	}
	return e, err
}

func entries[T ClusterEntry | UserEntry | ContextEntry](items []item) []T {
	all := make([]T, len(items))
	for i, it := range items {
		all[i], _ = entry[T](it, nil)
	}
	return all
}

// CurrentContext returns the name of the current context, or "".
func (c *Config) CurrentContext() string { return c.current().Node().Text() }

// current returns the place of the current-context that counts.
func (c *Config) current() yamltree.Place { return c.currentFile().root().Key(currentContextKey) }

// currentFile returns the first file that sets a current context, or else home.
func (c *Config) currentFile() *document {
	for _, file := range c.files {
		if file.root().Node().Get(currentContextKey).Text() != "" {
			return file
		}
	}
	return c.home()
}

// home returns the file that kubectl adds to: the first that exists, or else the last.
func (c *Config) home() *document {
	if len(c.files) == 0 {
		empty, _ := parseDocument(&source.Text{}) // Empty text always parses.
		c.files = []*document{empty}
	}
	for _, file := range c.files {
		if !file.missing {
			return file
		}
	}
	return c.files[len(c.files)-1]
}

// edit makes the changes of change as one, and verifies them.
func (c *Config) edit(change func() error) error {
	if err := c.loadable(); err != nil {
		return err
	}
	c.home() // gives the zero Config its file
	streams := make([]*yamltree.Stream, len(c.files))
	for i, file := range c.files {
		streams[i] = file.stream
	}
	return yamltree.EditAll(streams, change)
}

// loadable returns an error if a file has two entries with one name.
func (c *Config) loadable() error {
	var findings errtypes.Findings
	for _, file := range c.files {
		findings = append(findings, file.duplicateNames...)
	}
	return findings.Err()
}

// emptiness returns an error if no file holds anything.
func (c *Config) emptiness() error {
	for _, file := range c.files {
		if file.root().Node().Len() > 0 {
			return nil
		}
	}
	return c.home().emptiness()
}
