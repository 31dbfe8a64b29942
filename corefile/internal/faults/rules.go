// Package faults names the rules and reasons of findings about Corefiles.
package faults

import "github.com/clustercfg/clustercfg/errtypes"

// The rules. The table below describes each.
const (
	Conflict           errtypes.Rule = "corefile/conflicting-options"
	Cycle              errtypes.Rule = "corefile/cycle"
	DuplicateOption    errtypes.Rule = "corefile/duplicate-option"
	DuplicatePlugin    errtypes.Rule = "corefile/duplicate-plugin"
	DuplicateSnippet   errtypes.Rule = "corefile/duplicate-snippet"
	DuplicateZone      errtypes.Rule = "corefile/duplicate-zone"
	AfterFallthrough   errtypes.Rule = "corefile/entry-after-fallthrough"
	ForwardLoop        errtypes.Rule = "corefile/forward-loop"
	Ignored            errtypes.Rule = "corefile/ignored-text"
	InvalidArgument    errtypes.Rule = "corefile/invalid-argument"
	InvalidHostName    errtypes.Rule = "corefile/invalid-host-name"
	InvalidImport      errtypes.Rule = "corefile/invalid-import"
	InvalidUpstream    errtypes.Rule = "corefile/invalid-upstream"
	InvalidVersion     errtypes.Rule = "corefile/invalid-version"
	InvalidZone        errtypes.Rule = "corefile/invalid-zone"
	LineEndings        errtypes.Rule = "corefile/line-endings"
	MisplacedBrace     errtypes.Rule = "corefile/misplaced-brace"
	MissingArgument    errtypes.Rule = "corefile/missing-argument"
	MissingFallthrough errtypes.Rule = "corefile/missing-fallthrough"
	MissingImport      errtypes.Rule = "corefile/missing-import"
	MissingOption      errtypes.Rule = "corefile/missing-option"
	MissingPlugin      errtypes.Rule = "corefile/missing-plugin"
	NeedsNewer         errtypes.Rule = "corefile/needs-newer-release"
	NoAnswer           errtypes.Rule = "corefile/no-answer"
	NoServerBlock      errtypes.Rule = "corefile/no-server-block"
	NodeCachePlugin    errtypes.Rule = "corefile/not-in-node-cache"
	ProbeNotServed     errtypes.Rule = "corefile/probe-not-served"
	Removed            errtypes.Rule = "corefile/removed"
	RewriteKeepsName   errtypes.Rule = "corefile/rewrite-without-answer"
	SharedPort         errtypes.Rule = "corefile/shared-port"
	SuspiciousZone     errtypes.Rule = "corefile/suspicious-zone"
	Syntax             errtypes.Rule = "corefile/syntax"
	Unclosed           errtypes.Rule = "corefile/unclosed"
	UnknownOption      errtypes.Rule = "corefile/unknown-option"
	UnknownPlugin      errtypes.Rule = "corefile/unknown-plugin"
	Unreachable        errtypes.Rule = "corefile/unreachable"
	Placeholder        errtypes.Rule = "corefile/unreplaced-placeholder"
	UnresolvedImport   errtypes.Rule = "corefile/unresolved-import"
	UnsetVariable      errtypes.Rule = "corefile/unset-variable"
	NeedsLookup        errtypes.Rule = "corefile/upstream-needs-lookup"
	UTF16              errtypes.Rule = "corefile/utf-16"
)

