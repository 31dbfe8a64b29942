// Package checker checks a whole repository, chart or node. It finds a cluster's
// documents by their content, in folders, files and streams of manifests. It checks
// each document, and compares the documents of one cluster with each other. It is
// what "clustercfg check" runs, and the check command of each format too.
//
// [Check] reads from an [io/fs.FS] and changes nothing. [Fix] also works out the
// edits that cannot be wrong, and leaves saving them to the caller. A [Rule] adds a
// check of the caller's own.
//
// A file that is not a cluster's config draws no finding. A config that was found is
// listed in the result with its [Status], and with the cause if it was not read.
//
// A ".clustercfg.yaml" gives the [Settings] for its folder and those below it.
// A finding is suppressed there, or by a comment on its line or above it:
//
//	# clustercfg:ignore kubeadm/deprecated-api-version we migrate in March
package checker
