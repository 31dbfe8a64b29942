package kubeconfig

import (
	"fmt"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// A Selector chooses clusters. Its zero value is [Current].
type Selector struct {
	by    selection
	value string
}

type selection uint8

const (
	byCurrent selection = iota
	byCluster
	byContext
	byServer
	byAll
)

// Current selects the cluster of the current context or, if none is set, the
// only cluster.
func Current() Selector { return Selector{} }

// Cluster selects the cluster with this name. "" is a name like any other; the
// cluster-info ConfigMap uses it.
func Cluster(name string) Selector { return Selector{byCluster, name} }

// Context selects the cluster of the context with this name.
func Context(name string) Selector { return Selector{byContext, name} }

// FromServer selects every cluster whose server is url, however its case,
// address, default port and final slash are spelled.
func FromServer(url string) Selector { return Selector{byServer, url} }

// All selects every cluster.
func All() Selector { return Selector{by: byAll} }

// Equal reports whether both choose in the same way.
func (s Selector) Equal(other Selector) bool { return s == other }

// Format prints what is chosen, without any password in a URL.
func (s Selector) Format(state fmt.State, _ rune) {
	show(state, 's', [...]string{
		byCurrent: "the current cluster", byCluster: "cluster " + quoteName(s.value), byContext: "the cluster of context " + quoteName(s.value),
		byServer: "the clusters at " + phrase.QuoteAddress(s.value), byAll: "all clusters",
	}[s.by])
}

// Select returns the clusters that sel chooses. To choose none is an error.
func (c *Config) Select(sel Selector) ([]ClusterEntry, error) {
	items, err := c.selected(sel)
	if err != nil {
		return nil, err
	}
	return entries[ClusterEntry](items), nil
}

// Locate returns the field path and the position of a key, such as "server", of
// the named cluster. It is for callers that report findings of their own. Both
// are zero if there is no such cluster.
func (c *Config) Locate(cluster, key string) (field string, pos errtypes.Position) {
	it, ok := c.lookup(clusters, cluster)
	if !ok {
		return "", pos
	}
	return it.at(key).Path(), it.at(key).Position()
}

func (c *Config) selected(sel Selector) ([]item, error) {
	one := func(it item, err error) ([]item, error) { return []item{it}, err }
	switch {
	case sel.by == byCluster:
		return one(c.find(clusters, sel.value))
	case sel.by == byContext:
		return one(c.clusterOf(c.find(contexts, sel.value)))
	case sel.by == byCurrent && c.CurrentContext() != "":
		return one(c.clusterOf(c.context("")))
	}

	if err := c.hidden(clusters); err != nil {
		return nil, err
	}
	all, list := c.effective(clusters), c.home().root().Key(clusters.list)
	switch {
	case len(all) == 0:
		return nil, list.Finding(errtypes.NotFound, "the kubeconfig has no clusters", "")
	case sel.by == byServer:
		return serving(sel.value, all, list)
	case sel.by == byCurrent && len(all) > 1:
		return nil, list.Finding(errtypes.Ambiguous, "there is no current context and more than one cluster", "choose one: "+c.candidates(clusters))
	}
	return all, nil
}

func (c *Config) clusterOf(context item, err error) (item, error) {
	if err != nil {
		return item{}, err
	}
	return c.follow(context.at(clusters.noun), clusters)
}

// follow returns the entry of sec that the reference at a place names.
func (c *Config) follow(ref yamltree.Place, sec *section) (item, error) {
	if err := ref.Unique(); err != nil {
		return item{}, err
	}
	name := ref.Node().Text()
	if _, ok := c.lookup(sec, name); !ok {
		return item{}, c.notFound(sec, ref, name)
	}
	return c.find(sec, name)
}

func serving(server string, all []item, list yamltree.Place) ([]item, error) {
	want := canonical(server)
	matches := slices.DeleteFunc(slices.Clone(all), func(it item) bool { return canonical(it.get("server").Text()) != want })
	if len(matches) > 0 {
		return matches, nil
	}
	return nil, list.Finding(errtypes.NotFound, "no cluster has the server "+phrase.QuoteAddress(server), listOf(clusters, all, func(it item) string {
		return quoteName(it.name()) + " at " + phrase.QuoteAddress(it.get("server").Text())
	}))
}
