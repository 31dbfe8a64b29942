package kubeflags

import (
	"fmt"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/factfile"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

const (
	unproven = "It is only a warning for a release that clustercfg knows from its documentation or source alone, or does not know yet."
	dated    = "The program exits at start. The finding names the release that removed it. With no release given, it is a warning."
)

var (
	ruleUnknownFlag = rules.Add(errtypes.RuleInfo{
		Rule: "components/unknown-flag", Reason: errtypes.UnknownField,
		Summary: "The program has no such flag.",
		Detail:  unproven,
		Bad:     apiServerWith("audit-log-max-age=30"),
		Good:    apiServerWith("audit-log-maxage=30"),
	})
	ruleRemovedFlag = rules.Add(errtypes.RuleInfo{
		Rule: "components/removed-flag", Reason: errtypes.UnsupportedVersion,
		Summary: "The flag has been removed.",
		Detail:  dated,
		Bad:     apiServerWith("cloud-provider=external", "v=2"),
		Good:    apiServerWith("v=2"),
	})
	ruleFlagTooNew = rules.Add(errtypes.RuleInfo{
		Rule: "components/flag-too-new", Reason: errtypes.UnsupportedVersion,
		Summary: "The flag was added in a later release.",
		Detail:  unproven,
		Bad:     apiServerWith("coordinated-leadership-lease-duration=15s", "v=2"),
		Good:    apiServerWith("v=2"),
	})
	ruleUnknownGate = rules.Add(errtypes.RuleInfo{
		Rule: "components/unknown-gate", Reason: errtypes.UnknownField,
		Summary: "The program has no such feature gate.",
		Detail:  unproven,
		Bad:     apiServerWith("feature-gates=ImageVolumes=true"),
		Good:    apiServerWith("feature-gates=ImageVolume=true"),
	})
	ruleRemovedGate = rules.Add(errtypes.RuleInfo{
		Rule: "components/removed-gate", Reason: errtypes.UnsupportedVersion,
		Summary: "The feature gate has been removed.",
		Detail:  dated,
		Bad:     apiServerWith("feature-gates=DryRun=true,ImageVolume=true"),
		Good:    apiServerWith("feature-gates=ImageVolume=true"),
	})
	ruleGateTooNew = rules.Add(errtypes.RuleInfo{
		Rule: "components/gate-too-new", Reason: errtypes.UnsupportedVersion,
		Summary: "The feature gate was added in a later release.",
		Detail:  unproven,
		Bad:     apiServerWith("feature-gates=EnvFiles=true,ImageVolume=true"),
		Good:    apiServerWith("feature-gates=ImageVolume=true"),
	})
	ruleUnknownPlugin = rules.Add(errtypes.RuleInfo{
		Rule: "components/unknown-plugin", Reason: errtypes.UnknownField,
		Summary: "The API server has no such admission plugin.",
		Detail:  unproven,
		Bad:     apiServerWith("enable-admission-plugins=NodeRestriction,AlwaysPullImage"),
		Good:    apiServerWith("enable-admission-plugins=NodeRestriction,AlwaysPullImages"),
	})
	ruleRemovedPlugin = rules.Add(errtypes.RuleInfo{
		Rule: "components/removed-plugin", Reason: errtypes.UnsupportedVersion,
		Summary: "The admission plugin has been removed.",
		Detail:  dated,
		Bad:     apiServerWith("enable-admission-plugins=NodeRestriction,PodSecurityPolicy"),
		Good:    apiServerWith("enable-admission-plugins=NodeRestriction,PodSecurity"),
	})
	rulePluginTooNew = rules.Add(errtypes.RuleInfo{
		Rule: "components/plugin-too-new", Reason: errtypes.UnsupportedVersion,
		Summary: "The admission plugin was added in a later release.",
		Detail:  unproven,
		Bad:     apiServerWith("enable-admission-plugins=NodeRestriction,NodeDeclaredFeatureValidator"),
		Good:    apiServerWith("enable-admission-plugins=NodeRestriction"),
	})
)

// nouns holds what findings call each kind of name, and their rules.
var nouns = map[factfile.Kind]struct {
	noun                     string
	unknown, removed, tooNew *errtypes.RuleInfo
}{
	factfile.Flag:   {"flag", ruleUnknownFlag, ruleRemovedFlag, ruleFlagTooNew},
	factfile.Gate:   {"feature gate", ruleUnknownGate, ruleRemovedGate, ruleGateTooNew},
	factfile.Plugin: {"admission plugin", ruleUnknownPlugin, ruleRemovedPlugin, rulePluginTooNew},
}

// spell returns a name that some release has, as messages write it.
func spell(kind factfile.Kind, name string) string {
	if kind == factfile.Flag {
		return "--" + name
	}
	return name
}

// maxSuggested bounds the search for near spellings in a huge list.
const maxSuggested = 200

// absent returns the problem with a name that the release lacks. If the name
// differs from one that it has only by case or dashes, that one is returned too.
func (j *judge) absent(arg int, kind factfile.Kind, name string, h history) (p Problem, meant string) {
	n, owners := nouns[kind], j.owners(kind, name)
	p = Problem{Arg: arg, Rule: n.unknown}
	switch h.status {
	case removed:
		p.Rule = n.removed
		p.Message = fmt.Sprintf("%s refuses %s, which was removed %s", j.Program, spell(kind, name), h.when)
		if j.Release == 0 {
			p.Severity = errtypes.Warning
			p.Message = fmt.Sprintf("%s was removed %s", spell(kind, name), h.when)
		}
		return p, ""
	case tooNew:
		p.Rule = n.tooNew
		p.Message = fmt.Sprintf("%s has no %s %s, which was added %s", j.Program, n.noun, spell(kind, name), h.when)
		p.Hint = "remove it until the cluster is upgraded"
		if !h.proven {
			p.Severity = errtypes.Warning
		}
		return p, ""
	}
	near := ""
	if len(j.problems) < maxSuggested {
		near = phrase.Closest(name, j.facts().Names(j.Component, kind))
	}
	p.Message = fmt.Sprintf("%s has no %s %s", j.Program, n.noun, quoteName(name))
	switch {
	case len(owners) > 0:
		p.Hint = fmt.Sprintf("it is a %s of %s", n.noun, phrase.List(owners, len(owners)))
	case near != "":
		p.Hint = fmt.Sprintf("did you mean %s?", near)
		if fold(near) == fold(name) {
			meant = near
		}
	}
	// Every release brings dozens of gates, so with no release an unknown one may
	// just be newer than the facts.
	if j.Release != 0 && !h.proven || j.Release == 0 && kind != factfile.Flag && p.Hint == "" {
		p.Severity = errtypes.Warning
		p.Message = fmt.Sprintf("%s is not known to have the %s %s", j.Program, n.noun, quoteName(name))
	}
	return p, meant
}

func fold(name string) string {
	return strings.ToLower(strings.NewReplacer("-", "", "_", "", " ", "").Replace(name))
}

// Shown returns a name up to the first character that no name has. What follows
// may be a value that a slip has joined to it, and so a credential.
func Shown(name string) string {
	rest := strings.TrimLeft(strings.TrimLeft(name, " "), "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.")
	if len(rest) > 1 {
		name = name[:len(name)-len(rest)] + "..."
	}
	return name
}

func quoteName(name string) string { return phrase.Quote(Shown(name)) }
