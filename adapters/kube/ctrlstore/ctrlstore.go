// Package ctrlstore has the stores of package kube for controller-runtime's client.
//
// They read objects as unstructured, which a manager's client by default takes from
// the API server and not from its cache. So an edit never sees stale text, and needs
// only the rights to get and update the one object.
package ctrlstore

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/clustercfg/clustercfg/adapters/kube/internal/keystore"
	"github.com/clustercfg/clustercfg/source"
)

// ConfigMapKey returns the store for one key of a live ConfigMap. It behaves as
// kube.ConfigMapKey does.
func ConfigMapKey(c client.Client, namespace, name, key string) source.Store {
	return store(keystore.ConfigMaps, c, namespace, name, key)
}

// SecretKey is [ConfigMapKey] for a Secret.
func SecretKey(c client.Client, namespace, name, key string) source.Store {
	return store(keystore.Secrets, c, namespace, name, key)
}

func store[T any](kind keystore.Kind[T], c client.Client, namespace, name, key string) source.Store {
	if c == nil {
		return kind.Store(nil, namespace, name, key)
	}
	return kind.Store(objects[T]{c, kind.Name, namespace}, namespace, name, key)
}

// objects is a [keystore.Client].
type objects[T any] struct {
	client          client.Client
	kind, namespace string
}

func (o objects[T]) Get(ctx context.Context, name string, _ metav1.GetOptions) (*T, error) {
	return o.call(new(T), func(u client.Object) error {
		return o.client.Get(ctx, client.ObjectKey{Namespace: o.namespace, Name: name}, u)
	})
}

func (o objects[T]) Create(ctx context.Context, object *T, _ metav1.CreateOptions) (*T, error) {
	return o.call(object, func(u client.Object) error { return o.client.Create(ctx, u) })
}

func (o objects[T]) Update(ctx context.Context, object *T, _ metav1.UpdateOptions) (*T, error) {
	return o.call(object, func(u client.Object) error { return o.client.Update(ctx, u) })
}

// call gives request the object as unstructured, and returns the server's answer.
func (o objects[T]) call(object *T, request func(client.Object) error) (*T, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return nil, err
	}
	u := &unstructured.Unstructured{Object: fields}
	u.SetAPIVersion("v1")
	u.SetKind(o.kind)
	if err := request(u); err != nil {
		return nil, err
	}
	answer := new(T)
	return answer, runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, answer)
}
