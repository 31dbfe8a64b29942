package kube

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/kubeconfig"
	"github.com/clustercfg/clustercfg/source"
)

// MoveEndpointOptions adjust [MoveEndpoint].
type MoveEndpointOptions struct {
	// DropOldHost stops the previous host from being kept in apiServer.certSANs.
	DropOldHost bool
	// DryRun writes nothing, and returns what would change.
	DryRun bool
}

// MoveEndpoint points a running kubeadm cluster at a new "host:port", in the
// three ConfigMaps that hold the endpoint: kubeadm-config, cluster-info and, if
// the cluster has it, kube-proxy. It returns the ConfigMaps that it changed, as
// "namespace/name", even if it also returns an error.
//
// It prepares all three edits before it writes any, and retries a write that
// conflicts. After a failure, call it again: it skips the ConfigMaps that
// already have the new endpoint.
//
// The API servers' certificates must already be valid for the new host.
// kube-proxy reads its kubeconfig only when it starts, and the kubeconfigs on
// the nodes are not touched.
func MoveEndpoint(ctx context.Context, client corev1client.ConfigMapsGetter, endpoint string, opts MoveEndpointOptions) (changed []string, err error) {
	if ctx == nil || client == nil {
		return nil, isNil("the context or the client")
	}
	if _, port, err := net.SplitHostPort(endpoint); err != nil || port == "" {
		return nil, &errtypes.Finding{
			Reason: errtypes.InvalidPort, Field: "controlPlaneEndpoint",
			Message: "the endpoint is not a host with a port", Hint: "write it like lb.example.com:6443 or [fd00::1]:6443",
		}
	}
	setEndpoint := func(store source.Store, dryRun bool) (source.Change, error) {
		return kubeadmcfg.EditIn(ctx, store, kubeadmcfg.EditOptions{DryRun: dryRun}, func(f *kubeadmcfg.File) error {
			return f.SetControlPlaneEndpoint(endpoint, kubeadmcfg.SetEndpointOptions{DropOldHost: opts.DropOldHost})
		})
	}
	setServer := func(store source.Store, dryRun bool) (source.Change, error) {
		return kubeconfig.EditIn(ctx, store, kubeconfig.EditOptions{DryRun: dryRun}, func(f *kubeconfig.File) error {
			return f.SetServer(kubeconfig.Current(), "https://"+strings.ToLower(endpoint))
		})
	}
	documents := []document{
		{namespace: metav1.NamespaceSystem, name: "kubeadm-config", key: "ClusterConfiguration", edit: setEndpoint},
		{namespace: metav1.NamespacePublic, name: "cluster-info", key: "kubeconfig", edit: setServer},
		{namespace: metav1.NamespaceSystem, name: "kube-proxy", key: "kubeconfig.conf", edit: setServer, optional: true},
	}
	pending, err := editAll(client, documents, true)
	if err != nil {
		return nil, err
	}
	if opts.DryRun || len(pending) == 0 {
		return pending, nil
	}
	return editAll(client, documents, false)
}

// A document is one key of a ConfigMap, with the edit to make to it.
type document struct {
	namespace, name, key string
	edit                 func(store source.Store, dryRun bool) (source.Change, error)
	optional             bool // the ConfigMap need not exist
}

// editAll edits the documents in order, up to the first failure, and names those that changed.
func editAll(client corev1client.ConfigMapsGetter, documents []document, dryRun bool) (changed []string, err error) {
	for _, d := range documents {
		name := d.namespace + "/" + d.name
		change, err := d.edit(ConfigMapKey(client, d.namespace, d.name, d.key), dryRun)
		if f, ok := errors.AsType[*errtypes.Finding](err); ok && f.File == "" { // The new endpoint is at fault, not the text.
			return changed, fmt.Errorf("ConfigMap %s: %w", name, err)
		} else if err != nil && (!d.optional || !apierrors.IsNotFound(err)) {
			return changed, err
		}
		if change.Changed {
			changed = append(changed, name)
		}
	}
	return changed, nil
}
