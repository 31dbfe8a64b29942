package corefile_test

import (
	"fmt"
	"strings"
	"testing"

	migration "github.com/coredns/corefile-migration/migration/corefile"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/corefile"
)

// BenchmarkParseAndPrint sets both libraries to kubeadm's Corefile, with more and more stub zones.
func BenchmarkParseAndPrint(b *testing.B) {
	preset, err := corefile.RenderCluster(corefile.Kubeadm, corefile.RenderClusterOptions{})
	require.NoError(b, err)
	for _, zones := range []int{0, 1_000, 10_000} {
		var text strings.Builder
		text.Write(preset.Bytes())
		for i := range zones {
			fmt.Fprintf(&text, "\nzone%d.example:53 {\n    errors\n    cache 30\n    forward . 10.0.0.1 10.0.0.2\n}\n", i)
		}
		data := []byte(text.String())
		b.Run(fmt.Sprintf("zones=%d/clustercfg", zones), func(b *testing.B) {
			for b.Loop() {
				f, err := corefile.Parse(data)
				if err != nil || len(f.Bytes()) == 0 {
					b.Fatal(err)
				}
			}
		})
		b.Run(fmt.Sprintf("zones=%d/corefile-migration", zones), func(b *testing.B) {
			for b.Loop() {
				f, err := migration.New(text.String())
				if err != nil || f.ToString() == "" {
					b.Fatal(err)
				}
			}
		})
	}
}
