package kubeconfig

import (
	"path/filepath"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// Names lists entries by name.
type Names struct{ Contexts, Clusters, Users []string }

func (n *Names) of(sec *section) *[]string {
	switch sec {
	case clusters:
		return &n.Clusters
	case users:
		return &n.Users
	}
	return &n.Contexts
}

// RemoveContext removes a context, and its cluster and user unless another
// context uses them. If it was the current context, none is current afterwards.
func (c *Config) RemoveContext(name string) error {
	_, err := c.Remove(Names{Contexts: []string{name}}, RemoveOptions{})
	return err
}

// RemoveCluster removes a cluster. If a context uses it, the error has reason
// [errtypes.Conflict].
func (c *Config) RemoveCluster(name string) error {
	_, err := c.Remove(Names{Clusters: []string{name}}, RemoveOptions{})
	return err
}

// RemoveUser is [Config.RemoveCluster] for a user.
func (c *Config) RemoveUser(name string) error {
	_, err := c.Remove(Names{Users: []string{name}}, RemoveOptions{})
	return err
}

// RemoveOptions adjust [Config.Remove].
type RemoveOptions struct {
	// IgnoreMissing passes over names that are not defined, and accepts an empty
	// or missing file. Use it in a teardown that may run twice.
	IgnoreMissing bool
	// Everywhere removes the names from every file of a [List], even where they
	// stand for another server or credential.
	Everywhere bool
}

// Remove removes several entries, all or none, as [Config.RemoveContext],
// [Config.RemoveCluster] and [Config.RemoveUser] do. The contexts go first. It
// returns all that it removed, in the order of the file.
//
// In a [List], copies in later files go too: contexts and clusters with the same
// name and server, and users with the same name and credential.
func (c *Config) Remove(names Names, opts RemoveOptions) (Names, error) {
	return c.remove(func(doomed removal) error {
		ix, named := c.index(), map[*section][]item{}
		for _, sec := range sections {
			var err error
			if named[sec], err = c.findAll(ix, sec, *names.of(sec), opts); err != nil {
				return err
			}
			for _, it := range named[sec] {
				doomed[it.id()] = true
			}
		}
		usedBy := c.usedBy(ix, doomed)
		for _, it := range slices.Concat(named[clusters], named[users]) {
			if by := usedBy[it.id()]; by != nil {
				return inUse(it, by)
			}
		}
		mentions := c.mentions()
		for _, context := range named[contexts] {
			for _, it := range ix.uses(context) {
				if _, mentioned := mentions[it.name()]; usedBy[it.id()] == nil && !mentioned {
					doomed[it.id()] = true
				}
			}
		}
		return nil
	})
}

// usedBy returns, for each cluster and user, the names of the remaining contexts that use it.
func (c *Config) usedBy(ix index, doomed removal) map[itemID][]string {
	usedBy := map[itemID][]string{}
	for context := range c.all(contexts) {
		if doomed[context.id()] {
			continue
		}
		for _, it := range ix.uses(context) {
			usedBy[it.id()] = append(usedBy[it.id()], context.name())
		}
	}
	return usedBy
}

// findAll is [Config.find] for several names, and also returns the copies of the entries.
func (c *Config) findAll(ix index, sec *section, names []string, opts RemoveOptions) ([]item, error) {
	wanted := map[string]bool{}
	for _, name := range names {
		if _, wanted[name] = ix[nil][reference{sec, name}]; wanted[name] {
			continue
		} else if !opts.IgnoreMissing {
			return nil, c.notFound(sec, c.home().root().Key(sec.list), name)
		} else if err := c.uniqueLists(sec); err != nil {
			return nil, err
		}
	}
	var items []item
	for it := range c.all(sec) {
		if wanted[it.name()] && (opts.Everywhere || ix.identity(it) == ix.identity(ix[nil][it.ref()])) {
			items = append(items, it)
		}
	}
	return items, nil
}

// identity returns what the copies of an entry have in common, besides their name.
func (ix index) identity(it item) string {
	switch it.section {
	case clusters:
		return canonical(it.get("server").Text())
	case users:
		return string(appendMeaning(nil, it.body, it.absolute(filepath.Dir(it.file.path))))
	}
	if its := ix.targets(it, clusters); len(its) > 0 {
		return ix.identity(its[0])
	}
	return ""
}

func inUse(it item, by []string) error {
	for i := range by {
		by[i] = quoteName(by[i])
	}
	return it.place().Key("name").Finding(errtypes.Conflict, it.String()+" is still in use",
		"first remove the contexts that use it: "+phrase.List(by, mostListed))
}

// An index finds an entry in one file or, under a nil file, the one that kubectl uses.
type index map[*document]map[reference]item

func (c *Config) index() index {
	ix := index{nil: c.byName()}
	for _, file := range c.files {
		ix[file] = file.asFile().byName()
	}
	return ix
}

// targets returns the entries of sec that a context may mean: the one in its own
// file, and the one that kubectl takes. A shadowed context means only the first,
// if there is one.
func (ix index) targets(context item, sec *section) []item {
	ref := context.refersTo(sec)
	own, hasOwn := ix[context.file][ref]
	taken, defined := ix[nil][ref]
	switch shadowed := ix[nil][context.ref()].file != context.file; {
	case !defined:
		return nil
	case !hasOwn || own.file == taken.file:
		return []item{taken}
	case shadowed:
		return []item{own}
	}
	return []item{own, taken}
}

// uses returns the clusters and users that a context may mean.
func (ix index) uses(context item) []item {
	return slices.Concat(ix.targets(context, clusters), ix.targets(context, users))
}

// A removal holds the entries to be removed.
type removal map[itemID]bool

// remove deletes the entries that choose marks, as one edit.
func (c *Config) remove(choose func(removal) error) (Names, error) {
	var removed Names
	err := c.edit(func() error {
		doomed := removal{}
		if err := choose(doomed); err != nil {
			return err
		}
		var items []item
		for _, sec := range sections {
			for it := range c.all(sec) {
				if doomed[it.id()] {
					items = append(items, it)
					*removed.of(sec) = append(*removed.of(sec), it.name())
				}
			}
		}
		return c.delete(items)
	})
	if err != nil {
		return Names{}, err
	}
	return removed, nil
}

// delete removes items, which are in the order of their files, and unsets a
// current context that kubectl took from among them.
func (c *Config) delete(items []item) error {
	if len(items) == 0 {
		return nil
	}
	// A duplicated key could hide a context that uses an entry.
	if err := c.uniqueLists(contexts); err != nil {
		return err
	}
	for _, file := range c.files {
		if err := file.root().Key(contexts.list).Duplicates().Err(); err != nil {
			return err
		}
	}
	taken, gone := c.byName(), map[string]bool{}
	for _, it := range slices.Backward(items) { // so that the indexes of the others stay right
		if it.section == contexts && taken[it.ref()].file == it.file {
			gone[it.name()] = true
		}
		if err := it.place().Key("name").Unique(); err != nil {
			return err
		}
		if err := it.place().Delete(); err != nil {
			return err
		}
	}
	return c.replaceCurrent("", func(_ *document, current string) bool { return gone[current] })
}
