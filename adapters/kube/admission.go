package kube

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/clustercfg/clustercfg/errtypes"
)

// An Admission turns the outcome of a check into the answer of a validating webhook.
type Admission struct {
	// Parent is the field of your object that holds the document. It may be nil.
	Parent *field.Path
	// Fields has the fields of your object from which parts of the document were made,
	// by the paths of those parts, such as "networking.podSubnet". The longest match
	// counts. Other findings go under Parent.
	Fields map[string]*field.Path
}

// Judge returns the warnings and errors of a report, and of the error that came with
// it or in place of it. Admit the object only if errs is empty. That is never so if
// err is not nil, even if it holds no finding. No error has a value in it.
func (a Admission) Judge(report errtypes.Report, err error) (warnings []string, errs field.ErrorList) {
	refusals := errtypes.FindingsOf(err)
	for _, f := range slices.Concat(report.Findings, refusals) {
		// A bare "4:25:" means nothing in the answer to a request.
		if f.Line > 0 {
			f.Message = fmt.Sprintf("line %d: %s", f.Line, cmp.Or(f.Message, string(f.Reason)))
		}
		f.Field, f.Position = a.path(f.Field), errtypes.Position{File: f.File}
		if f.Severity == errtypes.Warning {
			warnings = append(warnings, f.Error())
			continue
		}
		e := &field.Error{Type: errorType(f.Reason), Field: f.Field, BadValue: field.OmitValueType{}}
		f.Field = ""
		e.Detail, errs = f.Error(), append(errs, e)
	}
	if err != nil && refusals.Err() == nil {
		errs = append(errs, &field.Error{Type: field.ErrorTypeInternal, Field: a.path(""), BadValue: field.OmitValueType{}, Detail: err.Error()})
	}
	return warnings, errs
}

// path returns the field of the object for a path in the document.
func (a Admission) path(inner string) string {
	for end := len(inner); end > 0; end = strings.LastIndexAny(inner[:end], ".[") {
		if outer := a.Fields[inner[:end]]; outer != nil {
			return outer.String() + inner[end:]
		}
	}
	switch {
	case a.Parent == nil:
		return inner
	case inner == "" || inner[0] == '[':
		return a.Parent.String() + inner
	}
	return a.Parent.String() + "." + inner
}

// ToErrorList returns the findings of severity Error as field errors under parent,
// which may be nil. For an error, which need not hold a finding, use [Admission.Judge].
func ToErrorList(findings errtypes.Findings, parent *field.Path) field.ErrorList {
	_, errs := Admission{Parent: parent}.Judge(errtypes.Report{Findings: findings}, nil)
	return errs
}

func errorType(reason errtypes.Reason) field.ErrorType {
	switch reason {
	case errtypes.Required, errtypes.Empty:
		return field.ErrorTypeRequired
	case errtypes.NotFound:
		return field.ErrorTypeNotFound
	case errtypes.Duplicate, errtypes.DuplicateKey:
		return field.ErrorTypeDuplicate
	case errtypes.WrongType:
		return field.ErrorTypeTypeInvalid
	case errtypes.Unsupported, errtypes.UnsupportedVersion:
		return field.ErrorTypeNotSupported
	case errtypes.UnknownField:
		return field.ErrorTypeForbidden
	case errtypes.TooLarge:
		return field.ErrorTypeTooLong
	default:
		return field.ErrorTypeInvalid
	}
}
