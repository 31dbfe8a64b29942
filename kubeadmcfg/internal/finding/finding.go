// Package finding makes the findings and refusals of kubeadmcfg, and lists its rules.
package finding

import (
	"cmp"
	"errors"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// Gravest returns the first error among the findings, or else the first warning.
func Gravest(findings ...*errtypes.Finding) (first *errtypes.Finding) {
	for _, f := range findings {
		if f != nil && f.Severity == errtypes.Error {
			return f
		}
		first = cmp.Or(first, f)
	}
	return first
}

// The reasons that package kubeadmcfg exports and describes.
const (
	ReasonUnpinnedVersion errtypes.Reason = "UnpinnedVersion"
	ReasonDeprecated      errtypes.Reason = "Deprecated"
	ReasonReordered       errtypes.Reason = "Reordered"
	ReasonIgnoredDocument errtypes.Reason = "IgnoredDocument"
	ReasonDropped         errtypes.Reason = "Dropped"
	ReasonSkippedRelease  errtypes.Reason = "SkippedRelease"
)

// New returns an error that has no place yet.
func New(reason errtypes.Reason, message, hint string) *errtypes.Finding {
	return &errtypes.Finding{Reason: reason, Message: message, Hint: hint}
}

// Warning lowers the severity of f.
func Warning(f *errtypes.Finding) *errtypes.Finding {
	f.Severity = errtypes.Warning
	return f
}

// At returns f with the path and position of at.
func At(f *errtypes.Finding, at yamltree.Place) *errtypes.Finding {
	f.Field = at.Path()
	f.Position, f.End = at.Range()
	return f
}

// Refusal returns the error for an argument that is not fit to be written at
// at. It has no position, because the file is not at fault.
func Refusal(f *errtypes.Finding, at yamltree.Place) error {
	f.Severity, f.Field = errtypes.Error, at.Path()
	return f
}

// OfEdit returns the faults in what a setter has written as its refusal, which Force lifts.
// They lose their positions, because that text is discarded.
func OfEdit(faults error) error {
	var refusal errtypes.Findings
	for _, f := range errtypes.FindingsOf(faults) {
		refusal = append(refusal, errtypes.Finding{Reason: f.Reason, Rule: f.Rule, Field: f.Field, Message: f.Message, Hint: f.Hint})
	}
	return gate.NeedsForce(refusal.Err())
}

// In returns the finding in err, or nil.
func In(err error) *errtypes.Finding {
	var f *errtypes.Finding
	errors.As(err, &f)
	return f
}

// Invalid returns an error about a value that has no place yet.
func Invalid(message, hint string) *errtypes.Finding {
	return New(errtypes.InvalidValue, message, hint)
}

// Because gives f a more exact reason than that of its rule.
func Because(reason errtypes.Reason, f *errtypes.Finding) *errtypes.Finding {
	f.Reason = reason
	return f
}
