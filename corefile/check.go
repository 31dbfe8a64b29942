package corefile

import (
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/rules"
	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/source"
)

// CheckOptions describe the CoreDNS that will read a file. The zero value stands
// for the newest release that this package knows.
type CheckOptions struct {
	// CoreDNSVersion is a release or an image tag, such as "1.11.4" or
	// "v1.11.4-eksbuild.2". If it is empty or newer than the known releases, an
	// unknown option is a warning rather than an error.
	CoreDNSVersion string
	// ExtraPlugins names the plugins of a custom build. Their arguments are not checked.
	ExtraPlugins []string
	// NodeCache says that the file is the base file of node-cache, the node-local
	// DNS cache, which replaces the __PILLAR__ placeholders before CoreDNS sees them.
	NodeCache bool
	// ProbePorts lists the HTTP ports that the pod's probes ask, such as 8080 and
	// 8181. A port that the file does not serve draws a warning.
	ProbePorts []uint16
	// Expand supplies variables and imports. What it leaves unknown is not judged.
	Expand ExpandOptions
}

// Check predicts what CoreDNS does with the file. An error means that CoreDNS
// will not start, or will forward to itself. A warning means that it starts, but
// probably does not do what was meant. Every finding has a hint.
func (f *File) Check(opts CheckOptions) errtypes.Findings {
	version, err := rules.ParseVersion(opts.CoreDNSVersion)
	if err != nil {
		return errtypes.FindingsOf(err)
	}
	var findings errtypes.Findings
	if f.isUTF16() {
		findings = errtypes.Findings{{
			Reason: errtypes.Unsupported, Position: f.doc.Source.At(1, 1),
			Message: "the file is UTF-16, which CoreDNS cannot read", Hint: "save it as UTF-8, or format it",
		}}
	}
	doc, err := f.expand(opts.Expand)
	if err != nil {
		return append(findings, errtypes.FindingsOf(err)...)
	}
	return append(findings, rules.Check(doc, rules.Options{
		Version: version, ExtraPlugins: opts.ExtraPlugins, NodeCache: opts.NodeCache, ProbePorts: opts.ProbePorts,
	})...)
}

// isVariable reports whether something will replace a part of the word.
func isVariable(word string) bool {
	return syntax.HasReference(word) || strings.Contains(word, rules.PlaceholderPrefix)
}

// checked parses rendered text, and returns it only if it has no errors.
func checked(text string, opts CheckOptions) (*File, error) {
	if strings.TrimSpace(text) == "" {
		return nil, &errtypes.Finding{Reason: errtypes.Empty, Message: "nothing was rendered", Hint: "a Corefile needs a server block"}
	}
	f, err := parseText(new(source.Source), text)
	if err != nil {
		return nil, err
	}
	if err := f.Check(opts).Err(); err != nil {
		return nil, err
	}
	return f, nil
}
