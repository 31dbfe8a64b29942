package lab

import (
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) { Main(m) }

func TestOnlyLoopbackIsUp(t *testing.T) {
	interfaces, err := net.Interfaces()
	require.NoError(t, err)
	var up []string
	for _, link := range interfaces {
		if link.Flags&net.FlagUp != 0 {
			up = append(up, link.Name)
		}
	}
	assert.Equal(t, []string{"lo"}, up)

	network, err := os.Readlink("/proc/self/ns/net")
	require.NoError(t, err)
	assert.ErrorContains(t, checkIsolated(network), "outer network")
}

func TestCleanEnvironment(t *testing.T) {
	dropped := []string{"https_proxy=x", "ALL_PROXY=x", "KUBECONFIG=x", "AWS_PROFILE=x", "TF_TOKEN_a=x"}
	env := cleanEnvironment(append(dropped, "LANG=C"))
	assert.Contains(t, env, "LANG=C")
	for _, entry := range dropped {
		assert.NotContains(t, env, entry)
	}
}

func TestPinnedToolsNeverComeFromPath(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Symlink(Tool(t, "kubectl"), dir+"/kubectl"))
	t.Setenv("PATH", dir)
	t.Setenv("CLUSTERCFG_TOOLS", t.TempDir())
	_, err := FindTool("kubectl")
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func TestTry(t *testing.T) {
	assert.Equal(t, Result{"out\n", "err\n", 3}, Try(t, Command(t, "sh", "-c", "echo out; echo err >&2; exit 3")))
}

func TestProcessEndsWithItsTest(t *testing.T) {
	var p *Process
	t.Run("owner", func(t *testing.T) {
		p = Start(t, Command(t, "sh", "-c", "echo ready; exec sleep 600"))
		p.Poll(t, "its first line", func() error {
			if p.Log() != "ready\n" {
				return errors.New("not yet")
			}
			return nil
		})
		assert.False(t, p.Exited())
	})
	assert.True(t, p.Exited())
	assert.ErrorIs(t, poll(func() error { return io.EOF }, p.done, time.Hour), errExited)
}

func TestAwaitRestOutlastsWork(t *testing.T) {
	const work = `i=0; while [ $i -lt 50000 ]; do i=$((i+1)); done; echo done; `
	for then, exits := range map[string]bool{"exit 1": true, "exec sleep 600": false} {
		p := Start(t, Command(t, "sh", "-c", work+then))
		p.AwaitRest(t)
		assert.Equal(t, "done\n", p.Log())
		assert.Equal(t, exits, p.Exited())
	}
}

func TestPollReturnsTheLastError(t *testing.T) {
	assert.ErrorIs(t, poll(func() error { return io.EOF }, nil, 0), io.EOF)
}

func TestSharedAPIServerOutlivesATest(t *testing.T) {
	t.Run("create", func(t *testing.T) {
		Run(t, SharedAPIServer(t).Kubectl(t, "create", "configmap", "note", "--from-literal=a=b"))
	})
	assert.Equal(t, "b", Run(t, SharedAPIServer(t).Kubectl(t, "get", "configmap", "note", "-o", "jsonpath={.data.a}")))
}

func TestAPIServerWithKubeadmCertificates(t *testing.T) {
	dir := t.TempDir()
	config := WriteFile(t, dir, "kubeadm.yaml", `apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
localAPIEndpoint: {advertiseAddress: 192.0.2.10}
nodeRegistration: {name: cp1, criSocket: "unix://`+dir+`/unused.sock"}
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.34.3
encryptionAlgorithm: ECDSA-P256
controlPlaneEndpoint: 127.0.0.1:6443
certificatesDir: `+dir+"\n")
	for _, phase := range [][]string{{"certs", "ca"}, {"certs", "apiserver"}, {"kubeconfig", "super-admin", "--kubeconfig-dir", dir}} {
		Run(t, Command(t, "kubeadm", slices.Concat([]string{"init", "phase"}, phase, []string{"--config", config})...))
	}
	StartAPIServer(t, APIServerOptions{PKI: dir, Port: 6443})
	assert.Equal(t, "ok", Run(t, Command(t, "kubectl", "--kubeconfig", dir+"/super-admin.conf", "get", "--raw", "/readyz")))
}

func TestBuild(t *testing.T) {
	out := Run(t, Command(t, Build(t, "./cmd/clustercfg"), "--version"))
	assert.True(t, strings.HasPrefix(out, "clustercfg version "), out)
}
