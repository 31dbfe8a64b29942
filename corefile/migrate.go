package corefile

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/rules"
	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/gate"
)

// Migrate rewrites the old plugins and options listed below, if the given release
// of CoreDNS refuses or ignores them. The version has the form of
// [CheckOptions.CoreDNSVersion].
//
//   - proxy becomes forward, with the most specific zone first.
//   - The option "transfer to" becomes the transfer plugin.
//   - no_reload, and the interval after auto's directory, become reload.
//   - header's set and clear become "response set" and "response clear".
//   - Options that no longer do anything are removed, such as upstream in kubernetes.
//
// Comments are kept. Plugins and options that have become common since, such as
// ready, are not added. The health check options of proxy are dropped, each with a
// warning, because forward checks its upstreams in another way.
//
// Migrate returns an error and changes nothing if it cannot keep the meaning of a
// line, or if the release would still refuse a plugin or option as too old or too
// new. It edits only this file, not those that it imports.
func (f *File) Migrate(version string) (warnings errtypes.Findings, err error) {
	target, err := rules.ParseVersion(version)
	switch {
	case err != nil:
		return nil, err
	case target == 0:
		return nil, &errtypes.Finding{Reason: errtypes.Required, Field: "version", Message: "no release of CoreDNS was given", Hint: "give one, such as 1.11.4"}
	case f == nil:
		return nil, nilFileFault()
	}
	before := f.source()
	after, warnings, err := migrate(before, target, func(int) bool { return true })
	if err != nil {
		return nil, err
	}
	if err := refusalsOf(before, after, target).Err(); err != nil {
		return nil, err
	}
	f.current = after
	return warnings, nil
}

// maxMigrated bounds the options of a plugin, and the plugins with zones in a
// block. The time that a migration takes grows with their square.
const maxMigrated = 1000

// A migration rewrites the old forms in one file.
type migration struct {
	*editor
	target   rules.Version
	warnings errtypes.Findings
	// last is the latest node whose children were migrated together.
	last *node
	// receivers holds, by plugin, the addresses of its "transfer to" lines.
	receivers map[*node][]string
}

// A step migrates a plugin, or an option of some plugins.
type step struct {
	plugins, option string
	// from is the first release that refuses or ignores the old form.
	from  rules.Version
	apply func(*migration, *node) error
}

func steps() []step {
	return []step{
		{"kubernetes", "endpoint", rules.V(1, 4, 0), (*migration).keepFirstArg},
		{"kubernetes", "upstream", rules.V(1, 5, 0), (*migration).dropOption},
		{"kubernetes", "resyncperiod", rules.V(1, 6, 0), (*migration).dropOption},
		{"secondary", "upstream", rules.V(1, 8, 0), (*migration).dropOption},
		{"file auto", "no_reload", rules.V(1, 5, 0), (*migration).noReload},
		{"auto", "directory", rules.V(1, 5, 0), (*migration).directoryInterval},
		{"header", "set", rules.V(1, 12, 4), (*migration).forResponses},
		{"header", "clear", rules.V(1, 12, 4), (*migration).forResponses},
		{zonePlugins, "transfer", rules.V(1, 8, 0), (*migration).transferPlugin},
		{"proxy", "", rules.V(1, 5, 0), (*migration).orderProxies},
		{"proxy", "", rules.V(1, 5, 0), (*migration).proxyToForward},
	}
}

// migrate takes each step as an edit of its own, in the top-level blocks whose numbers
// are selected. Steps neither add nor remove such blocks.
func migrate(src *syntax.Source, target rules.Version, selected func(block int) bool) (*syntax.Source, errtypes.Findings, error) {
	_, err := newEditor(src)
	var warnings errtypes.Findings
	result := src
	for _, s := range steps() {
		if err != nil || target < s.from || !strings.Contains(src.Text, cmp.Or(s.option, s.plugins)) {
			continue
		}
		var m *migration
		take := func(e *editor) error {
			m = &migration{editor: e, target: target, receivers: map[*node][]string{}}
			return m.take(s, selected)
		}
		// Refusals and warnings must name places in the text as it was given, so
		// each step is tried on that text first.
		var tried *syntax.Source
		tried, err = withEditor(src, take)
		if warnings = append(warnings, m.warnings...); result == src {
			result = tried
		} else if err == nil {
			result, err = withEditor(result, take)
		}
	}
	return result, warnings, err
}

