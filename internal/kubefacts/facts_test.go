package kubefacts

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/cluster"
)

func TestEveryFileReadsBackAsItIsWritten(t *testing.T) {
	minors := Minors()
	for i, m := range minors {
		text, err := files.ReadFile("releases/" + m.String() + ".txt")
		require.NoError(t, err)
		r, err := Parse(string(text))
		require.NoError(t, err, m)
		assert.Equal(t, string(text), r.String(), m)
		assert.Equal(t, m, r.Minor)
		assert.EqualValues(t, i, m-minors[0], "no release may be left out, or removals are misdated")
		assert.Equal(t, i == 0, r.Source == Archive, m)
		for _, c := range Components() {
			assert.Greater(t, len(r.Names(c, Flag)), 40, "%s %s", c, m)
			assert.Greater(t, len(r.Names(c, Gate)), 100, "%s %s", c, m)
		}
		assert.Contains(t, r.Names(APIServer, Plugin), "NodeRestriction", m)
	}
	assert.Nil(t, Of(0))
}

func TestEachReleaseHasItsEtcd(t *testing.T) {
	for i, version := range EtcdVersions() {
		text, err := files.ReadFile("etcd/" + version + ".txt")
		require.NoError(t, err)
		assert.Equal(t, string(text), etcdFacts()[i].String(), version)
		assert.Contains(t, etcdFacts()[i].Detail, version+".")
		assert.Greater(t, len(Of(ReleaseWithEtcd(version)).Names(Etcd, Flag)), 90, version)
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
		for _, c := range Components() {
			for _, kind := range []Kind{Flag, Plugin} {
				for _, name := range Of(m).Names(c, kind) {
					_, next := Of(m+1).Lookup(c, kind, name)
					back := slices.ContainsFunc(minors[i+2:], func(later cluster.Release) bool { _, ok := Of(later).Lookup(c, kind, name); return ok })
					assert.False(t, !next && back && Of(m+1).Source == References, "%s's %s is missing in %s", c, name, m+1)
				}
			}
		}
	}
}

func TestParse(t *testing.T) {
	r, err := Parse("release 1.30 programs v1.30.3\r\n[kubelet kube-proxy]\r\nflag version version[=true]\r\ngate A ga on locked until=1.31\r\n")
	require.NoError(t, err)
	f, _ := r.Lookup(Proxy, Flag, "version")
	assert.Equal(t, "version[=true]", f.Class)
	f, _ = r.Lookup(Kubelet, Gate, "A")
	assert.Equal(t, Fact{Kind: Gate, Name: "A", Class: GA, On: true, Locked: true, Until: 31}, f)
	_, ok := r.Lookup(Scheduler, Gate, "A")
	assert.False(t, ok)

	for _, bad := range []string{"flag v int", "[kubelet]\nflag v", "[kubelet]\nfield a b", "[kubelet]\ngate A ga maybe", "[kubelet]\nflag"} {
		_, err := Parse(bad)
		assert.Error(t, err, bad)
	}
}
