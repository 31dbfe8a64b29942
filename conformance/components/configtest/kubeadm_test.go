package configtest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

func kubeadmFile(release, document string) string {
	return `apiVersion: kubeadm.k8s.io/v1beta3
kind: InitConfiguration
localAPIEndpoint: {advertiseAddress: 10.0.0.5}
nodeRegistration: {name: node, criSocket: "unix:///dev/null"}
---
apiVersion: kubeadm.k8s.io/v1beta3
kind: ClusterConfiguration
kubernetesVersion: v` + release + ".0\n---\n" + document + "\n"
}

func kubeadmFileIsWrong(t *testing.T, text string) bool {
	t.Helper()
	f, err := kubeadmcfg.Parse([]byte(text))
	require.NoError(t, err)
	return f.Check(kubeadmcfg.CheckOptions{}).Err() != nil
}

// The programs only log these keys, but "kubeadm config validate" refuses them.
func TestKubeadmRefusesUnreadKeys(t *testing.T) {
	kubelet, proxy := headers[components.Kubelet], headers[components.KubeProxy]
	for _, release := range lab.Sample(lab.Releases(), 2) {
		for _, document := range []string{
			kubelet + "maxPods: 5", kubelet + "maxpods: 5", kubelet + "logging: {sanitization: false}",
			kubelet + "singleProcessOOMKill: true", kubelet + "podLogsDir: /logs",
			proxy + "udpIdleTimeout: 1s", proxy + "windowsRunAsService: false",
		} {
			text := kubeadmFile(release, document)
			result := lab.Try(t, lab.Command(t, "kubeadm-"+release, "config", "validate", "--config", lab.WriteFile(t, t.TempDir(), "kubeadm.yaml", text)))
			assert.Equal(t, !result.OK(), kubeadmFileIsWrong(t, text), "%s\n%s", text, result.Output())
		}
	}
}

// kubeadm writes the kubelet's file anew, which loses empty lists and maps. So the
// kubelet is started here from what kubeadm wrote.
func TestKubeletStartsFromWhatKubeadmWrites(t *testing.T) {
	const static = "memoryManagerPolicy: Static\nkubeReserved: {memory: 1Gi}\nevictionHard: {}\n"
	n := newNode(t)
	for _, release := range lab.Sample(lab.Releases(), 1) {
		for _, fields := range []string{
			"cgroupsPerQOS: false\nenforceNodeAllocatable: []",
			"cgroupsPerQOS: false\nenforceNodeAllocatable: [none]",
			static + "reservedMemory: [{numaNode: 0, limits: {memory: 1Gi}}]",
			static + "reservedMemory: [{numaNode: 0, limits: {memory: 1124Mi}}]",
		} {
			dir, text := t.TempDir(), kubeadmFile(release, headers[components.Kubelet]+"cgroupDriver: cgroupfs\n"+fields)
			cmd := lab.Command(t, "kubeadm-"+release, "init", "phase", "kubelet-start", "--dry-run", "--config", lab.WriteFile(t, dir, "kubeadm.yaml", text))
			cmd.Env = append(cmd.Env, "KUBEADM_INIT_DRYRUN_DIR="+dir)
			lab.Run(t, cmd)
			written, _ := filepath.Glob(filepath.Join(dir, "tmp", "*", "config.yaml")) // Older releases write there.
			config, err := os.ReadFile(append(written, filepath.Join(dir, "config.yaml"))[0])
			require.NoError(t, err)
			wrong := kubeadmFileIsWrong(t, text)
			got := n.kubelet(t, release, string(config), wrong, hostFiles...)
			assert.Equal(t, !got.Starts, wrong, "%s\n%s", text, got.Output)
		}
	}
}
