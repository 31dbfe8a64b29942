package crosscheck

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

const needDomain = "a Corefile that spells out a cluster domain"

func (c *checker) dns() {
	needCorefile := need{"a Corefile", c.Corefile != nil}
	cache := sync.OnceValue(c.cacheBlocks)
	if c.begin("the Corefile's cluster domain against dnsDomain", c.needConfig(), needCorefile) {
		c.corefileDomain(c.Corefile)
		if c.NodeLocalCorefile != nil {
			c.corefileDomain(c.NodeLocalCorefile)
		}
	}
	if c.begin("the Corefile's cluster DNS addresses against the service subnet", c.needConfig(), needCorefile) {
		c.cacheAddresses(cache())
	}
	if c.begin("the kubelet's cluster domain and DNS addresses against the cluster's", c.needConfig()) {
		c.kubeletDomain()
		c.kubeletAddresses(cache())
	}
}

func (c *checker) tokenPlace(f *corefile.File, t corefile.Token) place {
	chosen := c.Names.Corefile
	if f != c.Corefile {
		chosen = ""
	}
	return place{Position: named(t.Position, chosen, "Corefile")}
}

// cacheFile returns the Corefile that may be a node-local cache's.
func (c *checker) cacheFile() *corefile.File { return cmp.Or(c.NodeLocalCorefile, c.Corefile) }

func canonicalDomain(s string) string { return strings.ToLower(strings.TrimSuffix(s, ".")) }

func sameDomain(a, b string) bool { return canonicalDomain(a) == canonicalDomain(b) }

// kubeletArg returns the values of a flag, which overrides the kubelet's config.
func (c *checker) kubeletArg(name string) []cluster.Setting[string] {
	args, _ := c.config.Arg(kubeadmcfg.Kubelet, name) // A config need not describe a node.
	return args
}

func (c *checker) corefileDomain(f *corefile.File) {
	want, err := c.config.DNSDomain()
	if !c.usable(err) {
		return
	}
	domains := slices.DeleteFunc(f.ClusterDomains(), func(t corefile.Token) bool { return placeholder.In(t.Text) })
	if len(domains) == 0 {
		c.skip(needDomain)
		return
	}
	if !slices.ContainsFunc(domains, func(t corefile.Token) bool { return sameDomain(t.Text, want.Value) }) {
		c.wrongDomain(ruleDomain, c.tokenPlace(f, domains[0]), domains[0].Text, want)
	}
}

func (c *checker) kubeletDomain() {
	want, wantErr := c.config.DNSDomain()
	got, gotErr := c.config.ClusterDomain()
	got, argErr := override(got, c.kubeletArg("cluster-domain"), func(s string) (string, error) { return s, nil })
	if c.usable(wantErr, gotErr, argErr) && !placeholder.In(got.Value) && !sameDomain(got.Value, want.Value) {
		c.wrongDomain(c.config.domainRule, placeOf(c, got), got.Value, want)
	}
}

func (c *checker) wrongDomain(rule errtypes.Rule, at place, got string, want cluster.Setting[string]) {
	c.add(at, placeOf(c, want), errtypes.Finding{
		Reason:  ReasonDomainMismatch,
		Rule:    rule,
		Message: fmt.Sprintf("the cluster domain is %s here, but %s in %s", phrase.Quote(got), phrase.Quote(want.Value), placeOf(c, want)),
		Hint:    fmt.Sprintf("write %s, or Service names will not resolve", want.Value),
	})
}
