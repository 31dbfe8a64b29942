// Package nftables writes host firewall rules as an nft script. Package hostfw reads
// such scripts.
package nftables
