package objref

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// A Target is the reference that a policy guards.
type Target struct {
	// APIVersion is the group and version in which Path holds, such as
	// "karpenter.sh/v1". The server converts requests in other versions to it.
	APIVersion string
	// Resource is the plural name of the resource, such as "nodepools".
	Resource string
	// Path leads to the reference, such as "spec.template.spec.nodeClassRef". It
	// cannot pass through a list.
	Path string
}

// fieldPath is what CEL can select with dots. It reads the excepted words as
// literals and operators.
var fieldPath = newSyntax(`^[A-Za-z][A-Za-z0-9]*(\.[A-Za-z][A-Za-z0-9]*)*$`, `(^|\.)(true|false|null|in)(\.|$)`, 0,
	"field names in letters and digits, joined by dots, such as spec.nodeClassRef")

type policySpec struct {
	FailurePolicy string `json:"failurePolicy"`
	ParamKind     struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
	} `json:"paramKind"`
	MatchConstraints struct {
		ResourceRules []resourceRule `json:"resourceRules"`
	} `json:"matchConstraints"`
	MatchConditions []namedExpression `json:"matchConditions"`
	Variables       []namedExpression `json:"variables"`
	Validations     []policyCheck     `json:"validations"`
}

type resourceRule struct {
	APIGroups   []string `json:"apiGroups"`
	APIVersions []string `json:"apiVersions"`
	Resources   []string `json:"resources"`
	Operations  []string `json:"operations"`
}

type namedExpression struct {
	Name       string `json:"name"`
	Expression string `json:"expression"`
}

type policyCheck struct {
	Expression        string `json:"expression"`
	Message           string `json:"message"`
	MessageExpression string `json:"messageExpression,omitempty"`
}

type bindingSpec struct {
	PolicyName        string   `json:"policyName"`
	ValidationActions []string `json:"validationActions"`
	ParamRef          struct {
		Name                    string `json:"name"`
		ParameterNotFoundAction string `json:"parameterNotFoundAction"`
	} `json:"paramRef"`
}

// Policy returns, as JSON, a ValidatingAdmissionPolicy and its binding that
// enforce the rule on target. They accept r.Kinds and the kinds in the registry,
// and no others. Several targets may share a registry; see [Registry] for the
// order of installation.
//
// A request passes if it has no reference at the path, or leaves the reference
// as it was, so objects that are already wrong can still be edited and deleted.
// Both manifests are named after the target.
func (r Rule) Policy(target Target, registry Registry) (policy, binding json.RawMessage, err error) {
	if err := slices.Concat(r.checkSelf(), target.check(), registry.check()).Err(); err != nil {
		return nil, nil, err
	}
	const api = "admissionregistration.k8s.io/v1"
	meta := metadata{target.name()}
	policy, err = encode(manifest[policySpec]{api, "ValidatingAdmissionPolicy", meta, r.policySpec(target, registry)})
	if err != nil {
		return nil, nil, err
	}
	bound := bindingSpec{PolicyName: meta.Name, ValidationActions: []string{"Deny"}}
	bound.ParamRef.Name, bound.ParamRef.ParameterNotFoundAction = registry.Name, "Deny"
	binding, err = encode(manifest[bindingSpec]{api, "ValidatingAdmissionPolicyBinding", meta, bound})
	return policy, binding, err
}

