package kubeconfig

import (
	"slices"
	"time"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// PruneOptions adjust [Config.Prune].
type PruneOptions struct {
	// ExpiredAt, if not zero, also removes each context whose client certificate,
	// or every one of whose CAs, has expired by that time. A context stays if only
	// its token has expired, or if its user has a token besides the certificate.
	ExpiredAt time.Time
	// ReadFile is as in [CheckOptions]. A certificate that cannot be read does
	// not count as expired.
	ReadFile func(path string) ([]byte, error)
	// UsedBy lists contexts of other files. The clusters and users that they name stay.
	UsedBy []ContextEntry
	// Force prunes a file that may be misread, or has no contexts.
	Force bool
}

// Prune removes the clusters and users that no context uses, and returns all
// that it removed, in the order of the file.
//
// A slip can make the only copy of a credential look unused. So Prune refuses to
// remove anything from a kubeconfig that has no contexts, a key or document that
// kubectl ignores, or a reference that leads nowhere. In a [List], it leaves alone a
// file with no contexts, and an entry that a context of its own file names.
func (c *Config) Prune(opts PruneOptions) (Names, error) {
	return c.remove(func(doomed removal) error {
		if err := c.emptiness(); err != nil {
			return err
		}
		used, named := c.markExpired(doomed, opts), map[reference]bool{}
		for _, context := range opts.UsedBy {
			named[reference{clusters, context.Cluster}], named[reference{users, context.User}] = true, true
		}
		var unused []item
		anyContexts := len(c.effective(contexts)) > 0
		for _, sec := range referred {
			for it := range c.all(sec) {
				isPart := anyContexts && (it.file.root().Node().Get(contexts.list).Len() == 0 || it.forAdmission())
				if !used[it.id()] && !named[it.ref()] && (opts.Force || !isPart) {
					doomed[it.id()], unused = true, append(unused, it)
				}
			}
		}
		if opts.Force || len(doomed) == 0 {
			return nil
		}
		return gate.NeedsForce(c.doubts(unused).Err())
	})
}

// markExpired marks the contexts that have expired, and returns what the others use.
func (c *Config) markExpired(doomed removal, opts PruneOptions) map[itemID]bool {
	r, ix, used := newCredentials(opts.ReadFile), c.index(), map[itemID]bool{}
	for context := range c.all(contexts) {
		if !opts.ExpiredAt.IsZero() && r.expired(ix, context, opts.ExpiredAt) {
			doomed[context.id()] = true
			continue
		}
		for _, it := range ix.uses(context) {
			used[it.id()] = true
		}
	}
	return used
}

// doubts returns, as errors, the signs that the entries only look unused.
func (c *Config) doubts(unused []item) errtypes.Findings {
	k := newChecker(c, CheckOptions{})
	k.literal, k.Open = true, false
	k.unreadParts()
	if c.CurrentContext() != "" {
		k.reference(c.current(), contexts)
	}
	for context := range c.all(contexts) {
		k.references(context)
	}
	doubts := k.Report().Findings
	if len(doubts) == 0 {
		mentions := c.mentions()
		for _, it := range unused {
			if at, ok := mentions[it.name()]; ok {
				doubts = append(doubts, *at.Finding(errtypes.UnknownField, "kubectl ignores this value, which names "+it.String(), "correct or remove its key"))
			}
		}
	}
	for i := range doubts {
		f := &doubts[i]
		f.Severity, f.Fixes, f.Message = errtypes.Error, nil, "nothing was pruned, because an entry may only look unused: "+f.Message
	}
	if len(doubts) == 0 && len(c.effective(contexts)) == 0 {
		return errtypes.Findings{*c.home().root().Key(contexts.list).Finding(errtypes.Required,
			"nothing was pruned, because the kubeconfig has no contexts, and would lose every entry", "remove entries by name, or force the pruning")}
	}
	return doubts
}

// mentions returns the strings that may be a context's references although kubectl does
// not read them: those under unknown keys, at the top or in a context, and in later documents.
func (c *Config) mentions() map[string]yamltree.Place {
	found := map[string]yamltree.Place{}
	var walk func(at yamltree.Place, n *yamltree.Node, shape *schema.Shape)
	walk = func(at yamltree.Place, n *yamltree.Node, shape *schema.Shape) {
		if shape == extensions || shape == clusters.body || shape == users.body {
			return
		}
		if shape == nil && n.Kind() == yamltree.KindString {
			found[n.Text()] = at
		}
		for i, item := range n.Items() {
			walk(at.Index(i), item, shape.Item())
		}
		for key, value := range n.Fields() {
			walk(at.Key(key), value, below(shape, key))
		}
	}
	for _, file := range c.files {
		shape := fileShape
		for _, doc := range file.stream.Documents() {
			walk(doc, doc.Node(), shape)
			shape = nil
		}
	}
	return found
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
