// Package rules predicts what CoreDNS does with a Corefile. The grammar of each
// plugin is one row of the table in table.go; the other files read a plugin's
// tokens as its setup function does, and look at how server blocks fit together.
package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
)

// Options describe the CoreDNS that will read the file.
type Options struct {
	Version      Version
	ExtraPlugins []string
	NodeCache    bool
	ProbePorts   []uint16
}

type checker struct {
	Options
	*book
	findings   errtypes.Findings
	unreplaced []*syntax.Token // placeholders
}

// A server is a server block, with what has been learnt about it.
type server struct {
	*syntax.Block
	keys    []key
	zones   zoneSet
	has     map[string]bool    // by plugin
	uses    map[string][]*line // by plugin, once read
	answers bool
}

type key struct {
	syntax.Address
	token *syntax.Token
}

// Check judges an expanded document. It marks placeholders in doc as opaque.
func Check(doc *syntax.Doc, opts Options) errtypes.Findings {
	c := &checker{Options: opts, book: theBook()}
	if fault := WrongKind(doc.Source); fault != nil {
		return errtypes.Findings{*fault}
	}
	c.checkDocument(doc)
	var servers []*server
	for i := range doc.Blocks {
		if b := &doc.Blocks[i]; b.Kind == syntax.Server {
			if s := c.checkBlock(b); s != nil {
				servers = append(servers, s)
			}
		}
	}
	if len(servers) == 0 && len(doc.Unread) == 0 {
		c.findings = append(c.findings, errtypes.Finding{
			Severity: errtypes.Warning, Reason: errtypes.Empty,
			Message: "there is no server block", Hint: "add one, such as .:53 { ... }",
		})
	}
	c.checkListeners(servers)
	c.checkHTTPPorts(servers)
	c.reportPlaceholders()
	c.findings.Sort()
	return distinct(c.findings)
}

// WrongKind returns an error if src is a Kubernetes manifest or has only
// carriage returns for line endings, either of which would draw baffling errors.
func WrongKind(src *syntax.Source) *errtypes.Finding {
	start := src.At(1, 1)
	text := strings.TrimPrefix(src.Text, syntax.BOM)
	switch {
	case isManifest(text):
		return &errtypes.Finding{
			Reason: errtypes.WrongKind, Position: start,
			Message: "this is a Kubernetes manifest, not a Corefile", Hint: "give only the text under data.Corefile; on the command line, add --key Corefile",
		}
	case !strings.Contains(text, "\n") && strings.Contains(strings.TrimSpace(text), "\r"):
		return &errtypes.Finding{
			Reason: errtypes.Syntax, Position: start,
			Message: "the lines end in carriage returns only, which CoreDNS drops", Hint: "save the file with LF or CRLF line endings",
		}
	}
	return nil
}

// objectPattern matches the start of an object in JSON or in YAML's flow style.
var objectPattern = regexp.MustCompile(`^\s*\{\s*(?:"\w+"\s*:|\w+:\s)`)

// isManifest recognises a ConfigMap, or a patch for one, in YAML or JSON.
func isManifest(text string) bool {
	for rest, more := text, true; more; {
		var line string
		line, rest, more = strings.Cut(rest, "\n")
		if strings.HasPrefix(line, "apiVersion:") || strings.HasPrefix(strings.TrimLeft(line, " "), "Corefile: ") {
			return true
		}
	}
	return objectPattern.MatchString(text)
}

// distinct drops the copies that come from importing one snippet many times.
func distinct(findings errtypes.Findings) errtypes.Findings {
	type identity struct {
		errtypes.Position
		message string
	}
	seen := map[identity]bool{}
	return slices.DeleteFunc(findings, func(f errtypes.Finding) bool {
		id := identity{f.Position, f.Message}
		again := seen[id]
		seen[id] = true
		return again
	})
}

// A note is a finding that has just been recorded. It can be amended until the
// next one is.
type note errtypes.Finding

func (c *checker) fail(field string, at *syntax.Token, reason errtypes.Reason, message, hint string) *note {
	f := at.Fault(reason, message, hint)
	f.Field = field
	return c.add(f, errtypes.Error)
}

func (c *checker) warn(field string, at *syntax.Token, reason errtypes.Reason, message, hint string) *note {
	f := c.fail(field, at, reason, message, hint)
	f.Severity = errtypes.Warning
	return f
}

func (c *checker) add(f *errtypes.Finding, severity errtypes.Severity) *note {
	f.Severity = severity
	c.findings = append(c.findings, *f)
	return (*note)(&c.findings[len(c.findings)-1])
}

func relate(f *note, other *syntax.Token) {
	f.Related = append(f.Related, other.Position())
}

func (c *checker) checkDocument(doc *syntax.Doc) {
	if doc.OpenQuote != nil {
		c.add(syntax.OpenQuoteFault(doc.OpenQuote), errtypes.Warning)
	}
	for i := range doc.Unset {
		t := &doc.Unset[i]
		c.warn("", t, Unresolved, syntax.Show(t.Raw())+" refers to a variable that is not set",
			"set it: there is no default, and an empty value still counts as an argument")
	}
	for i := range doc.Unread {
		if t := &doc.Unread[i]; !t.Opaque && !syntax.IsPattern(t.Text) {
			c.warn("import", t, Unresolved, t.Show()+" is not a snippet defined above, and no files were given to look in",
				"CoreDNS will not start without that file; give its directory to have it checked")
		}
	}
}

// checkBlock returns nil for a block that CoreDNS drops.
func (c *checker) checkBlock(b *syntax.Block) *server {
	if len(b.Keys) == 0 {
		c.warn("", &b.Tokens[0], Ignored, "this block has no zone, so it is ignored", "put a zone before {")
		for _, d := range b.Directives {
			c.lookUp(d) // CoreDNS's parser still insists on names that it knows.
		}
		return nil
	}
	if b.Unclosed() {
		c.add(syntax.UnclosedFault(b.Open), errtypes.Warning).Message += "; CoreDNS lets that pass only until something is added after it"
	}
	s := &server{Block: b, has: map[string]bool{}, uses: map[string][]*line{}, answers: b.Partial}
	c.markPlaceholders(b.Keys)
	c.checkKeys(s)
	var names []string
	byName := map[string][]syntax.Directive{}
	for _, d := range b.Directives {
		c.markPlaceholders(d.Tokens)
		if !s.has[d.Name] {
			s.has[d.Name] = true
			names = append(names, d.Name)
		}
		byName[d.Name] = append(byName[d.Name], d)
	}
	for _, name := range names {
		c.checkPlugin(s, byName[name])
	}
	if !s.answers && len(s.keys) > 0 && !s.has["acl"] {
		c.warn("", &b.Keys[0], NoAnswer, "no plugin in this block answers queries, so they all get SERVFAIL", "add forward, kubernetes, hosts or another source of answers")
	}
	c.checkShadowedForwards(s)
	return s
}