// table gives each rule the reason that its findings have, unless a check sets
// a more exact one.
var table = [...]struct {
	rule            errtypes.Rule
	reason          errtypes.Reason
	summary, detail string
}{
	{Conflict, errtypes.Conflict, "Two settings of a plugin cannot be used together.", ""},
	{Cycle, errtypes.Cycle, "A snippet, file or variable includes itself.", ""},
	{DuplicateOption, errtypes.Duplicate, "An option that may be set once is set twice.", ""},
	{DuplicatePlugin, errtypes.Duplicate, "A plugin that may be used once in a server block is used twice.",
		"Imported lines count too. Merge the two uses."},
	{DuplicateSnippet, errtypes.Duplicate, "Two snippets have the same name.", ""},
	{DuplicateZone, errtypes.Duplicate, "A zone is served twice on one address and port.", ""},
	{AfterFallthrough, ReasonAfterFallthrough, "A hosts entry follows fallthrough.",
		"CoreDNS refuses to start. Move fallthrough to the end of the hosts block."},
	{ForwardLoop, ReasonForwardLoop, "A server block forwards queries to itself.",
		"With the loop plugin, CoreDNS exits soon after it starts. Without it, queries time out. A common cause is a resolv.conf that names the node's local resolver, such as 127.0.0.53."},
	{Ignored, ReasonIgnored, "CoreDNS accepts a word, line or block, but it has no effect.", ""},
	{InvalidArgument, errtypes.InvalidValue, "A plugin or an option has an argument that it does not accept.", ""},
	{InvalidHostName, errtypes.InvalidHost, "A name in a hosts entry is not one host name.", ""},
	{InvalidImport, errtypes.InvalidValue, "An import has an invalid pattern, or names something that cannot be read.", ""},
	{InvalidUpstream, errtypes.InvalidHost, "An upstream is not an address, a host name or a file that lists name servers.", ""},
	{InvalidVersion, errtypes.InvalidValue, "The CoreDNS version to check against is malformed or too old.", ""},
	{InvalidZone, errtypes.InvalidHost, "The key of a server block is not a zone with an optional port.", ""},
	{LineEndings, errtypes.Syntax, "The lines end in carriage returns only.",
		"CoreDNS reads such a file as one line. Save it with LF or CRLF."},
	{MisplacedBrace, ReasonMisplacedBrace, "A brace is not where the plugin expects it.",
		"An opening brace belongs on its plugin's line, and a closing one on a line of its own. In a template, the usual cause is a value that ends in a line break."},
	{MissingArgument, errtypes.Required, "A plugin or an option has too few arguments.", ""},
	{MissingFallthrough, ReasonMissingFallthrough, "The hosts plugin has no fallthrough, so names that it does not list fail.", ""},
	{MissingImport, errtypes.NotFound, "An import names neither a snippet nor a file.", ""},
	{MissingOption, errtypes.Required, "A plugin lacks an option that it needs.", ""},
	{MissingPlugin, errtypes.Required, "A plugin needs another plugin that its server block lacks.", ""},
	{NeedsNewer, errtypes.UnsupportedVersion, "A plugin, option or argument is newer than the CoreDNS release.", ""},
	{NoAnswer, ReasonNoAnswer, "No plugin in a server block answers queries.",
		"Every query to the block gets SERVFAIL."},
	{NoServerBlock, errtypes.Empty, "The file has no server block.", ""},
	{NodeCachePlugin, ReasonUnknownPlugin, "The file is for node-cache, which is built without this plugin.", ""},
	{ProbeNotServed, errtypes.Required, "A liveness or readiness probe uses a port on which no plugin listens.",
		"The pod is then restarted, or never becomes ready. Add the health or ready plugin."},
	{Removed, errtypes.UnsupportedVersion, "A plugin or an option was removed from CoreDNS.", ""},
	{RewriteKeepsName, errtypes.Required, "A rewrite changes the name in the query, but not in the answer.",
		"Clients such as glibc drop an answer for a name that they did not ask for. Add answer auto to the rule."},
	{SharedPort, ReasonSharedPort, "Two HTTP endpoints listen on one address.",
		"Both start, and each gets only some of the requests, so probes fail at random."},
	{SuspiciousZone, ReasonSuspiciousZone, "A word is read as a zone, but was probably not meant as one.",
		"For example, cache 30s caches only the zone named 30s, which is nothing. Write cache 30."},
	{Syntax, errtypes.Syntax, "CoreDNS cannot parse the file.", ""},
	{Unclosed, errtypes.Truncated, "A block or a quote is never closed.", ""},
	{UnknownOption, errtypes.UnknownField, "A plugin has no option of that name.",
		"This is a warning if the CoreDNS version is not stated or is newer than the known releases."},
	{UnknownPlugin, ReasonUnknownPlugin, "CoreDNS has no plugin of that name.",
		"If your build of CoreDNS has it, declare it as an extra plugin."},
	{Unreachable, ReasonShadowed, "Queries never reach a plugin, a server block or a host name.", ""},
	{Placeholder, ReasonPlaceholder, "Nothing will replace a placeholder such as __PILLAR__CLUSTER__DNS__.",
		"Only node-cache replaces these words, and only a few of them. Replace the others before you deploy the file."},
	{UnresolvedImport, ReasonUnresolved, "An import names no snippet, and no files were given to look in.", ""},
	{UnsetVariable, ReasonUnresolved, "An environment variable that the file uses is not set.",
		"CoreDNS has no default values. The empty result still counts as an argument."},
	{NeedsLookup, ReasonNeedsLookup, "An upstream is a host name, so CoreDNS starts only if that name resolves.", ""},
	{UTF16, errtypes.Unsupported, "The file is UTF-16, which CoreDNS cannot read.", ""},
}

// Rules describes the rules, in the order of their names.
func Rules() []errtypes.RuleInfo {
	infos := make([]errtypes.RuleInfo, len(table))
	for i, row := range table {
		infos[i] = errtypes.RuleInfo{Rule: row.rule, Summary: row.summary, Detail: row.detail}
	}
	return infos
}

// New returns an error that breaks one of the rules above.
func New(rule errtypes.Rule, at errtypes.Position, message, hint string) *errtypes.Finding {
	f := &errtypes.Finding{Rule: rule, Position: at, Message: message, Hint: hint}
	for i := range table {
		if table[i].rule == rule {
			f.Reason = table[i].reason
		}
	}
	return f
}
