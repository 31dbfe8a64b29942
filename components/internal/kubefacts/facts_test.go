package kubefacts

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/internal/factfile"
)

func TestEveryFileReadsBackAsItIsWritten(t *testing.T) {
	minors := Minors()
	for i, m := range minors {
		text, err := files.ReadFile("releases/" + m.String() + ".txt")
		require.NoError(t, err)
		r, err := factfile.Parse(string(text))
		require.NoError(t, err, m)
		assert.Equal(t, string(text), r.String(), m)
		assert.Equal(t, m, r.Minor)
		assert.EqualValues(t, i, m-minors[0], "no release may be left out, or removals are misdated")
		assert.Equal(t, i == 0, r.Source == factfile.Archive, m)
		for _, c := range factfile.Components() {
			assert.Greater(t, len(r.Names(c, factfile.Flag)), 40, "%s %s", c, m)
			assert.Greater(t, len(r.Names(c, factfile.Gate)), 100, "%s %s", c, m)
		}
		assert.Contains(t, r.Names(cluster.APIServer, factfile.Plugin), "NodeRestriction", m)
	}
	assert.Nil(t, Of(0))
}

func TestEachReleaseHasItsEtcd(t *testing.T) {
	require.Len(t, etcdFacts(), len(etcdShipped))
	for i, m := range etcdShipped {
		version := EtcdVersion(m)
		text, err := files.ReadFile("etcd/" + version + ".txt")
		require.NoError(t, err)
		assert.Equal(t, string(text), etcdFacts()[i].String(), version)
		assert.Contains(t, etcdFacts()[i].Detail, version+".")
		assert.Greater(t, len(Of(ReleaseWithEtcd(version)).Names(cluster.Etcd, factfile.Flag)), 90, version)
	}
	for tag, want := range map[string]cluster.Release{"3.3.10": 21, "3.5.21-0": 22, "v3.6.5": 34, "3.7": 37, "3.10.0": slices.Max(Minors()) + 1, "latest": 0, "3.": 0} {
		assert.Equal(t, want, ReleaseWithEtcd(tag), tag)
	}
	assert.Equal(t, []string{"3.5", "3.6", "3.6"}, []string{EtcdVersion(33), EtcdVersion(34), EtcdVersion(36)})
}

// The fields of the config files, which are about 10 kB, share the limit of 1 MB.
func TestFactsStaySmall(t *testing.T) {
	size := 0
	for _, m := range Minors() {
		size += len(Of(m).String())
	}
	assert.Less(t, size, 900_000)
}

// A name that goes and comes back is a fault in the references.
func TestNoFlagOrPluginHasAGap(t *testing.T) {
	minors := Minors()[1:]
	for i, m := range minors[:len(minors)-2] {
		for _, c := range factfile.Components() {
			for _, kind := range []factfile.Kind{factfile.Flag, factfile.Plugin} {
				for _, name := range Of(m).Names(c, kind) {
					_, next := Of(m+1).Lookup(c, kind, name)
					back := slices.ContainsFunc(minors[i+2:], func(later cluster.Release) bool { _, ok := Of(later).Lookup(c, kind, name); return ok })
					assert.False(t, !next && back && Of(m+1).Source == factfile.References, "%s's %s is missing in %s", c, name, m+1)
				}
			}
		}
	}
}
