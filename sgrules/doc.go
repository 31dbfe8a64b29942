// Package sgrules builds, checks and compares the security-group rules and host
// firewall rules of a Kubernetes cluster.
//
// A [Cluster] gives a list of required [Flow] values, each with its reason.
// [Build] and [BuildHost] turn that list into rules, and [Check]
// compares existing rules with the same list. [Reach] judges a single
// connection. [DiffGroups] gives the API calls that turn one version of some
// groups into another, and their effect on traffic.
//
// A verdict of [Allowed] names, for every port and source, the rules that admit
// it. If the answer depends on something that the input does not say, the
// verdict is [Unknown]. Routes, network ACLs and network policies are not
// considered.
//
// Each file format has a subpackage. For security groups these are awsjson and
// terraform, and sgjson reads either. For host firewalls, nftables, firewalld
// and ufw write rules, and hostfw reads them. Nothing here calls AWS, and
// nothing was tested against real AWS.
package sgrules
