package kube_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clienttesting "k8s.io/client-go/testing"
	ctrlfake "sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/clustercfg/clustercfg/adapters/kube"
	"github.com/clustercfg/clustercfg/adapters/kube/ctrlstore"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeconfig"
	"github.com/clustercfg/clustercfg/source"
)

func setToken(ctx context.Context, store source.Store, opts kubeconfig.EditOptions, token string) (source.Change, error) {
	return kubeconfig.EditIn(ctx, store, opts, func(f *kubeconfig.File) error { return f.SetUser(kubeconfig.UserEntry{Name: "u", Token: token}) })
}

func TestStores(t *testing.T) {
	typed, ctrl := cluster(t, ""), ctrlfake.NewClientBuilder().Build()
	for name, storeOf := range map[string]func(key string) source.Store{
		"ConfigMap":                     func(key string) source.Store { return kube.ConfigMapKey(typed, "ns", "o", key) },
		"Secret":                        func(key string) source.Store { return kube.SecretKey(typed, "ns", "o", key) },
		"controller-runtime, ConfigMap": func(key string) source.Store { return ctrlstore.ConfigMapKey(ctrl, "ns", "o", key) },
		"controller-runtime, Secret":    func(key string) source.Store { return ctrlstore.SecretKey(ctrl, "ns", "o", key) },
	} {
		t.Run(name, func(t *testing.T) {
			var plain kubeconfig.EditOptions
			changes := func(key string, opts kubeconfig.EditOptions, token string) bool {
				change, err := setToken(t.Context(), storeOf(key), opts, token)
				require.NoError(t, err)
				assert.Equal(t, key, change.Before.Key())
				assert.NotContains(t, change.Diff(), "s3cret")
				return change.Changed
			}
			_, err := setToken(t.Context(), storeOf("a"), plain, "s3cret")
			assert.True(t, apierrors.IsNotFound(err), err)
			assert.True(t, changes("a", kubeconfig.EditOptions{Create: true}, "s3cret"))
			_, err = setToken(t.Context(), storeOf("b"), plain, "s3cret")
			assert.ErrorIs(t, err, errtypes.NotFound)
			assert.True(t, changes("b", kubeconfig.EditOptions{Create: true}, "s3cret"))

			assert.True(t, changes("a", kubeconfig.EditOptions{DryRun: true}, "s3cret-2"))
			_, err = setToken(t.Context(), storeOf("a"), plain, "s3cret\n")
			assert.Equal(t, errtypes.Rejected, errtypes.ClassOf(err))
			assert.False(t, changes("a", plain, "s3cret"))
			assert.True(t, changes("a", plain, "s3cret-2"))
			assert.False(t, changes("a", plain, "s3cret-2"))
			assert.False(t, changes("b", plain, "s3cret"))
		})
	}
	writes := 0
	for _, action := range typed.Actions() {
		if action.GetVerb() != "get" {
			writes++
		}
	}
	assert.Equal(t, 2*3, writes)
}

func TestBinaryDataStaysBinary(t *testing.T) {
	client := cluster(t, "")
	cm := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "o"}, BinaryData: map[string][]byte{"a": []byte("kind: Config\n")}}
	_, err := client.ConfigMaps("ns").Create(t.Context(), cm, metav1.CreateOptions{})
	require.NoError(t, err)
	change, err := setToken(t.Context(), kube.ConfigMapKey(client, "ns", "o", "a"), kubeconfig.EditOptions{}, "t")
	require.NoError(t, err)
	cm, err = client.ConfigMaps("ns").Get(t.Context(), "o", metav1.GetOptions{})
	require.NoError(t, err)
	assert.Empty(t, cm.Data)
	assert.Equal(t, change.After.Bytes(), cm.BinaryData["a"])
}

func TestTheClassOfAFailedWrite(t *testing.T) {
	resource, cause := corev1.Resource("configmaps"), errors.New("no")
	for failure, want := range map[error]errtypes.Class{
		apierrors.NewConflict(resource, "", cause):                                                 errtypes.Transient,
		apierrors.NewTooManyRequests("", 1):                                                        errtypes.Transient,
		apierrors.NewInvalid(corev1.SchemeGroupVersion.WithKind("ConfigMap").GroupKind(), "", nil): errtypes.Rejected,
		apierrors.NewForbidden(resource, "", cause):                                                errtypes.Unknown,
	} {
		client, writes := cluster(t, ""), 0
		ctx, cancel := context.WithCancel(t.Context())
		client.PrependReactor("update", "*", func(clienttesting.Action) (bool, runtime.Object, error) {
			if writes++; writes == 3 {
				cancel()
			}
			return true, nil, failure
		})
		change, err := setToken(ctx, kube.ConfigMapKey(client, "kube-public", "cluster-info", "kubeconfig"), kubeconfig.EditOptions{}, "t")
		cancel()
		assert.ErrorIs(t, err, failure)
		assert.Equal(t, want, errtypes.ClassOf(err), failure)
		assert.Equal(t, apierrors.IsConflict(failure), writes > 1, failure)
		assert.False(t, change.Changed)
	}
}

func ExampleSecretKey() {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "tenants", Name: "blue"}, Data: map[string][]byte{"value": []byte(unnamed)}}
	store := ctrlstore.SecretKey(ctrlfake.NewFakeClient(secret), "tenants", "blue", "value") // or kube.SecretKey(clientset.CoreV1(), ...)

	change, err := kubeconfig.EditIn(context.Background(), store, kubeconfig.EditOptions{}, func(f *kubeconfig.File) error {
		return f.SetHost(kubeconfig.Current(), "lb.example.com")
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(change.Changed, change.After.Excerpt(3))
	// Output: true     server: https://lb.example.com:6443
}
