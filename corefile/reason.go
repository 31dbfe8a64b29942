package corefile

import "github.com/clustercfg/clustercfg/errtypes"

// The reasons that only this package reports.
const (
	// ReasonUnknownPlugin means that CoreDNS has no plugin of that name.
	ReasonUnknownPlugin errtypes.Reason = "UnknownPlugin"
	// ReasonMisplacedBrace means that a brace is not where the plugin looks for it.
	ReasonMisplacedBrace errtypes.Reason = "MisplacedBrace"
	// ReasonPlaceholder means that nothing will replace a __PILLAR__ word.
	ReasonPlaceholder errtypes.Reason = "Placeholder"
	// ReasonForwardLoop means that a block forwards to itself.
	ReasonForwardLoop errtypes.Reason = "ForwardLoop"
	// ReasonAfterFallthrough means that a hosts entry follows fallthrough.
	ReasonAfterFallthrough errtypes.Reason = "AfterFallthrough"
	// ReasonMissingFallthrough means that hosts keeps all queries from the plugins behind it.
	ReasonMissingFallthrough errtypes.Reason = "MissingFallthrough"
	// ReasonShadowed means that queries never reach a plugin, a block or a host name.
	ReasonShadowed errtypes.Reason = "Shadowed"
	// ReasonSuspiciousZone means that a word is read as a zone, but was hardly meant as one.
	ReasonSuspiciousZone errtypes.Reason = "SuspiciousZone"
	// ReasonIgnored means that CoreDNS reads past a word, line or block.
	ReasonIgnored errtypes.Reason = "Ignored"
	// ReasonNoAnswer means that no plugin in a block answers queries.
	ReasonNoAnswer errtypes.Reason = "NoAnswer"
	// ReasonNeedsLookup means that CoreDNS starts only if a name resolves.
	ReasonNeedsLookup errtypes.Reason = "NeedsLookup"
	// ReasonSharedPort means that two HTTP endpoints listen on one address.
	ReasonSharedPort errtypes.Reason = "SharedPort"
	// ReasonUnresolved means that a variable is not set, or an import could not be followed.
	ReasonUnresolved errtypes.Reason = "Unresolved"
)
