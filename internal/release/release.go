// Package release names Kubernetes releases, and the span of releases that have
// a flag, a gate or a field.
package release

import (
	"regexp"
	"strconv"
	"sync"
)

// A Minor is the minor number of a Kubernetes 1.x release, or 0 if it is not known.
type Minor int

var pattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^v?1\.([1-9]\d{0,3})(\.(0|[1-9]\d*)([-+_][-.+_0-9A-Za-z]+)?)?$`)
})

// Parse reads a version such as "1.34", "v1.34.3" or "v1.34.3+k3s1". It returns
// 0 for anything else.
func Parse(version string) Minor {
	m := pattern().FindStringSubmatch(version)
	if m == nil {
		return 0
	}
	minor, _ := strconv.Atoi(m[1])
	return Minor(minor)
}

// String returns the release as "1.34".
func (m Minor) String() string { return "1." + strconv.Itoa(int(m)) }

// A Lifetime is the releases from Added up to, but not including, Removed. A
// zero bound is open.
type Lifetime struct{ Added, Removed Minor }

// Has reports whether m lies in the lifetime. An unknown release may, so it does.
func (l Lifetime) Has(m Minor) bool {
	return m == 0 || m >= l.Added && (l.Removed == 0 || m < l.Removed)
}
