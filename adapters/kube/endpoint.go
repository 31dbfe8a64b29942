package kube

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/kubeconfig"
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
	setEndpoint := func(r io.Reader) ([]byte, error) {
		k, err := kubeadmcfg.Read(r)
		if err != nil {
			return nil, err
		}
		err = k.SetControlPlaneEndpoint(endpoint, kubeadmcfg.SetEndpointOptions{DropOldHost: opts.DropOldHost})
		return k.Bytes(), err
	}
	setServer := func(r io.Reader) ([]byte, error) {
		f, err := kubeconfig.Read(r)
		if err != nil {
			return nil, err
		}
		err = f.SetServer(kubeconfig.Current(), "https://"+strings.ToLower(endpoint))
		return f.Bytes(), err
	}

	var pending []document
	for _, d := range []document{
		{namespace: metav1.NamespaceSystem, name: "kubeadm-config", key: "ClusterConfiguration", edit: setEndpoint},
		{namespace: metav1.NamespacePublic, name: "cluster-info", key: "kubeconfig", edit: setServer},
		{namespace: metav1.NamespaceSystem, name: "kube-proxy", key: "kubeconfig.conf", edit: setServer, optional: true},
	} {
		edited, err := d.edited(ctx, client)
		if err != nil {
			return nil, err
		}
		if edited != nil {
			pending = append(pending, d)
		}
	}
	for _, d := range pending {
		if !opts.DryRun {
			if err := d.update(ctx, client); err != nil {
				return changed, err
			}
		}
		changed = append(changed, d.String())
	}
	return changed, nil
}

// A document is one key of a ConfigMap, with the edit to make to it.
type document struct {
	namespace, name, key string
	edit                 func(io.Reader) ([]byte, error)
	optional             bool // the ConfigMap need not exist
}

func (d document) String() string { return d.namespace + "/" + d.name }

// A namedReader gives the findings about a document the name of its ConfigMap.
type namedReader struct {
	io.Reader
	name string
}

func (r namedReader) Name() string { return r.name }

// edited reads the ConfigMap and returns it with the edit made, or nil if there
// is nothing to change.
func (d document) edited(ctx context.Context, client corev1client.ConfigMapsGetter) (*corev1.ConfigMap, error) {
	cm, err := client.ConfigMaps(d.namespace).Get(ctx, d.name, metav1.GetOptions{})
	if d.optional && apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, d.apiError(err)
	}
	before, ok := cm.Data[d.key]
	if !ok {
		return nil, &errtypes.Finding{Reason: errtypes.NotFound, Position: errtypes.Position{File: d.String()}, Message: "the ConfigMap has no key " + d.key}
	}
	after, err := d.edit(namedReader{strings.NewReader(before), d.String()})
	if f, ok := errors.AsType[*errtypes.Finding](err); ok && f.File == "" { // The new endpoint is at fault, not the text.
		return nil, fmt.Errorf("ConfigMap %s: %w", d, err)
	} else if err != nil {
		return nil, err
	}
	if string(after) == before {
		return nil, nil
	}
	cm.Data[d.key] = string(after)
	return cm, nil
}

func (d document) update(ctx context.Context, client corev1client.ConfigMapsGetter) error {
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		cm, err := d.edited(ctx, client)
		if cm == nil {
			return err
		}
		if _, err := client.ConfigMaps(d.namespace).Update(ctx, cm, metav1.UpdateOptions{}); err != nil {
			return d.apiError(err)
		}
		return nil
	})
}

// apiError names the ConfigMap in err, and marks it Transient if waiting may help.
func (d document) apiError(err error) error {
	err = fmt.Errorf("ConfigMap %s: %w", d, err)
	var network net.Error
	switch {
	case apierrors.IsConflict(err), apierrors.IsTooManyRequests(err), apierrors.IsServiceUnavailable(err),
		apierrors.IsServerTimeout(err), apierrors.IsTimeout(err), apierrors.IsInternalError(err),
		utilnet.IsConnectionRefused(err), utilnet.IsConnectionReset(err), errors.As(err, &network) && network.Timeout():
		return errtypes.Mark(err, errtypes.Transient)
	}
	return err
}
