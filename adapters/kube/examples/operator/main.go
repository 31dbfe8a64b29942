// Operator is an example of a controller that survives bad configuration.
//
// It reads eight timeouts from a ConfigMap and shows those in effect in the
// status of an Agent. If a value is rejected, it logs the field, keeps the last
// good config, leaves the status alone and stays up until the value is fixed.
//
// It also keeps the Agent's DNS zones in the cluster's Corefile: see zones.go.
//
//	operator --kubeconfig FILE --namespace default --name demo
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/clustercfg/clustercfg/adapters/kube/outcome"
	"github.com/clustercfg/clustercfg/errtypes"
)

type options struct {
	kubeconfig, namespace, name, metricsAddress       string
	inCluster, failFast, printValuesSchema, uninstall bool
}

func main() {
	var opts options
	flags := flag.NewFlagSet("operator", flag.ExitOnError)
	flags.StringVar(&opts.kubeconfig, "kubeconfig", "", "use the current context of this `file`")
	flags.BoolVar(&opts.inCluster, "in-cluster", false, "use the pod's service account")
	flags.StringVar(&opts.namespace, "namespace", "default", "namespace of the ConfigMap and the Agent")
	flags.StringVar(&opts.name, "name", "demo", "name of the ConfigMap and the Agent")
	flags.StringVar(&opts.metricsAddress, "metrics-address", "", "serve metrics at this `address`; by default no port is opened")
	flags.BoolVar(&opts.failFast, "fail-fast", false, "exit if the config is rejected and there is no good one to keep")
	flags.BoolVar(&opts.printValuesSchema, "print-values-schema", false, "print the chart's values.schema.json and exit")
	flags.BoolVar(&opts.uninstall, "uninstall", false, "delete the Agent, wait until its zones are gone, and exit")
	_ = flags.Parse(os.Args[1:]) // It exits on an error.

	log.SetLogger(logr.FromSlogHandler(slog.NewTextHandler(os.Stderr, nil)))
	if err := run(signals.SetupSignalHandler(), opts); err != nil {
		fmt.Fprintln(os.Stderr, "operator:", err)
		os.Exit(1)
	}
}

// run returns nil once ctx ends, or the error that ended the operator sooner.
func run(ctx context.Context, opts options) error {
	if opts.printValuesSchema {
		return writeValuesSchema(os.Stdout)
	}
	mgr, err := newManager(opts)
	if err != nil {
		return err
	}
	if opts.uninstall {
		return uninstall(ctx, mgr.GetClient(), opts)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	intervals := make(chan time.Duration)
	go heartbeat(ctx, log.Log, intervals)
	r := &reconciler{client: mgr.GetClient(), failFast: opts.failFast, apply: func(t timeouts) {
		select {
		case intervals <- t[heartbeatInterval]:
		case <-ctx.Done():
		}
	}}
	err = builder.ControllerManagedBy(mgr).
		For(&Agent{}).
		Watches(&corev1.ConfigMap{}, &handler.EnqueueRequestForObject{}).
		Complete(outcome.Wrap(r, stop))
	if err != nil {
		return err
	}
	err = builder.ControllerManagedBy(mgr).Named("zones").For(&Agent{}).Complete(outcome.Wrap(zoneKeeper{mgr.GetClient()}, stop))
	if err != nil {
		return err
	}

	err = mgr.Start(ctx)
	if cause := context.Cause(ctx); errtypes.ClassOf(cause) == errtypes.Fatal {
		return cause
	}
	return err
}

// newManager returns a manager that sees only the objects that opts names.
func newManager(opts options) (manager.Manager, error) {
	config, err := restConfig(opts)
	if err != nil {
		return nil, err
	}
	scheme, err := newScheme()
	if err != nil {
		return nil, err
	}
	return manager.New(config, manager.Options{
		Scheme:  scheme,
		Metrics: metrics.Options{BindAddress: cmp.Or(opts.metricsAddress, "0")},
		Cache: cache.Options{
			DefaultNamespaces:    map[string]cache.Config{opts.namespace: {}},
			DefaultFieldSelector: fields.OneTermEqualSelector("metadata.name", opts.name),
		},
	})
}

// restConfig uses only the cluster that it is told to. The usual loaders fall
// back to the pod's account or the user's kubeconfig, which an example must not.
func restConfig(opts options) (*rest.Config, error) {
	switch {
	case opts.inCluster == (opts.kubeconfig != ""):
		return nil, errors.New("give exactly one of --kubeconfig and --in-cluster")
	case opts.inCluster:
		return rest.InClusterConfig()
	}
	file, err := (&clientcmd.ClientConfigLoadingRules{ExplicitPath: opts.kubeconfig}).Load()
	if err != nil {
		return nil, err
	}
	return clientcmd.NewDefaultClientConfig(*file, &clientcmd.ConfigOverrides{}).ClientConfig()
}
