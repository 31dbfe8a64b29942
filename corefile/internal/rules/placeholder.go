package rules

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/faults"
	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/placeholder"
)

// The words that node-cache replaces in its base file.
const (
	PlaceholderUpstreams  = "__PILLAR__UPSTREAM__SERVERS__"
	PlaceholderClusterDNS = "__PILLAR__CLUSTER__DNS__"
	placeholderLocalDNS   = "__PILLAR__LOCAL__DNS__"
	placeholderNothing    = "__PILLAR__DNS__SERVER__"
	placeholderMetrics    = "__PROMETHEUS__ENDPOINT__"
)

// skipOpaque records a word whose final text is not known.
func (c *checker) skipOpaque(t *syntax.Token) {
	if t.Filled {
		c.skip(t, "a word of the Corefile", placeholder.Why)
	} else {
		c.skip(t, "a word of the Corefile", "it uses an environment variable whose value was not given")
	}
}

// markBlock runs markPlaceholders on the keys and the lines of a server block.
func (c *checker) markBlock(b *syntax.Block) {
	if c.source.Part != syntax.Inside {
		c.markPlaceholders(b.Keys)
	}
	for _, d := range b.Directives {
		c.markPlaceholders(d.Tokens)
	}
}

// markPlaceholders makes those opaque that node-cache will replace, and notes the others.
func (c *checker) markPlaceholders(tokens []syntax.Token) {
	for i := range tokens {
		t := &tokens[i]
		if t.Opaque {
			c.skipOpaque(t)
		}
		if !syntax.ForNodeCache(t.Text) {
			continue
		}
		rest := t.Text
		for _, known := range []string{PlaceholderUpstreams, PlaceholderClusterDNS, placeholderLocalDNS, placeholderNothing, placeholderMetrics} {
			rest = strings.ReplaceAll(rest, known, "")
		}
		if c.NodeCache && !syntax.ForNodeCache(rest) {
			t.Opaque = true
		} else {
			c.unreplaced = append(c.unreplaced, t)
		}
	}
}

// reportPlaceholders names the cause in place of whatever else a placeholder drew.
// It is an error only where it stops CoreDNS.
func (c *checker) reportPlaceholders() {
	severities := map[place]errtypes.Severity{}
	for _, t := range c.unreplaced {
		severities[placeOf(t)] = errtypes.Warning
	}
	c.Notes = slices.DeleteFunc(c.Notes, func(f *Note) bool {
		_, drawn := severities[placeOf(f.At)]
		if drawn && (f.Severity == errtypes.Error || f.Rule == faults.NeedsLookup) {
			severities[placeOf(f.At)] = errtypes.Error
		}
		return drawn
	})
	message, hint := " is a placeholder that was never replaced", "replace it; if this file is for NodeLocal DNSCache, which does that itself, use corefile check --node-cache or the option NodeCache"
	if c.NodeCache {
		message, hint = " is not a placeholder that node-cache replaces", "replace it before deploying"
	}
	for _, t := range c.unreplaced {
		c.fail("", t, faults.Placeholder, t.Show()+message, hint).Severity = severities[placeOf(t)]
	}
}
