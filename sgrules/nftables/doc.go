// Package nftables writes host firewall rules as an nft script, and reads such
// scripts and the output of "nft list ruleset" back for checking.
//
// The reader works out what happens to a new connection on each [sgrules.Path].
// If a rule is not understood, the verdict on any traffic that it might affect
// is unknown, never allowed. Package hostfw reads other formats too, accepts
// the node's address and interface, and documents what is assumed without them.
package nftables
