// Package sgrules builds, checks and compares the security-group rules and host
// firewall rules of a Kubernetes cluster.
//
// A [Cluster] gives a list of required [Flow] values, each with its reason.
// [Build] and [BuildHost] turn that list into rules, and [Check] and [Evaluate]
// hold existing rules against the same list, so the two cannot drift apart.
// [Reach] answers for any one connection. [DiffRules] gives the API calls
// between two versions of a group, and [DiffTraffic] their effect.
//
// A verdict of [Allowed] is a proof from the rules: for every port and source
// it names rules that admit it. What the input leaves open makes the verdict
// [Unknown], never Allowed. Routes, network ACLs and network policies are not
// considered.
//
// Each outside format has a subpackage: awsjson and terraform for security
// groups, with sgjson to read either, and nftables, firewalld and ufw for host
// firewalls, with hostfw to read any. Nothing here calls AWS, and nothing was tested against real AWS.
package sgrules
