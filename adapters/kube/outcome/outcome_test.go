package outcome_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/clustercfg/clustercfg/adapters/kube/outcome"
	"github.com/clustercfg/clustercfg/errtypes"
)

var (
	errFinding = &errtypes.Finding{Reason: errtypes.OutOfRange, Field: "spec.ttl", Message: "too long"}
	errPlain   = errors.New("connection refused")
)

var cases = []struct {
	name         string
	err          error
	retry, stops bool
	status       metav1.ConditionStatus
	reason       string
}{
	{"finding", fmt.Errorf("reload: %w", errFinding), false, false, "False", "OutOfRange"},
	{"bare reason", fmt.Errorf("reload: %w", errtypes.NotFound), false, false, "False", "NotFound"},
	{"marked rejected", errtypes.Mark(errPlain, errtypes.Rejected), false, false, "False", "Rejected"},
	{"unfit reason", &errtypes.Finding{Reason: "two words"}, false, false, "False", "Rejected"},
	{"transient", errtypes.Mark(errPlain, errtypes.Transient), true, false, "Unknown", "Transient"},
	{"unmarked", errPlain, true, false, "Unknown", "Unknown"},
	{"partly rejected", errors.Join(errFinding, errPlain), true, false, "Unknown", "OutOfRange"},
	{"fatal", errtypes.Mark(errFinding, errtypes.Fatal), false, true, "False", "OutOfRange"},
	{"fatal in a join", errors.Join(errFinding, errtypes.Mark(errPlain, errtypes.Fatal)), false, true, "False", "OutOfRange"},
	{"the caller's terminal error", reconcile.TerminalError(errPlain), false, false, "Unknown", "Unknown"},
	{"transient over terminal", errtypes.Mark(reconcile.TerminalError(errPlain), errtypes.Transient), true, false, "Unknown", "Transient"},
	{"long", errors.New("\xff" + strings.Repeat("é", 20000)), true, false, "Unknown", "Unknown"},
}

func returning(result reconcile.Result, err error) reconcile.Func {
	return func(context.Context, reconcile.Request) (reconcile.Result, error) { return result, err }
}

func TestWrap(t *testing.T) {
	for _, tc := range cases {
		t.Run(tc.name, func(t *testing.T) {
			ctx, stop := context.WithCancelCause(t.Context())
			defer stop(nil)

			result, err := outcome.Wrap(returning(reconcile.Result{RequeueAfter: time.Minute}, tc.err), stop).Reconcile(ctx, reconcile.Request{})

			assert.Zero(t, result)
			require.ErrorContains(t, err, tc.err.Error())
			assert.Equal(t, tc.retry, !errors.Is(err, reconcile.TerminalError(nil)))
			assert.Equal(t, errtypes.ClassOf(tc.err), errtypes.ClassOf(err))
			assert.Equal(t, errtypes.FindingsOf(tc.err), errtypes.FindingsOf(err))
			assert.Equal(t, tc.stops, errors.Is(context.Cause(ctx), tc.err))
		})
	}
}

func TestSuccessPassesThrough(t *testing.T) {
	want := reconcile.Result{RequeueAfter: time.Minute}
	got, err := outcome.Wrap(returning(want, nil), func(error) { t.Error("stopped") }).Reconcile(t.Context(), reconcile.Request{})
	require.NoError(t, err)
	assert.Equal(t, want, got)

	_, err = outcome.Result(nil)
	require.NoError(t, err)
}

func TestResultWrapsOnce(t *testing.T) {
	_, once := outcome.Result(errFinding)
	_, twice := outcome.Result(once)
	assert.Same(t, once, twice)
}

func TestCondition(t *testing.T) {
	assert.Equal(t,
		metav1.Condition{Type: "Ready", Status: "True", ObservedGeneration: 7, Reason: "Succeeded"},
		outcome.Condition("Ready", 7, nil))

	for _, tc := range cases {
		t.Run(tc.name, func(t *testing.T) {
			got := outcome.Condition("Ready", 7, tc.err)
			assert.Equal(t, tc.status, got.Status)
			assert.Equal(t, tc.reason, got.Reason)
			assert.True(t, utf8.ValidString(got.Message))

			var conditions []metav1.Condition
			meta.SetStatusCondition(&conditions, got)
			assert.Empty(t, validation.ValidateConditions(conditions, nil))
		})
	}
}

func TestWrapTakesNil(t *testing.T) {
	_, err := outcome.Wrap(nil, nil).Reconcile(t.Context(), reconcile.Request{})
	assert.ErrorIs(t, err, errtypes.Required)

	fatal := reconcile.Func(func(context.Context, reconcile.Request) (reconcile.Result, error) {
		return reconcile.Result{}, errtypes.Mark(errtypes.NotFound, errtypes.Fatal)
	})
	_, err = outcome.Wrap(fatal, nil).Reconcile(t.Context(), reconcile.Request{})
	assert.ErrorIs(t, err, reconcile.TerminalError(nil))
}
