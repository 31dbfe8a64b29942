package kubeadmlife_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

// flagValues returns the values of each flag of a command, split at their commas.
func flagValues(command []string) map[string][]string {
	flags := map[string][]string{}
	for _, word := range command[1:] {
		name, value, _ := strings.Cut(strings.TrimPrefix(word, "--"), "=")
		flags[name] = append(flags[name], strings.Split(value, ",")...)
	}
	return flags
}

// A value is appended to every flag that kubeadm writes. That is refused, or kubeadm's
// own value is still in the manifest.
func TestAppendKeepsKubeadmsValues(t *testing.T) {
	for _, release := range lab.Releases() {
		t.Run(release, func(t *testing.T) {
			k := newCluster(t, release, "lb.example.test:6443")
			require.NoError(t, k.Set(kubeadmcfg.ClusterConfiguration, "networking", "{podSubnet: 10.244.0.0/16, dnsDomain: k8s.test}"))
			before, appended, refused := controlPlane(t, release, k), 0, 0
			for c, container := range before {
				for name := range flagValues(container.Command) {
					_, err := k.Edit(kubeadmcfg.EditOptions{Force: true}, func(k *kubeadmcfg.File) error {
						return k.AppendArg(c, name, map[bool]string{true: "Webhook", false: "more"}[name == "authorization-mode"])
					})
					if err != nil {
						refused++
					} else {
						appended++
					}
				}
			}
			for c, container := range controlPlane(t, release, k) {
				after := flagValues(container.Command)
				for name, values := range flagValues(before[c].Command) {
					assert.Subset(t, after[name], values, "%s --%s", c, name)
				}
			}
			assert.Greater(t, appended, 5)
			t.Logf("%d appended, %d refused", appended, refused)
		})
	}
}
