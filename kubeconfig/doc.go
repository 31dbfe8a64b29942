// Package kubeconfig edits, merges, checks and safely saves kubeconfig files.
//
// [Parse] gives a [File]. [EditFile] edits one on disk under client-go's lock, and
// [EditIn] one in any store. [EditList] does the same for the several files of a
// KUBECONFIG variable. They refuse an edit that brings in an error. A File and a
// [List] both hold a [Config], which has the methods that read and edit.
//
// [New] and [Issue] make a kubeconfig. [Config.Check] finds what would stop kubectl
// from connecting, such as an expired certificate. [Config.Summaries],
// [Config.Remove] and [Config.Prune] keep a long file tidy.
//
// Every edit keeps to one contract:
//
//   - It changes only the bytes of its target. Comments, order, quoting,
//     indentation, line endings, JSON layout and unknown fields stay, and new
//     text imitates its neighbours.
//   - It is verified: read as client-go reads it, the result differs at the
//     target and nowhere else.
//   - If it fails, or is repeated, it changes nothing.
//   - A missing or ambiguous target is an error that lists the candidates. So
//     is an edit that a YAML anchor would carry to other fields.
//
// Errors about the input are [errtypes.Finding] values with a field and a line.
// None shows a credential, and nor does fmt for any of the types.
// The package does not import client-go.
package kubeconfig
