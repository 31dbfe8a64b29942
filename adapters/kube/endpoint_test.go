package kube_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/kubernetes/typed/core/v1/fake"
	clienttesting "k8s.io/client-go/testing"

	"github.com/clustercfg/clustercfg/adapters/kube"
	"github.com/clustercfg/clustercfg/errtypes"
)

const (
	clusterConfiguration = "apiServer: {}\napiVersion: kubeadm.k8s.io/v1beta4\ncontrolPlaneEndpoint: 10.0.0.5:6443\nkind: ClusterConfiguration\n"
	unnamed              = "clusters:\n- cluster:\n    server: https://10.0.0.5:6443\n  name: \"\"\n"
)

var all = []string{"kube-system/kubeadm-config", "kube-public/cluster-info", "kube-system/kube-proxy"}

// cluster returns a fake cluster. It has kube-proxy unless its kubeconfig is "".
func cluster(t *testing.T, proxy string) *fake.FakeCoreV1 {
	tracker := clienttesting.NewObjectTracker(scheme.Scheme, scheme.Codecs.UniversalDecoder())
	add := func(namespace, name, key, text string) {
		require.NoError(t, tracker.Add(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Data: map[string]string{key: text}}))
	}
	add("kube-system", "kubeadm-config", "ClusterConfiguration", clusterConfiguration)
	add("kube-public", "cluster-info", "kubeconfig", unnamed)
	if proxy != "" {
		add("kube-system", "kube-proxy", "kubeconfig.conf", proxy)
	}
	client := &fake.FakeCoreV1{Fake: &clienttesting.Fake{}}
	client.AddReactor("*", "*", clienttesting.ObjectReaction(tracker))
	return client
}

func TestMoveEndpointResumes(t *testing.T) {
	client := cluster(t, unnamed)
	conflict := apierrors.NewConflict(corev1.Resource("configmaps"), "", errors.New("stale"))
	outcomes := []error{conflict, conflict, nil, apierrors.NewServiceUnavailable("later"), nil, nil}
	client.PrependReactor("update", "*", func(clienttesting.Action) (bool, runtime.Object, error) {
		err := outcomes[0]
		outcomes = outcomes[1:]
		return err != nil, nil, err
	})
	move := func(opts kube.MoveEndpointOptions) ([]string, error) {
		return kube.MoveEndpoint(t.Context(), client, "LB.test:443", opts)
	}

	changed, err := move(kube.MoveEndpointOptions{DryRun: true})
	require.NoError(t, err)
	assert.Equal(t, all, changed)
	changed, err = move(kube.MoveEndpointOptions{})
	assert.Equal(t, errtypes.Transient, errtypes.ClassOf(err))
	assert.Equal(t, all[:1], changed)
	changed, err = move(kube.MoveEndpointOptions{})
	require.NoError(t, err)
	assert.Equal(t, all[1:], changed)
	changed, err = move(kube.MoveEndpointOptions{})
	require.NoError(t, err)
	assert.Empty(t, changed)

	cm, err := client.ConfigMaps("kube-system").Get(t.Context(), "kubeadm-config", metav1.GetOptions{})
	require.NoError(t, err)
	assert.Equal(t, "apiServer:\n  certSANs:\n  - 10.0.0.5\napiVersion: kubeadm.k8s.io/v1beta4\ncontrolPlaneEndpoint: lb.test:443\nkind: ClusterConfiguration\n",
		cm.Data["ClusterConfiguration"])
}

func TestMoveEndpointWithoutKubeProxy(t *testing.T) {
	changed, err := kube.MoveEndpoint(t.Context(), cluster(t, ""), "[fd00::1]:6443", kube.MoveEndpointOptions{})
	require.NoError(t, err)
	assert.Equal(t, all[:2], changed)
}

func TestMoveEndpointRefusesBeforeWriting(t *testing.T) {
	for _, tc := range []struct{ endpoint, proxy, message string }{
		{"lb.test", unnamed, "not a host with a port"},
		{"lb_1.test:443", unnamed, "kube-system/kubeadm-config"},
		{"lb.test:443", "kind: Secret\n", "kube-system/kube-proxy:1:7"},
	} {
		client := cluster(t, tc.proxy)
		_, err := kube.MoveEndpoint(t.Context(), client, tc.endpoint, kube.MoveEndpointOptions{})
		require.ErrorContains(t, err, tc.message)
		assert.Equal(t, errtypes.Rejected, errtypes.ClassOf(err))
		for _, action := range client.Actions() {
			assert.Equal(t, "get", action.GetVerb())
		}
	}
}
