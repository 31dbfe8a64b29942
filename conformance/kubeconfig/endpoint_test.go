package kubeconfig_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/clustercfg/clustercfg/adapters/kube"
	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// TestMoveEndpoint moves the ConfigMaps that real kubeadm uploads. The new
// endpoint is only written, never dialled.
func TestMoveEndpoint(t *testing.T) {
	c := startCluster(t)
	c.phase(t, "upload-config", "kubeadm", "--kubeconfig", c.admin)
	c.phase(t, "bootstrap-token", "--skip-token-print", "--kubeconfig", c.admin)
	c.phase(t, "addon", "kube-proxy", "--kubeconfig", c.admin)

	admin, err := kubeconfig.ReadFile(c.admin)
	require.NoError(t, err)
	config, err := kube.ToRESTConfig(admin, "")
	require.NoError(t, err)
	config.QPS = -1
	direct := corev1client.NewForConfigOrDie(config)
	text := func(namespace, name, key string) string {
		cm, err := direct.ConfigMaps(namespace).Get(t.Context(), name, metav1.GetOptions{})
		require.NoError(t, err)
		return cm.Data[key]
	}
	documents := func() [3]string {
		return [3]string{
			text("kube-system", "kubeadm-config", "ClusterConfiguration"),
			text("kube-public", "cluster-info", "kubeconfig"),
			text("kube-system", "kube-proxy", "kubeconfig.conf"),
		}
	}
	want := documents()
	for i, before := range want {
		want[i] = strings.Replace(before, fmt.Sprint("127.0.0.1:", c.port), "lb.example.test:443", 1)
		require.NotEqual(t, before, want[i])
	}
	want[0] = strings.Replace(want[0], "apiVersion:", "  certSANs:\n  - 127.0.0.1\napiVersion:", 1)

	// Another writer gets in before our first write, and our third is lost.
	writes := 0
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if r.Method != http.MethodPut {
				return next.RoundTrip(r)
			}
			switch writes++; writes {
			case 1:
				lab.Run(t, lab.Command(t, "kubectl", "--kubeconfig", c.admin, "-n", "kube-system", "patch", "configmap", "kubeadm-config", "-p", `{"data":{"rival":"kept"}}`))
			case 3:
				return nil, os.ErrDeadlineExceeded
			}
			return next.RoundTrip(r)
		})
	})
	client := corev1client.NewForConfigOrDie(config)
	move := func() ([]string, error) {
		return kube.MoveEndpoint(t.Context(), client, "LB.example.test:443", kube.MoveEndpointOptions{})
	}

	changed, err := move()
	require.Error(t, err)
	assert.Equal(t, errtypes.Transient, errtypes.ClassOf(err))
	assert.Equal(t, []string{"kube-system/kubeadm-config"}, changed)
	changed, err = move()
	require.NoError(t, err)
	assert.Equal(t, []string{"kube-public/cluster-info", "kube-system/kube-proxy"}, changed)
	changed, err = move()
	require.NoError(t, err)
	assert.Empty(t, changed)

	assert.Equal(t, 5, writes)
	assert.Equal(t, want, documents())
	assert.Equal(t, "kept", text("kube-system", "kubeadm-config", "rival"))
	moved := filepath.Join(c.dir, "moved.yaml")
	require.NoError(t, os.WriteFile(moved, []byte(want[0]), 0o600))
	lab.Run(t, lab.Command(t, "kubeadm", "config", "validate", "--config", moved))
}
