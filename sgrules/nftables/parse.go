package nftables

import (
	"bytes"
	"cmp"
	"io"

	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/internal/netfilter"
	"github.com/clustercfg/clustercfg/source"
)

// Parse reads a script for "nft -f", or the output of "nft list ruleset", as a
// host's complete firewall. The result has a chain for each base chain on the
// input, prerouting or ingress hook, followed by one for each on the forward
// hook. An include, or a command that Parse does not know, makes every verdict
// unknown.
//
// Text without any nft command fails with WrongKind.
func Parse(data []byte) (sgrules.Firewall, error) { return Read(bytes.NewReader(data)) }

// Read is like [Parse], for the content of in. If that is an open file, positions
// name it.
func Read(in io.Reader) (sgrules.Firewall, error) {
	file, err := source.Read(in)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(file.Blank(), file.Binary()); err != nil {
		return nil, err
	}
	ruleset, err := netfilter.ReadScript(file)
	if err != nil {
		return nil, err
	}
	return netfilter.Reduce(netfilter.Host{}, ruleset)
}
