package syntax

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/faults"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/source"
)

// Surroundings are what a Corefile may refer to outside itself.
type Surroundings struct {
	// Env looks up a variable. If it is nil, tokens with references are opaque.
	Env func(name string) (string, bool)
	// FS holds the files to import. If it is nil, they are left unread.
	FS fs.FS
	// ReadText, if it is not nil, reads the files of FS.
	ReadText func(name string) (*source.Text, error)
	// Dir is the directory of the main file in FS.
	Dir string
	// Covers reports whether FS knows about a name or pattern. Nil means all.
	Covers func(name string) bool
	// Placeholders makes those of envsubst, cloud-init and the like opaque.
	Placeholders bool
	// Replaced, if it is not nil, is read in place of the file with its name.
	Replaced *Source
}

// Resolve returns the name in FS of a path, and whether FS knows about it. A
// relative path starts at dir.
func (s Surroundings) Resolve(dir, file string) (name string, known bool) {
	if path.IsAbs(file) {
		dir = ""
	}
	name = cmp.Or(path.Join("/", dir, file)[1:], ".")
	return name, s.FS != nil && (s.Covers == nil || s.Covers(name))
}

// Read returns a file of FS.
func (s Surroundings) Read(name string) (*Source, error) {
	if s.Replaced != nil && s.Replaced.Name == name {
		return s.Replaced, nil
	}
	origin, err := s.readText(name)
	if err != nil {
		return nil, err
	}
	src := NewSource(cmp.Or(origin, &source.Text{}))
	src.Name = name
	return src, nil
}

func (s Surroundings) readText(name string) (*source.Text, error) {
	if s.ReadText != nil {
		return s.ReadText(name)
	}
	// Opening a pipe could wait for ever.
	if info, err := fs.Stat(s.FS, name); err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0 {
		return nil, fs.ErrInvalid
	}
	file, err := s.FS.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return source.ReadNamed(name, file)
}

// CoreDNS gives up after this many imports.
const (
	maxSnippetImports = 10_000
	maxFileImports    = 100_000
)

// tokenCost is what an imported token counts toward the size limit, beyond its
// text. It is about what the token takes in memory.
const tokenCost = 64

// Expand reads a Corefile as CoreDNS does, with imports and variables replaced.
func Expand(src *Source, s Surroundings) (*Doc, error) {
	x := &expander{Surroundings: s, size: len(src.Text)}
	doc, err := parse(src, x)
	if err == nil {
		doc.Size = x.size
	}
	return doc, err
}

type expander struct {
	Surroundings
	size                        int
	snippetImports, fileImports int
}

// An origin is the chain of imports that led to a token.
type origin struct {
	name   string
	parent *origin
	depth  int
}

func (o *origin) enter(name string, at *Token) (*origin, error) {
	inner := &origin{name: name, parent: o, depth: 1}
	if o != nil {
		inner.depth += o.depth
	}
	if inner.depth > limits.MaxDepth {
		return nil, limits.TooDeep(at.Position())
	}
	for ; o != nil; o = o.parent {
		if o.name == name {
			return nil, cycleFault(at)
		}
	}
	return inner, nil
}

func cycleFault(at *Token) error {
	return at.Finding(ruleCycle, at.Show()+" imports itself", "remove this import")
}

// grow counts n more bytes toward the size limit.
func (x *expander) grow(n int, at *Token) error {
	if x.size += n; x.size > limits.MaxBytes {
		return limits.TooLarge("the expanded Corefile", at.Position())
	}
	return nil
}

// push makes the tokens that arg names the next ones to be read.
func (p *parser) push(arg *Token, from *origin) error {
	x := p.expander
	if snippet, ok := p.snippets[arg.Text]; ok {
		if x.snippetImports++; x.snippetImports > maxSnippetImports {
			return tooManyImports(arg, maxSnippetImports, "snippets")
		}
		return p.pushTokens("("+arg.Text+")", snippet.Tokens, arg, from)
	}
	if x.fileImports++; x.fileImports > maxFileImports {
		return tooManyImports(arg, maxFileImports, "files")
	}
	if arg.Opaque {
		p.doc.Unread = append(p.doc.Unread, *arg)
		return nil
	}
	if err := validatePattern(arg); err != nil {
		return err
	}
	dir := x.Dir
	if arg.Source.Name != "" {
		dir = path.Dir(arg.Source.Name)
	}
	pattern, known := x.Resolve(dir, arg.Text)
	// In a part, a bare word may name a snippet of the file that imports it.
	if !known || p.doc.Source.Part != Whole && MayBeSnippet(arg.Text) {
		p.doc.Unread = append(p.doc.Unread, *arg)
		return nil
	}
	names, err := x.glob(pattern, arg)
	if err != nil {
		return err
	}
	for _, name := range slices.Backward(names) {
		src, err := x.read(name, arg)
		if err != nil {
			return err
		}
		tokens, _, err := Lex(src)
		if err != nil {
			return err
		}
		if x.Placeholders {
			tokens = p.doc.joinPlaceholders(tokens)
		}
		if err := p.pushTokens(name, tokens, arg, from); err != nil {
			return err
		}
	}
	return nil
}

func tooManyImports(at *Token, limit int, what string) error {
	return at.TooLarge(fmt.Sprintf("CoreDNS imports at most %d %s", limit, what), "copy the text of some in place of their imports")
}

