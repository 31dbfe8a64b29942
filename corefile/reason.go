package corefile

import "github.com/clustercfg/clustercfg/corefile/internal/rules"

// The reasons, of type errtypes.Reason, that only this package reports.
const (
	ReasonUnknownPlugin      = rules.UnknownPlugin      // CoreDNS has no plugin of that name
	ReasonMisplacedBrace     = rules.MisplacedBrace     // a brace is not where the plugin looks for it
	ReasonPlaceholder        = rules.Placeholder        // a __PILLAR__ word that nothing will replace
	ReasonForwardLoop        = rules.ForwardLoop        // a block forwards to itself
	ReasonAfterFallthrough   = rules.AfterFallthrough   // a hosts entry follows fallthrough
	ReasonMissingFallthrough = rules.MissingFallthrough // hosts keeps all queries from the plugins behind it
	ReasonShadowed           = rules.Shadowed           // queries never reach this plugin or block
	ReasonSuspiciousZone     = rules.SuspiciousZone     // a word is read as a zone, but was hardly meant as one
	ReasonIgnored            = rules.Ignored            // CoreDNS reads past it
	ReasonNoAnswer           = rules.NoAnswer           // no plugin in the block answers queries
	ReasonNeedsLookup        = rules.NeedsLookup        // CoreDNS starts only if a name resolves
	ReasonSharedPort         = rules.SharedPort         // two HTTP endpoints listen on one address
	ReasonUnresolved         = rules.Unresolved         // an unset variable, or an import that could not be followed
)
