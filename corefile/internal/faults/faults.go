// Package faults holds what the rules for Corefiles share.
package faults

import (
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
)

// Rules gathers the rules, each of which is declared beside its code.
var Rules collect.Rules

// Example returns the example for a rule: a Corefile, and any lines of .clustercfg.yaml.
func Example(corefile string, settings ...string) errtypes.Example {
	example := errtypes.Example{"Corefile": corefile}
	if len(settings) > 0 {
		example[".clustercfg.yaml"] = "version: 1\n" + strings.Join(settings, "\n") + "\n"
	}
	return example
}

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
