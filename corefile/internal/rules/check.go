// Package rules predicts what CoreDNS does with a Corefile. The grammar of each
// plugin is one row of the table in table.go; the other files read a plugin's
// tokens as its setup function does, and look at how server blocks fit together.
package rules

import (
	"fmt"
	"strings"

	"github.com/clustercfg/clustercfg/internal/lazy"

	"github.com/clustercfg/clustercfg/corefile/internal/faults"
	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// Options describe the CoreDNS that will read the file.
type Options struct {
	Version       Version
	ExtraPlugins  []string
	UnknownBuild  bool
	CustomBuild   bool
	OfficialBuild bool
	NodeCache     bool
	Open          bool
	ProbePorts    []uint16
	// Around gives the files that plugins read.
	Around  syntax.Surroundings
	Purpose Purpose
	// AddFixes, unless it is nil, gives their fixes to the notes that have a repair or are outdated.
	AddFixes func([]*Note)
}

// notGiven is why a file is not checked.
const notGiven = "the file was not given"

type checker struct {
	Options
	*book
	found       collect.Collector
	last        *Note // not yet in found
	repairable  []*Note
	lax         *grammar // of the plugin being read, if this release ignores its faults
	source      *syntax.Source
	resolvConfs map[string][]nameServer // by path; nil if the file is not known
	suggestions map[slip]suggestion
	unreplaced  []*syntax.Token // placeholders
	stops       map[place]bool  // for each of those, whether it stops CoreDNS
}

// Check judges an expanded document. It marks placeholders in doc as opaque.
func Check(doc *syntax.Doc, opts Options) errtypes.Report {
	c := &checker{Options: opts, book: theBook(), source: doc.Source, found: collect.Collector{Open: opts.Open}, stops: map[place]bool{}, suggestions: map[slip]suggestion{}}
	if fault := WrongKind(doc.Source); fault != nil {
		c.add(fault, nil)
		return c.report()
	}
	if doc.Statement != nil {
		c.skip(doc.Statement, "the Corefile", "it is a template whose conditions or loops decide which lines it has")
		return c.report()
	}
	if at := tooManyLabels(doc); at != nil {
		c.add(at.TooLarge(fmt.Sprintf("the names and address ranges of the Corefile have more than %d labels", maxLabels), "serve fewer zones"), at)
		return c.report()
	}
	c.checkDocument(doc)
	c.checkServers(doc)
	c.reportPlaceholders()
	return c.report()
}

// checkServers reads the blocks twice: first for where each one listens, and then
// to judge it. So nothing but the map of listeners outlasts a block.
func (c *checker) checkServers(doc *syntax.Doc) {
	all, served := c.findListeners(doc), false
	http := &httpPorts{first: map[string]httpUse{}, served: map[string]bool{}}
	for i := range doc.Blocks {
		switch b := &doc.Blocks[i]; {
		case b.Kind != syntax.Server:
		case len(b.Keys) == 0:
			c.checkKeyless(b)
		default:
			s := c.checkBlock(b)
			c.checkListeners(all, s)
			c.checkHTTPPorts(http, s)
			served = true
		}
	}
	if !served && len(doc.Unread) == 0 && doc.Source.Part == syntax.Whole {
		c.warnOfFile(doc.Source.At(0, 0), ruleNoServerBlock, "there is no server block", "add one, such as .:53 { ... }")
	}
	c.checkProbes(http)
}

// scratch returns a checker whose findings are not reported.
func (c *checker) scratch() *checker {
	quiet := &checker{Options: c.Options, book: c.book, source: c.source, suggestions: c.suggestions}
	quiet.AddFixes = nil
	return quiet
}

// WrongKind returns an error if src is a Kubernetes manifest or has only
// carriage returns for line endings, either of which would draw baffling errors.
func WrongKind(src *syntax.Source) *errtypes.Finding {
	start := src.At(1, 1)
	text := strings.TrimPrefix(src.Text, syntax.BOM)
	switch {
	case isManifest(text):
		return collect.Fault(input.WrongKind, start, "this is a Kubernetes manifest, not a Corefile", "name the key that holds the Corefile")
	case !strings.Contains(text, "\n") && strings.Contains(strings.TrimSpace(text), "\r"):
		return collect.Fault(ruleLineEndings, start, "the lines end in CR alone, so CoreDNS reads them as one", "save the file with LF or CRLF")
	}
	return nil
}

// objectPattern matches the start of an object in JSON or in YAML's flow style.
var objectPattern = lazy.Regexp(`^\s*\{\s*(?:"\w+"\s*:|\w+:\s)`)

// isManifest recognises a ConfigMap, or a patch for one, in YAML or JSON.
func isManifest(text string) bool {
	for rest, more := text, true; more; {
		var line string
		line, rest, more = strings.Cut(rest, "\n")
		if strings.HasPrefix(line, "apiVersion:") || strings.HasPrefix(strings.TrimLeft(line, " "), "Corefile: ") {
			return true
		}
	}
	return objectPattern().MatchString(text)
}

func (c *checker) checkDocument(doc *syntax.Doc) {
	if doc.OpenQuote != nil {
		c.add(syntax.OpenQuoteFault(doc.OpenQuote), doc.OpenQuote).warnIf(true)
	}
	for i := range doc.Unset {
		t := &doc.Unset[i]
		c.warn("", t, ruleUnsetVariable, phrase.Quote(t.Raw())+" refers to a variable that is not set",
			"set it; CoreDNS has no defaults")
	}
	for i := range doc.Unread {
		t := &doc.Unread[i]
		if t.Opaque {
			c.skipOpaque(t)
			continue
		}
		c.skip(t, "an imported file", notGiven)
		if c.Around.FS == nil && doc.Source.Part == syntax.Whole && !syntax.IsPattern(t.Text) && !strings.Contains(t.Text, "/") {
			c.warn("import", t, ruleUnresolvedImport, t.Show()+" is not a snippet defined above", "define it, or write ./NAME for a file")
		}
	}
}

var (
	ruleLineEndings = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/line-endings", Reason: errtypes.Syntax,
		Summary: "The lines end in carriage returns only.",
		Detail:  "CoreDNS reads such a file as one line. Save it with LF or CRLF.",
		Bad:     faults.Example(".:53 {\r    forward . 10.0.0.2\r}\r"),
		Good:    faults.Example(".:53 {\n    forward . 10.0.0.2\n}\n"),
	})
	ruleNoServerBlock = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/no-server-block", Reason: errtypes.Empty, Whole: true,
		Summary: "The file has no server block.",
		Bad:     faults.Example("(common) {\n    errors\n}\n"),
		Good:    faults.Example("(common) {\n    errors\n}\n.:53 {\n    import common\n    forward . 10.0.0.2\n}\n"),
	})
	ruleUnresolvedImport = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/unresolved-import", Reason: faults.ReasonUnresolved, Whole: true,
		Summary: "An import names no snippet, and no files were given to look in.",
		Bad:     faults.Example(".:53 {\n    import common\n    forward . 10.0.0.2\n}\n"),
		Good:    faults.Example("(common) {\n    errors\n}\n.:53 {\n    import common\n    forward . 10.0.0.2\n}\n"),
	})
	ruleUnsetVariable = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/unset-variable", Reason: faults.ReasonUnresolved,
		Summary: "An environment variable that the file uses is not set.",
		Detail:  "CoreDNS has no default values. The empty result still counts as an argument.",
		Bad:     errtypes.Example{"Corefile": ".:53 {\n    forward . 10.0.0.2\n    nsid {$NODE}\n}\n", "command": "clustercfg corefile check -f Corefile --env HOST=a"},
		Good:    errtypes.Example{"Corefile": ".:53 {\n    forward . 10.0.0.2\n    nsid {$NODE}\n}\n", "command": "clustercfg corefile check -f Corefile --env NODE=a"},
	})
)
