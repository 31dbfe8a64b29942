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
	// ReasonPlaceholder means that a placeholder such as __PILLAR__CLUSTER__DNS__ will not be replaced.
	ReasonPlaceholder errtypes.Reason = faults.ReasonPlaceholder
	// ReasonForwardLoop means that a server block forwards queries to itself.
	ReasonForwardLoop errtypes.Reason = faults.ReasonForwardLoop
	// ReasonAfterFallthrough means that a hosts entry follows fallthrough.
	ReasonAfterFallthrough errtypes.Reason = faults.ReasonAfterFallthrough
	// ReasonMissingFallthrough means that the hosts plugin has no fallthrough, so names that it does not list fail.
	ReasonMissingFallthrough errtypes.Reason = faults.ReasonMissingFallthrough
	// ReasonShadowed means that queries never reach a plugin, a block or a host name.
	ReasonShadowed errtypes.Reason = faults.ReasonShadowed
	// ReasonSuspiciousZone means that a word is read as a zone, but was probably not meant as one.
	ReasonSuspiciousZone errtypes.Reason = faults.ReasonSuspiciousZone
	// ReasonIgnored means that CoreDNS accepts a word, line or block, but it has no effect.
	ReasonIgnored errtypes.Reason = faults.ReasonIgnored
	// ReasonNoAnswer means that no plugin in a block answers queries.
	ReasonNoAnswer errtypes.Reason = faults.ReasonNoAnswer
	// ReasonNeedsLookup means that an upstream is a host name, so CoreDNS starts only if that name resolves.
	ReasonNeedsLookup errtypes.Reason = faults.ReasonNeedsLookup
	// ReasonSharedPort means that two HTTP endpoints listen on one address.
	ReasonSharedPort errtypes.Reason = faults.ReasonSharedPort
	// ReasonUnresolved means that an environment variable is not set, or an import could not be followed.
	ReasonUnresolved errtypes.Reason = faults.ReasonUnresolved
)
