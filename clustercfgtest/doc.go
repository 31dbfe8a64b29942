// Package clustercfgtest helps to test programs that read, edit or check cluster
// config. It needs only the standard testing package.
//
//   - [NewCluster] gives the files of a sound cluster, with fresh certificates.
//   - [Sound], [Finds] and [Refused] assert on a report or an error.
//   - [Want] and [WantFiles] test a check with documents that have "# want" comments.
//   - [Laws] and [FuzzEdit] hold an edit of your own to the contract that ours keep.
package clustercfgtest
