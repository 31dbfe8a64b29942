// Package hostfw reads a host's firewall in any format that sgrules knows.
package hostfw

import (
	"bytes"
	"cmp"
	"io"
	"regexp"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/source"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/nftables"
)

var nftMark = regexp.MustCompile(`(?m)^[ \t]*(table[ \t]+(\w+[ \t]+)?\S+[ \t]*\{|flush ruleset|add (table|chain|rule) )`)

// Parse reads one file as the whole of a host's firewall. Text in no known
// format fails with WrongKind.
func Parse(data []byte) (sgrules.Firewall, error) { return Read(bytes.NewReader(data)) }

// Read is like [Parse], for the content of r. If r is an open file, positions
// name it.
func Read(r io.Reader) (sgrules.Firewall, error) {
	src, err := source.Read(r)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(src.Blank(), src.Binary()); err != nil {
		return nil, err
	}
	if !nftMark.Match(src.Text()) {
		return nil, &errtypes.Finding{Reason: errtypes.WrongKind, Rule: source.RuleWrongKind, Position: src.Position(0), Message: "this is not a host firewall in a known format"}
	}
	return nftables.Read(src.Reader())
}
