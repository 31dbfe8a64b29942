package kube

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/clustercfg/clustercfg/errtypes"
)

// ToErrorList returns the findings of severity Error as apimachinery's field
// errors, for an admission webhook or apierrors.NewInvalid. Their fields are
// put under parent, which may be nil. Each has no value, and has the finding's
// position, message and hint as its detail. To convert an error, pass
// errtypes.FindingsOf(err).
func ToErrorList(findings errtypes.Findings, parent *field.Path) field.ErrorList {
	var list field.ErrorList
	for _, f := range findings {
		if f.Severity != errtypes.Error {
			continue
		}
		path := f.Field
		switch {
		case parent == nil:
		case path == "" || path[0] == '[':
			path = parent.String() + path
		default:
			path = parent.String() + "." + path
		}
		f.Field = ""
		list = append(list, &field.Error{Type: errorType(f.Reason), Field: path, BadValue: field.OmitValueType{}, Detail: f.Error()})
	}
	return list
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
