package kubeadmcfg

import (
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/patch"
)

// PatchOptions are the options of [File.Patch] and [File.ApplyPatch].
type PatchOptions struct {
	// Kind is the target of a patch that names none, such as a bare list of
	// operations. It can be left out if the file has only one document.
	Kind Kind
	// Name is the file name in errors about the patch itself, which tells them from
	// errors about the config. The default is "patch". A patch that is read from an
	// open file has the file's name instead.
	Name string
	// MergeByName merges a merge patch's list of extra arguments, volumes or
	// environment variables into the file's, instead of replacing it. The patch's
	// items replace those of the same name, and the others stay.
	MergeByName bool
	// SkipUnmatched passes over a patch for a kind or an API version that the file
	// does not have, instead of failing.
	SkipUnmatched bool
}

// Patch applies the patches in a YAML or JSON stream, in order and as one edit.
// Each document of the stream is one of:
//
//   - A merge patch (RFC 7386): a part of a document with its kind. null removes
//     a field, and a list replaces the whole list.
//   - A JSON patch (RFC 6902): a list of operations.
//   - A JSON patch with its target, as kind and kinder write it: a mapping of
//     "kind", optionally "group" and "version", and "patch", which holds the
//     operations as a list or as text. A list of such mappings will also do.
//
// A patch applies to the document of its kind, and if it names an API version, only
// to that version. A patch that matches nothing is an error. So is one that adds a
// mistyped key, or a value that kubeadm would refuse whatever the other fields
// hold. Whether fields agree with one another is left to [File.Check], because it
// may take several patches to make them agree.
//
// In a merge patch with no apiVersion, extra arguments are converted to the form
// of the target. A mapping then sets each flag that it names, and keeps the others.
//
// Unlike other edits, a JSON patch that appends, moves or removes does so again,
// or fails, when it is repeated.
func (f *File) Patch(data []byte, opts PatchOptions) (errtypes.Findings, error) {
	return patch.Apply(f.docs(), data, patch.Options(opts))
}
