package corefile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
)

// zonePlugins could each allow transfers of their zones, before the transfer
// plugin took that over.
const zonePlugins = "kubernetes file auto secondary"

// transferPlugin turns the "transfer to" lines of a plugin into a use of the
// transfer plugin, right after it. It does its work for the first such line.
func (m *migration) transferPlugin(n *node) error {
	plugin, b := n.parent, n.parent.parent
	if !isTransferTo(n) || m.last == plugin {
		return nil
	}
	m.last = plugin
	to, zones := m.receiversOf(plugin), transferredZones(plugin)
	if len(zones) == 0 && m.isInside(b) {
		return n.first().Fault(errtypes.Unsupported, "the transfer plugin would apply to all zones of the block that imports these lines", transferHint)
	}
	for _, user := range m.usersOf(b) {
		if err := m.refuseWiderTransfer(n, user); err != nil {
			return err
		}
	}
	for _, line := range plugin.filter(isTransferTo) {
		if err := m.dropOption(line); err != nil {
			return err
		}
	}
	if len(to) == 0 {
		return nil
	}
	m.copy(slices.Concat(zones, to)...)
	return m.insert(b, slices.Index(b.children(), plugin)+1, directive("transfer", zones...).with(directive("to", to...)))
}

const transferHint = "write the transfer plugin yourself, or give each zone a server block of its own"

// refuseWiderTransfer fails if the transfer plugin for the line would also apply to
// the zones of another plugin that the block b has or imports.
func (m *migration) refuseWiderTransfer(line, b *node) error {
	others := slices.DeleteFunc(m.expanded(b), func(n *node) bool {
		return n.tokens == nil || n.words[0] != "transfer" && n.words[0] != "import" && !slices.Contains(strings.Fields(zonePlugins), n.words[0])
	})
	if len(others) > maxMigrated {
		return line.first().TooLarge(fmt.Sprintf("the block has more than %d plugins with zones", maxMigrated), "split it into several server blocks")
	}
	plugin := line.parent
	for _, other := range others {
		var message string
		switch {
		case other.words[0] == "import":
			message = "the transfer plugin might also apply to zones that " + other.label() + " brings in"
		case other != plugin && overlap(transferredZones(plugin), transferredZones(other), b) && !slices.Equal(m.receiversOf(other), m.receiversOf(plugin)):
			message = "the transfer plugin would also apply to the zones of " + other.label() + ", which has other rules for transfers"
		default:
			continue
		}
		fault := line.first().Fault(errtypes.Conflict, message, transferHint)
		fault.Related = []errtypes.Position{other.first().Position()}
		return fault
	}
	return nil
}

func isTransferTo(n *node) bool { return startingWith("transfer", "to")(n) }

// receiversOf returns who could transfer a plugin's zones before the migration.
func (m *migration) receiversOf(plugin *node) []string {
	to, known := m.receivers[plugin]
	if known {
		return to
	}
	for _, line := range plugin.filter(isTransferTo) {
		if plugin.words[0] == "kubernetes" {
			to = nil // There, the last line won.
		}
		to = append(to, line.words[2:]...)
	}
	m.receivers[plugin] = to
	return to
}

// transferredZones returns the zones on a plugin's line. None stands for those of its block.
func transferredZones(plugin *node) []string {
	zones := slices.Clone(plugin.words[1:])
	switch plugin.words[0] {
	case "file":
		return zones[min(len(zones), 1):]
	case "kubernetes": // It transfers services, which are not in its reverse zones.
		return slices.DeleteFunc(zones, func(zone string) bool {
			a, ok := syntax.ParseAddress(zone)
			return ok && syntax.IsReverse(a.Zones[0])
		})
	}
	return zones
}

// overlap reports whether one of the inner zones is at or below one of the outer
// ones. An empty list stands for the keys of b.
func overlap(outer, inner []string, b *node) bool {
	canonical := func(words []string) (zones []string) {
		if len(words) == 0 {
			words = b.words
		}
		for _, word := range words {
			a, ok := syntax.ParseAddress(word)
			if _, isSnippet := syntax.SnippetName(word); !ok || isSnippet {
				a.Zones = []string{"."}
			}
			zones = append(zones, a.Zones...)
		}
		return zones
	}
	above := among(canonical(outer))
	return slices.ContainsFunc(canonical(inner), func(zone string) bool { return slices.ContainsFunc(syntax.Enclosing(zone), above) })
}
