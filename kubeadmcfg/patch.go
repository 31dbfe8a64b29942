package kubeadmcfg

import (
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/patch"
)

// PatchOptions are the options of [File.Patch].
type PatchOptions struct {
	// Kind is the target of a patch that names none, such as a bare list of
	// operations. It can be left out if the file has only one document.
	Kind Kind
	// Name is the file name in findings about the patch itself, which tells them from
	// those about the config. The default is "patch".
	Name string
	// ReplaceLists makes a list in a merge patch take the place of the whole list, as
	// RFC 7386 has it, and a value of feature-gates that of all gates. It also lets the
	// operation "add" overwrite what is there. Warnings say what was dropped.
	ReplaceLists bool
	// MergeByName exempts extra arguments, volumes and environment variables from
	// ReplaceLists.
	MergeByName bool
	// SkipUnmatched passes over a patch for a kind or an API version that the file
	// does not have, with a warning, instead of failing.
	SkipUnmatched bool
}

// Patch applies the patches in a YAML or JSON stream, in order and as one edit.
// Each document of the stream is one of:
//
//   - A merge patch (RFC 7386): a part of a document with its kind. null removes
//     a field.
//   - A JSON patch (RFC 6902): a list of operations.
//   - A JSON patch with its target, as kind and kinder write it: a mapping of
//     "kind", optionally "group" and "version", and "patch", which holds the
//     operations as a list or as text. A list of such mappings will also do.
//
// A patch applies to the document of its kind, and if it names an API version, only
// to that version. A patch that matches nothing is an error. So is one that adds a
// mistyped key, or a value, argument or gate that [File.Set] would refuse. Whether
// fields agree with one another is left to [File.Edit] and [File.Check], because it
// may take several patches to make them agree.
//
// A merge patch keeps what it does not name. Extra arguments, volumes, environment
// variables, SANs, taints, phases and preflight errors are merged item by item, and
// feature-gates, node-labels and runtime-config pair by pair. A patch that would drop
// items of any other list fails with [ReasonDropped]. Without an apiVersion, extra
// arguments may have either form, and are converted.
//
// The findings are warnings, with their lines in the patch.
//
// Unlike other edits, a JSON patch that appends, moves or removes does so again,
// or fails, when it is repeated.
func (f *File) Patch(data []byte, opts PatchOptions) (errtypes.Findings, error) {
	return patch.Apply(f.docs(), data, patch.Options(opts))
}
