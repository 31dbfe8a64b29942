// Package configfile judges a component's config file as
// one Kubernetes release reads it.
//
// The names and types of the fields are facts, which
// conformance/components/generate writes into facts/. The rules for values are
// not generated: each kind has a file for them. Those rules always see
// one release. When the release is not known they run once for each, and a fault
// counts only if every release that has the field finds it.
package configfile
