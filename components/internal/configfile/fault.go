package configfile

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

var (
	ruleInvalidField = rules.Add(errtypes.RuleInfo{
		Rule: "components/field-value", Reason: errtypes.InvalidValue,
		Summary: "A config field has a value with which the program does not start.",
		Bad:     proxyWith("mode: ipvs6"),
		Good:    proxyWith("mode: ipvs"),
	})
	ruleSuspiciousField = rules.Add(errtypes.RuleInfo{
		Rule: "components/suspicious-field-value", Reason: errtypes.InvalidValue,
		Summary: "A config field has a value that the program starts with, but cannot use.",
		Detail:  "The program ignores the value, or logs it and runs without the feature.",
		Bad:     kubeletWith("clusterDNS: [dns.example.com]"),
		Good:    kubeletWith("clusterDNS: [10.96.0.10]"),
	})
	ruleConflictingField = rules.Add(errtypes.RuleInfo{
		Rule: "components/conflicting-fields", Reason: errtypes.Conflict,
		Summary: "Two fields of a component's config contradict each other.",
		Detail:  "A field that is left out counts with its default value.",
		Bad:     kubeletWith("imageGCHighThresholdPercent: 70"),
		Good:    kubeletWith("imageGCHighThresholdPercent: 70\nimageGCLowThresholdPercent: 60"),
	})
	ruleMissingField = rules.Add(errtypes.RuleInfo{
		Rule: "components/missing-field", Reason: errtypes.Required,
		Summary: "A field of a component's config needs another field, which is not set.",
		Bad:     kubeletWith("evictionSoft: {memory.available: 1Gi}"),
		Good:    kubeletWith("evictionSoft: {memory.available: 1Gi}\nevictionSoftGracePeriod: {memory.available: 1m}"),
	})
	ruleWindowsOnly = rules.Add(errtypes.RuleInfo{
		Rule: "components/windows-only-value", Reason: errtypes.InvalidValue,
		Summary: "A config field has a value that works only on Windows.",
		Detail:  "This is an error in a kubeadm file, whose kubelet and kube-proxy configs are also used on Linux nodes.",
		Bad:     proxyWith("mode: kernelspace"),
		Good:    proxyWith("mode: iptables"),
	})
)

// A fault is what one release finds. It becomes a finding once it is known to
// count. Its methods do nothing on nil, which stands for no fault.
type fault struct {
	at            value
	onKey         bool
	related       []value
	rule          *errtypes.RuleInfo
	reason        errtypes.Reason
	severity      errtypes.Severity
	message, hint string
	fix           string
	change        func() error
}

// A faultID is the same for one fault in different releases.
type faultID struct {
	rule  *errtypes.RuleInfo
	field string
}

func (f *fault) id() faultID { return faultID{f.rule, f.at.place.Path()} }

// report records a fault of v. Only the first of each rule is kept.
func (v value) report(rule *errtypes.RuleInfo, reason errtypes.Reason, message, hint string) *fault {
	f := &fault{at: v, rule: rule, reason: reason, message: message, hint: hint}
	ofSeveral := rule == ruleConflictingField || rule == ruleMissingField || rule == ruleFieldNeedsGate
	if r, id := v.run, f.id(); r.found[id] == nil && (!r.Singly || !ofSeveral) {
		r.faults, r.found[id] = append(r.faults, f), f
	}
	return f
}

func (v value) invalid(message, hint string) *fault {
	return v.report(ruleInvalidField, errtypes.InvalidValue, message, hint)
}

// conflicts reports v as contradicting other, or the reverse if v is a default.
// The message must name both.
func (v value) conflicts(other value, message, hint string) *fault {
	if !v.given() {
		v, other = other, v
	}
	f := v.report(ruleConflictingField, errtypes.Conflict, message, hint)
	f.related = []value{other}
	return f
}

// needs reports that v cannot work without what the message names.
func (v value) needs(message, hint string) {
	v.report(ruleMissingField, errtypes.Required, message, hint)
}

