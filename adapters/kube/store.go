package kube

import (
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/clustercfg/clustercfg/adapters/kube/internal/keystore"
	"github.com/clustercfg/clustercfg/source"
)

// ConfigMapKey returns the store for one key of a live ConfigMap, for any format's EditIn.
//
// An update reads the ConfigMap, and writes it only if the key has changed. If another
// writer came first, it starts again, up to 50 times or until its context ends. With
// the edit option Create, it adds a missing key or ConfigMap.
//
// A timeout, an unavailable server and a race that is never won are
// errtypes.Transient, and what the server finds invalid is errtypes.Rejected. The
// functions of apimachinery's errors package, such as IsNotFound, work on the error.
func ConfigMapKey(c corev1client.ConfigMapsGetter, namespace, name, key string) source.Store {
	if c == nil {
		return keystore.ConfigMaps.Store(nil, namespace, name, key)
	}
	return keystore.ConfigMaps.Store(c.ConfigMaps(namespace), namespace, name, key)
}

// SecretKey is [ConfigMapKey] for a Secret.
func SecretKey(c corev1client.SecretsGetter, namespace, name, key string) source.Store {
	if c == nil {
		return keystore.Secrets.Store(nil, namespace, name, key)
	}
	return keystore.Secrets.Store(c.Secrets(namespace), namespace, name, key)
}
