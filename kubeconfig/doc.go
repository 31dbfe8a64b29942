// Package kubeconfig edits, merges, checks and safely saves kubeconfig files.
//
// [Parse] gives a [File], and [EditFile] edits one on disk under client-go's
// lock. [EditList] does the same for the several files of a KUBECONFIG
// variable. Both hold a [Config], which has the methods that read and edit.
//
// [Config.Check] finds what would stop kubectl from connecting, such as an
// expired certificate. [Config.Summaries], [Config.Remove] and [Config.Prune]
// keep a long file tidy.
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
// None shows a credential. The package does not import client-go.
package kubeconfig
