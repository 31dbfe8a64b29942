// Package pathutil turns the paths that people write into paths that work.
//
// [Expand] resolves a leading tilde and touches nothing else. [ValidateExecutable]
// says why a configured program would not start. [EnsureLink] makes a program
// that is installed in one place appear in another, and is the only function
// here that changes anything.
package pathutil

import "github.com/clustercfg/clustercfg/errtypes"

// The reasons that only this package reports.
const (
	ReasonUnknownUser   errtypes.Reason = "UnknownUser"   // there is no user for ~name
	ReasonNoHome        errtypes.Reason = "NoHome"        // the home directory is not set, or not absolute
	ReasonNotExecutable errtypes.Reason = "NotExecutable" // the path exists, but is not a program
)
