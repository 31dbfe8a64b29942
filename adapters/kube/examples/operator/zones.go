package main

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/clustercfg/clustercfg/adapters/kube/ctrlstore"
	"github.com/clustercfg/clustercfg/corefile"
)

// zonesFinalizer keeps an Agent until its zones have left the Corefile.
const zonesFinalizer = "operator.example.com/zones"

// zoneKeeper keeps an Agent's zones in the cluster's Corefile, beside everyone else's.
type zoneKeeper struct{ client client.Client }

func (z zoneKeeper) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	var agent Agent
	if err := z.client.Get(ctx, request.NamespacedName, &agent); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	if len(agent.Spec.Zones) > 0 && agent.DeletionTimestamp.IsZero() {
		if err := z.patch(ctx, &agent, controllerutil.AddFinalizer); err != nil {
			return reconcile.Result{}, err
		}
		// The Corefile is not watched, so look again in case somebody has replaced it.
		return reconcile.Result{RequeueAfter: time.Minute}, z.apply(ctx, &agent, agent.Spec.Zones)
	}
	if !controllerutil.ContainsFinalizer(&agent, zonesFinalizer) {
		return reconcile.Result{}, nil
	}
	if err := z.apply(ctx, &agent, nil); client.IgnoreNotFound(err) != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{}, client.IgnoreNotFound(z.patch(ctx, &agent, controllerutil.RemoveFinalizer))
}

// apply makes zones the agent's part of the Corefile.
func (z zoneKeeper) apply(ctx context.Context, agent *Agent, zones []Zone) error {
	var want corefile.Owned
	for _, zone := range zones {
		want.Blocks = append(want.Blocks, corefile.Block{
			Keys:       []string{zone.Name + ":53"},
			Directives: []corefile.Directive{{Name: "errors"}, {Name: "forward", Args: append([]string{"."}, zone.Servers...)}},
		})
	}
	store := ctrlstore.ConfigMapKey(z.client, metav1.NamespaceSystem, "coredns", "Corefile")
	change, err := corefile.EditIn(ctx, store, corefile.EditOptions{}, func(f *corefile.File) error {
		return f.Apply("operator.example.com/"+agent.Namespace+"/"+agent.Name, want)
	})
	if change.Changed {
		log.FromContext(ctx).Info("Corefile changed", "diff", change.Diff())
	}
	return err
}

// patch saves the agent's finalizers, if edit changes them.
func (z zoneKeeper) patch(ctx context.Context, agent *Agent, edit func(client.Object, string) bool) error {
	before := agent.clone()
	if !edit(agent, zonesFinalizer) {
		return nil
	}
	return z.client.Patch(ctx, agent, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

// uninstall deletes the Agent, and waits until the running operator has let it go. The
// chart does this before Helm removes the operator.
func uninstall(ctx context.Context, c client.Writer, opts options) error {
	return wait.PollUntilContextCancel(ctx, time.Second/2, true, func(ctx context.Context) (bool, error) {
		err := c.Delete(ctx, &Agent{ObjectMeta: metav1.ObjectMeta{Namespace: opts.namespace, Name: opts.name}})
		return apierrors.IsNotFound(err), client.IgnoreNotFound(err)
	})
}
