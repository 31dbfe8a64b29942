package rules

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/clustercfg/clustercfg/corefile/internal/faults"
	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
)

// A zoneSet holds canonical zones. Its questions take time by the labels of a
// name, however many zones there are.
type zoneSet struct {
	few []string
	// many maps each zone to true, and each zone above one to false.
	many map[string]bool
}

func newZoneSet(zones []string) zoneSet {
	const few = 8
	if len(zones) <= few {
		return zoneSet{few: zones}
	}
	set := make(map[string]bool, len(zones))
	for _, zone := range zones {
		set[zone] = true
		for _, above := range syntax.Enclosing(zone)[1:] {
			if _, known := set[above]; known {
				break // and so are those above it
			}
			set[above] = false
		}
	}
	return zoneSet{many: set}
}

func (s zoneSet) holds(zone string) bool { return s.many[zone] || slices.Contains(s.few, zone) }

// covers reports whether name lies in one of the zones.
func (s zoneSet) covers(name string) bool {
	return slices.ContainsFunc(syntax.Enclosing(name), s.holds)
}

// overlaps reports whether some name lies both in zone and in one of the zones.
func (s zoneSet) overlaps(zone string) bool {
	_, above := s.many[zone]
	return above || s.covers(zone) || slices.ContainsFunc(s.few, func(own string) bool { return syntax.Within(own, zone) })
}

// parseKey reports whether CoreDNS serves the word as a zone, as its author meant.
func parseKey(t *syntax.Token) (key, bool) {
	a, ok := syntax.ParseAddress(t.Text)
	return key{a, t}, ok && !t.Opaque && t.Text != "}" && !endsInBrace(t.Text) && a.Port >= 0 && a.Port <= math.MaxUint16
}

func endsInBrace(word string) bool {
	return strings.HasSuffix(word, "{") || strings.HasSuffix(word, "{}")
}

func (c *checker) checkKeys(s *server) {
	zones := make([]string, 0, len(s.Keys))
	for i := range s.Keys {
		t := &s.Keys[i]
		switch k, ok := parseKey(t); {
		case ok:
			c.checkZone("", t)
			if s.first.token == nil {
				s.first = k
			}
			zones = append(zones, k.Zones...)
		case t.Opaque:
			zones = append(zones, ".")
		case t.Text == "}":
			c.warn("", t, ruleMisplacedBrace, "this } closes nothing, so CoreDNS reads it as a zone", "remove it")
		case endsInBrace(t.Text):
			c.fail("", t, ruleMisplacedBrace, "the brace in "+t.Show()+" is read as a part of the zone", "put white space around each brace").
				warnIf(t.Text == "{}")
		case !isAddress(t.Text):
			c.fail("", t, ruleInvalidZone, t.Show()+" is not a zone", "write [dns://]ZONE[:PORT], such as example.com:53")
		default:
			c.fail("", t, ruleInvalidZone, "the port of "+t.Show()+" is not a number from 0 to 65535", "DNS is on port 53").because(errtypes.InvalidPort)
		}
	}
	if len(zones) == 0 {
		zones = []string{"."} // so that a bad key draws no further findings
	}
	s.zones = newZoneSet(zones)
}

