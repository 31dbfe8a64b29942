// Package nftables writes host firewall rules as an nft script, and reads such
// scripts and the output of "nft list ruleset" back for checking.
//
// The reader works out what happens to a new connection on each [sgrules.Path].
// Whatever it does not understand in a rule makes the verdict on the traffic that
// the rule might affect unknown, never allowed. Package hostfw reads other
// formats too, takes the node's address and interface, and says what is assumed
// without them.
package nftables
