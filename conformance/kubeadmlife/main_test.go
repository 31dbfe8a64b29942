// Package kubeadmlife_test gives the configurations that kubeadmcfg creates,
// migrates and upgrades to the real kubeadm of each release.
package kubeadmlife_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

func TestMain(m *testing.M) { lab.Main(m) }

// kubeadm runs the kubeadm of a release with a configuration. Its PATH is empty,
// so that it cannot run modprobe or systemctl.
func kubeadm(t *testing.T, release string, k *kubeadmcfg.File, args ...string) lab.Result {
	t.Helper()
	dir := t.TempDir()
	cmd := lab.Command(t, "kubeadm-"+release, append(args, "--config", lab.WriteFile(t, dir, "kubeadm.yaml", string(k.Bytes())))...)
	cmd.Env = append(cmd.Env, "PATH="+dir)
	return lab.Try(t, cmd)
}

func requireOK(t *testing.T, result lab.Result) {
	t.Helper()
	require.True(t, result.OK(), result.Output())
}

func requireValid(t *testing.T, release string, k *kubeadmcfg.File) {
	t.Helper()
	result := kubeadm(t, release, k, "config", "validate")
	require.True(t, result.OK(), "%s\n%s", result.Output(), k.Bytes())
}

func parse(t *testing.T, config string) *kubeadmcfg.File {
	t.Helper()
	k, err := kubeadmcfg.Parse([]byte(config))
	require.NoError(t, err)
	return k
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(data)
}

// A container is that of a static pod.
type container struct {
	Command      []string
	VolumeMounts []mount
}

type mount struct {
	Name, MountPath string
	ReadOnly        bool
}

// controlPlane returns the containers that the kubeadm of a release makes of k.
func controlPlane(t *testing.T, release string, k *kubeadmcfg.File) map[kubeadmcfg.Component]container {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("KUBEADM_INIT_DRYRUN_DIR", dir)
	requireOK(t, kubeadm(t, release, k, "init", "phase", "control-plane", "all", "--dry-run"))
	if inner, _ := filepath.Glob(filepath.Join(dir, "tmp", "kubeadm-init-dryrun*")); len(inner) > 0 {
		dir = inner[0] // Up to 1.31, kubeadm makes a folder in it.
	}
	containers := map[kubeadmcfg.Component]container{}
	for _, c := range []kubeadmcfg.Component{kubeadmcfg.APIServer, kubeadmcfg.ControllerManager, kubeadmcfg.Scheduler} {
		var pod struct {
			Spec struct{ Containers []container }
		}
		require.NoError(t, yaml.Unmarshal([]byte(read(t, dir, string(c)+".yaml")), &pod))
		containers[c] = pod.Spec.Containers[0]
	}
	return containers
}

// realConfigs returns the public files that the kubeadm of any release validates.
func realConfigs(t *testing.T) []realConfig {
	t.Helper()
	dir := lab.Public(t, "kubeadm-real")
	var configs []realConfig
	for row := range strings.Lines(read(t, dir, "MANIFEST.tsv")) {
		if cells := strings.Split(row, "\t"); slices.Contains(cells, "ok") {
			configs = append(configs, realConfig{cells[0], read(t, dir, cells[0])})
		}
	}
	require.NotEmpty(t, configs)
	return configs
}

type realConfig struct{ name, text string }
