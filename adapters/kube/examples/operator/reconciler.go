package main

import (
	"context"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/clustercfg/clustercfg/adapters/kube/outcome"
	"github.com/clustercfg/clustercfg/errtypes"
)

// reconciler keeps one Agent in step with the ConfigMap of the same name. It
// returns plain errors; outcome.Wrap decides what follows from them.
type reconciler struct {
	client client.Client
	// apply hands new timeouts to the rest of the program.
	apply func(timeouts)
	// failFast makes a rejected config fatal if there is no good one to keep.
	failFast bool

	// current is the last good config. There is one Agent, so Reconcile never
	// runs concurrently and needs no lock.
	current timeouts
}

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	var agent Agent
	if err := r.client.Get(ctx, request.NamespacedName, &agent); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	next, err := r.read(ctx, request.NamespacedName)
	if err != nil {
		return reconcile.Result{}, r.keepLastGood(ctx, &agent, err)
	}
	r.use(ctx, next, "ConfigMap")
	return reconcile.Result{}, r.publish(ctx, &agent)
}

// read returns the timeouts in the ConfigMap, and logs each finding by field.
func (r *reconciler) read(ctx context.Context, key client.ObjectKey) (timeouts, error) {
	var config corev1.ConfigMap
	if err := r.client.Get(ctx, key, &config); err != nil {
		if apierrors.IsNotFound(err) { // No need to retry: the watch reports its creation.
			return nil, errtypes.Mark(err, errtypes.Rejected)
		}
		return nil, err
	}
	for _, f := range rules.Check("data", config.Data) {
		log.FromContext(ctx).Info("config "+f.Severity.String(),
			"field", f.Field, "reason", string(f.Reason), "problem", f.Message, "hint", f.Hint)
	}
	return rules.Parse("data", config.Data)
}

// keepLastGood goes on without a new config, and returns err with the class
// that it has here. It writes nothing.
func (r *reconciler) keepLastGood(ctx context.Context, agent *Agent, err error) error {
	if r.current == nil {
		// The process has restarted, but the status remembers.
		if last, err := rules.Parse("status.timeouts", agent.Status.Timeouts); err == nil {
			r.use(ctx, last, "status")
		}
	}
	if r.current == nil && r.failFast && errtypes.ClassOf(err) == errtypes.Rejected {
		return errtypes.Mark(err, errtypes.Fatal)
	}
	return err
}

func (r *reconciler) use(ctx context.Context, next timeouts, source string) {
	if maps.Equal(next, r.current) {
		return
	}
	r.current = next
	log.FromContext(ctx).Info("config applied", "source", source, "timeouts", next.strings())
	r.apply(next)
}

// publish writes the timeouts in effect to the status, if it differs.
func (r *reconciler) publish(ctx context.Context, agent *Agent) error {
	before := agent.clone()
	agent.Status.Timeouts = r.current.strings()
	meta.SetStatusCondition(&agent.Status.Conditions, outcome.Condition("Configured", agent.Generation, nil))
	if equality.Semantic.DeepEqual(agent.Status, before.Status) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, r.current[requestTimeout])
	defer cancel()
	return r.client.Status().Patch(ctx, agent, client.MergeFrom(before))
}
