package shell

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/clustercfg/clustercfg/internal/lazy"
	"github.com/clustercfg/clustercfg/internal/template"
)

type heredoc struct {
	body   Word
	syntax template.Syntax
	edits
}

// edits are what other commands do to a text.
type edits struct {
	open bool
	// replaced holds the words for which sed puts others.
	replaced []string
}

// A target is where a command's output goes. Its name is empty if that is not a file.
type target struct {
	name    string
	appends bool
}

func (r *reader) heredocOf(s *syntax.Stmt) *heredoc {
	for _, redirect := range s.Redirs {
		if redirect.Hdoc == nil {
			continue
		}
		doc, margin := &heredoc{syntax: template.Shell}, ""
		if redirect.Op == syntax.DashHdoc {
			margin = "\t"
		}
		delimiter := r.joined(redirect.Word).Text()
		if delimiter != redirect.Word.Lit() {
			doc.syntax = template.Plain
		}
		start := bytes.LastIndexByte(r.text[:r.clamp(redirect.Hdoc.Pos())], '\n') + 1
		body, _ := linesUntil(r.text, start, delimiter, margin)
		for _, l := range body {
			doc.body.copy(r.text, l.start+l.margin(margin), l.next)
		}
		return doc
	}
	return nil
}

// echoed returns what echo prints, or nil if an option or an escape may change that.
func echoed(words []Word) *heredoc {
	if len(words) != 1 || bytes.HasPrefix(words[0].data, []byte("-n")) || bytes.ContainsRune(words[0].data, '\\') {
		return nil
	}
	doc := &heredoc{syntax: template.Envsubst}
	doc.body.add(words[0])
	doc.body.invent("\n", words[0].offset(len(words[0].data)))
	return doc
}

// redirected returns the target of a statement's standard output.
func (r *reader) redirected(s *syntax.Stmt) (to target) {
	for _, redirect := range s.Redirs {
		if redirect.N != nil && redirect.N.Value != "1" {
			continue
		}
		switch op := redirect.Op; op { //nolint:exhaustive // The others are for input.
		case syntax.RdrOut, syntax.ClbOut, syntax.RdrAll, syntax.AppOut, syntax.AppAll:
			to = target{r.joined(redirect.Word).Text(), op == syntax.AppOut || op == syntax.AppAll}
		case syntax.DplOut:
			to = target{name: "/dev/stderr"}
		}
	}
	return to
}

var (
	// copiesInput matches a script that writes its input to a file.
	copiesInput = lazy.Regexp(`^\s*(?:sudo\s+)?(?:cat\s*(?:-\s*)?>(>)?\s*|tee\s+(-a\s+)?)["']?([^\s"';&|>]+)["']?\s*(?:>\s*/dev/null\s*)?$`)
	runsInput   = lazy.Regexp(`^\s*(?:(?:sudo\s+)?(?:\S*/)?(?:ba)?sh\b[^;&|<]*|sudo(?:\s+(?:-\w?|su))+\s*)?$`)
	// substitution matches the start of a command of sed that replaces a plain word.
	substitution = lazy.Regexp(`(?:^|;)\s*s[/|#@,~]([\w.-]+)[/|#@,~]`)
	// objectStart matches the start of a Kubernetes object.
	objectStart = lazy.Regexp(`^(?:\s*(?:#.*|---)\n?)*\s*(?:apiVersion|kind):`)
)

// consume follows a heredoc, which may be nil, into a command. It returns what the
// command passes on to the next of its pipeline.
func (r *reader) consume(c Command, s *syntax.Stmt, doc *heredoc, last bool, in *scope) *heredoc {
	program, to := c.Program(), r.redirected(s)
	if last && to.name == "" && len(c.Words) > 0 {
		to = r.output
	}
	script, isShell := c.script()
	copied := copiesInput().FindSubmatch(script.data)
	switch {
	case copied != nil:
		to = target{string(copied[3]), len(copied[1])+len(copied[2]) > 0}
	case program == "tee" && len(operands(c.Words[1:], "")) > 0:
		appends := slices.ContainsFunc(c.Words, func(w Word) bool { return w.Text() == "-a" || w.Text() == "--append" })
		to = target{operands(c.Words[1:], "")[0].Text(), appends}
	case program == "echo":
		doc = echoed(c.Words[1:])
	case doc == nil:
		if program == "sed" || program == "yq" || program == "perl" {
			r.file(c.Words[len(c.Words)-1].Text()).edit(c)
		}
	case isShell && runsInput().Match(script.data):
		r.hold(doc.body, Block{Name: ScriptName, Syntax: doc.syntax})
		doc = nil
	case program == "cat":
		doc.open = doc.open || last && to.name == "" || slices.ContainsFunc(c.Words[1:], func(w Word) bool { return w.Text() != "-" })
	case program == "envsubst":
		doc.syntax |= template.Envsubst
	case program == "sed":
		doc.edit(c)
	case slices.Contains([]string{"", ":", "true", "false"}, program): // It is a comment.
		doc = nil
	default: // The program takes it, and writes something else.
		r.holdObject(doc)
		doc = nil
	}
	switch {
	case to.name != "":
		r.write(to, doc, in)
		return nil
	case last && doc != nil && program != "echo":
		r.holdObject(doc)
	}
	return doc
}

// holdObject takes a heredoc that goes to no file only if it cannot be a message.
func (r *reader) holdObject(doc *heredoc) {
	if objectStart().Match(doc.body.data) {
		r.hold(doc.apply(doc.body), Block{Syntax: doc.syntax, Open: doc.open})
	}
}

const maxReplaced = 64

func (e *edits) edit(c Command) {
	e.open = true
	for _, w := range c.Words {
		for _, m := range substitution().FindAllSubmatch(w.data, max(0, maxReplaced-len(e.replaced))) {
			e.replaced = append(e.replaced, regexp.QuoteMeta(string(m[1])))
		}
	}
}

// apply returns text with a placeholder for each word that is replaced.
func (e *edits) apply(text Word) (result Word) {
	pattern, err := regexp.Compile(strings.Join(e.replaced, "|"))
	if len(e.replaced) == 0 || err != nil {
		return text
	}
	at := 0
	for _, m := range pattern.FindAllIndex(text.data, -1) {
		result.add(text.slice(at, m[0]))
		result.unknown("", text.offset(m[0]))
		at = m[1]
	}
	result.add(text.slice(at, len(text.data)))
	return result
}