func (r Rule) policySpec(target Target, registry Registry) policySpec {
	now, was := "object"+target.selector(), "oldObject"+target.selector()
	spec := policySpec{
		FailurePolicy: "Fail",
		MatchConditions: []namedExpression{
			{"has-reference", now + ".hasValue()"},
			{"reference-changed", "oldObject == null || " + now + " != " + was},
		},
		Variables: []namedExpression{
			{"ref", r.celParts(now)},
			{"group", r.celGroup("variables.ref")},
			{"kind", "variables.ref.kind + (variables.group == '' ? '' : '.' + variables.group)"},
			{"known", r.celKnown()},
		},
		Validations: r.policyChecks(target.Path),
	}
	if r.Immutability != Mutable {
		spec.Variables = append(spec.Variables,
			namedExpression{"isNew", "oldObject == null || !" + was + ".hasValue()"},
			namedExpression{"old", r.celParts(was)})
	}
	group, version := target.groupVersion()
	spec.ParamKind.APIVersion, spec.ParamKind.Kind = registry.apiVersion(), registryKind
	spec.MatchConstraints.ResourceRules = []resourceRule{
		{[]string{group}, []string{version}, []string{target.Resource}, []string{"CREATE", "UPDATE"}},
	}
	return spec
}

// policyChecks returns the syntax checks first, because the server reports only
// the first that fails.
func (r Rule) policyChecks(path string) []policyCheck {
	var checks []policyCheck
	for _, p := range r.parts() {
		if p.key == "kind" { // The registry decides, as Kinds does in Go.
			p.syntax = anyKind
		}
		checks = append(checks, policyCheck{Expression: p.cel("variables.ref." + p.key), Message: phrase.Field(path, p.key) + " " + p.requirement()})
	}
	checks = append(checks, policyCheck{
		Expression: "variables.kind in variables.known",
		Message:    path + ": the kind is not registered",
		MessageExpression: "'" + path + ": ' + variables.kind + ' is not registered; ' + " +
			"(variables.known.size() == 0 ? 'no kinds are' : 'the known kinds are ' + variables.known.join(', '))",
	})
	for _, v := range r.celUnchanged("variables.ref", "variables.old") {
		checks = append(checks, policyCheck{Expression: "variables.isNew || " + v.Rule, Message: path + ": " + v.Message})
	}
	return checks
}

// celParts returns an expression for a map of the parts of the optional
// reference ref, in which a missing part has its default, or is empty.
func (r Rule) celParts(ref string) string {
	var entries []string
	for _, p := range r.parts() {
		entries = append(entries, fmt.Sprintf("'%[1]s': string(%[2]s.?%[1]s.orValue('%[3]s'))", p.key, ref, p.fallback))
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

// celKnown returns an expression for the accepted kinds, each in the form of
// GroupKind.String.
func (r Rule) celKnown() string {
	registered := "params.?spec.?kinds.orValue([]).map(k, k.group == '' ? k.kind : k.kind + '.' + k.group)"
	if len(r.Kinds) == 0 {
		return registered
	}
	own := make([]string, len(r.Kinds))
	for i, gk := range r.Kinds {
		own[i] = "'" + gk.String() + "'"
	}
	return "[" + strings.Join(own, ", ") + "] + " + registered
}

// selector returns the path as CEL's optional field selections.
func (t Target) selector() string { return ".?" + strings.ReplaceAll(t.Path, ".", ".?") }

func (t Target) groupVersion() (group, version string) {
	if group, version, ok := strings.Cut(t.APIVersion, "/"); ok {
		return group, version
	}
	return "", t.APIVersion
}

// name returns a name such as "nodeclaims.karpenter.sh.spec.nodeclassref".
func (t Target) name() string {
	name := t.Resource
	if group, _ := t.groupVersion(); group != "" {
		name += "." + group
	}
	return name + "." + strings.ToLower(t.Path)
}

func (t Target) check() errtypes.Findings {
	findings := appendFound(nil,
		anyAPIVersion.check("target.apiVersion", t.APIVersion, ReasonInvalidAPIVersion),
		labelName.check("target.resource", t.Resource, errtypes.InvalidValue),
		fieldPath.check("target.path", t.Path, errtypes.InvalidValue))
	if len(findings) == 0 && subdomainName.tooLong(t.name()) {
		return errtypes.Findings{{
			Reason:  errtypes.OutOfRange,
			Field:   "target",
			Message: "the resource, group and path make a policy name of more than " + strconv.Itoa(maxSubdomain) + " characters",
		}}
	}
	return findings
}
