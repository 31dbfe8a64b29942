// Package outcome turns the class of an error into what a controller-runtime
// reconciler should do and report.
//
//	class      [Result]            [Wrap]             [Condition]
//	no error   done                as returned        True
//	Rejected   wait for a change   the same           False
//	Transient  retry with backoff  the same           Unknown
//	Unknown    retry with backoff  the same           Unknown
//	Fatal      no retry            stops the manager  False
//
// It is a package of its own so that importers of the rest of the adapter do not
// link controller-runtime.
package outcome

import (
	"context"
	"errors"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/clustercfg/clustercfg/errtypes"
)

// Result returns what a Reconcile method should return for err. A Rejected or
// Fatal error becomes a [reconcile.TerminalError], which controller-runtime logs
// and counts but does not retry until the object changes. An unmarked error is
// returned as it is. Result never ends the program; [Wrap] can.
func Result(err error) (reconcile.Result, error) {
	terminal := errors.Is(err, reconcile.TerminalError(nil))
	switch class := errtypes.ClassOf(err); {
	case (class == errtypes.Rejected || class == errtypes.Fatal) && !terminal:
		err = reconcile.TerminalError(err)
	case class == errtypes.Transient && terminal:
		// The outer mark must win, but controller-runtime would find the
		// TerminalError at any depth. Only the message can be kept.
		err = errtypes.Mark(errors.New(err.Error()), class)
	}
	return reconcile.Result{}, err
}

// Wrap returns a reconciler that passes each error of r through [Result]. If an
// error is marked Fatal, it also calls stop with it. stop should cancel the
// manager's context, so that the manager shuts down cleanly; [context.Cause]
// then returns the error. If stop is nil, a Fatal error is not retried, and the
// manager keeps running.
func Wrap(r reconcile.Reconciler, stop context.CancelCauseFunc) reconcile.Reconciler {
	return reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		if r == nil {
			return Result(&errtypes.Finding{Reason: errtypes.Required, Message: "the reconciler is nil"})
		}
		result, err := r.Reconcile(ctx, request)
		if err == nil {
			return result, nil
		}
		if errtypes.ClassOf(err) == errtypes.Fatal && stop != nil {
			stop(err)
		}
		return Result(err)
	})
}
