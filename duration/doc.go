// Package duration states once what a duration setting may be, and enforces it
// in Go, in a Helm chart and in a CustomResourceDefinition.
//
// A [Rule] parses exactly the syntax of [time.ParseDuration], and refuses a
// value with a *[errtypes.Finding] of one of four reasons:
//
//	errtypes.Required    empty, and the rule is not optional
//	errtypes.Syntax      malformed, such as "2d" or "30"
//	ReasonNegative       starts with a minus sign
//	errtypes.OutOfRange  beyond a bound, or too long for a time.Duration
//
// [Rule.WithKeyword] adds a word such as "Never". [Rules] does the same for many fields at once.
//
// The API server, given [Rule.CRDSchema] or [Rule.Markers], reaches the same
// verdict as Go. Helm, given [Rule.JSONSchema], has only a pattern, which cannot
// do arithmetic. It never refuses what Go accepts, but it lets through values
// beyond Min or Max, values that overflow, such as "2562048h", and positive
// values that truncate to zero, such as "0.1ns". The program must still parse
// what it is given.
package duration
