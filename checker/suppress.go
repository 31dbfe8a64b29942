package checker

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/lazy"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/source"
)

var (
	ruleUnknownSuppression = rules.Add(errtypes.RuleInfo{
		Rule: "clustercfg/unknown-rule", Reason: errtypes.NotFound,
		Summary: "A suppression names no rule, or one that does not exist.",
		Bad:     errtypes.Example{"Corefile": ".:53 {\n    shiny # " + directive + " unknown-plugin\n}\n"},
		Good:    errtypes.Example{"Corefile": ".:53 {\n    shiny # " + directive + " corefile/unknown-plugin\n}\n"},
	})
	ruleUnusedSuppression = rules.Add(errtypes.RuleInfo{
		Rule: "clustercfg/unused-suppression", Reason: errtypes.NotFound,
		Summary: "A suppression hides no finding.",
		Detail:  "An entry of " + configName + " is reported only when that file's whole folder is checked.",
		Bad:     errtypes.Example{"Corefile": "# " + directive + " corefile/unknown-plugin\n" + exampleCorefile},
		Good:    errtypes.Example{"Corefile": exampleCorefile},
	})
)

// A suppression hides the findings of one rule.
type suppression struct {
	rule errtypes.Rule
	at   errtypes.Position
	// covers reports whether it is meant for a position.
	covers func(errtypes.Position) bool
	// fullyChecked says that everything it covers was checked, so that it is a fault
	// if it hides nothing.
	fullyChecked, used bool
}

const directive = "clustercfg:ignore"

var directivePattern = lazy.Regexp(`(?:^|[ \t])(#[ \t]*` + directive + `)(?:[ \t]+((?:,[ \t]+[a-z0-9]+/|[^\s\\"])*)|$)`)

// suppress returns the findings that stay, with a warning for each suppression
// that does nothing, and those that were hidden.
func (r *run) suppress(findings errtypes.Findings) (kept, hidden errtypes.Findings) {
	comments, entries := r.commentSuppressions(), r.configSuppressions()
	if len(comments)+len(entries) == 0 {
		return findings, nil
	}
	var current []string
	infos := allRules(r.opts.Rules)
	former, known := formerNamesOf(infos), map[errtypes.Rule]bool{}
	for _, info := range infos {
		current, known[info.Rule] = append(current, string(info.Rule)), true
		for _, name := range info.Former {
			known[name] = true
		}
	}
	sift := func(findings errtypes.Findings) {
		for _, f := range findings {
			if inFile, inConfig := hide(comments[f.File], f, former), hide(entries, f, former); inFile || inConfig {
				hidden = append(hidden, f)
			} else {
				kept = append(kept, f)
			}
		}
	}
	sift(findings)

	all := slices.Clone(entries)
	for _, inFile := range comments {
		all = append(all, inFile...)
	}
	var idle collect.Collector
	for _, s := range all {
		s.report(&idle, known[s.rule], current)
	}
	sift(idle.Report().Findings)
	return kept, hidden
}

// hide reports whether a suppression covers f, under the name of its rule or a former one.
func hide(suppressions []*suppression, f errtypes.Finding, former formerNames) (hidden bool) {
	for _, s := range suppressions {
		if s.rule != "" && former.answersTo(f.Rule, s.rule) && s.covers(f.Position) {
			s.used, hidden = true, true
		}
	}
	return hidden
}

// report warns if the suppression does nothing. known says that its rule exists, or once did.
func (s *suppression) report(out *collect.Collector, known bool, rules []string) {
	const hint = "look the name up in the list of rules"
	switch {
	case s.rule == "":
		out.Warn(ruleUnknownSuppression, &errtypes.Finding{Reason: errtypes.Required, Position: s.at, Message: "the suppression names no rule", Hint: hint})
	case !known:
		f := &errtypes.Finding{Position: s.at, Message: "the suppression names " + phrase.Quote(string(s.rule)) + ", which is not a rule", Hint: hint}
		if meant := phrase.Closest(string(s.rule), rules); meant != "" {
			f.Hint = "did you mean " + meant + "?"
		}
		out.Warn(ruleUnknownSuppression, f)
	case !slices.Contains(rules, string(s.rule)): // The rule may have been dropped, and that must not fail a strict check.
	case s.fullyChecked && !s.used && s.rule != ruleUnusedSuppression.Rule:
		out.Warn(ruleUnusedSuppression, &errtypes.Finding{Position: s.at, Message: "the suppression of " + string(s.rule) + " hides no finding", Hint: "remove it"})
	}
}

