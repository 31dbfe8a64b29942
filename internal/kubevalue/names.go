package kubevalue

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/lazy"
)

const dnsLabel = `[a-z0-9]([-a-z0-9]*[a-z0-9])?`

var (
	dnsLabelPattern = lazy.Regexp(`^` + dnsLabel + `$`)
	labelPattern    = lazy.Regexp(`^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$`)
	domainPattern   = lazy.Regexp(`^` + dnsLabel + `(\.` + dnsLabel + `)*$`)
)

// DNSLabel judges a name such as that of a namespace or a volume.
func DNSLabel(text string) *errtypes.Finding {
	if len(text) > 63 || !dnsLabelPattern().MatchString(text) {
		return IsNot(text, "a DNS label", "use at most 63 lower-case letters, digits and inner hyphens")
	}
	return nil
}

// DNSSubdomain judges a name such as that of a node. Kubernetes does not limit the
// length of its labels.
func DNSSubdomain(text string) *errtypes.Finding {
	if len(text) > 253 || !domainPattern().MatchString(text) {
		return IsNot(text, "a DNS name", "use at most 253 lower-case letters, digits, inner hyphens and dots")
	}
	return nil
}

// TaintEffects returns the effects that a taint can have.
func TaintEffects() []string { return []string{"NoSchedule", "PreferNoSchedule", "NoExecute"} }

// TaintEffect judges the effect of a taint.
func TaintEffect(text string) *errtypes.Finding {
	if !slices.Contains(TaintEffects(), text) {
		return IsNot(text, "the effect of a taint", "the effects are NoSchedule, PreferNoSchedule and NoExecute")
	}
	return nil
}

const labelHint = `use at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end`

// LabelKey judges the key of a label or a taint.
func LabelKey(text string) *errtypes.Finding {
	domain, name, qualified := strings.Cut(text, "/")
	if !qualified {
		name = text
	}
	if !labelPattern().MatchString(name) || qualified && DNSSubdomain(domain) != nil {
		return IsNot(text, "a valid key", labelHint+`; a lower-case domain and "/" may come first`)
	}
	return nil
}

// LabelValue judges the value of a label or a taint.
func LabelValue(text string) *errtypes.Finding {
	if text != "" && !labelPattern().MatchString(text) {
		return IsNot(text, "a valid value", labelHint)
	}
	return nil
}
