package checker

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/source"
)

// A suppression hides the findings of one rule.
type suppression struct {
	rule errtypes.Rule
	at   errtypes.Position
	// covers reports whether it is meant for a position.
	covers func(errtypes.Position) bool
	// inSight says that everything it covers was checked, so that it is a fault
	// if it hides nothing.
	inSight, used bool
}

const directive = "clustercfg:ignore"

var directivePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[ \t])(#[ \t]*` + directive + `)(?:[ \t]+((?:,[ \t]+[a-z0-9]+/|[^\s\\"])*)|$)`)
})

// suppress returns the findings that stay, with a warning for each suppression
// that does nothing, and those that were hidden.
func (r *run) suppress(findings errtypes.Findings) (kept, hidden errtypes.Findings) {
	comments, entries := r.commentSuppressions(), r.configSuppressions()
	sift := func(findings errtypes.Findings) {
		for _, f := range findings {
			if hide(comments[f.File], f) || hide(entries, f) {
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
	var idle errtypes.Findings
	names := sync.OnceValue(ruleNames)
	for _, s := range all {
		if f := s.fault(names()); f != nil {
			idle = append(idle, *f)
		}
	}
	sift(idle)
	return kept, hidden
}

func hide(suppressions []*suppression, f errtypes.Finding) (hidden bool) {
	for _, s := range suppressions {
		if s.rule == f.Rule && s.rule != "" && s.covers(f.Position) {
			s.used, hidden = true, true
		}
	}
	return hidden
}

func (s *suppression) fault(rules []string) *errtypes.Finding {
	f := &errtypes.Finding{Severity: errtypes.Warning, Reason: errtypes.NotFound, Rule: ruleUnknownSuppression, Position: s.at}
	f.Hint = `"clustercfg rules" lists the rules`
	switch {
	case s.rule == "":
		f.Reason, f.Message = errtypes.Required, "the suppression names no rule"
	case !slices.Contains(rules, string(s.rule)):
		f.Message = "the suppression names " + phrase.Quote(string(s.rule)) + ", which is not a rule"
		if meant := phrase.Closest(string(s.rule), rules); meant != "" {
			f.Hint = "did you mean " + meant + "?"
		}
	case s.inSight && !s.used && s.rule != ruleUnusedSuppression:
		f.Rule, f.Message, f.Hint = ruleUnusedSuppression, "the suppression of "+string(s.rule)+" hides no finding", "remove it"
	default:
		return nil
	}
	return f
}

// commentSuppressions returns those of each file that has a document.
func (r *run) commentSuppressions() map[string][]*suppression {
	byFile := map[string][]*suppression{}
	seen, scanned := map[errtypes.Position]bool{}, map[*source.Text]bool{}
	scan := func(src *source.Text) {
		if scanned[src] {
			return
		}
		scanned[src] = true
		for at, inComment := range commentsIn(src) {
			if !seen[at] {
				seen[at] = true
				for _, s := range inComment {
					s.inSight = !r.cutShort
				}
				byFile[at.File] = append(byFile[at.File], inComment...)
			}
		}
	}
	// A document in a quoted string has lines that its file has not, so it goes first.
	for _, d := range r.documents {
		if d.key != "" {
			scan(d.src)
		}
	}
	for _, d := range r.documents {
		if d.format.name != "" {
			scan(d.file.src)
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
	var end int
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
			covers := between(src.Position(start), src.Position(end))
			for _, s := range waiting {
				s.covers = covers
			}
			waiting = nil
		}
	}
	return found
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
		for _, entry := range c.ignores {
			all = append(all, &suppression{rule: entry.rule, at: entry.at, inSight: r.walkedWhole(c.folder), covers: func(p errtypes.Position) bool {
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
func (t *tree) walkedWhole(dir *folder) bool {
	return !t.cutShort && slices.ContainsFunc(t.walked, func(top string) bool { return top == "." || strings.HasPrefix(dir.path+"/", top+"/") })
}
