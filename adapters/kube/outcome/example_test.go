package outcome_test

import (
	"context"
	"errors"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/clustercfg/clustercfg/adapters/kube/outcome"
	"github.com/clustercfg/clustercfg/duration"
	"github.com/clustercfg/clustercfg/errtypes"
)

func ExampleResult() {
	_, err := duration.Rule{}.Parse("spec.ttl", "2d")

	_, err = outcome.Result(err)
	fmt.Println(err)
	// Output: terminal error: spec.ttl: "2d" is not a duration (write 48h)
}

func ExampleCondition() {
	_, err := duration.Rule{}.Parse("spec.ttl", "-1s")

	condition := outcome.Condition("Ready", 1, err)
	fmt.Println(condition.Status, condition.Reason)
	fmt.Println(condition.Message)
	// Output:
	// False Negative
	// spec.ttl: "-1s" is negative (give a duration of 0s or more)
}

func ExampleWrap() {
	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	wrapped := outcome.Wrap(reconcile.Func(func(context.Context, reconcile.Request) (reconcile.Result, error) {
		return reconcile.Result{}, errtypes.Mark(errors.New("the cluster's identity changed"), errtypes.Fatal)
	}), stop)

	// A manager started with ctx makes this call, and then shuts down.
	_, _ = wrapped.Reconcile(ctx, reconcile.Request{})
	fmt.Println(context.Cause(ctx))
	// Output: the cluster's identity changed
}
