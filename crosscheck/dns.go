package crosscheck

import (
	"cmp"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/placeholder"
)

const needDomain = "a Corefile that spells out a cluster domain"

func (c *checker) dns() {
	needCorefile := need{"a Corefile", c.Corefile != nil}
	if c.begin("the Corefile's cluster domain against the cluster's", c.needConfig(), needCorefile) && c.has(needFact("the domain", c.Facts.Domain)) {
		c.corefileDomain(c.Corefile)
		if c.NodeLocalCorefile != nil {
			c.corefileDomain(c.NodeLocalCorefile)
		}
	}
	if c.begin("the Corefile's cluster DNS addresses against the service subnet", c.needConfig(), needCorefile) &&
		c.has(needFact("the service subnet", c.Facts.Services)) {
		cache := c.cacheBlocks()
		c.cacheAddresses(cache)
		c.kubeletAddresses(cache)
	}
	c.bypassedNames()
}

func tokenPlace(t corefile.Token) place { return place{Position: named(t.Position, "Corefile")} }

// cacheFile returns the Corefile that may be a node-local cache's.
func (c *checker) cacheFile() *corefile.File { return cmp.Or(c.NodeLocalCorefile, c.Corefile) }

func canonicalDomain(s string) string { return strings.ToLower(strings.TrimSuffix(s, ".")) }

func (c *checker) corefileDomain(f *corefile.File) {
	domains := slices.DeleteFunc(f.ClusterDomains(), func(t corefile.Token) bool { return placeholder.In(t.Text) })
	fault := func(t corefile.Token) *errtypes.Finding {
		return c.Facts.CheckDomain(cluster.Setting[string]{Value: t.Text})
	}
	switch {
	case len(domains) == 0:
		c.skip(needDomain)
	case !slices.ContainsFunc(domains, func(t corefile.Token) bool { return fault(t) == nil }):
		c.addBetween(fault(domains[0]), tokenPlace(domains[0]), placeOf(c, c.Facts.Domain))
	}
}

// addBetween records a finding of package cluster, unless it is nil, as standing at
// one place and involving another.
func (c *checker) addBetween(f *errtypes.Finding, at, other place) {
	if f != nil {
		placed := at.finding(other, f.Message+", at "+other.Position.String(), f.Hint)
		placed.Rule, placed.Reason = f.Rule, f.Reason
		c.Add(*placed)
	}
}
