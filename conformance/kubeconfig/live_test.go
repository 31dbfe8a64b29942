package kubeconfig_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/clustercfg/clustercfg/adapters/kube"
	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeconfig"
	"github.com/clustercfg/clustercfg/source"
)

func sharedClient(t *testing.T) *corev1client.CoreV1Client {
	admin, err := kubeconfig.ReadFile(lab.SharedAPIServer(t).Kubeconfig)
	require.NoError(t, err)
	config, err := kube.ToRESTConfig(admin, "")
	require.NoError(t, err)
	config.QPS = -1
	return corev1client.NewForConfigOrDie(config)
}

// The writers also race to create the object.
func TestParallelWritersKeepEveryEdit(t *testing.T) {
	const writers = 20
	client := sharedClient(t)
	for kind, store := range map[string]source.Store{
		"ConfigMap": kube.ConfigMapKey(client, "default", "fleet", "kubeconfig"),
		"Secret":    kube.SecretKey(client, "default", "fleet", "kubeconfig"),
	} {
		var done, firstReads sync.WaitGroup
		firstReads.Add(writers)
		for i := range writers {
			meet := sync.OnceFunc(func() { firstReads.Done(); firstReads.Wait() }) // so that all but one must lose a race
			done.Go(func() {
				defer meet()
				change, err := kubeconfig.EditIn(t.Context(), store, kubeconfig.EditOptions{Create: true}, func(f *kubeconfig.File) error {
					meet()
					return f.SetCluster(kubeconfig.ClusterEntry{Name: fmt.Sprint("c", i), Server: "https://c.test"})
				})
				assert.NoError(t, err, kind)
				assert.True(t, change.Changed, kind)
			})
		}
		done.Wait()
		_, err := kubeconfig.EditIn(t.Context(), store, kubeconfig.EditOptions{}, func(f *kubeconfig.File) error {
			assert.Len(t, f.Clusters(), writers, kind)
			return nil
		})
		require.NoError(t, err)
	}
}

func TestAnImmutableConfigMapIsRejected(t *testing.T) {
	client := sharedClient(t)
	cm := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "frozen"}, Immutable: new(true), Data: map[string]string{"a": "kind: Config\n"}}
	_, err := client.ConfigMaps("default").Create(t.Context(), cm, metav1.CreateOptions{})
	require.NoError(t, err)
	_, err = kubeconfig.EditIn(t.Context(), kube.ConfigMapKey(client, "default", "frozen", "a"), kubeconfig.EditOptions{}, func(f *kubeconfig.File) error {
		return f.SetUser(kubeconfig.UserEntry{Name: "u"})
	})
	assert.Equal(t, errtypes.Rejected, errtypes.ClassOf(err), err)
}
