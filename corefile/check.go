package corefile

import (
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/faults"
	"github.com/clustercfg/clustercfg/corefile/internal/rules"
	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/source"
)

// CheckOptions describe the CoreDNS that will read a file. The zero value stands
// for the newest release that this package knows.
type CheckOptions struct {
	// CoreDNSVersion is a release, an image tag or a whole image reference, such
	// as "1.11.4", "v1.11.4-eksbuild.2" or "coredns/coredns:1.11.4". If it is empty
	// or newer than the known releases, an unknown option is a warning rather than
	// an error. An image whose tag is not a CoreDNS release counts as empty.
	CoreDNSVersion string
	// ExtraPlugins names the plugins of a custom build. Their arguments are not checked.
	ExtraPlugins []string
	// UnknownBuild says that CoreDNS may be a custom build whose plugins are not
	// known. An unknown plugin is then a warning, unless it looks like a mistake.
	UnknownBuild bool
	// CustomBuild says that CoreDNS is a custom build whose plugins are not known. An
	// unknown plugin is then not checked.
	CustomBuild bool
	// OfficialBuild says that CoreDNS is one of the known releases, although CoreDNSVersion
	// does not say which. A misspelt option is then an error.
	OfficialBuild bool
	// NodeCache says that the file is for node-cache, the program of NodeLocal
	// DNSCache. That has fewer plugins than CoreDNS, and replaces placeholders such
	// as __PILLAR__CLUSTER__DNS__ when it starts.
	NodeCache bool
	// ProbePorts lists the ports of the pod's liveness and readiness probes, such as
	// 8080 and 8181. There is a warning for each on which no plugin serves HTTP.
	ProbePorts []uint16
	// Expand supplies the environment variables and the files that the Corefile
	// refers to. Those that it does not supply are reported as not checked.
	Expand ExpandOptions
	// Open says that something else will add to the file, so that nothing is reported as missing.
	Open bool
}

// Check predicts what CoreDNS does with the file. An error means that CoreDNS
// will not start, or will forward to itself. A warning means that it starts, but
// probably does not do what was meant. The report also lists what was not
// checked, such as an external plugin or a file that was not given. CoreDNS may
// still fail because of those, or because a port is in use.
func (f *File) Check(opts CheckOptions) errtypes.Report { return f.check(opts, rules.Checking) }

func (f *File) check(opts CheckOptions, purpose rules.Purpose) errtypes.Report {
	src := f.source()
	version, err := rules.ParseVersion(opts.CoreDNSVersion)
	if err != nil {
		report := errtypes.Report{Findings: errtypes.FindingsOf(err)}
		report.Findings[0].Position = src.At(0, 0)
		return report
	}
	var found collect.Collector
	if f.isUTF16() {
		found.Add(*syntax.UTF16Fault(src))
	}
	found.Warn(rules.RuleIgnored, suffixFault(src))
	if version == 0 && opts.CoreDNSVersion != "" {
		found.Skip(src.At(0, 0), "whether this release of CoreDNS has each plugin and option", "the image's tag does not name a CoreDNS release")
	}
	c := evaluation{main: src, around: f.surroundings(opts.Expand), opts: rules.Options{
		Version: version, ExtraPlugins: opts.ExtraPlugins, UnknownBuild: opts.UnknownBuild, CustomBuild: opts.CustomBuild,
		OfficialBuild: opts.OfficialBuild, NodeCache: opts.NodeCache, ProbePorts: opts.ProbePorts, Open: opts.Open, Purpose: purpose,
	}}
	if purpose == rules.Checking {
		c.opts.AddFixes = c.addFixes
	}
	found.Merge(c.run())
	return found.Report()
}

// ValidateVersion returns why no Corefile can be checked for a [CheckOptions.CoreDNSVersion],
// or nil. A release that is too old fails with UnsupportedVersion.
func ValidateVersion(version string) error {
	_, err := rules.ParseVersion(version)
	return err
}

// CheckRules describes each value that the Rule of a finding from this package can
// have, except the "input/" rules, which all formats share.
func CheckRules() []errtypes.RuleInfo { return faults.Rules.All() }

// suffixFault describes a key such as log.OVERRIDE, or returns nil.
func suffixFault(src *syntax.Source) *errtypes.Finding {
	suffix := suffixOf(src.Origin)
	want := strings.ToLower(suffix)
	if src.Part == syntax.Whole || suffix == want {
		return nil
	}
	return collect.Fault(rules.RuleIgnored, src.At(0, 0), "the name ends in "+suffix+", so an import of *"+want+" does not match it", "write "+want+" in lower case")
}

// NotImported returns the warning for a key of the ConfigMap coredns-custom that ends
// in neither .server nor .override. f is its content. The warning has no position.
func NotImported(key string, f *File) errtypes.Finding {
	suffix := ".server"
	if f.source().Part == syntax.Inside {
		suffix = ".override"
	}
	warning := rules.RuleIgnored.Finding("k3s and AKS do not import the key "+phrase.Quote(key)+", so it has no effect", "end its name in "+suffix)
	warning.Severity = errtypes.Warning
	return *warning
}

// An evaluation holds what a check needs, so that it can be repeated on a fixed text.
type evaluation struct {
	main   *syntax.Source
	around syntax.Surroundings
	opts   rules.Options
	size   int // of the text, with its imports
}

func (c *evaluation) run() errtypes.Report {
	c.around.Placeholders = true
	doc, err := syntax.Expand(c.main, c.around)
	if err != nil {
		return errtypes.Report{Findings: errtypes.FindingsOf(err)}
	}
	c.size, c.opts.Around = doc.Size, c.around
	return rules.Check(doc, c.opts)
}

// isVariable reports whether something will replace a part of the word.
func isVariable(word string) bool {
	return syntax.HasReference(word) || syntax.ForNodeCache(word) || placeholder.In(word)
}

// checked parses rendered text, and returns it only if it has no errors. They
// are placed in origin.
func checked(origin *source.Text, opts CheckOptions) (*File, error) {
	if origin.Blank() != nil {
		return nil, collect.Fault(input.Empty, origin.At(0, 0), "nothing was rendered", "a Corefile needs a server block")
	}
	f, err := parseSource(syntax.NewSource(origin))
	if err != nil {
		return nil, err
	}
	if err := f.check(opts, rules.Rendering).Err(); err != nil {
		return nil, err
	}
	f.parsed.Origin = new(source.Text).With(origin.Content()) // Later findings are placed in the file itself.
	return f, nil
}

// checkedText is [checked] for text that has no name.
func checkedText(text string, opts CheckOptions) (*File, error) {
	return checked(new(source.Text).With([]byte(text)), opts)
}
