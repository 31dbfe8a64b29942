package objref

import (
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// Each function here judges one part by its syntax, and then names the common
// mistakes. Only the syntax decides whether there is a finding.

func (r Rule) checkGroup(ref Ref) *errtypes.Finding {
	if r.Versioned {
		return r.checkAPIVersion(ref.APIVersion)
	}
	s, value := r.groupSyntax(), r.groupOf(ref)
	f := s.check(r.groupKey(), value, ReasonInvalidGroup)
	if f == nil {
		return nil
	}
	switch group, version, _ := strings.Cut(value, "/"); {
	case isUsualVersion(value):
		f.Message = phrase.Quote(value) + " is a version, not a group"
	case group != "" && s.allows(group) && versionName.allows(version):
		f.Message, f.Hint = phrase.Quote(value)+" includes a version", "write "+group
	case value != "" && anyGroup.allows(value):
		f.Message = phrase.Quote(value) + " has no dot, so it is not the group of a custom resource"
	}
	return f
}

func (r Rule) checkAPIVersion(value string) *errtypes.Finding {
	s := r.groupSyntax()
	f := s.check("apiVersion", value, ReasonInvalidAPIVersion)
	if f == nil {
		return nil
	}
	switch group, version, _ := strings.Cut(value, "/"); {
	case isUsualVersion(strings.TrimPrefix(value, "/")):
		f.Message = phrase.Quote(value) + " has no group"
	case version == "" && s.allows(group+"/v1"):
		f.Message, f.Hint = phrase.Quote(value)+" has no version", "add the version that the cluster serves, as in "+group+"/v1"
	case value != "" && anyAPIVersion.allows(value):
		f.Message = phrase.Quote(group) + " has no dot, so it is not the group of a custom resource"
	}
	return f
}

func isUsualVersion(s string) bool { return anyGroup.except().MatchString(s) }

func (r Rule) checkKind(ref Ref) *errtypes.Finding {
	f := r.kindSyntax().check("kind", ref.Kind, ReasonInvalidKind)
	if f == nil || ref.Kind == "" || anyKind.tooLong(ref.Kind) {
		return f
	}
	kind, group, _ := strings.Cut(ref.Kind, ".")
	near, isNear := r.nearest(GroupKind{r.groupOf(ref), ref.Kind})
	switch {
	case isNear:
		f.Hint = "did you mean " + near.Kind + "?"
	case anyKind.allows(ref.Kind):
		f.Message, f.Hint = phrase.Quote(ref.Kind)+" does not start with a capital", "give the kind as its manifests spell it, not the name of the resource"
	case r.kindSyntax().allows(kind) && subdomainName.allows(group):
		f.Message, f.Hint = phrase.Quote(ref.Kind)+" includes a group", "write "+kind
	}
	return f
}

func (r Rule) checkName(value string) *errtypes.Finding {
	s := r.nameSyntax()
	f := s.check("name", value, ReasonInvalidName)
	if prefix, name, _ := strings.Cut(value, "/"); f != nil && prefix != "" && s.allows(name) {
		f.Message, f.Hint = phrase.Quote(value)+" includes a namespace or kind", "write "+name
	}
	return f
}

// checkKinds judges a list that is about to go into a schema or manifest, with
// the given syntax for its groups. What passes is safe inside a CEL string.
func checkKinds(kinds []GroupKind, groups syntax) errtypes.Findings {
	var findings errtypes.Findings
	for i, gk := range kinds {
		at := "kinds[" + strconv.Itoa(i) + "]"
		findings = appendFound(findings,
			groups.check(at+".group", gk.Group, ReasonInvalidGroup),
			anyKind.check(at+".kind", gk.Kind, ReasonInvalidKind))
	}
	return findings
}

// checkSelf judges the rule: a kind or a default that it could never accept is a
// mistake. What passes is safe inside a CEL string.
func (r Rule) checkSelf() errtypes.Findings {
	groups := Rule{CustomOnly: r.CustomOnly}.groupSyntax()
	findings := checkKinds(r.Kinds, groups)
	if r.DefaultGroup != "" {
		findings = appendFound(findings, groups.check("defaultGroup", r.DefaultGroup, ReasonInvalidGroup))
	}
	if r.DefaultKind != "" {
		findings = appendFound(findings, r.kindSyntax().check("defaultKind", r.DefaultKind, ReasonInvalidKind))
	}
	if r.Versioned && (r.APIGroupKey || r.DefaultGroup != "") {
		findings = append(findings, errtypes.Finding{
			Reason: errtypes.Conflict, Field: "versioned", Message: "a reference with an apiVersion has no group key and no default group",
		})
	}
	return findings
}

func appendFound(findings errtypes.Findings, results ...*errtypes.Finding) errtypes.Findings {
	for _, f := range results {
		if f != nil {
			findings = append(findings, *f)
		}
	}
	return findings
}
