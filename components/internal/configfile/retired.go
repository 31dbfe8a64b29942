package configfile

import (
	"fmt"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// deadFields lists the fields that had no effect by the time they were removed.
var deadFields = []struct {
	kind    Kind
	path    string
	removed cluster.Release
	// unless is the one value that did have an effect.
	unless string
}{
	{Kubelet, "logging.sanitization", 24, "true"},
	{Proxy, "udpIdleTimeout", 26, ""}, // Only the userspace mode read it, and that went with it.
}

// DeadFields returns the fields of a config that an upgrade to the release can remove
// without changing the behaviour, and a finding for each.
func DeadFields(doc yamltree.Place, kind Kind, m cluster.Release) (fields []yamltree.Place, findings errtypes.Findings) {
	for _, dead := range deadFields {
		at := doc.Key(strings.Split(dead.path, ".")...)
		if dead.kind == kind && m >= dead.removed && at.Node() != nil && (dead.unless == "" || at.Node().Text() != dead.unless) {
			f := at.KeyFinding(ruleRemovedField.Reason, fmt.Sprintf("the field was removed in %s", dead.removed), "remove it")
			f.Rule = ruleRemovedField.Rule
			fields, findings = append(fields, at), append(findings, *f)
		}
	}
	return fields, findings
}
