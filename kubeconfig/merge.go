package kubeconfig

import (
	"errors"
	"slices"
	"strconv"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// A ConflictPolicy says what [Config.Merge] does with an incoming entry whose
// name a different entry already has.
type ConflictPolicy uint8

const (
	// ConflictFail reports every conflict, and merges nothing.
	ConflictFail ConflictPolicy = iota
	// ConflictReplace puts the incoming entry in the place of the existing one.
	ConflictReplace
	// ConflictRename adds the incoming entry as NAME-2, or NAME-3 and so on. The
	// incoming contexts follow.
	ConflictRename
)

// MergeOptions adjust [Config.Merge].
type MergeOptions struct {
	OnConflict ConflictPolicy
	// SwitchContext makes the incoming current context the current one. Without
	// it that happens only if none is current.
	SwitchContext bool
	// Force lets the merge move a context that the incoming file does not have, and
	// pair a server of one file with a credential of the other.
	Force bool
}

// Merge adds the clusters, contexts and users of other, which it does not
// change. An entry that is already there with the same meaning is not a conflict.
// Entries keep their unknown fields, but take the layout of their new file and
// lose their comments. If other has duplicates or a second YAML document, it is
// refused, because their content would be lost.
//
// Whatever the policy, a merge is refused with reason [errtypes.Conflict] if it would
// send a credential to a server that no context paired it with, or move a context
// that other does not have.
//
// Relative paths are rewritten so that they still name the same files. In a file
// that came from [Parse] or a pipe, they start from the working directory.
func (c *Config) Merge(other *File, opts MergeOptions) error {
	return c.MergeAll([]*File{other}, opts)
}

// MergeAll merges several files in order, all or none. Its cost grows linearly
// with their number, whereas each call of [Config.Merge] goes through the whole
// result so far.
func (c *Config) MergeAll(others []*File, opts MergeOptions) error {
	if opts.OnConflict > ConflictRename {
		return &errtypes.Finding{Reason: errtypes.InvalidValue, Field: "OnConflict", Message: "unknown conflict policy"}
	}
	for _, other := range others {
		if err := mergeable(other); err != nil {
			return err
		}
	}
	var fromBytes []*document // those that took an entry which is not from disk
	err := c.edit(func() error {
		m := newMerger(c, opts)
		current := c.CurrentContext()
		for _, other := range others {
			names, err := m.file(other)
			if err != nil {
				return err
			}
			switch name := names[reference{contexts, other.CurrentContext()}]; {
			case name != "" && (opts.SwitchContext || current == ""):
				current = name
			case opts.SwitchContext && len(m.conflicts) == 0:
				return other.current().Finding(errtypes.NotFound, "the incoming file has no current context to switch to", other.candidates(contexts))
			}
		}
		fromBytes = m.fromBytes
		if err := m.conflicts.Err(); err != nil || current == c.CurrentContext() {
			return err
		}
		return c.setCurrent(current)
	})
	if err != nil {
		return err
	}
	for _, file := range fromBytes {
		file.fromDisk = false
	}
	return nil
}

func mergeable(other *File) error {
	if other == nil {
		return &errtypes.Finding{Reason: errtypes.Required, Message: "the file to merge is nil"}
	}
	if err := other.emptiness(); err != nil {
		return err
	}
	incoming := other.home()
	return slices.Concat(incoming.duplicateNames, incoming.duplicateExtensions(), incoming.root().Duplicates(), incoming.ignoredDocuments()).Err()
}

type merger struct {
	MergeOptions
	config    *Config
	home      *document
	held      map[reference]*heldEntry
	families  map[reference]*family
	dirs      map[*document]string
	conflicts errtypes.Findings
	fromBytes []*document
	usedBy    map[reference]map[string]bool // the contexts that use, or have used, a cluster or user
	displaced map[reference]*heldEntry      // by the current file's clusters and users; nil for one that is new
}

// A heldEntry is an entry of the result.
type heldEntry struct {
	item           // where it is in the result
	origin  item   // where it was written
	meaning string // of origin, computed when first needed
}

// A family is the entries NAME, NAME-2, NAME-3 and so on, up to the first name
// that is free. Indexing them keeps a thousand files that all call their cluster
// "kubernetes" from being compared with each other.
type family struct {
	size      int
	byMeaning map[string][]string
}

func newMerger(c *Config, opts MergeOptions) *merger {
	m := &merger{
		config: c, home: c.home(), MergeOptions: opts, usedBy: map[reference]map[string]bool{},
		held: map[reference]*heldEntry{}, families: map[reference]*family{}, dirs: map[*document]string{},
	}
	for ref, it := range c.byName() {
		if m.held[ref] = (&heldEntry{item: it, origin: it}); ref.section == contexts {
			m.noteContext(ref.name, it)
		}
	}
	return m
}

// file merges the entries of other, and returns what each is called now.
func (m *merger) file(other *File) (map[reference]string, error) {
	names, theirs := map[reference]string{}, other.byName()
	m.displaced = map[reference]*heldEntry{}
	for _, sec := range []*section{clusters, users, contexts} { // Contexts refer to the other two.
		if sec == contexts && !m.Force && len(m.conflicts) == 0 {
			if err := m.mispairings(other, names).Err(); err != nil {
				return nil, err
			}
		}
		for _, it := range other.effective(sec) {
			incoming := &heldEntry{origin: retargeted(it, names)}
			name, err := m.nameFor(incoming, theirs)
			if err == nil {
				err = m.put(reference{sec, name}, incoming)
			}
			if err != nil {
				return nil, err
			}
			names[it.ref()] = name
		}
	}
	return names, nil
}

// retargeted returns an incoming entry with its references under their merged names.
func retargeted(it item, names map[reference]string) item {
	for _, sec := range referred {
		ref := it.refersTo(sec)
		if name, defined := names[ref]; it.section == contexts && defined && name != ref.name {
			it.node = with(it.node, yamltree.String(name), it.noun, sec.noun)
		}
	}
	return it
}

// nameFor returns the name under which to merge an entry. Under the rename policy
// that is the first of its family which is free or, so that a repeated merge adds
// nothing, already means the same. It is never that of another incoming entry.
func (m *merger) nameFor(incoming *heldEntry, theirs map[reference]item) (string, error) {
	base := incoming.origin.ref()
	if m.OnConflict != ConflictRename || m.held[base] == nil {
		return base.name, nil
	}
	available := func(name string) bool {
		_, reserved := theirs[reference{base.section, name}]
		return !reserved || name == base.name
	}
	f, err := m.family(base)
	if err != nil {
		return "", err
	}
	meaning, err := m.meaning(incoming)
	if err != nil {
		return "", err
	}
	if i := slices.IndexFunc(f.byMeaning[meaning], available); i >= 0 {
		return f.byMeaning[meaning][i], nil
	}
	for n := f.size + 1; ; n++ {
		ref := numbered(base, n)
		if !available(ref.name) {
			continue
		}
		if m.held[ref] == nil {
			return ref.name, nil
		}
		if theirs, err := m.meaning(m.held[ref]); err != nil || theirs == meaning {
			return ref.name, err
		}
	}
}

func numbered(base reference, n int) reference {
	if n > 1 {
		base.name += "-" + strconv.Itoa(n)
	}
	return base
}

// family returns the family of base, with the entries that have joined it since the last call.
func (m *merger) family(base reference) (*family, error) {
	f := m.families[base]
	if f == nil {
		f = &family{byMeaning: map[string][]string{}}
		m.families[base] = f
	}
	for next := numbered(base, f.size+1); m.held[next] != nil; next = numbered(base, f.size+1) {
		meaning, err := m.meaning(m.held[next])
		if err != nil {
			return nil, err
		}
		f.byMeaning[meaning] = append(f.byMeaning[meaning], next.name)
		f.size++
	}
	return f, nil
}

// meaning returns a text that is the same for two entries exactly if they differ
// only in name and spelling.
func (m *merger) meaning(e *heldEntry) (string, error) {
	if it := e.origin; e.meaning == "" {
		if m.dirs[it.file] == "" {
			dir, err := it.file.dir()
			if err != nil {
				return "", err
			}
			m.dirs[it.file] = dir
		}
		e.meaning = string(appendMeaning(nil, it.body, it.absolute(m.dirs[it.file])))
	}
	return e.meaning, nil
}

// put adds an incoming entry under a name, or applies the policy if the name is taken.
func (m *merger) put(ref reference, incoming *heldEntry) error {
	it, existing := incoming.origin, m.held[ref]
	if existing == nil {
		body, err := it.rebased(m.home)
		if err != nil {
			return err
		}
		incoming.item = item{section: it.section, file: m.home, index: m.home.root().Node().Get(it.list).Len()}
		m.hold(ref, incoming)
		return m.config.add(it.section, with(with(it.node, yamltree.String(ref.name), "name"), body, it.noun))
	}
	ours, ourErr := m.meaning(existing)
	theirs, theirErr := m.meaning(incoming)
	if err := errors.Join(ourErr, theirErr); err != nil || ours == theirs {
		return err
	}
	if m.OnConflict == ConflictFail {
		f := existing.origin.place().Finding(errtypes.Conflict, "the incoming file has a different "+it.String(),
			"rename it first, or merge with the replace or rename policy")
		f.Related = []errtypes.Position{it.place().Position()}
		m.conflicts = append(m.conflicts, *f)
		return nil
	}
	body, err := it.rebased(existing.file)
	if err != nil {
		return err
	}
	incoming.item = existing.item
	m.hold(ref, incoming)
	if body == nil {
		return existing.at().Delete()
	}
	return existing.at().Set(body)
}

// hold makes incoming the entry of the result that has this name.
func (m *merger) hold(ref reference, incoming *heldEntry) {
	if ref.section == contexts {
		m.noteContext(ref.name, incoming.origin)
	} else {
		m.displaced[ref] = m.held[ref]
	}
	if !incoming.origin.file.fromDisk {
		m.fromBytes = append(m.fromBytes, incoming.file)
	}
	m.held[ref] = incoming
}