// commentSuppressions returns those of each file that has a document.
func (r *run) commentSuppressions() map[string][]*suppression {
	byFile := map[string][]*suppression{}
	seen, scanned := map[errtypes.Position]bool{}, map[*source.Text]bool{}
	partial := map[*file]bool{} // A suppression in these may be for a part that was not checked.
	for _, d := range r.documents {
		partial[d.file] = partial[d.file] || !d.isRead() || d.isDemanded() && (d.src != d.file.src || d.format.name == Fields)
	}
	scan := func(f *file, src *source.Text) {
		if scanned[src] {
			return
		}
		scanned[src] = true
		for at, inComment := range commentsIn(src) {
			if !seen[at] {
				seen[at] = true
				for _, s := range inComment {
					s.fullyChecked = !r.cutShort && !partial[f]
				}
				byFile[at.File] = append(byFile[at.File], inComment...)
			}
		}
	}
	// A document in a quoted string has lines that its file has not, so it goes first.
	for _, d := range r.documents {
		if d.outer != nil {
			scan(d.file, d.src)
		}
	}
	for _, d := range r.documents {
		if !d.isContext() {
			scan(d.file, d.file.src)
		}
	}
	return byFile
}

// commentsIn returns the suppressions of each comment. One after other text
// covers its own line. One that stands alone covers the next line that is
// neither blank nor a comment.
func commentsIn(src *source.Text) map[errtypes.Position][]*suppression {
	text := src.Content()
	if !bytes.Contains(text, []byte(directive)) {
		return nil
	}
	found := map[errtypes.Position][]*suppression{}
	var waiting []*suppression
	var end, last int // of the line, and of those that continue it
	for start := 0; start < len(text); start = end + 1 {
		if end = start + bytes.IndexAny(text[start:], "\r\n"); end < start {
			end = len(text)
		}
		line := text[start:end]
		if m := directivePattern().FindSubmatchIndex(line); m != nil {
			at := src.Position(start + m[2])
			for _, rule := range strings.Split(strings.TrimRight(string(line[max(m[4], 0):max(m[5], 0)]), ":,"), ",") {
				s := &suppression{rule: errtypes.Rule(strings.TrimSpace(rule)), at: at, covers: func(errtypes.Position) bool { return false }}
				found[at], waiting = append(found[at], s), append(waiting, s)
			}
		}
		if content := bytes.TrimSpace(line); len(waiting) > 0 && len(content) > 0 && content[0] != '#' {
			if last <= end {
				last = continuedTo(text, end)
			}
			covers := between(src.Position(start), src.Position(last))
			for _, s := range waiting {
				s.covers = covers
			}
			waiting = nil
		}
	}
	return found
}

// continuedTo returns the end of the last line that continues the one with that end. A
// command's line that ends in a backslash can have no comment of its own.
func continuedTo(text []byte, end int) int {
	for end < len(text) && bytes.HasSuffix(text[:end], []byte(`\`)) {
		rest := bytes.TrimPrefix(bytes.TrimPrefix(text[end:], []byte("\r")), []byte("\n"))
		if end = len(text); bytes.ContainsAny(rest, "\r\n") {
			end -= len(rest) - bytes.IndexAny(rest, "\r\n")
		}
	}
	return end
}

func between(first, last errtypes.Position) func(errtypes.Position) bool {
	compare := func(a, b errtypes.Position) int {
		if a.Column == 0 {
			return cmp.Compare(a.Line, b.Line)
		}
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	}
	return func(p errtypes.Position) bool { return compare(p, first) >= 0 && compare(p, last) <= 0 }
}

func (r *run) configSuppressions() []*suppression {
	files := map[string]*file{}
	for _, f := range r.files {
		files[f.name] = f
	}
	var all []*suppression
	for _, c := range r.configs {
		for _, g := range c.grades { // These hide nothing, but must name a rule too.
			all = append(all, &suppression{rule: g.rule, at: g.at, covers: func(errtypes.Position) bool { return false }})
		}
		for _, entry := range c.ignores {
			all = append(all, &suppression{rule: entry.rule, at: entry.at, fullyChecked: r.walkedWhole(c.folder), covers: func(p errtypes.Position) bool {
				f := files[p.File]
				if f == nil { // such as the config itself, or a file below the root
					return entry.paths == nil && (c == r.first || p.File == entry.at.File)
				}
				return f.folder.config == c && (entry.paths == nil || f.path != "" && entry.paths.Covers(c.folder.relative(f.path)))
			}})
		}
	}
	return all
}

// walkedWhole reports whether a folder is an input, or lies in one, and no limit
// of the run may have left a part of it out.
func (r *run) walkedWhole(dir *folder) bool {
	return !r.cutShort && slices.ContainsFunc(r.walked, func(top string) bool { return top == "." || strings.HasPrefix(dir.path+"/", top+"/") })
}