func (v value) windowsOnly(hint string) {
	f := v.report(ruleWindowsOnly, errtypes.InvalidValue, phrase.Quote(v.text())+" works only on Windows", hint)
	if !v.run.Kubeadm {
		f.warn()
	}
}

func (f *fault) warn() *fault {
	if f != nil {
		f.severity = errtypes.Warning
	}
	return f
}

// tolerated turns an invalid value into one that the program starts with.
func (f *fault) tolerated(consequence string) *fault {
	if f != nil {
		f.rule, f.message = ruleSuspiciousField, f.message+"; "+consequence
		f.at.run.found[f.id()] = f
	}
	return f.warn()
}

func (f *fault) removable() {
	f.fix, f.change = "remove the field", f.at.place.Delete
}

// judge applies j to a value that is not empty.
func (v value) judge(j schema.Judge) *fault {
	if v.text() == "" {
		return nil
	}
	return v.judgeEvenEmpty(j)
}

// judgeEvenEmpty is judge for an item or an entry, where "" and null stand for no default.
func (v value) judgeEvenEmpty(j schema.Judge) *fault {
	if v.state != plain {
		return nil
	}
	if f := j(v.text()); f != nil {
		return v.adopt(f)
	}
	return nil
}

// adopt reports what a judge found as a fault of v.
func (v value) adopt(found *errtypes.Finding) *fault {
	f := v.report(ruleInvalidField, found.Reason, found.Message, found.Hint)
	f.severity = found.Severity
	return f
}

func (v value) between(least, most int64) *fault {
	if n := v.integer(least); n < least || n > most {
		return v.report(ruleInvalidField, errtypes.OutOfRange, fmt.Sprintf("must be from %d to %d, but is %d", least, most, n), "")
	}
	return nil
}

func (v value) atLeast(least int64) {
	if n := v.integer(least); n < least {
		v.report(ruleInvalidField, errtypes.OutOfRange, fmt.Sprintf("must be at least %d, but is %d", least, n), "")
	}
}

func (v value) lasts(least, most time.Duration) {
	if d := v.duration(); v.given() && (d < least || d > most) {
		v.report(ruleInvalidField, errtypes.OutOfRange, fmt.Sprintf("must be from %s to %s, but is %s", least, most, d), "")
	}
}

func (v value) notNegative() *fault {
	if d := v.duration(); d < 0 {
		return v.report(ruleInvalidField, errtypes.OutOfRange, fmt.Sprintf("must not be negative, but is %s", d), "")
	}
	return nil
}

// oneOf reports a value that is neither empty nor one of the names.
func (v value) oneOf(names ...string) *fault {
	if v.text() == "" {
		return nil
	}
	return v.among(names...)
}

// among is oneOf for an item, which may not be empty.
func (v value) among(names ...string) *fault {
	if v.state != plain {
		return nil
	}
	return v.choice(v.text(), "value", names, func(name string) error { return v.place.Set(yamltree.String(name)) })
}

// keyAmong reports an entry whose key is none of the names.
func (v value) keyAmong(key, noun string, names ...string) *fault {
	f := v.choice(key, noun, names, v.place.Rename)
	if f != nil {
		f.onKey = true
	}
	return f
}

func (v value) choice(text, noun string, names []string, replace func(string) error) *fault {
	if slices.Contains(names, text) {
		return nil
	}
	f := v.invalid(fmt.Sprintf("%s does not know the %s %s", v.run.program, noun, phrase.Quote(text)), "use one of "+phrase.List(names, 6))
	meant := phrase.Closest(text, names)
	if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, text) }); i >= 0 {
		meant = names[i]
		f.fix, f.change = "write "+meant, func() error { return replace(meant) }
	}
	if newest := v.run.facts().newest(); meant != "" {
		f.hint = "did you mean " + meant + "?"
	} else if v.run.release > newest {
		f.warn().hint = fmt.Sprintf("it may have been added after %s; otherwise %s", newest, f.hint)
	}
	return f
}
