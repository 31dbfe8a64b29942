// Package yamledit reads and edits any YAML or JSON file by path, and changes only
// the bytes of the value that is edited.
//
// [Parse] gives a [File], and [File.Document] picks one of its documents. Values
// mean what they mean to Kubernetes: an unquoted on is a boolean, 0644 is octal,
// and aliases are followed. JSON is read as kubectl reads it, and stays JSON.
//
// # Guarantees
//
//  1. Without an edit, [File.Bytes] returns the bytes that were parsed.
//  2. An edit changes only its target. Comments, blank lines, order, quoting,
//     indentation and line endings stay, and new text imitates its neighbours.
//  3. The edited text is read back before it is accepted. If it differs anywhere
//     but at the target, the edit is refused.
//  4. An edit that fails changes nothing. Neither does an edit that is repeated,
//     unless it deletes a list item by its index, or is a JSON patch that adds,
//     copies, moves or removes one.
//  5. A target that is missing or ambiguous is an error that lists the
//     candidates. An edit that would reach other fields through an anchor, or
//     that goes through a duplicated key, is an error too.
//
// A field of a Kubernetes object never gets a type that the API server refuses, and a
// patch never drops what it does not name, unless [EditOptions.Force] asks for that.
//
// Errors are [errtypes.Finding] values, with the field and the line.
//
// # Paths
//
//	spec.replicas                     keys, with dots between them
//	containers[0]  containers[-1]     a list item, counted from the start or the end
//	containers[name=app]              the one item whose "name" is app
//	certSANs[=a.example]              the one item that is a.example
//	labels["app.kubernetes.io/name"]  any key, quoted as in Go
//	.                                 the whole document
//
// To put a variable into a path, quote it: fmt.Sprintf("labels[%q]", key). A
// path names one value, so it cannot have a wildcard.
package yamledit
