package main

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr/funcr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/clustercfg/clustercfg/errtypes"
)

var demo = metav1.ObjectMeta{Namespace: "default", Name: "demo"}

// world is a fake cluster with an Agent, and a record of what the operator did.
type world struct {
	client.Client
	t       *testing.T
	logged  strings.Builder
	applied []time.Duration
}

func newWorld(t *testing.T) *world {
	scheme, err := newScheme()
	require.NoError(t, err)
	agent := &Agent{ObjectMeta: demo}
	return &world{t: t, Client: fake.NewClientBuilder().WithScheme(scheme).WithObjects(agent).WithStatusSubresource(agent).Build()}
}

// start returns a reconciler with no memory, as after a restart.
func (w *world) start(failFast bool) *reconciler {
	return &reconciler{client: w, failFast: failFast, apply: func(t timeouts) { w.applied = append(w.applied, t[heartbeatInterval]) }}
}

// reconcile replaces the ConfigMap, or deletes it if data is nil, and runs r.
func (w *world) reconcile(r *reconciler, data map[string]string) error {
	ctx := log.IntoContext(context.Background(), funcr.New(func(_, line string) { w.logged.WriteString(line + "\n") }, funcr.Options{}))
	config := &corev1.ConfigMap{ObjectMeta: demo, Data: data}
	require.NoError(w.t, client.IgnoreNotFound(w.Delete(ctx, config)))
	if data != nil {
		require.NoError(w.t, w.Create(ctx, config))
	}
	_, err := r.Reconcile(ctx, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(config)})
	return err
}

func (w *world) agent() *Agent {
	agent := &Agent{ObjectMeta: demo}
	require.NoError(w.t, w.Get(w.t.Context(), client.ObjectKeyFromObject(agent), agent))
	return agent
}

func every(interval string) map[string]string { return map[string]string{heartbeatInterval: interval} }

func TestBadConfigChangesNothingUntilItIsFixed(t *testing.T) {
	w := newWorld(t)
	r := w.start(true)
	require.NoError(t, w.reconcile(r, every("1s")))
	good := w.agent()
	assert.Len(t, good.Status.Timeouts, 8)
	assert.Equal(t, metav1.ConditionTrue, good.Status.Conditions[0].Status)

	for _, bad := range []map[string]string{every("-1s"), {heartbeatInterval: "5s", "drainTimeout": "2d"}, {}, nil} {
		assert.Equal(t, errtypes.Rejected, errtypes.ClassOf(w.reconcile(r, bad)), bad)
		assert.Equal(t, good, w.agent(), bad)
	}
	assert.Contains(t, w.logged.String(), `"field"="data.heartbeatInterval" "reason"="Negative"`)
	assert.Contains(t, w.logged.String(), `"field"="data.drainTimeout" "reason"="Syntax"`)

	require.NoError(t, w.reconcile(r, every("1000ms")))
	assert.Equal(t, good, w.agent(), "the same timeouts need no write")

	require.NoError(t, w.reconcile(r, every("2s")))
	assert.Equal(t, "2s", w.agent().Status.Timeouts[heartbeatInterval])
	assert.Equal(t, []time.Duration{time.Second, 2 * time.Second}, w.applied)
}

func TestARestartKeepsTheLastGoodConfig(t *testing.T) {
	w := newWorld(t)
	before, after := w.start(true), w.start(true)
	require.NoError(t, w.reconcile(before, every("1s")))

	assert.Equal(t, errtypes.Rejected, errtypes.ClassOf(w.reconcile(after, every("-1s"))))
	assert.Equal(t, before.current, after.current)
}

func TestOnlyFailFastMakesABadFirstConfigFatal(t *testing.T) {
	for failFast, want := range map[bool]errtypes.Class{false: errtypes.Rejected, true: errtypes.Fatal} {
		w := newWorld(t)
		assert.Equal(t, want, errtypes.ClassOf(w.reconcile(w.start(failFast), every("-1s"))))
		assert.Empty(t, w.applied)
		assert.Zero(t, w.agent().Status)
	}
}

func TestAnUnknownKeyIsOnlyLogged(t *testing.T) {
	w := newWorld(t)
	require.NoError(t, w.reconcile(w.start(true), map[string]string{heartbeatInterval: "1s", "credentialTtl": "2h"}))
	assert.Contains(t, w.logged.String(), "did you mean credentialTTL?")
}

func TestNoClusterIsAssumed(t *testing.T) {
	dir := t.TempDir()
	empty, usable := filepath.Join(dir, "empty"), filepath.Join(dir, "usable")
	require.NoError(t, os.WriteFile(empty, nil, 0o600))
	require.NoError(t, os.WriteFile(usable, []byte(`{"apiVersion": "v1", "kind": "Config", "current-context": "c",
		"contexts": [{"name": "c", "context": {"cluster": "c"}}],
		"clusters": [{"name": "c", "cluster": {"server": "https://127.0.0.1:6443"}}]}`), 0o600))
	t.Setenv("KUBECONFIG", usable)

	config, err := restConfig(options{kubeconfig: usable})
	require.NoError(t, err)
	assert.Equal(t, "https://127.0.0.1:6443", config.Host)

	_, err = restConfig(options{})
	require.ErrorContains(t, err, "exactly one")
	_, err = restConfig(options{kubeconfig: usable, inCluster: true})
	require.ErrorContains(t, err, "exactly one")
	_, err = restConfig(options{kubeconfig: empty})
	assert.True(t, clientcmd.IsEmptyConfig(err), err)
}

func TestTheChartsSchemaIsCurrent(t *testing.T) {
	var want bytes.Buffer
	require.NoError(t, writeValuesSchema(&want))
	got, err := os.ReadFile("chart/values.schema.json")
	require.NoError(t, err)
	assert.JSONEq(t, want.String(), string(got), "run go generate")
}
