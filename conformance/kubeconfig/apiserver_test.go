// Package kubeconfig_test has clientcmd, kubectl and a real API server judge
// package kubeconfig and the endpoint move.
package kubeconfig_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

func TestMain(m *testing.M) { lab.Main(m) }

// A cluster is a control plane made by real kubeadm, with 127.0.0.1 as its
// endpoint. Its second name is localhost, which kubeadm does not put in the
// certificate by itself. The advertise address is never bound or dialled.
type cluster struct {
	dir, config, admin string
	port               int
}

func startCluster(t *testing.T) cluster {
	dir := t.TempDir()
	c := cluster{dir, filepath.Join(dir, "kubeadm.yaml"), filepath.Join(dir, "super-admin.conf"), lab.FreePort(t)}
	require.NoError(t, os.WriteFile(c.config, fmt.Appendf(nil, `apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
localAPIEndpoint: {advertiseAddress: 192.0.2.10, bindPort: %[1]d}
nodeRegistration: {name: cp1, criSocket: "unix://%[2]s/unused.sock"}
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.34.3
certificatesDir: %[2]s/pki
encryptionAlgorithm: ECDSA-P256
controlPlaneEndpoint: 127.0.0.1:%[1]d
apiServer:
  extraArgs:
  - {name: profiling, value: "false"}
`, c.port, dir), 0o600))
	c.phase(t, "certs", "ca")
	c.phase(t, "certs", "apiserver")
	c.phase(t, "kubeconfig", "super-admin", "--kubeconfig-dir", dir)
	lab.StartAPIServer(t, lab.APIServerOptions{PKI: filepath.Join(dir, "pki"), Port: c.port})
	return c
}

func (c cluster) phase(t *testing.T, args ...string) {
	lab.Run(t, lab.Command(t, "kubeadm", append([]string{"init", "phase"}, append(args, "--config", c.config)...)...))
}

// reach makes an authenticated request with kubectl.
func (c cluster) reach(t *testing.T, args ...string) error {
	args = append(args, "--kubeconfig", c.admin, "--request-timeout", "10s", "get", "--raw", "/api/v1/namespaces")
	if result := lab.Try(t, lab.Command(t, "kubectl", args...)); !result.OK() {
		return errors.New(result.Output())
	}
	return nil
}

func TestSecondNameWorksAfterOurEdits(t *testing.T) {
	cli, c := lab.Build(t, "./cmd/clustercfg"), startCluster(t)
	const wrongName = "x509: certificate is valid for"
	require.NoError(t, c.reach(t))
	require.ErrorContains(t, c.reach(t, "--server", fmt.Sprint("https://localhost:", c.port)), wrongName)

	lab.Run(t, lab.Command(t, cli, "kubeconfig", "set-host", "localhost", "-f", c.admin, "-w"))
	require.ErrorContains(t, c.reach(t), wrongName, "the kubeconfig now names localhost, and the certificate does not")

	setTLSName := func(name string) {
		require.NoError(t, kubeconfig.EditFile(t.Context(), c.admin, func(f *kubeconfig.File) error {
			return f.SetTLSServerName(kubeconfig.Current(), name)
		}))
	}
	setTLSName("kubernetes")
	require.NoError(t, c.reach(t))
	setTLSName("")
	require.ErrorContains(t, c.reach(t), wrongName)

	lab.Run(t, lab.Command(t, cli, "kubeadm", "add-san", "LocalHost", "-f", c.config, "-w"))
	lab.Run(t, lab.Command(t, "kubeadm", "config", "validate", "--config", c.config))
	for _, name := range []string{"apiserver.crt", "apiserver.key"} { // kubeadm would keep them
		require.NoError(t, os.Remove(filepath.Join(c.dir, "pki", name)))
	}
	c.phase(t, "certs", "apiserver")
	lab.Poll(t, "the API server to reload its certificate", func() error { return c.reach(t) })
}

func TestKubectlHonoursOurLock(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config")
	setCluster := func() lab.Result {
		return lab.Try(t, lab.Command(t, "kubectl", "--kubeconfig", path, "config", "set-cluster", "a", "--server", "https://127.0.0.1"))
	}
	require.NoError(t, kubeconfig.EditFile(t.Context(), path, func(*kubeconfig.File) error {
		assert.Contains(t, setCluster().Output(), "config.lock")
		return nil
	}))
	assert.True(t, setCluster().OK())
}

// We read JSON as YAML, and so refuse the escape \/. That is right only because kubectl does too.
func TestJSONEscapedSlash(t *testing.T) {
	const text = `{"kind": "Config", "clusters": [{"name": "a", "cluster": {"server": "https:\/\/127.0.0.1"}}]}`
	path := lab.WriteFile(t, t.TempDir(), "config", text)
	assert.Contains(t, lab.Try(t, lab.Command(t, "kubectl", "--kubeconfig", path, "config", "view")).Output(), "unknown escape")
	_, err := kubeconfig.Parse([]byte(text))
	assert.ErrorIs(t, err, errtypes.Syntax)
}
