package kubeadmcfg

import (
	"errors"
	"regexp"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// The reasons that only this package reports. [File.Check] gives them as warnings.
const (
	// ReasonUnpinnedVersion means that kubeadm asks the internet which Kubernetes version to install.
	ReasonUnpinnedVersion errtypes.Reason = "UnpinnedVersion"
	// ReasonUnsetCRISocket means that kubeadm has to guess the container runtime.
	ReasonUnsetCRISocket errtypes.Reason = "UnsetCRISocket"
	// ReasonDeprecated means that a later kubeadm will refuse, or does refuse, what is written.
	ReasonDeprecated errtypes.Reason = "Deprecated"
	// ReasonReplacesDefault means that an extra argument removes a default that clusters rely on.
	ReasonReplacesDefault errtypes.Reason = "ReplacesDefault"
	// ReasonReordered means that some kubeadm releases write a repeated argument in another order.
	ReasonReordered errtypes.Reason = "Reordered"
	// ReasonIgnoredDocument means that the file is for "kubeadm join", which does not read the document.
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

// credential matches a bootstrap token or a certificate key. A slip of the hand
// can put one anywhere, such as in a key or a host, and those are quoted. The
// last form is for a pasted command that was cut to length.
var credential = regexp.MustCompile(`[a-z0-9]{6}\.[a-z0-9]{16}\b|[0-9a-fA-F]{40,}|--(token|certificate-key)[ =][\w.]+`)

var quoted = regexp.MustCompile(`"(\\.|[^"\\])*"`)

// hideValue hides the rest of a quoted key such as "password=x".
func hideValue(key string) string {
	if name, _, hasValue := strings.Cut(key, "="); hasValue {
		return name + `=<hidden>"`
	}
	return key
}

func redact(findings errtypes.Findings) errtypes.Findings {
	for i := range findings {
		f := &findings[i]
		for _, text := range []*string{&f.Field, &f.Message, &f.Hint} {
			*text = credential.ReplaceAllLiteralString(quoted.ReplaceAllStringFunc(*text, hideValue), "<hidden>")
		}
	}
	return findings
}

// redacted is redact for an error that consists of findings.
func redacted(err error) error {
	if findings := errtypes.FindingsOf(err); len(findings) > 0 {
		return redact(findings).Err()
	}
	return err
}
