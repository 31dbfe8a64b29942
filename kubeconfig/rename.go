package kubeconfig

import (
	"fmt"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// RenameCluster renames a cluster, and the references to it in contexts. The new
// name must be free and not empty.
func (c *Config) RenameCluster(from, to string) error { return c.rename(clusters, from, to) }

// RenameUser renames a user, and the references to it in contexts. The new name
// must be free and not empty.
func (c *Config) RenameUser(from, to string) error { return c.rename(users, from, to) }

// RenameContext renames a context, and the current context if it is that one.
// The new name must be free and not empty.
func (c *Config) RenameContext(from, to string) error { return c.rename(contexts, from, to) }

func (c *Config) rename(sec *section, from, to string) error {
	return c.edit(func() error {
		it, err := c.find(sec, from)
		if err != nil || from == to {
			return err
		}
		at := it.place().Key("name")
		if to == "" {
			return at.Finding(errtypes.Required, "the new name is empty", "")
		}
		if taken, ok := c.lookup(sec, to); ok {
			f := at.Finding(errtypes.Conflict, fmt.Sprintf("there is already a %s %q", sec.noun, to), "choose another name, or remove that one first")
			f.Related = []errtypes.Position{taken.place().Key("name").Position()}
			return f
		}

		// In a list, a file may have an entry of its own under the old name. A
		// reference there that kubectl does not use keeps meaning that entry.
		hasOwn := map[*document]bool{}
		for other := range c.all(sec) {
			if other.name() == from && other.file != it.file {
				hasOwn[other.file] = true
			}
		}
		if err := at.Set(yamltree.String(to)); err != nil {
			return err
		}
		if sec == contexts {
			return c.retargetCurrent(from, to, hasOwn)
		}
		return c.retargetContexts(sec, from, to, hasOwn)
	})
}

func (c *Config) retargetCurrent(from, to string, hasOwn map[*document]bool) error {
	used := c.currentFile()
	return c.replaceCurrent(to, func(file *document, current string) bool {
		return current == from && (file == used || !hasOwn[file])
	})
}

func (c *Config) retargetContexts(sec *section, from, to string, hasOwn map[*document]bool) error {
	shadowed := map[string]bool{}
	for context := range c.all(contexts) {
		follows := context.get(sec.noun).Text() == from && (!shadowed[context.name()] || !hasOwn[context.file])
		shadowed[context.name()] = true
		if !follows {
			continue
		}
		if err := context.at(sec.noun).Set(yamltree.String(to)); err != nil {
			return err
		}
	}
	return nil
}

// RemoveContext removes a context, and its cluster and user unless another
// context uses them. If it was the current context, none is current afterwards.
func (c *Config) RemoveContext(name string) error {
	return c.edit(func() error {
		context, err := c.find(contexts, name)
		if err != nil {
			return err
		}
		if err := context.place().Delete(); err != nil {
			return err
		}
		for _, sec := range []*section{clusters, users} {
			if err := c.removeIfOrphaned(sec, context.get(sec.noun).Text()); err != nil {
				return err
			}
		}
		return c.replaceCurrent("", func(_ *document, current string) bool { return current == name })
	})
}

func (c *Config) removeIfOrphaned(sec *section, name string) error {
	// A duplicated key could be hiding a context that uses the entry.
	for _, file := range c.files {
		if err := file.root().Key(contexts.list).Duplicates().Err(); err != nil {
			return err
		}
	}
	for context := range c.all(contexts) {
		if context.get(sec.noun).Text() == name {
			return nil
		}
	}
	if it, ok := c.lookup(sec, name); ok {
		return it.place().Delete()
	}
	return nil
}
