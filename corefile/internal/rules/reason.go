package rules

import "github.com/clustercfg/clustercfg/errtypes"

// The reasons that only this package reports. Package corefile exports and
// documents them, and a test there keeps the two lists equal.
const (
	UnknownPlugin      errtypes.Reason = "UnknownPlugin"
	MisplacedBrace     errtypes.Reason = "MisplacedBrace"
	Placeholder        errtypes.Reason = "Placeholder"
	ForwardLoop        errtypes.Reason = "ForwardLoop"
	AfterFallthrough   errtypes.Reason = "AfterFallthrough"
	MissingFallthrough errtypes.Reason = "MissingFallthrough"
	Shadowed           errtypes.Reason = "Shadowed"
	SuspiciousZone     errtypes.Reason = "SuspiciousZone"
	Ignored            errtypes.Reason = "Ignored"
	NoAnswer           errtypes.Reason = "NoAnswer"
	NeedsLookup        errtypes.Reason = "NeedsLookup"
	SharedPort         errtypes.Reason = "SharedPort"
	Unresolved         errtypes.Reason = "Unresolved"
)
