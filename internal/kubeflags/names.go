package kubeflags

import (
	"fmt"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/kubefacts"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// nouns holds what findings call each kind of name, and their rules.
var nouns = map[kubefacts.Kind]struct {
	noun                     string
	unknown, removed, tooNew errtypes.Rule
}{
	kubefacts.Flag:   {"flag", ruleUnknownFlag, ruleRemovedFlag, ruleFlagTooNew},
	kubefacts.Gate:   {"feature gate", ruleUnknownGate, ruleRemovedGate, ruleGateTooNew},
	kubefacts.Plugin: {"admission plugin", ruleUnknownPlugin, ruleRemovedPlugin, rulePluginTooNew},
}

// spell returns a name that some release has, as messages write it.
func spell(kind kubefacts.Kind, name string) string {
	if kind == kubefacts.Flag {
		return "--" + name
	}
	return name
}

// maxSuggested bounds the search for near spellings in a huge list.
const maxSuggested = 200

// absent returns the problem with a name that the release lacks. If the name
// differs from one that it has only by case or dashes, that one is returned too.
func (j *judge) absent(arg int, kind kubefacts.Kind, name string, h history) (p problem, meant string) {
	n, owners := nouns[kind], j.owners(kind, name)
	p = problem{arg: arg, rule: n.unknown, reason: errtypes.UnknownField}
	switch h.status {
	case removed:
		p.rule, p.reason = n.removed, errtypes.UnsupportedVersion
		p.message = fmt.Sprintf("%s does not start with the %s %s, which was removed %s", j.Program, n.noun, spell(kind, name), h.when)
		if j.Release == 0 {
			p.severity = errtypes.Warning
			p.message = fmt.Sprintf("%s's %s %s was removed %s", j.Component, n.noun, spell(kind, name), h.when)
		}
		return p, ""
	case tooNew:
		p.rule, p.reason = n.tooNew, errtypes.UnsupportedVersion
		p.message = fmt.Sprintf("%s has no %s %s, which was added %s", j.Program, n.noun, spell(kind, name), h.when)
		p.hint = "remove it until the cluster is upgraded"
		if !h.proven {
			p.severity = errtypes.Warning
		}
		return p, ""
	}
	near := ""
	if len(j.problems) < maxSuggested {
		near = phrase.Closest(name, j.facts().Names(j.Component, kind))
	}
	p.message = fmt.Sprintf("%s has no %s %s", j.Program, n.noun, phrase.Quote(name))
	switch {
	case len(owners) > 0:
		p.hint = fmt.Sprintf("it is a %s of %s", n.noun, phrase.List(owners, len(owners)))
	case near != "":
		p.hint = fmt.Sprintf("did you mean %s?", near)
		if fold(near) == fold(name) {
			meant = near
		}
	}
	// Every release brings dozens of gates, so with no release an unknown one may
	// just be newer than the facts.
	if j.Release != 0 && !h.proven || j.Release == 0 && kind != kubefacts.Flag && p.hint == "" {
		p.severity = errtypes.Warning
		p.message = fmt.Sprintf("%s is not known to have the %s %s, and an unknown one stops it from starting", j.Program, n.noun, phrase.Quote(name))
	}
	return p, meant
}

func fold(name string) string {
	return strings.ToLower(strings.NewReplacer("-", "", "_", "", " ", "").Replace(name))
}
