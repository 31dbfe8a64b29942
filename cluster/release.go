package cluster

import (
	"strconv"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/lazy"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// A Release is a minor release of Kubernetes 1.x: 34 stands for 1.34. The zero
// Release means that the release is not known.
type Release int

var versionPattern = lazy.Regexp(`^(?:(?:release|ci)/)?(?:stable-|latest-)?v?1\.([1-9]\d{0,3})(?:\.(?:0|[1-9]\d*)(?:[-+_][-.+_0-9A-Za-z]+)?)?$`)

// ParseRelease reads a version such as "1.34", "v1.34.3" or "v1.34.3+k3s1", or a
// label of kubeadm that names a release, such as "stable-1.34". The empty string
// gives the zero Release.
func ParseRelease(version string) (Release, error) {
	release := ReleaseOf(version)
	if release == 0 && version != "" {
		return 0, &errtypes.Finding{
			Reason:  errtypes.InvalidValue,
			Message: phrase.Quote(version) + " is not a Kubernetes version",
			Hint:    "give one such as 1.34 or v1.34.3",
		}
	}
	return release, nil
}

// ReleaseOf is like [ParseRelease], but returns the zero Release for text that names none.
func ReleaseOf(version string) Release {
	m := versionPattern().FindStringSubmatch(version)
	if m == nil {
		return 0
	}
	minor, _ := strconv.Atoi(m[1])
	return Release(minor)
}

// String returns the release as "1.34".
func (r Release) String() string { return "1." + strconv.Itoa(int(r)) }

// A Lifetime is the releases from Added up to, but not including, Removed. A
// zero bound is open.
type Lifetime struct{ Added, Removed Release }

// Has reports whether r lies in the lifetime. An unknown release may, so it does.
func (l Lifetime) Has(r Release) bool {
	return r == 0 || r >= l.Added && (l.Removed == 0 || r < l.Removed)
}
