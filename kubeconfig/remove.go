package kubeconfig

import (
	"slices"
	"time"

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
}

// Remove removes several entries, all or none, as [Config.RemoveContext],
// [Config.RemoveCluster] and [Config.RemoveUser] do. The contexts go first. It
// returns all that it removed, in the order of the file.
func (c *Config) Remove(names Names, opts RemoveOptions) (Names, error) {
	return c.remove(func(doomed removal) error {
		named := map[*section][]item{}
		for _, sec := range sections {
			var err error
			if named[sec], err = c.findAll(sec, *names.of(sec), opts); err != nil {
				return err
			}
			for _, it := range named[sec] {
				doomed[it.id()] = true
			}
		}
		for _, sec := range referred {
			if err := c.markUnused(doomed, named[sec], named[contexts], sec); err != nil {
				return err
			}
		}
		return nil
	})
}

// markUnused marks the entries of sec that only the removed contexts use. It
// returns an error if another context uses one of those that were named.
func (c *Config) markUnused(doomed removal, named, removedContexts []item, sec *section) error {
	usedBy := map[string][]string{}
	for context := range c.all(contexts) {
		if name := context.refersTo(sec).name; !doomed[context.id()] {
			usedBy[name] = append(usedBy[name], context.name())
		}
	}
	for _, it := range named {
		if by := usedBy[it.name()]; by != nil {
			return inUse(it, by)
		}
	}
	defined := c.byName(sec)
	for _, context := range removedContexts {
		if it, ok := defined[context.refersTo(sec).name]; ok && usedBy[it.name()] == nil {
			doomed[it.id()] = true
		}
	}
	return nil
}

// findAll is [Config.find] for several names.
func (c *Config) findAll(sec *section, names []string, opts RemoveOptions) ([]item, error) {
	var items []item
	defined := c.byName(sec)
	for _, name := range names {
		if it, ok := defined[name]; ok {
			items = append(items, it)
		} else if !opts.IgnoreMissing {
			return nil, c.notFound(sec, c.home().root().Key(sec.list), name)
		} else if err := c.uniqueLists(sec); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func inUse(it item, by []string) error {
	for i := range by {
		by[i] = phrase.Quote(by[i])
	}
	return it.place().Key("name").Finding(errtypes.Conflict, it.String()+" is still in use",
		"first remove the contexts that use it: "+phrase.List(by, mostListed))
}

// PruneOptions adjust [Config.Prune].
type PruneOptions struct {
	// ExpiredAt, if not zero, also removes each context whose client certificate,
	// or every one of whose CAs, has expired by that time. A context stays if only
	// its token has expired, or if its user has a token besides the certificate.
	ExpiredAt time.Time
	// ReadFile is as in [CheckOptions]. A certificate that cannot be read does
	// not count as expired.
	ReadFile func(path string) ([]byte, error)
}

// Prune removes the clusters and users that no context uses, and returns all
// that it removed, in the order of the file. In a [List], an entry stays as long
// as a context of its own file names it, even if an earlier file shadows it.
func (c *Config) Prune(opts PruneOptions) (Names, error) {
	return c.remove(func(doomed removal) error {
		if err := c.emptiness(); err != nil {
			return err
		}
		r, ix, used := newCredentials(opts.ReadFile), c.index(), map[itemID]bool{}
		for context := range c.all(contexts) {
			if !opts.ExpiredAt.IsZero() && r.expired(ix, context, opts.ExpiredAt) {
				doomed[context.id()] = true
				continue
			}
			for _, it := range slices.Concat(ix.targets(context, clusters), ix.targets(context, users)) {
				used[it.id()] = true
			}
		}
		for _, sec := range referred {
			for it := range c.all(sec) {
				doomed[it.id()] = !used[it.id()]
			}
		}
		return nil
	})
}

// expired reports whether a context cannot work because of a certificate's end
// date, whichever of its possible clusters and users it means.
func (r *credentials) expired(ix index, context item, now time.Time) bool {
	allEnded := func(items []item, expiry func(item) time.Time) bool {
		return len(items) > 0 && !slices.ContainsFunc(items, func(it item) bool {
			end := expiry(it)
			return end.IsZero() || !now.After(end) || it.section == users && it.hasFallback()
		})
	}
	its := ix.targets(context, clusters)
	return !slices.ContainsFunc(its, item.plainHTTP) && (allEnded(its, r.caExpiry) || allEnded(ix.targets(context, users), r.certificateExpiry))
}

// An index finds an entry in one file or, under a nil file, the one that kubectl uses.
type index map[*document]map[reference]item

func (c *Config) index() index {
	ix := index{nil: {}}
	for _, file := range slices.Backward(c.files) {
		ix[file] = map[reference]item{}
		for _, sec := range sections {
			for it := range file.items(sec) {
				ref := reference{sec, it.name()}
				ix[file][ref], ix[nil][ref] = it, it
			}
		}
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
	switch shadowed := ix[nil][reference{contexts, context.name()}].file != context.file; {
	case !defined:
		return nil
	case !hasOwn || own.file == taken.file:
		return []item{taken}
	case shadowed:
		return []item{own}
	}
	return []item{own, taken}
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
	taken, gone := c.byName(contexts), map[string]bool{}
	for _, it := range slices.Backward(items) { // so that the indexes of the others stay right
		if it.section == contexts && taken[it.name()].file == it.file {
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
