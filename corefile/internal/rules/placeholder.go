package rules

import (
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
			c.unreplaced, c.stops[placeOf(t)] = append(c.unreplaced, t), false
		}
	}
}

// causedByPlaceholder reports whether a note is only the effect of a placeholder.
func (c *checker) causedByPlaceholder(n *Note) bool {
	stops, drawn := c.stops[placeOf(n.At)]
	if drawn = drawn && n.rule != rulePlaceholder; drawn {
		c.stops[placeOf(n.At)] = stops || n.Severity == errtypes.Error || n.rule == ruleNeedsLookup
	}
	return drawn
}

// reportPlaceholders names the cause in place of whatever else a placeholder drew.
// It is an error only where it stops CoreDNS.
func (c *checker) reportPlaceholders() {
	c.settle()
	message, hint := " is a placeholder that was never replaced", "replace it, or check the file as one for node-cache"
	if c.NodeCache {
		message, hint = " is not a placeholder that node-cache replaces", "replace it before deploying"
	}
	for _, t := range c.unreplaced {
		c.fail("", t, rulePlaceholder, t.Show()+message, hint).warnIf(!c.stops[placeOf(t)])
	}
}

var rulePlaceholder = faults.Rules.Add(errtypes.RuleInfo{
	Rule: "corefile/unreplaced-placeholder", Reason: faults.ReasonPlaceholder,
	Summary: "Nothing will replace a placeholder such as __PILLAR__CLUSTER__DNS__.",
	Detail:  "Only node-cache replaces these words, and only a few of them. Replace the others before you deploy the file.",
	Bad:     faults.Example(".:53 {\n    bind __PILLAR__LOCAL__DNS__\n    forward . 10.0.0.2\n}\n"),
	Good:    faults.Example(".:53 {\n    bind 169.254.20.10\n    forward . 10.0.0.2\n}\n"),
})
