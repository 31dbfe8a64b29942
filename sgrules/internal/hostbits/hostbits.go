// Package hostbits warns of CIDRs that cover more than the address that they show.
package hostbits

import (
	"fmt"
	"net/netip"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/sgrules/internal/ruleid"
)

// Reason is the reason of the warnings.
const Reason errtypes.Reason = "HostBits"

// Check returns a warning for each CIDR that has bits set after its prefix.
func Check(field string, cidrs ...netip.Prefix) errtypes.Findings {
	var fs errtypes.Findings
	for _, p := range cidrs {
		if p.IsValid() && p != p.Masked() {
			fs = append(fs, errtypes.Finding{
				Severity: errtypes.Warning, Reason: Reason, Rule: ruleid.HostBits, Field: field,
				Message: fmt.Sprintf("%s means all of %s, because its host bits are dropped", p, p.Masked()),
				Hint:    fmt.Sprintf("write %s, or %s for that one address", p.Masked(), netip.PrefixFrom(p.Addr(), p.Addr().BitLen())),
			})
		}
	}
	return fs
}
