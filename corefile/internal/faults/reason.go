package faults

import "github.com/clustercfg/clustercfg/errtypes"

// The reasons that only Corefiles have. Package corefile exports and documents them.
const (
	ReasonUnknownPlugin      errtypes.Reason = "UnknownPlugin"
	ReasonMisplacedBrace     errtypes.Reason = "MisplacedBrace"
	ReasonPlaceholder        errtypes.Reason = "Placeholder"
	ReasonForwardLoop        errtypes.Reason = "ForwardLoop"
	ReasonAfterFallthrough   errtypes.Reason = "AfterFallthrough"
	ReasonMissingFallthrough errtypes.Reason = "MissingFallthrough"
	ReasonShadowed           errtypes.Reason = "Shadowed"
	ReasonSuspiciousZone     errtypes.Reason = "SuspiciousZone"
	ReasonIgnored            errtypes.Reason = "Ignored"
	ReasonNoAnswer           errtypes.Reason = "NoAnswer"
	ReasonNeedsLookup        errtypes.Reason = "NeedsLookup"
	ReasonSharedPort         errtypes.Reason = "SharedPort"
	ReasonUnresolved         errtypes.Reason = "Unresolved"
)
