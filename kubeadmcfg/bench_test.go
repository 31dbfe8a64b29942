package kubeadmcfg_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

// The time for each item should not grow with their number.
func BenchmarkLongLists(b *testing.B) {
	for _, n := range []int{100, 10_000} {
		var old, more strings.Builder
		sans := make([]string, n)
		for i := range sans {
			sans[i] = fmt.Sprintf("new%d.test", i)
			fmt.Fprintf(&old, "  - old%d.test\n", i)
			fmt.Fprintf(&more, "  - %s\n", sans[i])
		}
		const list = "apiServer:\n  certSANs:\n"
		for name, e := range map[string]edit{
			"patch": merging(list + more.String()),
			"set":   func(k *kubeadmcfg.File) error { return k.SetCertSANs(sans...) },
		} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for range b.N {
					_, err := parse(b, pinned+list+old.String()).Edit(kubeadmcfg.EditOptions{}, e)
					require.NoError(b, err)
				}
			})
		}
	}
}