func (m *migration) take(s step, selected func(int) bool) error {
	plugins := strings.Fields(s.plugins)
	for i, b := range m.root.children() {
		if !selected(i) {
			continue
		}
		for _, plugin := range b.filter(func(n *node) bool { return slices.Contains(plugins, n.words[0]) }) {
			if len(plugin.children()) > maxMigrated {
				return plugin.first().TooLarge(fmt.Sprintf("the plugin has more than %d options", maxMigrated), "remove the repeated ones")
			}
			targets := []*node{plugin}
			if s.option != "" {
				targets = plugin.filter(startingWith(s.option))
			}
			for _, n := range targets {
				if err := s.apply(m, n); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// refusalsOf returns why the migrated text will not do. Faults of other kinds
// that the file had before do not count.
func refusalsOf(before, after *syntax.Source, target rules.Version) errtypes.Findings {
	c := evaluation{main: before, opts: rules.Options{Version: target, UnknownBuild: true, NodeCache: syntax.ForNodeCache(before.Text)}}
	was, is := c.state(before), c.state(after)
	var refused errtypes.Findings
	for _, f := range gate.BroughtIn(was, is) {
		if isHarm(f) { // Its position is in a text that nobody will see.
			refused = append(refused, errtypes.Finding{Reason: f.Reason, Rule: f.Rule, Field: f.Field, Message: "after the migration, " + f.Message, Hint: f.Hint})
		}
	}
	if len(refused) > 0 {
		return refused
	}
	// What the release still refuses is reported where it stands in the given text.
	left := map[fault]bool{}
	for _, f := range is.Findings {
		if f.Severity == errtypes.Error && f.Reason == errtypes.UnsupportedVersion {
			left[fault{f.Rule, f.Field, f.Message}] = true
		}
	}
	if len(left) > 0 {
		for _, f := range c.run().Findings {
			if left[fault{f.Rule, f.Field, f.Message}] {
				refused = append(refused, f)
			}
		}
	}
	return refused
}

// addMigrations gives notes of one file the migrations of their blocks as repairs. It
// reports false if one is not possible, or would lose an option.
func addMigrations(notes []*rules.Note, target rules.Version) bool {
	src := *notes[0].At.Source
	parts := []syntax.Part{src.Part}
	if src.Name != "" { // An imported file may hold either.
		parts = []syntax.Part{syntax.Servers, syntax.Inside}
	}
	for _, src.Part = range parts {
		old, inBlock := cuts(&src), map[int][]*rules.Note{}
		for _, n := range notes {
			i := sort.SearchInts(old, n.At.Start()+1) - 1
			inBlock[i] = append(inBlock[i], n)
		}
		after, warnings, err := migrate(&src, target, func(i int) bool { return inBlock[i] != nil })
		if err != nil || warnings != nil || after.Text == src.Text {
			continue
		}
		fresh := cuts(after)
		for i, same := range inBlock {
			edit := errtypes.Splice{Start: old[i], End: old[i+1], Text: after.Text[fresh[i]:fresh[i+1]]}
			repair := &rules.Repair{Message: "migrate the server block to the current syntax", Splice: edit}
			for _, n := range same {
				n.Repair = repair
			}
		}
		return true
	}
	return false
}

// cuts returns the offsets that cut a text into its top-level blocks.
func cuts(src *syntax.Source) []int {
	offsets := []int{len(src.Text) - len(strings.TrimPrefix(src.Text, syntax.BOM))}
	if doc, err := syntax.Parse(src); err == nil {
		for _, b := range doc.Blocks[min(1, len(doc.Blocks)):] {
			offsets = append(offsets, b.Tokens[0].Start())
		}
	}
	return append(offsets, len(src.Text))
}

func (m *migration) keepFirstArg(n *node) error {
	if slices.ContainsFunc(n.words, isVariable) {
		return nil
	}
	return m.setArgs(n, slices.Clone(n.words[1:min(len(n.words), 2)]))
}

// dropOption removes a line, but not its comment. Braces that are left empty go too.
func (m *migration) dropOption(n *node) error {
	parent, first := n.parent, len(m.splices)
	end, isLast := m.lineEnd(n.last())
	if rest := m.text[n.last().End():end]; isLast && strings.Contains(rest, "#") {
		m.replace(n.first().Start(), n.last().End()+strings.Index(rest, "#"), "")
		parent.setChildren(parent.filter(func(child *node) bool { return child != n }))
	} else {
		m.remove(n)
	}
	if len(parent.children()) > 0 {
		return nil
	}
	start := parent.lastWord().End()
	if _, closing := parent.braces(); closing != nil && !strings.Contains(m.text[start:closing.End()], "#") {
		for first > 0 && m.splices[first-1].Start >= start {
			first--
		}
		m.splices = m.splices[:first]
		m.replace(start, closing.End(), "")
	}
	return nil
}

func (m *migration) noReload(n *node) error {
	m.setName(n, "reload", "0")
	return nil
}

func (m *migration) forResponses(n *node) error {
	m.setName(n, "response", n.words[0])
	return nil
}

// directoryInterval moves the seconds of "directory DIR REGEXP TEMPLATE SECONDS"
// to reload. An existing reload won over them.
func (m *migration) directoryInterval(n *node) error {
	if len(n.words) != 5 {
		return nil
	}
	seconds, err := strconv.Atoi(n.words[4])
	if err != nil {
		return n.head()[4].Fault(errtypes.InvalidValue, n.head()[4].Show()+" is not a number of seconds", "remove it, and set the option reload")
	}
	if err := m.setArgs(n, slices.Clone(n.words[1:4])); err != nil || len(n.parent.filter(func(o *node) bool { return strings.HasSuffix(o.words[0], "reload") })) > 0 {
		return err
	}
	return m.insert(n.parent, slices.Index(n.parent.children(), n)+1, directive("reload", strconv.Itoa(max(seconds, 1))+"s"))
}
