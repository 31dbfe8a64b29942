package kubefacts

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/internal/factfile"
)

// oldestEtcd is the minor version of etcd 3 in the archive, which stands for those before it too.
const oldestEtcd = 4

// etcdShipped holds, for each minor version of etcd from the oldest, the first release
// with facts whose kubeadm installs it.
var etcdShipped = [...]cluster.Release{21, 22, 34, 37}

func etcdIndex(m cluster.Release) int {
	i := len(etcdShipped) - 1
	for i > 0 && m < etcdShipped[i] {
		i--
	}
	return i
}

// EtcdVersion returns the version of etcd that a release ships, such as "3.6".
func EtcdVersion(m cluster.Release) string { return fmt.Sprintf("3.%d", oldestEtcd+etcdIndex(m)) }

// ReleaseWithEtcd returns the first release that ships a version of etcd, such as the
// tag "3.6.5-0". It is one after the newest for a later version, and 0 if that is no version.
func ReleaseWithEtcd(version string) cluster.Release {
	rest, ok := strings.CutPrefix(strings.TrimPrefix(version, "v"), "3.")
	minor, err := strconv.Atoi(rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))])
	switch {
	case !ok || err != nil:
		return 0
	case minor-oldestEtcd >= len(etcdShipped):
		return Minors()[len(Minors())-1] + 1
	}
	return etcdShipped[max(minor-oldestEtcd, 0)]
}

var etcdFacts = sync.OnceValue(func() []*factfile.Release {
	all, _ := factfile.Read(files, "etcd/*.txt") // A test parses every file.
	return all
})
