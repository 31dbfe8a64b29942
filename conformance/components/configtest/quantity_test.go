package configtest

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/clustercfg/clustercfg/internal/kubevalue"
)

// TestQuantities compares our parser with the one that the programs use.
func TestQuantities(t *testing.T) {
	parts := strings.Split("0|1|5|00|25|1024|99999|123456789|.|.|-|+|e|E|i|Ki|Mi|Gi|Ti|Ei|n|m|k|K|M|G|T|B| ", "|")
	random := rand.New(rand.NewPCG(1, 1))
	valid := 0
	for range 200_000 {
		var text string
		for range 1 + random.IntN(5) {
			text += parts[random.IntN(len(parts))]
		}
		if i := strings.IndexAny(text, "eE"); i >= 0 && len(text)-i > 4 {
			continue // Kubernetes would compute that power of ten.
		}
		want, err := resource.ParseQuantity(text)
		got, ok := kubevalue.ParseQuantity(text)
		require.Equal(t, err == nil, ok, "%q", text)
		if ok {
			valid++
			require.Equal(t, want.Sign(), got.Sign(), "%q", text)
			_, whole := want.AsInt64()
			require.Equal(t, whole, kubevalue.LogSize(text) == nil, "%q", text)
		}
	}
	require.Greater(t, valid, 10_000)
}
