package kubeconfig

import (
	"reflect"

	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// SetCluster adds the cluster, or replaces the one with its name. Of a replaced
// entry, the extensions and unknown fields stay. It refuses a cluster in which
// [Config.Check] would find an error, except that it does not parse certificates,
// keys, tokens or auth providers. Paths are written as given.
func (c *Config) SetCluster(cluster ClusterEntry) error {
	return c.set(clusters, cluster.Name, reflect.ValueOf(cluster))
}

// SetUser is [Config.SetCluster] for a user. A credential that user lacks is
// removed from the entry.
func (c *Config) SetUser(user UserEntry) error {
	return c.set(users, user.Name, reflect.ValueOf(user))
}

// SetContext is [Config.SetCluster] for a context. Its cluster must exist, and
// its user too unless that is "".
func (c *Config) SetContext(context ContextEntry) error {
	return c.set(contexts, context.Name, reflect.ValueOf(context))
}

func (c *Config) set(sec *section, name string, entry reflect.Value) error {
	return c.edit(func() error {
		it, exists := c.lookup(sec, name)
		body := overlay(sec.body, it.node.Get(sec.noun), encode(entry))
		var err error
		if exists {
			err = it.at().Set(body)
		} else {
			err = c.add(sec, namedEntry(name, sec.noun, body))
		}
		if err == nil {
			it, err = c.find(sec, name)
		}
		if err != nil {
			return err
		}
		return c.refusal(it, (*checker).entry)
	})
}

// refusal returns the errors that check finds in an entry that has just been written.
func (c *Config) refusal(it item, check func(*checker, item)) error {
	k := newChecker(c, CheckOptions{})
	k.literal = true
	check(k, it)
	return k.Report().Err()
}

func namedEntry(name, key string, body *yamltree.Node) *yamltree.Node {
	return yamltree.Mapping(yamltree.Field{Key: "name", Value: yamltree.String(name)}, yamltree.Field{Key: key, Value: body})
}

// SetNamespace sets the namespace of the named context, or of the current one for
// "". An empty namespace removes the setting.
func (c *Config) SetNamespace(context, namespace string) error {
	return c.edit(func() error {
		it, err := c.context(context)
		switch {
		case err != nil || it.get("namespace").Text() == namespace:
			return err
		case namespace == "":
			return it.at("namespace").Delete()
		}
		if err := it.at("namespace").Set(yamltree.String(namespace)); err != nil {
			return err
		}
		it.node = it.place().Node()
		return c.refusal(it, (*checker).namespace)
	})
}

// add appends an entry to a section of the file that kubectl adds to.
func (c *Config) add(sec *section, entry *yamltree.Node) error {
	home := c.home()
	if err := home.start(); err != nil {
		return err
	}
	return home.root().Key(sec.list).Append(entry)
}

// SetCurrentContext makes the named context, which must exist, the current one.
// "" leaves none current.
func (c *Config) SetCurrentContext(name string) error {
	return c.edit(func() error { return c.setCurrent(name) })
}

func (c *Config) setCurrent(name string) error {
	if name == "" {
		return c.replaceCurrent("", func(*document, string) bool { return true })
	}
	if _, err := c.find(contexts, name); err != nil || c.CurrentContext() == name {
		return err
	}
	home := c.home()
	if err := home.start(); err != nil {
		return err
	}
	return home.root().Key(currentContextKey).Set(yamltree.String(name))
}

// replaceCurrent sets to name each file's current-context that is set and matches.
func (c *Config) replaceCurrent(name string, matches func(file *document, current string) bool) error {
	for _, file := range c.files {
		at := file.root().Key(currentContextKey)
		if current := at.Node().Text(); current == "" || !matches(file, current) {
			continue
		}
		if err := at.Set(yamltree.String(name)); err != nil {
			return err
		}
	}
	return nil
}