// checkZone warns of a word that CoreDNS takes for a zone, but that was hardly
// meant as one. It reports whether the word passed.
func (c *checker) checkZone(field string, t *syntax.Token) bool {
	if t.Opaque || t.IsBrace() {
		return false
	}
	a, ok := syntax.ParseAddress(t.Text)
	var hint string
	problem := "is read as a zone"
	switch {
	case !ok:
		problem, hint = "is not a zone, so it is ignored", "write a name such as example.com"
	case isFence(t.Text):
		hint = fenceHint
	case strings.Contains(a.Name, ","):
		problem, hint = "is read as one zone", "separate zones by spaces"
	case strings.Contains(a.Name, "*"):
		problem, hint = "is not a wildcard here", "a zone covers the names below it already: remove the *"
	case isIP(a.Name) && field == "":
		hint = "to listen there, use bind; for a reverse zone, write a CIDR"
	case isIP(a.Name):
		hint = "put the zone first, or . for all; for a reverse zone, write a CIDR"
	case duration(0, math.MaxInt64)(a.Name) || isNumeric(a.Name) && a.Name != ".":
		hint = "numbers and durations go in the plugin's options"
		if field == "cache" {
			hint = "give the TTL first, without a unit, as in cache 30"
		}
	case c.isPluginName(a.Name) && field == "" && (c.source.Part == syntax.Servers || strings.HasSuffix(t.Source.Name, ".server")):
		hint = "it is a plugin: put it in a server block, or in an .override file"
	case c.isPluginName(a.Name) && field == "":
		hint = "it is a plugin: put it inside a server block"
	case c.isPluginName(a.Name):
		hint = "it is a plugin: start a new line before it"
	case !isCIDR(a.Name) && strings.ContainsFunc(a.Name, isOddInZone):
		hint = "use letters, digits, '-', '_' and '.', or the name's xn-- form"
	default:
		return true
	}
	c.warn(field, t, ruleSuspiciousZone, t.Show()+" "+problem, hint)
	return false
}

const fenceHint = "remove the Markdown fence"

// isFence recognises what is left of a code block that was copied from a web page.
func isFence(word string) bool { return strings.HasPrefix(word, "```") }

// isPluginName leaves out the plugins whose names are also in use as zones.
func (c *checker) isPluginName(word string) bool {
	return c.plugins[word] != nil && !slices.Contains([]string{"local", "azure", "nomad", "auto"}, word)
}

func isOddInZone(r rune) bool {
	return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./", r)
}

// checkReachable warns of a plugin's zone that no query to its block can be in.
func (c *checker) checkReachable(l *line, zone *syntax.Token) {
	if !c.checkZone(l.field, zone) || l.server.rewrites() {
		return
	}
	a, _ := syntax.ParseAddress(zone.Text)
	if !slices.ContainsFunc(a.Zones, l.server.zones.overlaps) {
		c.warn(l.field, zone, RuleUnreachable, zone.Show()+" is outside this block's zones, so "+l.name+" never sees it", "add it to them, or correct it")
	}
}

// rewrites reports whether a query may change its name on the way through the block.
func (s *server) rewrites() bool { return s.Partial || s.has("rewrite") || s.has("autopath") }

func anyOpaque(tokens []syntax.Token) bool {
	return slices.ContainsFunc(tokens, func(t syntax.Token) bool { return t.Opaque })
}

// maxLabels bounds the memory of the sets of zones.
const maxLabels = 2_000_000

// tooManyLabels returns the word at which a document passes maxLabels, or nil.
// An address range counts for the reverse zones that it stands for.
func tooManyLabels(doc *syntax.Doc) *syntax.Token {
	count := 0
	for i := range doc.Blocks {
		for j := range doc.Blocks[i].Tokens {
			t := &doc.Blocks[i].Tokens[j]
			if count += strings.Count(t.Text, "."); strings.Contains(t.Text, "/") {
				if a, ok := syntax.ParseAddress(t.Text); ok && a.Zones[0] != syntax.Canonical(a.Name) {
					count += len(a.Zones) + strings.Count(a.Zones[0], ".")
				}
			}
			if count > maxLabels {
				return t
			}
		}
	}
	return nil
}

var (
	ruleInvalidZone = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/invalid-zone", Reason: errtypes.InvalidHost,
		Summary: "The key of a server block is not a zone with an optional port.",
		Bad:     faults.Example(".:99999 {\n    forward . 10.0.0.2\n}\n"),
		Good:    faults.Example(".:53 {\n    forward . 10.0.0.2\n}\n"),
	})
	ruleSuspiciousZone = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/suspicious-zone", Reason: faults.ReasonSuspiciousZone,
		Summary: "A word is read as a zone, but was probably not meant as one.",
		Detail:  "For example, cache 30s caches only the zone named 30s, which is nothing. Write cache 30.",
		Bad:     faults.Example(".:53 {\n    cache 30s\n    forward . 10.0.0.2\n}\n"),
		Good:    faults.Example(".:53 {\n    cache 30\n    forward . 10.0.0.2\n}\n"),
	})
)
