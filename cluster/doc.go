// Package cluster holds the values that describe a cluster, whichever file they
// come from, so that they pass between the other packages as they are.
package cluster
