// Package nftables writes host firewall rules as an nft script, and reads such
// scripts and the output of "nft list ruleset" back for checking.
//
// The reader asks what happens to the first packet of a connection that comes
// to the host from another machine, and whether the rest may follow. It understands matches on the source
// address, protocol, destination port, ICMP type and code, connection state and
// the loopback interface; sets, variables and verdict maps; and accept, drop,
// reject, jump, goto and return. Whatever else a rule says makes the verdict on
// the traffic that the rule might affect unknown, never allowed. Output and
// forward chains are not read.
package nftables
