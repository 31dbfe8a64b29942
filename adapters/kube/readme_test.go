package kube_test

import (
	"log"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/fake"

	"github.com/clustercfg/clustercfg/adapters/kube"
	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/corefile"
)

func TestTheReadmeEditsALiveConfigMap(t *testing.T) {
	ctx, clientset := t.Context(), fake.NewClientset(&corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: "kube-system", Name: "coredns"},
		Data:       map[string]string{"Corefile": string(clustercfgtest.NewCluster(t).Corefile)},
	})

	store := kube.ConfigMapKey(clientset.CoreV1(), "kube-system", "coredns", "Corefile")
	change, err := corefile.EditIn(ctx, store, corefile.EditOptions{}, func(f *corefile.File) error {
		return f.SetStubZone("corp.example", "10.0.0.2")
	})
	log.Print(change.Diff()) // shows no credential

	require.NoError(t, err)
	assert.Contains(t, change.Diff(), "+    forward . 10.0.0.2")
	saved, err := clientset.CoreV1().ConfigMaps("kube-system").Get(ctx, "coredns", metav1.GetOptions{})
	require.NoError(t, err)
	assert.Contains(t, saved.Data["Corefile"], "corp.example")
}
