package rules

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
)

// The words that node-cache replaces in its base file.
const (
	PlaceholderPrefix     = "__PILLAR__"
	PlaceholderUpstreams  = "__PILLAR__UPSTREAM__SERVERS__"
	PlaceholderClusterDNS = "__PILLAR__CLUSTER__DNS__"
	placeholderLocalDNS   = "__PILLAR__LOCAL__DNS__"
	placeholderNothing    = "__PILLAR__DNS__SERVER__"
)

// markPlaceholders makes those opaque that node-cache will replace, and notes the others.
func (c *checker) markPlaceholders(tokens []syntax.Token) {
	for i := range tokens {
		t := &tokens[i]
		if !strings.Contains(t.Text, PlaceholderPrefix) {
			continue
		}
		rest := t.Text
		for _, known := range []string{PlaceholderUpstreams, PlaceholderClusterDNS, placeholderLocalDNS, placeholderNothing} {
			rest = strings.ReplaceAll(rest, known, "")
		}
		if c.NodeCache && !strings.Contains(rest, PlaceholderPrefix) {
			t.Opaque = true
		} else {
			c.unreplaced = append(c.unreplaced, t)
		}
	}
}

// reportPlaceholders names the cause in place of whatever else a placeholder drew.
// It is an error only where it stops CoreDNS.
func (c *checker) reportPlaceholders() {
	severities := map[errtypes.Position]errtypes.Severity{}
	for _, t := range c.unreplaced {
		severities[t.Position()] = errtypes.Warning
	}
	c.findings = slices.DeleteFunc(c.findings, func(f errtypes.Finding) bool {
		_, drawn := severities[f.Position]
		if drawn && (f.Severity == errtypes.Error || f.Reason == NeedsLookup) {
			severities[f.Position] = errtypes.Error
		}
		return drawn
	})
	message, hint := " is a placeholder that was never replaced", "replace it, or check the file as the base file of node-cache"
	if c.NodeCache {
		message, hint = " is not a placeholder that node-cache replaces", "replace it before deploying"
	}
	for _, t := range c.unreplaced {
		c.add(t.Fault(Placeholder, t.Show()+message, hint), severities[t.Position()])
	}
}
