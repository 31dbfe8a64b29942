// Package keystore is the store for a key of a live ConfigMap or Secret, apart from
// the client that reaches it.
package keystore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/atomicfile"
	"github.com/clustercfg/clustercfg/source"
)

// A Client reaches the objects of one kind in one namespace, as client-go's typed ones do.
type Client[T any] interface {
	Get(ctx context.Context, name string, opts metav1.GetOptions) (*T, error)
	Create(ctx context.Context, object *T, opts metav1.CreateOptions) (*T, error)
	Update(ctx context.Context, object *T, opts metav1.UpdateOptions) (*T, error)
}

// A Kind says how objects hold their keys.
type Kind[T any] struct {
	Name  string
	empty func(metav1.ObjectMeta) *T
	get   func(object *T, key string) ([]byte, bool)
	set   func(object *T, key string, data []byte)
}

// ConfigMaps keep text in data, and anything else in binaryData.
var ConfigMaps = Kind[corev1.ConfigMap]{
	Name:  "ConfigMap",
	empty: func(meta metav1.ObjectMeta) *corev1.ConfigMap { return &corev1.ConfigMap{ObjectMeta: meta} },
	get: func(cm *corev1.ConfigMap, key string) ([]byte, bool) {
		if text, ok := cm.Data[key]; ok {
			return []byte(text), true
		}
		data, ok := cm.BinaryData[key]
		return data, ok
	},
	set: func(cm *corev1.ConfigMap, key string, data []byte) {
		if _, binary := cm.BinaryData[key]; binary || !utf8.Valid(data) {
			delete(cm.Data, key)
			cm.BinaryData = with(cm.BinaryData, key, data)
		} else {
			cm.Data = with(cm.Data, key, string(data))
		}
	},
}

// Secrets keep everything in data.
var Secrets = Kind[corev1.Secret]{
	Name:  "Secret",
	empty: func(meta metav1.ObjectMeta) *corev1.Secret { return &corev1.Secret{ObjectMeta: meta} },
	get: func(secret *corev1.Secret, key string) ([]byte, bool) {
		data, ok := secret.Data[key]
		return data, ok
	},
	set: func(secret *corev1.Secret, key string, data []byte) { secret.Data = with(secret.Data, key, data) },
}

func with[V any](m map[string]V, key string, value V) map[string]V {
	if m == nil {
		m = map[string]V{}
	}
	m[key] = value
	return m
}

// Store returns the store for a key of an object. If client is nil, every update fails.
func (k Kind[T]) Store(client Client[T], namespace, name, key string) source.Store {
	return store[T]{k, client, namespace, name, key}
}

type store[T any] struct {
	kind                 Kind[T]
	client               Client[T]
	namespace, name, key string
}

func (s store[T]) String() string { return s.namespace + "/" + s.name }

// attempts bounds the writes of one update. Each lost race is one that another writer
// has won, so this many writers can start at once and all succeed.
const attempts = 50

func (s store[T]) Update(ctx context.Context, change func(*source.Text) ([]byte, error)) error {
	if ctx == nil || change == nil || s.client == nil || s.namespace == "" || s.name == "" {
		return &errtypes.Finding{Reason: errtypes.Required, Message: "the context, the change, the client, the namespace or the name is missing"}
	}
	if faults := validation.IsConfigMapKey(s.key); len(faults) > 0 {
		return s.refusal(errtypes.InvalidValue, fmt.Sprintf("%q cannot be a key: %s", s.key, strings.Join(faults, "; ")))
	}
	pause := wait.Backoff{Duration: 5 * time.Millisecond, Factor: 1.5, Jitter: 2, Steps: attempts, Cap: 250 * time.Millisecond}
	for attempt := 1; ; attempt++ {
		lostRace, err := s.try(ctx, change)
		if !lostRace {
			return err
		}
		if attempt == attempts {
			return errtypes.Mark(err, errtypes.Transient)
		}
		select {
		case <-time.After(pause.Step()):
		case <-ctx.Done():
			return errtypes.Mark(errors.Join(err, ctx.Err()), errtypes.Transient)
		}
	}
}

// try reads, changes and writes the object once. The write fails if the object has
// changed since it was read.
func (s store[T]) try(ctx context.Context, change func(*source.Text) ([]byte, error)) (lostRace bool, err error) {
	create := atomicfile.OptionsOf(ctx).Create
	object, err := s.client.Get(ctx, s.name, metav1.GetOptions{})
	isNew := create && apierrors.IsNotFound(err)
	if isNew {
		object = s.kind.empty(metav1.ObjectMeta{Namespace: s.namespace, Name: s.name})
	} else if err != nil {
		return false, s.apiError(err)
	}
	before, found := s.kind.get(object, s.key)
	if !found && !create {
		return false, s.refusal(errtypes.NotFound, "the "+s.kind.Name+" has no key "+s.key)
	}
	text, err := source.New(s.String(), before)
	if err != nil {
		return false, err
	}
	after, err := change(text.WithKey(s.key))
	if err != nil || after == nil || bytes.Equal(before, after) {
		return false, err
	}
	s.kind.set(object, s.key, after)
	if isNew {
		_, err = s.client.Create(ctx, object, metav1.CreateOptions{})
	} else {
		_, err = s.client.Update(ctx, object, metav1.UpdateOptions{})
	}
	if err != nil {
		return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || !isNew && apierrors.IsNotFound(err), s.apiError(err)
	}
	return false, nil
}

func (s store[T]) refusal(reason errtypes.Reason, message string) error {
	return &errtypes.Finding{Reason: reason, Position: errtypes.Position{File: s.String()}, Message: message}
}

// apiError names the object in err, and gives it its class.
func (s store[T]) apiError(err error) error {
	err = fmt.Errorf("%s %s: %w", s.kind.Name, s, err)
	var network net.Error
	switch {
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err), apierrors.IsRequestEntityTooLargeError(err):
		return errtypes.Mark(err, errtypes.Rejected)
	case apierrors.IsTooManyRequests(err), apierrors.IsServiceUnavailable(err),
		apierrors.IsServerTimeout(err), apierrors.IsTimeout(err), apierrors.IsInternalError(err),
		utilnet.IsConnectionRefused(err), utilnet.IsConnectionReset(err), errors.As(err, &network) && network.Timeout():
		return errtypes.Mark(err, errtypes.Transient)
	}
	return err
}
