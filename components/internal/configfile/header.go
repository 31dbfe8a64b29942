package configfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

var ruleAPIVersion = rules.Add(errtypes.RuleInfo{
	Rule: "components/api-version", Reason: errtypes.UnsupportedVersion,
	Summary: "A component's config has an apiVersion that this release does not read.",
	Detail:  "If the release is not known, a version that was removed after 1.24 is only a warning.",
	Bad:     example("Policy", "audit.k8s.io/v1beta1", "rules: [{level: Metadata}]"),
	Good:    example("Policy", "audit.k8s.io/v1", "rules: [{level: Metadata}]"),
})

// longGone is the release that a cluster is taken to have reached, if its own is not known.
const longGone cluster.Release = 24

// The API server still reads these headers from before it had a group for its configs.
const (
	oldEncryptionKind   = "EncryptionConfig" // with the apiVersion v1
	oldAdmissionVersion = "apiserver.k8s.io/v1alpha1"
)

// header returns the apiVersion or kind of a document, which the programs find in any case.
func header(doc *yamltree.Node, name string) (n *yamltree.Node) {
	for key, value := range doc.Fields() {
		if strings.EqualFold(key, name) {
			n = value
		}
	}
	return n
}

// isKind reports whether a header names the kind, whatever its case and spacing.
func (f *format) isKind(apiVersion, kind string) bool {
	kind = strings.TrimSpace(kind)
	return strings.EqualFold(kind, string(f.kind)) || f.kind == Encryption && kind == oldEncryptionKind ||
		f.kind == Audit && kind == "" && strings.HasPrefix(apiVersion, f.group+"/") // It is the default there.
}

// Matches reports whether a document with that header is meant to be of the kind. Other
// projects have kinds of the same names, in groups of their own.
func (k Kind) Matches(apiVersion, kind string) bool {
	f := k.format()
	if f == nil || !f.isKind(apiVersion, kind) {
		return false
	}
	start, _, _ := strings.Cut(f.group+f.apiVersion, ".")
	if k == Audit {
		start = "audit.k8s"
	}
	return strings.HasPrefix(apiVersion, start) || k == Scheduler && strings.HasPrefix(apiVersion, "componentconfig/") || k == Encryption && apiVersion == "v1"
}

// versionOf returns the version that a document names, such as "v1", or "" if it is of another group.
func (f *format) versionOf(doc *yamltree.Node) string {
	apiVersion := header(doc, "apiVersion").Text()
	if f.kind == Encryption && apiVersion == "v1" && header(doc, "kind").Text() == oldEncryptionKind {
		return apiVersion
	}
	if version, _ := strings.CutPrefix(apiVersion, f.group+"/"); f.apiVersionOf(version) == apiVersion && !strings.Contains(version, "/") {
		return version
	}
	if f.apiVersionOf("v1alpha1") == apiVersion {
		return "v1alpha1"
	}
	return ""
}

func (f *format) apiVersionOf(version string) string {
	if f.kind == Admission && version == "v1alpha1" {
		return oldAdmissionVersion
	}
	return f.group + "/" + version
}

// headerFault reports a document that is not of the kind.
func (f *format) headerFault(doc yamltree.Place) *errtypes.Finding {
	apiVersion, kind := header(doc.Node(), "apiVersion").Text(), header(doc.Node(), "kind").Text()
	switch {
	case f.kind == Audit && kind == "" && f.isKind(apiVersion, kind), f.kind == Encryption && kind == oldEncryptionKind && apiVersion == "v1":
		return nil
	case kind != string(f.kind) && !schema.Unfilled(header(doc.Node(), "kind")):
		return f.wrongHeader(doc, "kind", string(f.kind), errtypes.WrongKind)
	}
	if n := header(doc.Node(), "apiVersion"); f.group == "" && n.Text() != f.apiVersion && !schema.Unfilled(n) {
		return f.wrongHeader(doc, "apiVersion", f.apiVersion, errtypes.UnsupportedVersion)
	}
	return nil
}

func (f *format) wrongHeader(doc yamltree.Place, key, want string, reason errtypes.Reason) *errtypes.Finding {
	message := "the document has no " + key
	if text := header(doc.Node(), key).Text(); text != "" {
		message = fmt.Sprintf("%s does not read the %s %s", f.program, key, phrase.Quote(text))
	}
	found := doc.Key(key).Finding(reason, message, fmt.Sprintf(`write "%s: %s"`, key, want))
	found.Rule = input.WrongKind.Rule
	return found
}

// newestIn returns the newest API version that release m has, or "".
func (f *format) newestIn(m cluster.Release) string {
	for _, version := range []string{"v1", "v1beta3", "v1beta2", "v1beta1", "v1alpha1"} {
		types := f.facts().types[version]
		if types != nil && (m == 0 || slices.Contains(types[0].releases, min(m, f.facts().newest()))) {
			return f.apiVersionOf(version)
		}
	}
	return ""
}

// version checks the document's apiVersion. It returns the shape of that version, or nil
// if the rest cannot be checked.
func (c *check) version() *schema.Shape {
	at, name := c.root.Key("apiVersion"), c.versionOf(c.root.Node())
	shape, newest := c.facts().root(name, c.Release), c.newestIn(c.Release)
	report := func(certain bool, message string) {
		hint := fmt.Sprintf(`write "apiVersion: %s"`, newest)
		if newest == "" {
			hint = "use a later release"
		}
		c.found.Record(ruleAPIVersion, collect.ErrorIf(certain), at.Breaks(ruleAPIVersion, message, hint))
	}
	switch apiVersion := c.apiVersionOf(name); {
	case schema.Unfilled(at.Node()):
		c.found.Skips(schema.Skip(at))
	case c.Release != 0 && c.Release < c.facts().oldest():
		c.found.Skip(c.root.Position(), "the config", fmt.Sprintf("the fields of releases before %s are not known", c.facts().oldest()))
	case shape == nil:
		report(c.Release <= c.facts().newest() || name == "", c.wrongHeader(c.root, "apiVersion", "", "").Message)
	case c.Release != 0 && c.Release < shape.Life.Added:
		report(true, fmt.Sprintf("%s %s does not read %s, which has this kind from %s", c.program, c.Release, apiVersion, shape.Life.Added))
	case shape.Life.Removed != 0 && (c.Release == 0 || c.Release >= shape.Life.Removed):
		report(c.Release != 0 || shape.Life.Removed <= longGone, fmt.Sprintf("%s was removed in %s, and %s does not start with it", apiVersion, shape.Life.Removed, c.program))
		if c.Release == 0 {
			return shape
		}
	default:
		return shape
	}
	return nil
}
