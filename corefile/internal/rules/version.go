package rules

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
)

// A Version is a release of CoreDNS, ordered as a number. Zero means unstated.
type Version int

// V returns the version major.minor.patch.
func V(major, minor, patch int) Version { return Version(major*1_000_000 + minor*1_000 + patch) }

// The range of releases that the table describes.
var (
	oldest = V(1, 3, 0)
	newest = V(1, 15, 0)
)

var versionPattern = regexp.MustCompile(`^v?(\d{1,3})\.(\d{1,3})(?:\.(\d{1,3}))?(?:[-+_][\w.+-]+)?$`)

// ParseVersion reads a version or an image tag, such as v1.11.4-eksbuild.2.
func ParseVersion(s string) (Version, error) {
	if s == "" {
		return 0, nil
	}
	match := versionPattern.FindStringSubmatch(s)
	if match == nil {
		return 0, &errtypes.Finding{
			Reason: errtypes.InvalidValue, Field: "CoreDNSVersion",
			Message: syntax.Show(s) + " is not a CoreDNS version", Hint: "write it like 1.11.4 or v1.11.4-eksbuild.2",
		}
	}
	var parts [3]int
	for i := range parts {
		parts[i], _ = strconv.Atoi(match[i+1]) // digits, or nothing for 0
	}
	v := V(parts[0], parts[1], parts[2])
	if v < oldest {
		return 0, &errtypes.Finding{
			Reason: errtypes.UnsupportedVersion, Field: "CoreDNSVersion",
			Message: fmt.Sprintf("CoreDNS %s is too old to be checked", v), Hint: fmt.Sprintf("give %s or later", oldest),
		}
	}
	return v, nil
}

func (v Version) String() string {
	return fmt.Sprintf("%d.%d.%d", int(v)/1_000_000, int(v)/1_000%1_000, int(v)%1_000)
}

// Before reports whether v is stated and older than other.
func (v Version) Before(other Version) bool { return v != 0 && v < other }

// known reports whether the table lists every option that v has.
func (v Version) known() bool { return v != 0 && v <= newest }
