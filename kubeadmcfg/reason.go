package kubeadmcfg

import (
	"errors"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// The reasons that only this package reports. [File.Check] gives them as warnings.
const (
	// ReasonUnpinnedVersion means that kubeadm asks the internet which Kubernetes version to install.
	ReasonUnpinnedVersion errtypes.Reason = "UnpinnedVersion"
	// ReasonUnsetCRISocket means that kubeadm has to guess the container runtime.
	ReasonUnsetCRISocket errtypes.Reason = "UnsetCRISocket"
	// ReasonDeprecated means that a setting is deprecated: a later kubeadm will
	// refuse it, or already does.
	ReasonDeprecated errtypes.Reason = "Deprecated"
	// ReasonReplacesDefault means that an extra argument removes a default that clusters rely on.
	ReasonReplacesDefault errtypes.Reason = "ReplacesDefault"
	// ReasonReordered means that some kubeadm releases write a repeated argument in another order.
	ReasonReordered errtypes.Reason = "Reordered"
	// ReasonIgnoredDocument means that kubeadm does not use a document, because the
	// file is for "kubeadm join" or turns kube-proxy off.
	ReasonIgnoredDocument errtypes.Reason = "IgnoredDocument"
)

// fault returns an error that has no place yet.
func fault(reason errtypes.Reason, message, hint string) *errtypes.Finding {
	return &errtypes.Finding{Reason: reason, Message: message, Hint: hint}
}

// broken returns an error of a rule. It has no place yet.
func broken(rule errtypes.Rule, reason errtypes.Reason, message, hint string) *errtypes.Finding {
	return ruled(rule, fault(reason, message, hint))
}

// warn is broken for a warning.
func warn(rule errtypes.Rule, reason errtypes.Reason, message, hint string) *errtypes.Finding {
	return warning(broken(rule, reason, message, hint))
}

// ruled gives f, which may be nil, a rule unless it has one.
func ruled(rule errtypes.Rule, f *errtypes.Finding) *errtypes.Finding {
	if f != nil && f.Rule == "" {
		f.Rule = rule
	}
	return f
}

// warning lowers the severity of f.
func warning(f *errtypes.Finding) *errtypes.Finding {
	f.Severity = errtypes.Warning
	return f
}

// placed returns f with the path and position of at.
func placed(f *errtypes.Finding, at yamltree.Place) *errtypes.Finding {
	f.Field = at.Path()
	f.Position, f.End = at.Range()
	return f
}

// refusal returns the error for an argument that is not fit to be written at
// at. It has no position, because the file is not at fault.
func refusal(f *errtypes.Finding, at yamltree.Place) error {
	f.Severity, f.Field = errtypes.Error, at.Path()
	return f
}

// findingIn returns the finding in err, or nil.
func findingIn(err error) *errtypes.Finding {
	var f *errtypes.Finding
	errors.As(err, &f)
	return f
}
