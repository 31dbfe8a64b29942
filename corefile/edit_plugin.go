package corefile

import (
	"slices"
	"strings"
)

// SetPlugin replaces the arguments of a plugin and keeps its options. It adds the
// plugin if the block does not have it. To select one of several lines, give its
// first arguments as part of plugin; args then replace the rest:
//
//	f.SetPlugin(".", "cache", "60")
//	f.SetPlugin(".", "rewrite name old.example", "new.example")
func (f *File) SetPlugin(block, plugin string, args ...string) error {
	return f.edit(func(e *editor) error {
		b, err := e.findBlock(block)
		if err != nil {
			return err
		}
		return e.setLine(b, "plugin", plugin, args)
	})
}

// AddPlugin adds a plugin with its options, unless the block already has one with
// the same arguments and options. Use it for plugins that a block may have several
// times, such as rewrite and template.
func (f *File) AddPlugin(block string, plugin Directive) error {
	return f.edit(func(e *editor) error {
		b, err := e.findBlock(block)
		if err != nil {
			return err
		}
		// Printing comes first, because it bounds the depth of the options.
		p := e.printer()
		if p.lines([]Directive{plugin}, ""); p.faults != nil {
			return p.faults.Err()
		}
		if want := nodesOf([]Directive{plugin})[0]; slices.ContainsFunc(e.expanded(b), want.equal) {
			return nil
		}
		return e.addLine(b, plugin)
	})
}

// RemovePlugin removes a plugin with its options. It does nothing if the block
// does not have it.
func (f *File) RemovePlugin(block, plugin string) error {
	return f.edit(func(e *editor) error {
		b, err := e.findBlock(block)
		if err != nil {
			return err
		}
		return e.removeLine(b, "plugin", plugin)
	})
}

// SetOption is like [File.SetPlugin] for an option of a plugin. The block must
// already have the plugin:
//
//	f.SetOption(".", "forward", "max_concurrent", "2000")
//	f.SetOption(".", "cache", "disable denial", "cluster.local")
func (f *File) SetOption(block, plugin, option string, args ...string) error {
	return f.edit(func(e *editor) error {
		p, err := e.findPlugin(block, plugin)
		if err != nil {
			return err
		}
		return e.setLine(p, "option", option, args)
	})
}

// RemoveOption removes an option from a plugin. It does nothing if the plugin
// does not have it. The plugin's braces are kept, even if they are left empty.
func (f *File) RemoveOption(block, plugin, option string) error {
	return f.edit(func(e *editor) error {
		p, err := e.findPlugin(block, plugin)
		if err != nil {
			return err
		}
		return e.removeLine(p, "option", option)
	})
}

func (e *editor) setLine(parent *node, field, selector string, args []string) error {
	words, err := selectorWords(field, selector)
	if err != nil {
		return err
	}
	n, err := e.findLine(parent, selector, startingWith(words...))
	if err != nil {
		return err
	}
	if args = slices.Concat(words[1:], args); n != nil {
		return e.setArgs(n, args)
	}
	return e.addLine(parent, directive(words[0], args...))
}

// addLine puts a new line where its order is right: a forward before those for
// wider zones, a line of hosts before fallthrough, and any other at the end.
func (e *editor) addLine(parent *node, d Directive, more ...Directive) error {
	before := -1
	if parent.block != nil && d.Name == "forward" && len(d.Args) > 0 {
		before = slices.IndexFunc(parent.children(), e.orImporting(parent, forwardsAbove(d.Args[0])))
	} else if parent.block == nil && parent.words[0] == "hosts" {
		before = slices.IndexFunc(parent.children(), e.orImporting(parent, startingWith("fallthrough")))
	}
	if before < 0 {
		before = len(parent.children())
	}
	return e.insert(parent, before, append([]Directive{d}, more...)...)
}

// orImporting widens match to the imports of parent, if a snippet brings in a match.
func (e *editor) orImporting(parent *node, match func(*node) bool) func(*node) bool {
	imported := slices.ContainsFunc(e.importedBy(parent), match)
	return func(n *node) bool { return match(n) || imported && n.words[0] == "import" }
}

func (e *editor) removeLine(parent *node, field, selector string) error {
	words, err := selectorWords(field, selector)
	if err != nil {
		return err
	}
	if err := e.refuseImported(parent, strings.Join(words, " "), startingWith(words...)); err != nil {
		return err
	}
	matches := parent.filter(startingWith(words...))
	// Copies of one line cannot be told apart, so they all go.
	if slices.ContainsFunc(matches, func(n *node) bool { return !n.equal(matches[0]) }) {
		_, err := atMostOne(matches, selector, lineHint)
		return err
	}
	e.remove(matches...)
	return nil
}
