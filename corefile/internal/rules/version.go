package rules

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/internal/lazy"

	"github.com/clustercfg/clustercfg/corefile/internal/faults"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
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

var versionPattern = lazy.Regexp(`^v?(\d{1,3})\.(\d{1,3})(?:\.(\d{1,3}))?(?:[-+_][\w.+-]+)?$`)

// imagePattern matches [REGISTRY/]NAME[:TAG][@DIGEST], and captures the name and the tag.
var imagePattern = lazy.Regexp(`^(?:[\w.:-]+/)*([a-z][\w.-]*)(?::(\w[\w.-]*))?(?:@\w+:[0-9a-f]+)?$`)

// ParseVersion reads a version, an image tag such as v1.11.4-eksbuild.2, or a
// whole image reference. It returns 0 for an image whose tag does not give the
// release of CoreDNS: one that has no version for a tag, or node-cache's.
func ParseVersion(s string) (Version, error) {
	refuse := func(reason errtypes.Reason, message, hint string) (Version, error) {
		return 0, &errtypes.Finding{Reason: reason, Rule: ruleInvalidVersion.Rule, Field: "CoreDNSVersion", Message: message, Hint: hint}
	}
	tag := s
	if image := imagePattern().FindStringSubmatch(s); image != nil && strings.ContainsAny(s, "/:@") {
		if tag = image[2]; strings.Contains(image[1], "node-cache") || !versionPattern().MatchString(tag) {
			return 0, nil
		}
	}
	if tag == "" {
		return 0, nil
	}
	match := versionPattern().FindStringSubmatch(tag)
	if match == nil {
		return refuse(errtypes.InvalidValue, phrase.Quote(s)+" is not a CoreDNS version", "write it like 1.11.4 or v1.11.4-eksbuild.2, or give the image")
	}
	var parts [3]int
	for i := range parts {
		parts[i], _ = strconv.Atoi(match[i+1]) // digits, or nothing for 0
	}
	v := V(parts[0], parts[1], parts[2])
	if v < oldest {
		return refuse(errtypes.UnsupportedVersion, fmt.Sprintf("CoreDNS %s is too old to be checked", v), fmt.Sprintf("give %s or later", oldest))
	}
	return v, nil
}

func (v Version) String() string {
	return fmt.Sprintf("%d.%d.%d", int(v)/1_000_000, int(v)/1_000%1_000, int(v)%1_000)
}

// Before reports whether v is stated and older than other.
func (v Version) Before(other Version) bool { return v != 0 && v < other }

// OrNewest returns v, or the newest known release if v is not stated.
func (v Version) OrNewest() Version { return cmp.Or(v, newest) }

// known reports whether the table lists every option that v has.
func (v Version) known() bool { return v != 0 && v <= newest }

var ruleInvalidVersion = faults.Rules.Add(errtypes.RuleInfo{
	Rule: "corefile/invalid-version", Reason: errtypes.InvalidValue,
	Summary: "The CoreDNS version to check against is malformed or too old.",
	Bad:     errtypes.Example{"example.go": `report := f.Check(corefile.CheckOptions{CoreDNSVersion: "newest"})` + "\n"},
	Good:    errtypes.Example{"example.go": `report := f.Check(corefile.CheckOptions{CoreDNSVersion: "1.11.4"})` + "\n"},
})
