// Package kubefacts holds which flags, feature gates and admission plugins the
// programs of each Kubernetes release have. The generators in conformance write its
// files, and each is read when it is first asked for.
package kubefacts

import (
	"embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/internal/factfile"
)

// A Release is the facts of one Kubernetes release, and of the etcd that it ships.
type Release struct{ *factfile.Release }

// Lookup returns what a program knows about a name.
func (r Release) Lookup(c cluster.Component, kind factfile.Kind, name string) (factfile.Fact, bool) {
	return r.fileOf(c).Lookup(c, kind, name)
}

// Names returns the names of one kind that a program knows, in order.
func (r Release) Names(c cluster.Component, kind factfile.Kind) []string {
	return r.fileOf(c).Names(c, kind)
}

func (r Release) fileOf(c cluster.Component) *factfile.Release {
	if c == cluster.Etcd {
		return etcdFacts()[etcdIndex(r.Minor)]
	}
	return r.Release
}

//go:embed releases/*.txt etcd/*.txt
var files embed.FS

var loaders = sync.OnceValue(func() map[cluster.Release]func() *Release {
	entries, _ := files.ReadDir("releases") // It is embedded.
	all := map[cluster.Release]func() *Release{}
	for _, entry := range entries {
		all[cluster.ReleaseOf(strings.TrimSuffix(entry.Name(), ".txt"))] = sync.OnceValue(func() *Release {
			read, _ := factfile.Read(files, "releases/"+entry.Name()) // A test parses every file.
			return &Release{read[0]}
		})
	}
	return all
})

// Minors returns the releases that there are facts for, oldest first. The oldest
// is the archive. The caller must not change the list.
func Minors() []cluster.Release { return minors() }

var minors = sync.OnceValue(func() []cluster.Release { return slices.Sorted(maps.Keys(loaders())) })

// Of returns the facts of a release, or nil. The caller must not change them.
func Of(m cluster.Release) *Release {
	if load := loaders()[m]; load != nil {
		return load()
	}
	return nil
}