func (p *parser) pushTokens(name string, tokens []Token, arg *Token, from *origin) error {
	inner, err := from.enter(name, arg)
	if err != nil {
		return err
	}
	if p.shares && len(tokens) > 0 {
		p.taken, p.shares = slices.Clip(p.taken), false // The imported tokens must not overwrite pending ones.
	}
	p.pending = append(p.pending, frame{tokens, inner})
	size := 0
	for i := range tokens {
		size += len(tokens[i].Text) + tokenCost
	}
	return p.expander.grow(size, arg)
}

// MayBeSnippet reports whether the argument of an import is a bare word, and not a path.
func MayBeSnippet(name string) bool { return !strings.ContainsAny(name, "./*?") }

// IsPattern reports whether an import may match no file without being an error.
func IsPattern(name string) bool { return strings.ContainsAny(name, "*?[]") }

func validatePattern(arg *Token) error {
	s := path.Clean(arg.Text)
	_, err := path.Match(s, "")
	if err != nil || strings.Count(s, "*") > 1 || strings.Count(s, "?") > 1 || strings.Contains(s, "[") && strings.Contains(s, "]") {
		return arg.Finding(ruleInvalidImport, arg.Show()+" is not a valid pattern for import", "use at most one * and one ?, and no brackets")
	}
	return nil
}

// glob returns the files that an import names.
func (x *expander) glob(pattern string, arg *Token) ([]string, error) {
	names, err := fs.Glob(x.FS, pattern)
	if err != nil || len(names) == 0 && !IsPattern(arg.Text) {
		fault := arg.Finding(ruleMissingImport, arg.Show()+" is neither a file nor a snippet defined above",
			"correct it, or use a * if the file may be absent")
		fault.Cause = err
		return nil, fault
	}
	return names, nil
}

func (x *expander) read(name string, arg *Token) (*Source, error) {
	src, err := x.Read(name)
	switch {
	case errors.Is(err, errtypes.TooLarge):
		return nil, x.grow(limits.MaxBytes+1, arg)
	case err != nil:
		fault := arg.Finding(ruleInvalidImport, "cannot read the imported file "+phrase.Quote(name), "import only regular files that CoreDNS may read")
		fault.Cause = err
		return nil, fault
	case src.Origin.UTF16():
		return nil, UTF16Fault(src)
	}
	return src, x.grow(len(src.Text), arg)
}

// referenceForms are the two ways to refer to a variable, in the order in which
// CoreDNS replaces them.
var referenceForms = [...]referenceForm{{"{%", "%}"}, {"{$", "}"}}

type referenceForm struct{ open, close string }

// first returns the first reference of this form in s. An empty name ends the
// search, as it does in CoreDNS.
func (f referenceForm) first(s string) (reference, name string) {
	start := strings.Index(s, f.open)
	if start < 0 {
		return "", ""
	}
	s = s[start:]
	end := strings.Index(s, f.close)
	if end <= len(f.open) {
		return "", ""
	}
	return s[:end+len(f.close)], s[len(f.open):end]
}

// HasReference reports whether CoreDNS would replace a part of s by the value of
// a variable.
func HasReference(s string) bool {
	for _, form := range referenceForms {
		if reference, _ := form.first(s); reference != "" {
			return true
		}
	}
	return false
}

// expanded returns a copy of t with its variables replaced, again and again
// until none is left.
func (p *parser) expanded(t *Token) (Token, error) {
	x, out := p.expander, *t
	if x == nil || !HasReference(t.Text) {
		return out, nil
	}
	if x.Env == nil {
		out.Opaque = true
		return out, nil
	}
	out.Expanded = true
	rounds, unset := map[string]int{}, false
	for _, form := range referenceForms {
		for reference, name := form.first(out.Text); reference != ""; reference, name = form.first(out.Text) {
			value, ok := x.Env(name)
			if rounds[reference]++; rounds[reference] > limits.MaxDepth || strings.Contains(value, reference) {
				return out, t.Finding(ruleCycle, out.Show()+" refers to itself", "change the variable: CoreDNS would never finish starting")
			}
			unset = unset || !ok
			if err := x.grow(len(out.Text)+strings.Count(out.Text, reference)*len(value), t); err != nil {
				return out, err
			}
			out.Text = strings.ReplaceAll(out.Text, reference, value)
		}
	}
	if unset {
		p.doc.Unset = append(p.doc.Unset, out)
	}
	return out, nil
}

var (
	ruleCycle = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/cycle", Reason: errtypes.Cycle,
		Summary: "A snippet, file or variable includes itself.",
		Bad:     faults.Example("(common) {\n    errors\n    import common\n}\n.:53 {\n    import common\n    forward . 10.0.0.2\n}\n"),
		Good:    faults.Example("(common) {\n    errors\n}\n.:53 {\n    import common\n    forward . 10.0.0.2\n}\n"),
	})
	ruleInvalidImport = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/invalid-import", Reason: errtypes.InvalidValue,
		Summary: "An import has an invalid pattern, or names something that cannot be read.",
		Bad:     faults.Example(".:53 {\n    import */*.override\n    forward . 10.0.0.2\n}\n"),
		Good:    faults.Example(".:53 {\n    import custom/*.override\n    forward . 10.0.0.2\n}\n"),
	})
	ruleMissingImport = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/missing-import", Reason: errtypes.NotFound,
		Summary: "An import names neither a snippet nor a file.",
		Bad:     faults.Example(".:53 {\n    import common\n    forward . 10.0.0.2\n}\n", "root: ."),
		Good:    faults.Example("(common) {\n    errors\n}\n.:53 {\n    import common\n    forward . 10.0.0.2\n}\n", "root: ."),
	})
)
