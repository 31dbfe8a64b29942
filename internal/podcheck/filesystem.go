package podcheck

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/clustercfg/clustercfg/errtypes"
)

// Holder returns the innermost of the mounts that holds a file. The keys and the
// file are clean, absolute paths.
func Holder[M any](mounts map[string]M, file string) (M, bool) {
	for dir := file; ; dir = path.Dir(dir) {
		if m, ok := mounts[dir]; ok || dir == "/" {
			return m, ok
		}
	}
}

var provided = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^/(dev|proc|sys)/|^/etc/(hosts|hostname|resolv\.conf)$`)
})

// Provided reports whether the container runtime puts a path into every pod.
func Provided(file string) bool { return provided().MatchString(file) }

var dnsLabel = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`) })

// NameFault judges the name of a volume.
func NameFault(name string) *errtypes.Finding {
	if dnsLabel().MatchString(name) {
		return nil
	}
	return &errtypes.Finding{Reason: errtypes.InvalidValue, Message: "the name is not a DNS label", Hint: "use at most 63 lower-case letters, digits and inner hyphens"}
}

// HostPathFault judges the path of a hostPath volume.
func HostPathFault(name string) *errtypes.Finding {
	if !slices.Contains(strings.Split(name, "/"), "..") {
		return nil
	}
	return &errtypes.Finding{Reason: errtypes.InvalidValue, Message: `the path holds ".."`, Hint: "write the path without it"}
}

// PathTypeFault judges the type of a hostPath volume.
func PathTypeFault(kind string) *errtypes.Finding {
	types := []string{"Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket", "CharDevice", "BlockDevice"}
	if slices.Contains(types, kind) {
		return nil
	}
	return &errtypes.Finding{Reason: errtypes.InvalidValue, Message: "there is no such path type", Hint: "write one of " + strings.Join(types, ", ")}
}
