// Package cluster holds the values that describe a cluster, whichever file they
// come from, so that they pass between the other packages as they are.
//
// Each kind of cluster config gives its [Facts]. [Facts.Check] is the one check of
// address ranges, the DNS address and the domain, and each format's own check
// includes it. [Facts.With] folds in what the cluster's other files say.
package cluster
