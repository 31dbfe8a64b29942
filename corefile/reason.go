package corefile

import (
	"github.com/clustercfg/clustercfg/corefile/internal/faults"
	"github.com/clustercfg/clustercfg/errtypes"
)

// The reasons that only this package reports.
const (
	// ReasonUnknownPlugin means that CoreDNS has no plugin of that name.
	ReasonUnknownPlugin errtypes.Reason = faults.ReasonUnknownPlugin
	// ReasonMisplacedBrace means that a brace is not where the plugin looks for it.
	ReasonMisplacedBrace errtypes.Reason = faults.ReasonMisplacedBrace
	// ReasonPlaceholder means that nothing will replace a __PILLAR__ word.
	ReasonPlaceholder errtypes.Reason = faults.ReasonPlaceholder
	// ReasonForwardLoop means that a block forwards to itself.
	ReasonForwardLoop errtypes.Reason = faults.ReasonForwardLoop
	// ReasonAfterFallthrough means that a hosts entry follows fallthrough.
	ReasonAfterFallthrough errtypes.Reason = faults.ReasonAfterFallthrough
	// ReasonMissingFallthrough means that hosts passes no query on to the plugins after it.
	ReasonMissingFallthrough errtypes.Reason = faults.ReasonMissingFallthrough
	// ReasonShadowed means that queries never reach a plugin, a block or a host name.
	ReasonShadowed errtypes.Reason = faults.ReasonShadowed
	// ReasonSuspiciousZone means that a word is read as a zone, but was probably not meant as one.
	ReasonSuspiciousZone errtypes.Reason = faults.ReasonSuspiciousZone
	// ReasonIgnored means that CoreDNS accepts a word, line or block, but it has no effect.
	ReasonIgnored errtypes.Reason = faults.ReasonIgnored
	// ReasonNoAnswer means that no plugin in a block answers queries.
	ReasonNoAnswer errtypes.Reason = faults.ReasonNoAnswer
	// ReasonNeedsLookup means that CoreDNS starts only if a name resolves.
	ReasonNeedsLookup errtypes.Reason = faults.ReasonNeedsLookup
	// ReasonSharedPort means that two HTTP endpoints listen on one address.
	ReasonSharedPort errtypes.Reason = faults.ReasonSharedPort
	// ReasonUnresolved means that a variable is not set, or an import could not be followed.
	ReasonUnresolved errtypes.Reason = faults.ReasonUnresolved
)
