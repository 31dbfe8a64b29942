package kubeconfig

import (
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

// RenameAll gives a context, its cluster and its user the same new name, as one edit.
// That makes kubeadm's admin.conf fit for a merge. from may be "" for the current context.
func (c *Config) RenameAll(from, to string) error {
	return c.edit(func() error {
		context, err := c.context(from)
		if err != nil {
			return err
		}
		for _, sec := range referred {
			if sec == users && !context.has(users.noun) {
				continue
			}
			if err := c.rename(sec, context.refersTo(sec).name, to); err != nil {
				return err
			}
		}
		return c.rename(contexts, context.name(), to)
	})
}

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
			f := at.Finding(errtypes.Conflict, "there is already a "+taken.String(), "choose another name, or remove that one first")
			f.Related = []errtypes.Position{taken.place().Key("name").Position()}
			return f
		}

		// In a list, a file may have an entry of its own under the old name. A
		// reference there that kubectl does not use keeps meaning that entry.
		hasOwn := map[*document]bool{}
		for _, file := range c.files {
			if file != it.file {
				_, hasOwn[file] = file.asFile().lookup(sec, from)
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
	var taken map[reference]item
	if len(c.files) > 1 {
		taken = c.byName()
	}
	for context := range c.all(contexts) {
		if context.get(sec.noun).Text() != from {
			continue
		}
		if hasOwn[context.file] && taken[context.ref()].file != context.file {
			continue
		}
		if err := context.at(sec.noun).Set(yamltree.String(to)); err != nil {
			return err
		}
	}
	return nil
}
