package kubeconfig

import (
	"errors"
	"fmt"
	"slices"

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
}

// Merge adds the clusters, contexts and users of other, which it does not
// change. An entry that is already there with the same meaning is no conflict.
// Entries keep their unknown fields, but take the layout of their new file and
// leave their comments behind. Duplicates and further YAML documents in other are
// refused, since what they hold would be lost.
//
// Relative paths are rebased, so that they name the same files. Where a file
// came from [Parse], its paths start from the working directory.
func (c *Config) Merge(other *File, opts MergeOptions) error {
	if opts.OnConflict > ConflictRename {
		return &errtypes.Finding{Reason: errtypes.InvalidValue, Field: "OnConflict", Message: "unknown conflict policy"}
	}
	incoming := other.files[0]
	if err := other.emptiness(); err != nil {
		return err
	}
	if err := slices.Concat(incoming.duplicateNames, incoming.root().Duplicates(), incoming.ignoredDocuments()).Err(); err != nil {
		return err
	}
	return c.edit(func() error {
		m := merger{config: c, policy: opts.OnConflict, names: map[*section]map[string]string{}}
		for _, sec := range []*section{clusters, users, contexts} { // contexts refer to the other two
			if err := m.section(sec, other); err != nil {
				return err
			}
		}
		if err := m.conflicts.Err(); err != nil {
			return err
		}
		name, defined := m.names[contexts][other.CurrentContext()]
		switch {
		case defined && name != "" && (opts.SwitchContext || c.CurrentContext() == ""):
			return c.setCurrent(name)
		case opts.SwitchContext:
			return other.current().Finding(errtypes.NotFound, "the incoming file has no current context to switch to", other.candidates(contexts))
		}
		return nil
	})
}

type merger struct {
	config    *Config
	policy    ConflictPolicy
	names     map[*section]map[string]string // what each incoming entry is called once merged
	conflicts errtypes.Findings
}

func (m *merger) section(sec *section, other *File) error {
	ours, theirs := m.config.byName(sec), other.byName(sec)
	m.names[sec] = map[string]string{}
	for _, it := range other.effective(sec) {
		body := m.retargeted(it)
		name, err := m.freeName(it, body, ours, theirs)
		if err != nil {
			return err
		}
		m.names[sec][it.name()] = name
		if existing, taken := ours[name]; taken {
			err = m.collide(existing, it, body)
		} else if body, err = it.rebased(body, m.config.home()); err == nil {
			err = m.config.add(sec, with(with(it.node, yamltree.String(name), "name"), body, sec.noun))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// retargeted returns the body of an incoming entry, with its references under
// their merged names.
func (m *merger) retargeted(it item) *yamltree.Node {
	body := it.get()
	if it.section != contexts {
		return body
	}
	for _, sec := range []*section{clusters, users} {
		old := body.Get(sec.noun).Text()
		if name, defined := m.names[sec][old]; defined && name != old {
			body = with(body, yamltree.String(name), sec.noun)
		}
	}
	return body
}

// freeName returns the name under which to merge an entry. Under the rename
// policy that is the first which is unused or, so that a repeated merge adds
// nothing, already means the same.
func (m *merger) freeName(it item, body *yamltree.Node, ours, theirs map[string]item) (string, error) {
	name := it.name()
	for n := 2; m.policy == ConflictRename; n++ {
		if _, incoming := theirs[name]; !incoming || name == it.name() {
			existing, taken := ours[name]
			if !taken {
				break
			}
			if same, err := sameMeaning(existing, it, body); same || err != nil {
				return name, err
			}
		}
		name = fmt.Sprintf("%s-%d", it.name(), n)
	}
	return name, nil
}

// collide settles an incoming entry that has the name of an existing one.
func (m *merger) collide(existing, it item, body *yamltree.Node) error {
	if same, err := sameMeaning(existing, it, body); same || err != nil {
		return err
	}
	if m.policy == ConflictFail {
		f := existing.place().Finding(errtypes.Conflict,
			fmt.Sprintf("the incoming file has a different %s %q", it.noun, it.name()), "rename it first, or merge with the replace or rename policy")
		f.Related = []errtypes.Position{it.place().Position()}
		m.conflicts = append(m.conflicts, *f)
		return nil
	}
	body, err := it.rebased(body, existing.file)
	if err != nil {
		return err
	}
	if body == nil {
		return existing.at().Delete()
	}
	return existing.at().Set(body)
}

func sameMeaning(existing, it item, body *yamltree.Node) (bool, error) {
	ourDir, ourErr := existing.file.dir()
	theirDir, theirErr := it.file.dir()
	a, b := it.absolute(existing.get(), ourDir), it.absolute(body, theirDir)
	return it.body.equivalent(a, b), errors.Join(ourErr, theirErr)
}
