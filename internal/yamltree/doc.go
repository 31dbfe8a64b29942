// Package yamltree edits YAML and JSON without disturbing the bytes around the
// edit.
//
// [Parse] gives a [Stream] of documents. A [Node] is a value as Kubernetes
// reads it: YAML 1.1 scalars, aliases followed, the last of two equal keys
// winning, and a "<<" overriding the keys above it. A [Place] is a path into a
// document. It need not exist yet; it reads, edits and reports by field and
// line.
//
// An edit goes through three steps.
//
//  1. Set, Insert, Delete, Move and Rename change a draft of the tree. The text is
//     not touched, so an edit that fails has nothing to undo. A draft shares all
//     that it does not change with the tree (entries.go).
//  2. The planner compares the draft with the parsed tree, and turns each
//     difference into a splice of the text that imitates its neighbours.
//  3. The spliced text is parsed. Only if it means exactly what the draft does
//     is it kept. This is also what catches a change that would leak through an
//     anchor.
//
// The YAML library decides what is well formed and what each scalar holds. It
// reports no ends or byte offsets, so the locator walks the text beside its
// nodes to find them. Three shortcuts make large files cheap: long base64 values
// are hidden from the library (mask.go), a collection can be located only when it is
// read (lazy.go), and only the entries around a splice are parsed again (window.go).
// Each falls back to the plain way when in doubt,
// and is fuzzed against it. With [Options.Manifest], JSON is not given to the
// YAML library at all (readjson.go).
package yamltree
