package configtest

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/conformance/internal/lab"
)

// TestKubeletFlags judges the rules for the values of the kubelet's flags. It is
// here because the kubelet applies some of them only once it has a runtime.
func TestKubeletFlags(t *testing.T) {
	text, err := os.ReadFile("testdata/kubelet-flags.txt")
	require.NoError(t, err)
	lines := lab.Sample(strings.Split(strings.TrimSpace(string(text)), "\n")[1:], 5)
	for _, release := range lab.Releases() {
		t.Run(release, func(t *testing.T) {
			n := newNode(t)
			kubelet, err := components.New(components.Kubelet, release)
			require.NoError(t, err)
			agreed := 0
			for _, line := range lines {
				flags := strings.Fields(line)
				predicted := kubelet.CheckCommandLine(flags).Findings.Err()
				got := n.kubelet(t, release, headers[components.Kubelet], predicted != nil, flags...)
				if assert.Equal(t, got.Starts, predicted == nil, "%s\npredicted: %v\nkubelet: %s", line, predicted, got.Output) {
					agreed++
				}
			}
			t.Logf("%d of %d cases agree", agreed, len(lines))
		})
	}
}
